using System;
using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  /// The icons of a Windows Forms ErrorProvider. All that share a parent are one window, which tells accessibility
  /// nothing under .NET Framework and whose shape blinks. Its tooltip has a tool for each icon, and does not blink.
  static class ErrorIcons {
    const int TTM_GETTOOLCOUNT = 0x40D, TTM_ENUMTOOLSW = 0x43A, MaxProviders = 8, MaxTools = 200, MaxGap = 48;

    /// The icon may be that of a control round the field, such as a spin box.
    public static bool AreAt(Window field) {
      if (!Controls.IsForms(field) && !(field.IsChild && Controls.IsForms(field.Parent))) return false;
      int tallest = 2 * field.Rect.Height;
      for (Window control = field; control.IsChild && control.Rect.Height <= tallest; control = control.Parent) {
        Window parent = control.Parent;
        // Their window puts itself in front of the controls. Unlike those, it does not clip its siblings.
        var icons = parent.Children().Take(MaxProviders).Where(IsBare).SelectMany(IconsIn);
        if (icons.Any(icon => control.Is(OwnerOf(icon, parent)))) return true;
      }
      return false;
    }

    static bool IsBare(Window child) { return child.Style == (Window.ChildStyle | Window.VisibleStyle); }

    static IEnumerable<Box> IconsIn(Window holder) {
      Scratch scratch = Scratch.In(holder);
      if (!scratch.Usable) yield break;
      var none = new Scratch.Pointer();
      int size = 24 + 4 * scratch.PointerSize, place = 8 + 2 * scratch.PointerSize;
      Box all = holder.Rect;
      double stretch = Displays.Stretch(holder.Handle);
      foreach (Window tip in TooltipsOf(holder)) {
        int count = Math.Min(MaxTools, tip.Ask(TTM_GETTOOLCOUNT));
        for (int index = 0; index < count; index++) {
          // Without a buffer, since the message does not say how much text one may take.
          if (scratch.Send(tip, TTM_ENUMTOOLSW, index, size, 0, none, none, 0, 0, 0, 0, none, none) == 0) break;
          if (!holder.Is(Window.WithId(scratch.Int(8)))) break;
          int[] edges = Enumerable.Range(0, 4).Select(edge => (int)(scratch.Int(place + 4 * edge) * stretch)).ToArray();
          int left = holder.IsMirrored ? all.Right - edges[2] : all.Left + edges[0];
          yield return Box.At(left, all.Top + edges[1], edges[2] - edges[0], edges[3] - edges[1]);
        }
      }
    }

    static List<Window> TooltipsOf(Window holder) {
      var all = new List<Window>();
      User.EnumThreadWindows(holder.ThreadId, (handle, state) => { all.Add(Window.Of(handle)); return true; }, IntPtr.Zero);
      return all.FindAll(other => other.ClassName.Holds("tooltips_class32"));
    }

    /// The nearest control in the icon's row. It often lies over a label, and between two it is the first one's.
    static Window OwnerOf(Box icon, Window parent) {
      Func<Window, int> gap = control => Math.Max(icon.Left - control.Rect.Right, control.Rect.Left - icon.Right);
      return parent.Children()
        .Where(child => child.Visible && !IsBare(child) && !Controls.IsBackdrop(child))
        .Where(child => child.Rect.Top <= icon.Centre.Y && icon.Centre.Y < child.Rect.Bottom && Math.Abs(gap(child)) <= MaxGap)
        .OrderBy(child => Math.Abs(gap(child))).ThenBy(child => parent.IsMirrored ? -child.Rect.Left : child.Rect.Left)
        .FirstOrDefault();
    }
  }
}
