using System;
using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  /// One read of a window: a range of its elements, and why that is not all of them.
  sealed class Snapshot {
    const int BudgetMs = 10000, MaxColors = 200;
    readonly List<Entry> entries = new List<Entry>();
    string cut;

    sealed class Entry {
      public Node Node, Row;
      /// Null when the filter passes over it.
      public Map Described;
    }

    /// An action's result tells of no change in a control's id, so the read `afterAction` may recall those.
    public static Map Take(Elements elements, Map options, bool afterAction = false) {
      Window window = elements.Window;
      var popups = Windows.PopupsOf(window);
      Snapshot page;
      bool isHidden = window.Hidden;
      if (isHidden) {
        elements.Source = "win32";
        page = new Snapshot(new Node[0], options);
      } else if (options.Has("root")) {
        Node root = Guard.Check(elements, new[] { options.Child("root") }).Values.Single();
        elements.Source = root.Delivery == "uia" ? "uia" : "win32";
        page = new Snapshot(new[] { root }, options);
      } else {
        if (!options.Has("filter")) elements.Ids = new DialogIds(window, afterAction);
        page = elements.Read(top => new Snapshot(elements.OpenMenus(popups).Concat(top), options));
      }
      var snapshot = new Map { { "window", window.Describe() }, { "source", elements.Source },
        { "elements", page.entries.Select(entry => entry.Described).ToList() }, { "popups", Windows.Describe(popups) } };
      if ((options.Flag("pixels") || options.Flag("keepFrame")) && !window.Minimized && !isHidden) {
        WindowShot shot = WindowShot.Take(window);
        if (options.Flag("pixels")) page.AddColors(shot);
        if (options.Flag("keepFrame")) snapshot["frame"] = PixelBaselines.Keep(shot);
      }
      return snapshot.With("cut", page.cut).With("note", elements.Note);
    }

    public static Map IfAsked(Window window, Map request) {
      return window != null && request.Has("list") ? TakeIfPossible(window, request, request.Child("list")) : null;
    }

    /// Null when the window cannot be read, for callers whose own result stands without it.
    public static Map TakeIfPossible(Window window, Map request, Map options) {
      try {
        Session.RequireActive();
        Session.RequireUsable(window);
        return Take(new Elements(window, request), options);
      } catch (Fault) {
        return null;
      }
    }

    Snapshot(IEnumerable<Node> top, Map options) {
      int skip = options.Int("skip"), take = options.Int("take"), maxValue = options.Int("maxValueLength");
      Filter filter = options.Has("filter") ? new Filter(options.Child("filter")) : null;
      long end = Call.Now + Math.Min(BudgetMs, Call.Remaining * 2 / 3);
      var walk = new Walk { Filter = filter, MaxDepth = options.Int("maxDepth"), End = end };
      var visits = walk.Visits(top).Select(visit => NotingDepth(visit, walk.MaxDepth));
      if (filter == null) {
        visits = visits.Skip(skip).Take(take + 1);
        skip = 0;
      }
      foreach (Entry entry in visits.InLanes(visit => Call.Now > end ? null : new Entry {
        Node = visit.Node,
        Row = visit.Row,
        Described = filter == null || filter.Matches(visit.Node) ? visit.Node.Describe(visit.Depth, maxValue) : null,
      })) {
        if (entry != null && (entry.Described == null || skip-- > 0)) continue;
        if (entry == null || entries.Count == take) {
          cut = entry == null ? "time" : "elements";
          return;
        }
        if (filter != null && entry.Row != null && !entry.Node.IsRow) entry.Described["row"] = Identify(entry.Row);
        entries.Add(entry);
      }
      cut = walk.Cut ?? cut;
    }

    static List<Map> Identify(Node row) {
      var firstText = Walk.Descend(row.Children(), 64).Select(visit => visit.Node)
        .Where(node => node.Type == "Text" && node.Name != "").Take(1);
      return new[] { row }.Concat(firstText)
        .Select(node => new Map { { "key", node.Key }, { "controlType", node.Type }, { "name", node.Name.Cut(Node.MaxName) } }).ToList();
    }

    Walk.Visit NotingDepth(Walk.Visit visit, int maxDepth) {
      if (cut == null && visit.Depth == maxDepth - 1 && visit.Node.Children().Any()) cut = "depth";
      return visit;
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
