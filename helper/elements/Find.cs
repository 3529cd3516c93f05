using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  /// The find operation: what passes a filter in a window and in each of its pop-ups.
  static class Find {
    public static Map Run(Map args) {
      Session.RequireActive();
      Map reference = args.Child("window");
      Window window = reference.Has("startedAt") ? Windows.Expected(reference) : Windows.Find(reference);
      Session.RequireUsable(window);
      var filter = new Filter(args.Child("filter"));
      var surfaces = new List<Map>();
      foreach (Window surface in new[] { window }.Concat(Windows.PopupsOf(window))) {
        try {
          surfaces.Add(Search(new Elements(surface, args), filter, args));
        } catch (Fault) {
          if (surface.Visible) throw;
        }
      }
      return new Map { { "surfaces", surfaces } };
    }

    static Map Search(Elements elements, Filter filter, Map args) {
      Window window = elements.Window;
      var walk = new Walk { Filter = filter, MaxRows = args.Int("maxRows", int.MaxValue), End = Call.Now + Call.Remaining * 2L / 3 };
      var found = args.Flag("enabledOnly") && !window.Enabled ? new List<Map>() : elements.Read(top => walk.Visits(top)
        .InLanes(visit => filter.Matches(visit.Node) ? visit.Node : null).Where(node => node != null).Take(args.Int("take"))
        .Select(node => node.Describe(0, Node.MaxName)).ToList(), filter);
      Node whole = args.Flag("withWindow") ? Controls.For(window) : null;
      if (whole != null && filter.Matches(whole)) found.Insert(0, whole.Describe(0, Node.MaxName));
      return new Map { { "window", window.Describe() }, { "source", elements.Source ?? "win32" }, { "elements", found } }
        .With("cut", walk.Cut).With("note", elements.Note).With("menuOpen", MenuBar.IsOpenIn(window))
        .With("inClosedMenus", found.Count == 0 && args.Flag("closedMenus") ? InClosedMenus(window, filter) : null);
    }

    static List<List<string>> InClosedMenus(Window window, Filter filter) {
      Control frame = Controls.For(window);
      return MenuBar.EntriesOf(window).Where(entry => filter.Matches(entry.ToItem(frame, "", null, item => { })))
        .Select(entry => entry.Path.Select(step => step.Name).ToList()).ToList();
    }
  }
}
