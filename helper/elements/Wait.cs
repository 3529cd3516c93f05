using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  /// Waits on this side for a window or an element, so that the answer follows the change at once.
  sealed class Wait {
    readonly Map condition, request;
    readonly Window own;
    Window window;
    bool seenThroughUia;
    List<Node> matches = new List<Node>();

    /// `own` stands in for a window that the condition does not name.
    public Wait(Map condition, Map request, Window own) {
      this.condition = condition;
      this.request = request;
      this.own = own;
    }

    public static Map Run(Map args) {
      var wait = new Wait(args.Child("until"), args, null);
      bool met = wait.For(args.Int("timeoutMs"));
      Window window = wait.window != null && wait.window.Visible ? wait.window : null;
      return new Map { { "met", met }, { "matches", wait.matches.Select(node => node.Describe(0, Node.MaxName)).ToList() } }
        .With("window", Windows.Describe(window)).With("snapshot", Snapshot.IfAsked(window, args));
    }

    public bool For(int ms) {
      Fault hung = null;
      bool met = Call.Until(ms, () => {
        try {
          hung = null;
          return Holds() != condition.Flag("gone");
        } catch (Fault fault) {
          // An app that is busy is often just what is being waited for. Any other error is an answer.
          if (fault.Tag != "AppHung") throw;
          hung = fault;
          return false;
        }
      });
      if (hung != null) throw hung;
      return met;
    }

    bool Holds() {
      Session.RequireActive();
      string kind = condition.Text("kind");
      Map reference = condition.ChildOrNull("window")
        ?? (own == null ? new Map() : new Map { { "windowId", (double)own.Id } });
      if (kind == "element") return HasElement(Windows.Single(reference));
      var found = Windows.Matching(reference);
      Window front = Window.Foreground;
      window = kind == "window" ? found.FirstOrDefault() : found.FirstOrDefault(candidate => candidate.Is(front));
      return window != null;
    }

    bool HasElement(Window found) {
      window = found;
      matches = new List<Node>();
      if (found == null) return false;
      Session.RequireReachable(found);
      var selector = new Selector(condition.Child("selector"));
      bool blind = false;
      foreach (Window surface in new[] { found }.Concat(Windows.PopupsOf(found))) {
        var elements = new Elements(surface, request);
        try {
          matches = elements.All(selector.MatchesPart, 20, selector.Type);
        } catch (Fault) {
          if (surface.Visible) throw;
        }
        blind |= elements.Note != null && surface.Visible;
        if (matches.Count == 0) continue;
        seenThroughUia = matches[0].Delivery == "uia";
        if (!surface.IsMenu) window = surface;
        return true;
      }
      // An app that has become too busy for UI Automation has not thereby removed its "Loading".
      return blind && seenThroughUia;
    }
  }
}
