using System;
using System.Collections.Generic;

namespace Farhand {
  /// The capture operation.
  static class Capture {
    const int MinSide = 64;

    public static Map Run(Map args) {
      Session.RequireActive();
      if (args.Has("region") || args.Has("display") || !args.Has("window")) {
        return Deliver(Canvas.OfScreen(Area(args)), args).With("coveredBy", new List<Map>());
      }
      Window window = Windows.Find(args.Child("window"));
      if (window.Minimized) {
        throw Fault.Unsupported(window.Label + " is minimised, so it has no picture. Restore it, or read its elements.");
      }
      WindowShot shot = WindowShot.Take(window);
      if (shot.Picture.Width != shot.Picture.Area.Width) {
        throw Fault.Unsupported(window.Label + " is off the screen and cannot draw itself. Move it onto a display.");
      }
      return Deliver(shot.Picture, args).With("window", window.Describe()).With("frame", PixelBaselines.Keep(shot))
        .With("coveredBy", Windows.Describe(shot.Covers)).With("snapshot", Snapshot.IfAsked(window, args));
    }

    static Box Area(Map args) {
      Box screen = Displays.VirtualScreen;
      if (!args.Has("region")) {
        return args.Has("display") && "all".Equals(args["display"]) ? screen : Displays.Bounds(args.Int("display", 0));
      }
      Box area = Box.From(args.Child("region")).Intersect(screen);
      if (!area.IsEmpty) return area;
      throw Fault.Unsupported("The region is empty or outside the screen, which spans " + new Spot(screen.Left,
        screen.Top) + " to " + new Spot(screen.Right, screen.Bottom) + ".");
    }

    static Map Deliver(Picture full, Map args) {
      if (!args.Has("unless")) return Encode(full, args);
      string digest = full.Digest();
      Map reply = !digest.Equals(args["unless"]) ? Encode(full, args)
        : new Map { { "rect", full.Area.ToMap() }, { "width", full.Width }, { "height", full.Height } };
      return reply.With("digest", digest);
    }

    static Map Encode(Picture full, Map args) {
      int side = Math.Max(1, args.Int("maxSide", int.MaxValue)), maxBytes = args.Int("maxBytes", int.MaxValue);
      for (;;) {
        Call.Check();
        Picture picture = Canvas.WithMarks(full.Shrink(side), args.List<Map>("marks"));
        byte[] png = Png.Encode(picture);
        if (png.Length <= maxBytes) {
          Call.Current.ReplyBytes = png;
          return new Map { { "rect", picture.Area.ToMap() }, { "width", picture.Width }, { "height", picture.Height } };
        }
        int longest = Math.Max(picture.Width, picture.Height);
        if (longest <= MinSide) throw Fault.Unsupported("No useful picture fits in " + maxBytes + " bytes.");
        side = Math.Max(MinSide, (int)(longest * 0.9 * Math.Sqrt(maxBytes / (double)png.Length)));
      }
    }
  }
}
