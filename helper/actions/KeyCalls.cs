using System;
using System.Collections.Generic;

namespace Farhand {
  /// The focus, keys and text, posted or real.
  static class KeyCalls {
    const int FocusMs = 1000;

    public static void Focus(ActionContext context) {
      Node node = context.Node;
      EditControl field = ElementCalls.FieldOf(node);
      if (context.Input == null) {
        QuietFocus.To(context, node);
        if (field != null) ActionContext.NoteUsed(field.Host);
        return;
      }
      context.Input.FieldWindow = node.Host.Root;
      if ((node.Refresh() ?? node).Is("focused") || node.Focus()) return;
      // Only a click is left, which would press it.
      if ((node.Can("invoke") || node.Can("toggle")) && !node.Can("value")) throw node.Lacks("typing");
      context.MaySelect = true;
      Spot point = context.BarePointOf(node);
      Node other = field == null ? context.FocusedElement() : null;
      context.Input.Aim(point);
      context.Input.Click(MouseButton.Left, 1, new List<int>());
      node.Host.Drain();
      if (field == null) {
        RequireLeft(context, other, point);
        return;
      }
      // Java leaves Windows' focus on its frame.
      if (JavaApps.Own(field.Host)) JavaApps.LetCatchUp(field.Host);
      else if (!Call.Until(FocusMs, () => field.Host.Gui.Focus == field.Host.Handle)) {
        throw Fault.InputBlocked(node.Label + " did not take the focus");
      }
      // The click put the caret wherever the middle of the field is.
      field.CaretToEnd();
    }

    /// A click on a group or a picture leaves the focus in the field that had it, whose text would then be replaced.
    static void RequireLeft(ActionContext context, Node other, Spot clicked) {
      if (!other.Can("value") || other.Key == context.Node.Key || other.Rect.Contains(clicked)) return;
      // A grid has one editor, which it moves to the cell that was clicked.
      Func<Node, bool> hasCome = now => now.Key != other.Key
        || context.Node.Rect.Contains(now.Rect.Centre) && !context.Node.Rect.Contains(other.Rect.Centre);
      if (Call.Until(FocusMs, () => hasCome(context.FocusedElement()))) return;
      throw Fault.Unsupported("Nothing was typed: " + context.Node.Label + " did not take the focus, which is still in "
        + other.Label + ". Name the field itself.");
    }

    public static void Type(ActionContext context, string text) {
      if (context.Input != null) {
        context.Input.Text(text);
        return;
      }
      Window receiver = (ElementCalls.FieldOf(context.Node) ?? context.Node).Host;
      // A grid, for one, opens its cell's editor for a key, and drops a character that comes without one.
      if (Controls.IsForms(receiver)) throw Fault.NeedsRealInput("this Windows Forms control takes text only from real keys");
      PostedInput.Text(Listening(receiver), text);
    }

    public static void Press(ActionContext context, Map chord) {
      Map key = chord.Child("key");
      if (context.Input != null) context.Input.Chord(chord);
      else if (Keys.Modifiers(chord).Count > 0 || Keys.IsModifier(key)) PressShortcut(context, chord);
      else Post(context, key);
    }

    /// A posted Ctrl changes no key state, so Ctrl+S would type an "s".
    static void PressShortcut(ActionContext context, Map chord) {
      MenuEntry entry = Shortcuts.Run(context.Focus().Root, chord);
      if (entry == null) throw Fault.NeedsRealInput("a key combination cannot be sent in the background");
      context.Remark = "as the menu entry " + entry.Route;
    }

    static void Post(ActionContext context, Map key) {
      Window receiver = Listening(context.Focus());
      context.Delivered = "message";
      if (MenuBar.IsOpenIn(context.Window)) {
        MenuBar.CloseIn(context.Window);
        // The app knows of no open menu, and would take this Escape as meant for itself.
        if (key.Text("name", null) == "Esc") return;
      }
      Guard.RequireUnblocked(receiver.Root);
      if (key.Has("char")) PostedInput.Text(receiver, key.Text("char"));
      else PostedInput.Key(receiver, Keys.Named(key.Text("name")));
      // The app turns a key into a character at the back of its queue, so the next key waits its turn.
      receiver.Drain();
    }

    static Window Listening(Window receiver) {
      string objection = PostedInput.Objection(receiver)
        ?? (ActionContext.HidesItsFocus(receiver) ? "which part of this window takes keys is known only while it is in front" : null);
      if (objection != null) throw Fault.NeedsRealInput(objection);
      return receiver;
    }
  }
}
