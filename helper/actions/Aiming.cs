using System;
using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  /// What a click at a point would reach, from an element's view, best first. A part is a control inside it, such
  /// as a row's button.
  enum Reach { Itself, Part, Surroundings, Another }

  /// Where in an element to click: as for a person, its middle, unless something else is there.
  struct Aiming {
    const int Inset = 8, Indent = 32, HeaderHeight = 18;
    public Spot Point;
    public Reach Reach;

    public static Aiming Within(Box visible, Node node) {
      var best = new Aiming { Point = visible.Centre, Reach = Reach.Another };
      // An open branch or group takes up the room of all that it holds.
      if (node.Delivery == "uia" && node.Is("expanded") && visible.Height > 2 * HeaderHeight && node.Type != "MenuItem") {
        visible.Bottom = visible.Top + HeaderHeight;
      }
      Box caption = node.CaptionBox().Intersect(visible);
      foreach (Spot point in Candidates(caption.IsEmpty ? visible : caption).Take(1).Union(Candidates(visible))) {
        Reach reach = node.ReachAt(point);
        if (reach < best.Reach) best = new Aiming { Point = point, Reach = reach };
        // All of a slider or a scroll bar is its parts.
        if (reach == Reach.Itself || reach == Reach.Part && node.Can("range-value")) break;
      }
      return best;
    }

    static IEnumerable<Spot> Candidates(Box box) {
      Spot middle = box.Centre;
      int across = Math.Min(Inset, box.Width / 2), down = Math.Min(Inset, box.Height / 2);
      return new[] {
        middle, new Spot(Math.Min(box.Left + Indent, middle.X), middle.Y), new Spot(box.Left + across, middle.Y),
        new Spot(box.Right - 1 - across, middle.Y), new Spot(middle.X, box.Top + down), new Spot(middle.X, box.Bottom - 1 - down),
      }.Where(box.Contains);
    }
  }
}
