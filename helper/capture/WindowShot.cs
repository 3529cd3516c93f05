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
      var inFront = Windows.Shown().TakeWhile(other => !other.Is(window))
        .Where(other => (other.ExtendedStyle & Window.ClickThroughStyle) == 0
          && !other.Bounds.Intersect(shot.Bounds).IsEmpty).ToList();
      var strangers = inFront.Where(other => !other.IsPopupOf(window)).ToList();
      if (strangers.Count > 0 || !onScreen.Equals(shot.Bounds)) shot.Picture = Print(window, shot.Bounds);
      if (shot.Picture != null) return shot;
      shot.Covers = strangers;
      shot.Hidden = inFront.Select(other => other.Bounds).ToList();
      if (onScreen.IsEmpty) shot.Hidden.Add(shot.Bounds);
      shot.Picture = onScreen.IsEmpty ? new Picture(shot.Bounds, 1, 1) : Canvas.OfScreen(onScreen);
      return shot;
    }

    static Picture Print(Window window, Box bounds) {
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
