using System;
using System.Collections.Generic;

namespace Farhand {
  /// The input operation: real input that cites no observation.
  static class RawInput {
    public static Map Run(Map args) {
      string client = Call.Current.Client, holder = args.Text("holder", "");
      try {
        using (Turn.Take()) {
          Session.RequireActive();
          var input = new RealInput(args.Has("expect") ? Windows.Expected(args.Child("expect")) : null);
          if (args.Has("activate")) Activate(Windows.Find(args.Child("activate")));
          foreach (Map step in args.List<Map>("steps")) Send(input, step);
          Turn.Publish();
          Window receiver = input.Receiver;
          if (receiver != null) receiver.Drain();
          return new Map { { "cursor", Devices.Cursor.ToMap() }, { "held", HeldInput.Count(Sender.Current) } }
            .With("receiver", receiver != null && receiver.Exists ? receiver.Describe() : null);
        }
      } catch (Exception) {
        HeldInput.Release(client, holder);
        throw;
      }
    }

    static void Activate(Window window) {
      Session.RequireUsable(window);
      Foreground.Take(window);
    }

    static void Send(RealInput input, Map step) {
      string kind = step.Text("kind");
      if (step.Has("at") && kind != "drag") {
        if (kind == "move" || kind == "up") input.Move(Spot.From(step.Child("at")));
        else input.Aim(Spot.From(step.Child("at")));
      }
      switch (kind) {
        case "move": break;
        case "click": input.Click(MouseButton.Of(step), step.Int("count", 1), new List<int>()); break;
        case "down": case "up": input.Button(MouseButton.Of(step), kind == "down"); break;
        case "drag": input.Drag(Spot.From(step.Child("at")), Spot.From(step.Child("to")), MouseButton.Of(step), step); break;
        case "wheel": input.Wheel(step.Flag("horizontal"), step.Int("notches")); break;
        case "keyDown": case "keyUp": input.Key(step.Child("key"), kind == "keyDown"); break;
        case "keys": step.List<Map>("chords").ForEach(input.Chord); break;
        case "text": input.Text(step.Text("text")); break;
        case "sleep": Call.Sleep(step.Int("ms")); break;
        default: throw Fault.Failed("The helper has no input step \"" + kind + "\".");
      }
    }
  }
}
