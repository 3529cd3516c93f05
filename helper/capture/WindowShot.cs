using System;
using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  /// A window's pixels, and the parts of them that are really other windows.
  sealed class WindowShot {
    const int PrintMs = 2000;
    public Window Window;
    public Picture Picture;
    public Box Bounds;
    /// Strangers in front of it. Its own menus and dialogs are part of the picture.
    public List<Window> Covers = new List<Window>();
    public List<Box> Hidden = new List<Box>();

    public bool Shows(Spot point) { return Picture.Area.Contains(point) && !Hidden.Any(box => box.Contains(point)); }

    /// The screen is the truth when nothing is in the way. Otherwise the window is asked to draw itself.
    public static WindowShot Take(Window window) {
      var shot = new WindowShot { Window = window, Bounds = window.Bounds };
      Box onScreen = shot.Bounds.Intersect(Displays.VirtualScreen);
      var inFront = InFrontOf(window, shot.Bounds);
      var strangers = inFront.Where(other => !other.IsPopupOf(window)).ToList();
      if (strangers.Count > 0 || !onScreen.Equals(shot.Bounds)) shot.Picture = Print(window, shot.Bounds);
      if (shot.Picture != null) return shot;
      shot.Covers = strangers;
      shot.Hidden = inFront.Select(other => other.Bounds).ToList();
      if (onScreen.IsEmpty) shot.Hidden.Add(shot.Bounds);
      shot.Picture = onScreen.IsEmpty ? new Picture(shot.Bounds, 1, 1) : Canvas.OfScreen(onScreen);
      return shot;
    }

    /// Chromium and Firefox put a page to sleep while none of its window is in sight. They still draw their toolbar
    /// when asked, over an old or empty page. A sliver that shows may be missed, which errs towards a warning.
    public static bool IsSleepingBrowser(Window window) {
      const int Steps = 8;
      if (!window.ClassName.Begins("Chrome_WidgetWin") && window.ClassName != "MozillaWindowClass") return false;
      Box area = window.Bounds.Intersect(Displays.VirtualScreen);
      if (area.IsEmpty) return true;
      var covers = InFrontOf(window, area).Where(other => !other.IsPopupOf(window)).Select(other => other.Rect).ToList();
      var inner = Enumerable.Range(1, Steps - 1);
      return inner.SelectMany(x => inner.Select(y => new Spot(area.Left + area.Width * x / Steps, area.Top + area.Height * y / Steps)))
        .All(point => covers.Any(cover => cover.Contains(point)));
    }

    static List<Window> InFrontOf(Window window, Box area) {
      return Windows.Shown().TakeWhile(other => !other.Is(window))
        .Where(other => (other.ExtendedStyle & Window.ClickThroughStyle) == 0 && !other.Bounds.Intersect(area).IsEmpty).ToList();
    }

    static Picture Print(Window window, Box bounds) {
      if (IsSleepingBrowser(window)) return null;
      // A window that Windows stretches draws itself at its own size, so the picture's points would not be the screen's.
      if (User.IsHungAppWindow(window.Handle) || Displays.Stretch(window.Handle) != 1) return null;
      try {
        Picture picture = Workers.Within(PrintMs, () => Canvas.OfWindow(window));
        // Some apps report success and draw nothing, or only their frame.
        return picture == null || picture.IsBlank(window.Client) ? null : picture.Crop(bounds.Intersect(picture.Area));
      } catch (TimeoutException) {
        return null;
      }
    }
  }
}
