using System;
using System.Linq;

namespace Farhand {
  /// An input has no caption. By convention the text before it names it, but only if that also stands by it.
  static class Labels {
    /// Longer text before a control is a paragraph about it.
    const int MaxLength = 100, MaxGap = 32;

    public static string Before(Window control) {
      Window previous = control.Previous, parent = previous == null ? control.Parent : null;
      if (parent != null && parent.ClassName == "ComboBoxEx32") previous = parent.Previous;
      string text = IsLabel(previous) && StandsBy(previous, control) ? previous.Title : "";
      return text.Length <= MaxLength ? text.WithoutMnemonic() : "";
    }

    /// The text right beside a tick box or radio button that has none of its own.
    public static string After(Window control) {
      Window next = control.Next;
      if (!IsLabel(next)) return "";
      Box text = next.Rect, box = control.Rect;
      bool isBeside = text.Top < box.Bottom && text.Bottom > box.Top && text.Left > box.Left && text.Left - box.Right <= MaxGap;
      return isBeside ? next.Title.WithoutMnemonic() : "";
    }

    /// Whether accessibility took `name` from a label elsewhere in the window, which it finds by order alone.
    public static bool IsStray(string name, Window control) {
      if (name == "" || !control.IsChild || control.Title.WithoutMnemonic() == name) return false;
      var neighbours = new[] { control.Previous, control.Next }
        .Where(other => IsLabel(other) && other.Title.WithoutMnemonic() == name).ToList();
      return neighbours.Count > 0 && !neighbours.Any(label => StandsBy(label, control));
    }

    static bool IsLabel(Window window) {
      return window != null && Controls.BaseClass(window).Is("Static") && (window.Style & Window.VisibleStyle) != 0;
    }

    /// In its row, or just above it.
    static bool StandsBy(Window label, Window control) {
      Box text = label.Rect, box = control.Rect;
      if (text.Top >= box.Bottom) return false;
      return text.Bottom > box.Top
        || text.Left < box.Right && text.Right > box.Left - MaxGap && box.Top - text.Bottom <= Math.Max(MaxGap, 2 * text.Height);
    }
  }
}
