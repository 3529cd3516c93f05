using System;
using System.Linq;

namespace Farhand {
  /// The perform operation: take the turn, check the guard, make the calls of one way, and look.
  static class Perform {
    public static Map Run(Map args) {
      using (Turn.Take(() => NeedsTurn(args))) {
        try {
          Session.RequireActive();
          Window window = Windows.Expected(args.Child("window"), IsOnWindow(args));
          Session.RequireUsable(window);
          return Attempt(new ActionContext(window, args), args);
        } finally {
          if (args.Has("batch")) BatchTurn.Keep(args.Child("batch").Text("id"), !args.Child("batch").Flag("ends"));
        }
      }
    }

    /// Work in the background on an app that is not in front meets nobody's keys, and goes on meanwhile. Not so
    /// through UI Automation: XAML and Chromium raise their own windows for a pattern.
    static bool NeedsTurn(Map args) {
      Window front = Window.Foreground;
      return args.List<Map>("ways").Any(way => way.Flag("real")) || IsOnWindow(args)
        || args.Has("on") && args.Child("on").Text("key", "").Begins("u")
        || front != null && front.Process.Id == args.Child("window").Int("processId");
    }

    static bool IsOnWindow(Map args) { return args.List<Map>("ways").Any(way => way.List<Map>("calls").Any(WindowCalls.IsOne)); }

    static Map Attempt(ActionContext context, Map args) {
      Map look = args.Child("look"), result = new Map();
      var sight = new Sight(context, look);
      try {
        context.Aim(args);
        if (context.Node != null && look.Has("subject")) result["before"] = sight.Inspect(context.Node);
        if (IsOnWindow(args)) result["windowBefore"] = context.Window.Describe();
        result["way"] = TakeFirstWay(context, args);
      } catch (Exception error) {
        result["refusal"] = Fault.From(error).Wire;
      }
      bool refused = result.Has("refusal"), sent = Call.Current.Effects > 0 || !refused && context.Delivered != null;
      result.With("delivered", sent ? context.Delivered ?? "message" : null).With("remark", context.Remark)
        .With("tookFocus", context.TookFocus).With("known", sight.Known).With("beside", context.Beside);
      return refused ? sight.AddWindows(result) : sight.AddTo(result, sent);
    }

    static int TakeFirstWay(ActionContext context, Map args) {
      var ways = args.List<Map>("ways");
      for (int index = 0; index < ways.Count; index++) {
        try {
          if (ways[index].Flag("real")) context.TakeRealInput();
          foreach (Map call in ways[index].List<Map>("calls")) Make(context, call);
          return index;
        } catch (Fault fault) {
          if (fault.Tag != "NeedsRealInput" || index == ways.Count - 1) throw;
        } finally {
          QuietFocus.TakeBack(context);
        }
      }
      return 0;
    }

    static void Make(ActionContext context, Map call) {
      string kind = call.Text("kind");
      switch (kind) {
        case "pattern": ElementCalls.UsePattern(context, call); break;
        case "scroll": ElementCalls.Scroll(context, call); break;
        case "append": case "restore": case "caret": case "insert": ElementCalls.Edit(context, call); break;
        case "focus": KeyCalls.Focus(context); break;
        case "key": KeyCalls.Press(context, call.Child("chord")); break;
        case "text": KeyCalls.Type(context, call.Text("text")); break;
        case "click": PointerCalls.Click(context, call); break;
        case "openMenu": PointerCalls.OpenMenu(context); break;
        case "move": PointerCalls.Move(context); break;
        case "drag": PointerCalls.Drag(context, call); break;
        case "wheel": PointerCalls.Wheel(context, call); break;
        case "window": WindowCalls.Control(context, call.Text("action")); break;
        case "place": WindowCalls.Place(context.Window, call); break;
        default: throw Fault.Failed("The helper has no call \"" + kind + "\".");
      }
    }
  }
}
