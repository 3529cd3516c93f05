using System;
using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  /// What recent observations saw, so that a click by coordinates can check that its spot still looks the same.
  static class PixelBaselines {
    const int MaxFrames = 64, MaxPixels = 16 << 20, Radius = 16, ChannelTolerance = 48, MaxChangedPercent = 12;
    static readonly List<KeyValuePair<string, WindowShot>> kept = new List<KeyValuePair<string, WindowShot>>();
    static long count;

    public static string Keep(WindowShot shot) {
      lock (kept) {
        string id = Program.Instance + "-" + ++count;
        // An unchanged window shares its pixels with the frame before, and costs nothing more.
        WindowShot last = kept.Select(frame => frame.Value).LastOrDefault(other => other.Window.Is(shot.Window));
        if (last != null && Same(last.Picture, shot.Picture)) shot.Picture = last.Picture;
        kept.Add(new KeyValuePair<string, WindowShot>(id, shot));
        while (kept.Count > MaxFrames || kept.Count > 2 && PixelsKept() > MaxPixels) kept.RemoveAt(0);
        return id;
      }
    }

    /// `seen` is the point in the frame, and `now` where it is after the window has moved.
    public static void RequireAlike(string id, Window window, Spot seen, Spot now) {
      WindowShot before;
      lock (kept) before = kept.FirstOrDefault(frame => frame.Key == id).Value;
      if (before == null || !before.Window.Is(window)) throw Guard.Failed("frame");
      WindowShot after = WindowShot.Take(window);
      int compared = 0, changed = 0;
      for (int dy = -Radius; dy <= Radius; dy++) {
        for (int dx = -Radius; dx <= Radius; dx++) {
          Spot then = new Spot(seen.X + dx, seen.Y + dy), here = new Spot(now.X + dx, now.Y + dy);
          if (!before.Shows(then) || !after.Shows(here)) continue;
          compared++;
          if (Differ(before.Picture.At(then), after.Picture.At(here))) changed++;
        }
      }
      // The limits let a caret or a hover tint pass.
      if (changed * 100 > compared * MaxChangedPercent) throw Guard.Failed("pixels");
    }

    static long PixelsKept() {
      return kept.Select(frame => frame.Value.Picture).Distinct().Sum(picture => (long)picture.Pixels.Length);
    }

    static bool Differ(int a, int b) {
      for (int shift = 0; shift < 24; shift += 8) {
        if (Math.Abs((a >> shift & 255) - (b >> shift & 255)) > ChannelTolerance) return true;
      }
      return false;
    }

    static bool Same(Picture a, Picture b) {
      if (!a.Area.Equals(b.Area) || a.Pixels.Length != b.Pixels.Length) return false;
      int[] left = a.Pixels, right = b.Pixels;
      for (int i = 0; i < left.Length; i++) if (left[i] != right[i]) return false;
      return true;
    }
  }
}
