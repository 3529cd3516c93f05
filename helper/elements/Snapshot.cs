using System;
using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  /// One read of a window: a page of its elements, and why that is not all of them.
  sealed class Snapshot {
    const int BudgetMs = 10000, MaxColors = 200;
    readonly List<Entry> entries = new List<Entry>();
    string cut;

    sealed class Entry {
      public Node Node;
      /// Null when the search passes over it.
      public Map Described;
    }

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
        { "elements", page.entries.Select(entry => entry.Described).ToList() }, { "popups", Windows.Describe(popups) } };
      if ((options.Flag("pixels") || options.Flag("keepFrame")) && !window.Minimized) {
        WindowShot shot = WindowShot.Take(window);
        if (options.Flag("pixels")) page.AddColors(shot);
        if (options.Flag("keepFrame")) snapshot["frame"] = PixelBaselines.Keep(shot);
      }
      return snapshot.With("cut", page.cut).With("note", elements.Note);
    }

    public static Map IfAsked(Window window, Map request) {
      return window != null && request.Has("read") ? TakeIfPossible(window, request, request.Child("read")) : null;
    }

    /// Null when the window cannot be read, for callers whose own result stands without it.
    public static Map TakeIfPossible(Window window, Map request, Map options) {
      try {
        Elements.RequireReadable(window);
        return Take(new Elements(window, request), options);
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
      var visits = Visits(top, maxDepth, search == null ? null : search.Type, end);
      if (search == null) {
        visits = visits.Skip(skip).Take(max + 1);
        skip = 0;
      }
      foreach (Entry entry in visits.InLanes(visit => Call.Now > end ? null : new Entry {
        Node = visit.Node,
        Described = search == null || search.MatchesPart(visit.Node) ? visit.Node.Describe(visit.Depth, maxValue) : null,
      })) {
        if (entry != null && (entry.Described == null || skip-- > 0)) continue;
        if (entry == null || entries.Count == max) {
          cut = entry == null ? "time" : "elements";
          return;
        }
        entries.Add(entry);
      }
    }

    IEnumerable<Walk.Visit> Visits(IEnumerable<Node> top, int maxDepth, string type, long end) {
      foreach (var visit in Walk.Descend(top, maxDepth, type)) {
        if (Call.Now > end) {
          cut = "time";
          yield break;
        }
        if (cut == null && visit.Depth == maxDepth - 1 && visit.Node.Children().Any()) cut = "depth";
        yield return visit;
      }
    }

    void AddColors(WindowShot shot) {
      foreach (Entry entry in entries.Take(MaxColors)) {
        Box rect = entry.Node.Rect;
        if (rect.IsEmpty || !shot.Shows(rect.Centre)) continue;
        int color = shot.Picture.At(rect.Centre);
        entry.Described["color"] = "rgb(" + (color >> 16 & 255) + ", " + (color >> 8 & 255) + ", " + (color & 255) + ")";
      }
    }
  }
}
