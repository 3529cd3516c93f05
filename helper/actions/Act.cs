using System;
using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  /// The act operation: check, act step by step, check again, settle, and read what became of the window.
  static class Act {
    const int SettleMs = 600, DialogMs = 3000, RepaintMs = 60, MaxOpenedRead = 3;

    public static Map Run(Map args) {
      using (Turn.Take(() => NeedsTurn(args))) {
        Session.RequireActive();
        Window window = Windows.Expected(args.Child("window"));
        Session.RequireReachable(window);
        window.RequireResponsive();
        var before = Family(window);
        var context = new ActionContext(window, args, before);
        var outcomes = new List<Map>();
        foreach (Map step in args.List<Map>("steps")) {
          Map outcome = Attempt(context, step, outcomes.Count == 0);
          outcomes.Add(outcome);
          if (!outcome.Flag("ok") && !args.Flag("continueOnError")) break;
        }
        return Observe(context, args, before).With("steps", outcomes);
      }
    }

    /// Work in the background on an app that is not in front meets nobody's keys, and goes on meanwhile.
    static bool NeedsTurn(Map args) {
      Window front = Window.Foreground;
      return args.Text("input") != "background" || args.List<Map>("steps").Any(step => step.Text("kind", "") == "window")
        || front != null && front.Process.Id == args.Child("window").Int("processId");
    }

    static Map Attempt(ActionContext context, Map step, bool first) {
      int effects = Call.Current.Effects;
      string kind = step.Text("kind", "");
      try {
        if (!first && kind != "wait" && kind != "sleep") {
          Settle(context);
          Session.RequireActive();
          Windows.Expected(context.Request.Child("window"));
        }
        return Perform(context, step, kind);
      } catch (Exception error) {
        Fault fault = Fault.From(error);
        bool cutShort = fault.Tag == "AppHung" || fault.Tag == "HelperTimeout" || fault.Tag == "UiaFailed"
          || Call.Current.Cancelled;
        if (cutShort && Call.Current.Effects > effects) {
          fault = Fault.UnknownOutcome("it was sent, but its result could not be seen (" + fault.Summary + ")");
        }
        object restored;
        fault.Wire.TryGetValue("restored", out restored);
        return new Map { { "ok", false }, { "error", fault.Wire } }.With("restored", restored);
      }
    }

    static Map Perform(ActionContext context, Map step, string kind) {
      switch (kind) {
        case "click": return PointerSteps.Click(context, step);
        case "move": return PointerSteps.Move(context, step);
        case "drag": return PointerSteps.Drag(context, step);
        case "scroll": return PointerSteps.Scroll(context, step);
        case "type": return TypeStep.Run(context, step);
        case "keys": return KeysStep.Run(context, step);
        case "invoke": return PatternSteps.Run(context, step);
        case "window": return WindowStep.Run(context.Window, step);
        case "sleep":
          Call.Sleep(step.Int("ms"));
          return Outcome.Confirmed("none");
        case "wait":
          if (new Wait(step.Child("until"), context.Request, context.Window).For(step.Int("timeoutMs"))) {
            return Outcome.Confirmed("none");
          }
          throw Fault.NotApplied("what the step waited for did not happen within its " + step.Int("timeoutMs") + " ms");
        default: throw Fault.Failed("The helper has no step \"" + kind + "\".");
      }
    }

    static List<Window> Family(Window window) {
      return Windows.Shown().Where(other => other.ProcessId == window.ProcessId && !other.IsStoreFrame
        || other.BelongsTo(window)).ToList();
    }

    /// Waits until the app has taken its input and its windows have stopped coming and going.
    static void Settle(ActionContext context) {
      if (context.SettledAt == Call.Current.Effects) return;
      context.SettledAt = Call.Current.Effects;
      Window window = context.Window;
      // Toolkits with their own elements update them a frame or two after the input.
      if (context.DrawsLater) Call.Sleep(RepaintMs);
      string last = null;
      Call.Until(SettleMs, () => {
        if (!window.Drain()) return true;
        var family = Family(window);
        // A modal dialog disables its owner well before it shows itself.
        if (window.Visible && !window.Enabled && family.All(other => !other.Enabled)) {
          Call.Until(DialogMs, () => window.Enabled || Family(window).Any(other => other.Enabled));
        }
        string now = string.Join("|", family.Select(other => other.Id + other.Title + other.Enabled));
        bool steady = now == last;
        last = now;
        return steady;
      });
    }

    /// The steps' outcomes stand whatever goes wrong here.
    static Map Observe(ActionContext context, Map args, List<Window> before) {
      Window window = context.Window;
      var result = new Map();
      Map options = args.ChildOrNull("read");
      try {
        if (options != null) Settle(context);
        if (options != null && window.Visible) result["snapshot"] = Snapshot.Take(new Elements(window, args), options);
      } catch (Exception error) {
        if (window.Visible) result["note"] = "The window could not be read afterwards: " + Fault.From(error).Summary;
      }
      if (!window.Visible) result.Remove("snapshot");
      // A combo box's list is a window of its own, but its rows are the box's elements.
      var opened = Family(window).Where(other => !before.Any(other.Is) && other.ClassName != "ComboLBox").ToList();
      if (options != null) {
        result["openedSnapshots"] = opened.Take(MaxOpenedRead)
          .Select(other => Snapshot.TakeIfPossible(other, args, WithoutScope(options)))
          .Where(snapshot => snapshot != null).ToList();
      }
      if (args.Has("owner")) result.With("ownerSnapshot", ReadOwner(window, args));
      ProcessIdentity after = ProcessIdentity.Of(window.Process.Id);
      result["processAfter"] = after.Running && after.Key == window.Process.Key ? after.ToMap() : null;
      return result.With("closed", !window.Visible).With("opened", Windows.Describe(opened));
    }

    /// What a dialog did shows in the window behind it: when it closes, or at once if it leaves that window usable.
    static Map ReadOwner(Window dialog, Map args) {
      Window owner = Window.WithId(args.Child("owner").Long("windowId"));
      if (dialog.Visible && (!owner.Enabled || dialog.Kind != "dialog")) return null;
      try {
        return owner.Visible && owner.Drain() ? Snapshot.TakeIfPossible(owner, args, args.Child("owner").Child("read")) : null;
      } catch (Fault) {
        return null;
      }
    }

    static Map WithoutScope(Map options) {
      var plain = new Map();
      foreach (var option in options.Where(each => each.Key != "root" && each.Key != "search" && each.Key != "offset")) {
        plain[option.Key] = option.Value;
      }
      return plain;
    }
  }

  static class Outcome {
    public static Map Confirmed(string delivered, string detail = null) { return Of(delivered, true, detail); }
    public static Map Sent(string delivered, string detail = null) { return Of(delivered, false, detail); }

    static Map Of(string delivered, bool confirmed, string detail) {
      return new Map { { "ok", true }, { "delivered", delivered }, { "confirmed", confirmed } }.With("detail", detail);
    }
  }
}
