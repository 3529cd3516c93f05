using System;
using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  /// One read of a window: a page of its elements, and why that is not all of them.
  sealed class Snapshot {
    const int BudgetMs = 10000, MaxColors = 200;
    readonly List<Map> described = new List<Map>();
    readonly List<Node> nodes = new List<Node>();
    string cut;

    public static Map Take(Elements elements, Map options) {
      Window window = elements.Window;
      var popups = Windows.PopupsOf(window);
      Snapshot page;
      if (options.Has("root")) {
        Node root = elements.Resolve(options.Child("root"));
        elements.Source = root.Delivery == "uia" ? "uia" : "win32";
        page = new Snapshot(new[] { root }, options);
      } else {
        page = elements.Read(top => new Snapshot(elements.OpenMenus(popups).Concat(top), options));
      }
      var snapshot = new Map { { "window", window.Describe() }, { "source", elements.Source },
        { "elements", page.described }, { "popups", Windows.Describe(popups) } };
      if ((options.Flag("pixels") || options.Flag("keepFrame")) && !window.Minimized) {
        WindowShot shot = WindowShot.Take(window);
        if (options.Flag("pixels")) page.AddColors(shot);
        if (options.Flag("keepFrame")) snapshot["frame"] = Frames.Keep(shot);
      }
      return snapshot.With("cut", page.cut).With("note", elements.Note);
    }

    /// Null when the window cannot be read, for callers whose own result stands without it.
    public static Map TakeIfPossible(Window window, Map request) {
      if (window == null || !request.Has("read")) return null;
      try {
        Elements.RequireReadable(window);
        return Take(new Elements(window, request), request.Child("read"));
      } catch (Fault) {
        return null;
      }
    }

    Snapshot(IEnumerable<Node> top, Map options) {
      int max = options.Int("maxElements", 500), maxDepth = options.Int("maxDepth", 32),
        maxValue = options.Int("maxValueLength", 1000);
      int skip = options.Int("offset", 0);
      Selector search = options.Has("search") ? new Selector(options.Child("search")) : null;
      long end = Call.Now + Math.Min(BudgetMs, Call.Remaining * 2 / 3);
      foreach (var visit in Walk.Descend(top, maxDepth, search == null ? null : search.Type)) {
        if (Call.Now > end) {
          cut = "time";
          return;
        }
        if (cut == null && visit.Depth == maxDepth - 1 && visit.Node.Children().Any()) cut = "depth";
        if (search != null && !search.MatchesPart(visit.Node) || skip-- > 0) continue;
        if (nodes.Count == max) {
          cut = "elements";
          return;
        }
        nodes.Add(visit.Node);
        described.Add(visit.Node.Describe(visit.Depth, maxValue));
      }
    }

    void AddColors(WindowShot shot) {
      for (int i = 0; i < Math.Min(MaxColors, nodes.Count); i++) {
        Spot centre = nodes[i].Rect.Centre;
        if (nodes[i].Rect.IsEmpty || !shot.Shows(centre)) continue;
        int color = shot.Picture.At(centre);
        described[i]["color"] = "rgb(" + (color >> 16 & 255) + ", " + (color >> 8 & 255) + ", " + (color & 255) + ")";
      }
    }
  }
}
