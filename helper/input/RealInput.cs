using System;
using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  /// Real input that checks, before each burst, which window would receive it. Its user must have the Turn.
  sealed class RealInput {
    const int BurstLength = 16, DragSteps = 8;
    readonly Window expected;
    public Window Receiver;
    /// The window of the field that the keys are for. A dialog that has come to block it would get them instead.
    public Window FieldWindow;

    /// With a null `expected`, any window that Windows lets us reach will do.
    public RealInput(Window expected) { this.expected = expected; }

    public void Move(Spot point) {
      if (!Displays.Show(point)) {
        throw Fault.Unsupported(point + " is on no display. List the displays to see their bounds.");
      }
      Call.Check();
      Devices.Send(Devices.Move(point, Displays.VirtualScreen));
      if (!Call.Until(20, () => Devices.Cursor.Equals(point))) User.SetCursorPos(point.X, point.Y);
      if (!Call.Until(200, () => Devices.Cursor.Equals(point))) {
        throw Fault.InputBlocked("the pointer would not go to " + point + "; someone may be using the mouse");
      }
    }

    /// Moves there, unless another window would get what follows.
    public void Aim(Spot point) {
      if (Displays.Show(point)) Admit(Window.Under(point), "at " + point);
      Move(point);
    }

    public void Click(MouseButton button, int count, List<int> modifiers) {
      AdmitPointer();
      var clicks = Enumerable.Range(0, count)
        .SelectMany(n => new[] { Devices.Button(button, true), Devices.Button(button, false) });
      SendHolding(modifiers, clicks);
    }

    public void Wheel(bool horizontal, int notches) {
      for (int i = 0; i < Math.Abs(notches); i++) {
        AdmitPointer();
        Call.Commit();
        Devices.Send(Devices.Wheel(horizontal, Math.Sign(notches)));
      }
    }

    public void Button(MouseButton button, bool down) {
      if (down) AdmitPointer();
      Set(button, down, Devices.Button(button, true), Devices.Button(button, false));
    }

    public void Drag(Spot from, Spot to, MouseButton button, Map call) {
      if (!Displays.Show(to)) Move(to);
      RealInput atEnd = call.Has("into") ? new RealInput(Window.WithId(call.Long("into"))) : this;
      atEnd.Admit(Window.Under(to), "at " + to);
      Aim(from);
      Button(button, true);
      try {
        // Apps start a drag only after some movement, and each move must be seen before the next.
        for (int step = 1; step <= DragSteps; step++) {
          Call.Sleep(10);
          Spot next = from.Toward(to, step, DragSteps);
          if (Displays.Show(next)) Move(next);
        }
        Call.Sleep(10);
      } finally {
        Button(button, false);
      }
    }

    public void Key(Map key, bool down) {
      if (down) AdmitKeys();
      List<int> keys = Keys.For(key, Window.Foreground);
      if (keys == null) throw Keys.NotOnLayout(key);
      if (!down) keys.Reverse();
      foreach (int each in keys) Set(each, down, Devices.Key(each, true), Devices.Key(each, false));
    }

    public void Chord(Map chord) {
      AdmitKeys();
      Map key = chord.Child("key");
      List<int> modifiers = Keys.Modifiers(chord), keys = Keys.For(key, Receiver);
      if (modifiers.Count == 0 && key.Has("char") && (keys == null || !HeldInput.HoldsAnyKey && !TypesItself(key.Text("char")))) Text(key.Text("char"));
      else if (keys == null) throw Keys.NotOnLayout(key);
      else Press(modifiers.Union(keys).ToArray());
    }

    void Press(params int[] keys) {
      AdmitKeys();
      if (keys.Contains(Keys.Control) && keys.Contains(Keys.Alt) && keys.Contains(Keys.Delete)) {
        throw Fault.Unsupported("Windows lets no program send Ctrl+Alt+Delete.");
      }
      int last = keys[keys.Length - 1];
      SendHolding(keys.Take(keys.Length - 1).ToList(), new[] { Devices.Key(last, true), Devices.Key(last, false) });
      if (Receiver != null) Receiver.Drain();
    }

    /// In short bursts that the app must take in first, because a slow one garbles a flood.
    public void Text(string text) {
      text = text.WithLineFeeds();
      if (InsertsInNotepad(text)) return;
      for (int sent = 0; sent < text.Length;) {
        string burst = text.Substring(sent, Math.Min(BurstLength + 1, text.Length - sent)).Cut(BurstLength);
        // Enter and Tab can move the focus to another window.
        int pause = burst.IndexOfAny(new[] { '\n', '\t' });
        if (pause >= 0) burst = burst.Substring(0, pause + 1);
        try {
          AdmitKeys();
        } catch (Fault fault) {
          bool isDialog = fault.Tag == "GuardFailed";
          if (sent == 0 || !isDialog && fault.Tag != "InputBlocked") throw;
          throw Fault.InputBlocked((isDialog ? "the app opened a dialog" : fault.Message)
            + ", after " + sent + " of " + text.Length + " characters were typed");
        }
        Call.Commit();
        Window tk = Receiver == null ? null : Window.Of(Receiver.Gui.Focus);
        if (tk != null && Controls.IsTk(tk)) TypeInTk(tk, burst);
        else Devices.Send(Devices.Text(burst));
        sent += burst.Length;
        if (Receiver != null && !Receiver.Drain() && sent < text.Length) Receiver.RequireResponsive();
        // What follows an Enter or a Tab may be meant for the dialog that it opens.
        if (pause >= 0) FieldWindow = null;
        if (pause >= 0 && sent < text.Length) JavaApps.LetCatchUp(Receiver);
      }
    }

    /// Tk reads a Unicode key event through the ANSI code page, and may take it for another key. It reads these
    /// messages exactly: WM_CHAR, but for the characters that it would again look up in a code page.
    static void TypeInTk(Window focus, string burst) {
      const int WM_CHAR = 0x102, WM_UNICHAR = 0x109;
      foreach (char c in burst) {
        if (c == '\n' || c == '\t') Devices.Send(Devices.Text(c.ToString()));
        else focus.Tell(c >= 0x80 && c <= 0xFF ? WM_UNICHAR : WM_CHAR, c, 1);
      }
    }

    /// Windows 11's Notepad reads Unicode keys late, even slow ones, and then takes the last for all of them.
    bool InsertsInNotepad(string text) {
      Window front = Window.Foreground, focus = front == null ? null : Window.Of(front.Gui.Focus);
      if (text == "" || focus == null || focus.ClassName != "RichEditD2DPT") return false;
      var document = (EditControl)Controls.For(focus);
      if (document.Type != "Document" || document.Is("readonly")) return false;
      AdmitKeys();
      if (!focus.Root.Is(Receiver)) return false;
      document.Insert(text);
      return true;
    }

    /// Whether a bare press of the character's key gives that character, so that games and menus see a real key.
    bool TypesItself(string character) {
      int found = User.VkKeyScanEx(character[0], User.GetKeyboardLayout(Receiver == null ? 0 : Receiver.ThreadId));
      return found >> 8 == 0 && (User.GetKeyState(0x14) & 1) == 0;
    }

    static void Set(object what, bool down, Devices.Input press, Devices.Input lift) {
      if (down) HeldInput.Press(what, press, lift);
      else HeldInput.Lift(what, lift);
    }

    void SendHolding(List<int> modifiers, IEnumerable<Devices.Input> inputs) {
      var fresh = modifiers.Where(key => !HeldInput.Holds(key)).ToList();
      Call.Commit();
      Devices.Send(fresh.Select(key => Devices.Key(key, true)).Concat(inputs)
        .Concat(Enumerable.Reverse(fresh).Select(key => Devices.Key(key, false))).ToArray());
    }

    void AdmitPointer() {
      Spot cursor = Devices.Cursor;
      Admit(Window.Under(cursor), "at " + cursor);
    }

    void AdmitKeys() {
      if (FieldWindow != null && FieldWindow.Visible) Guard.RequireUnblocked(FieldWindow);
      Window front = Window.Foreground;
      Admit(expected != null && Foreground.IsHeldBy(expected) && !front.BelongsTo(expected) ? expected : front, "in front");
    }

    void Admit(Window receiver, string where) {
      if (expected != null && (receiver == null
        || !receiver.BelongsTo(expected) && !(receiver.IsMenu && expected.IsMenu))) {
        throw Fault.InputBlocked((receiver == null
          ? "no window" : receiver.Label) + " is " + where + ", not " + expected.Label);
      }
      if (receiver != null && !receiver.Is(Receiver)) Session.RequireReachable(receiver);
      Receiver = receiver;
      // What the person holds would combine with our input: their Ctrl turns typed text into commands.
      Func<bool> free = () => Keys.AllModifiers.All(key => User.GetAsyncKeyState(key) >= 0);
      if (!HeldInput.HoldsAnyKey && !Call.Until(1000, free)) {
        throw Fault.InputBlocked("Ctrl, Shift, Alt or Win is being held down on that machine");
      }
    }
  }
}
