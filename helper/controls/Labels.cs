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

    /// The designer of Windows Forms keeps controls in the order in which they were drawn, so there only the place
    /// tells. Without a colon, the text may be the unit of the field before.
    public static string LeftOf(Window control) {
      const int MaxSiblings = 200, MaxDistance = 200, ReadsRightToLeft = 0x2000;
      Window parent = control.Parent, nearest = null;
      if (parent == null || parent.IsMirrored || (control.ExtendedStyle & ReadsRightToLeft) != 0) return "";
      var siblings = parent.Children().Take(MaxSiblings + 1).ToList();
      if (siblings.Count > MaxSiblings) return "";
      Box box = control.Rect;
      int middle = box.Centre.Y, edge = box.Left - MaxDistance;
      foreach (Window other in siblings) {
        Box place = other.Rect;
        bool isInRow = place.Top <= middle && place.Bottom > middle && place.Left < box.Left;
        if (!isInRow || place.Right <= edge || (other.Style & Window.VisibleStyle) == 0) continue;
        nearest = other;
        edge = place.Right;
      }
      string text = IsLabel(nearest) ? nearest.Title.Trim() : "";
      return text.Length <= MaxLength && text.EndsWith(":", StringComparison.Ordinal) ? text.WithoutMnemonic() : "";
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
