using System;
using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  /// Edit and rich edit controls.
  sealed class EditControl : Control {
    public const int MaxText = 16 << 20;
    const int EM_GETSEL = 0xB0, EM_SETSEL = 0xB1, EM_SCROLLCARET = 0xB7, EM_REPLACESEL = 0xC2, EM_UNDO = 0xC7;
    const int EM_GETFIRSTVISIBLELINE = 0xCE, EM_GETPASSWORDCHAR = 0xD2;
    const int Multiline = 4, Password = 0x20, ReadOnly = 0x800;

    public EditControl() : base("Edit") { }

    bool Rich { get { return Controls.BaseClass(Host) == "RichEdit"; } }

    protected override string Classify() { return Rich && (Style & Multiline) != 0 ? "Document" : Type; }
    protected override string OwnName() { return Labels.Before(Host); }

    protected override void InspectClass() {
      Mark("password", (Style & Password) != 0 || Host.Ask(EM_GETPASSWORDCHAR) != 0);
      Mark("readonly", (Style & ReadOnly) != 0);
      Offer("value");
      Offer("text", !Is("password"));
    }

    protected override string ReadValue(int max) { return Host.Text(max); }

    public override string SelectedText(int max) {
      int[] range = Selection;
      if (range[0] < 0 || range[1] <= range[0]) return null;
      // A rich edit counts a line break as one character.
      string text = Rich ? Host.Text(MaxText).WithLineFeeds() : Host.Text(range[1]);
      return range[0] >= text.Length ? null : text.Substring(range[0], Math.Min(range[1], text.Length) - range[0]).Cut(max);
    }

    /// Its start and its end.
    public int[] Selection {
      get { return Host.ReceiveNumbers(address => Host.Send(EM_GETSEL, address, address + 4)); }
      set { Host.Tell(EM_SETSEL, value[0], value[1]); }
    }

    public void SelectAll() { Host.Tell(EM_SETSEL, 0, -1); }
    public void CaretToEnd() { Host.Tell(EM_SETSEL, int.MaxValue, int.MaxValue); }

    /// Unlike WM_SETTEXT this notifies the app, marks the document as changed, obeys the length limit and can be undone.
    public void Insert(string text) {
      Host.Tell(EM_REPLACESEL, 1, text.WithLineFeeds().Replace("\n", "\r\n"));
      Host.Tell(EM_SCROLLCARET);
    }

    /// Masks, filters and key handlers see these, and never see an insertion. The messages are those of real Unicode input.
    public void TypeKeys(string text) {
      const int WM_KEYDOWN = 0x100, WM_KEYUP = 0x101, WM_CHAR = 0x102, WM_CLEAR = 0x303, Packet = 0xE7;
      JavaApps.RequireOther(Host);
      Window root = Host.Root;
      if (text == "") Host.Tell(WM_CLEAR);
      else Host.Tell(WM_KEYDOWN, Packet, 1);
      foreach (char c in text.WithLineFeeds().TakeWhile(each => root.Enabled)) {
        // Enter could press the window's default button.
        if (c == '\n') Insert("\n");
        else Host.Tell(WM_CHAR, c, 1);
      }
      if (text != "") Host.Tell(WM_KEYUP, Packet, 0xC0000001L);
    }

    public override IEnumerable<string> Traits() {
      yield return (Style & Multiline) != 0 ? "multiline" : "singleLine";
      yield return "caret";
      if ((Style & Multiline) != 0 && !Rich && Controls.IsForms(Host)) yield return "handlers";
    }

    public void Retype(string text) {
      const int MaxTyped = 256;
      SelectAll();
      if ((Style & Multiline) == 0 && text.Length <= MaxTyped && !JavaApps.Own(Host)) TypeKeys(text);
      else Insert(text);
    }

    public override void SetValue(string text) {
      SelectAll();
      Insert(text);
    }

    public override void Restore(string value) {
      const int WM_SETTEXT = 0x0C;
      // Setting the old text would lose its formatting.
      if (Rich) {
        Host.Tell(EM_UNDO);
        return;
      }
      // A mask keeps a copy of its own, which only keys change.
      Retype(value);
      // The app may have filled the box with more, or other, than can be typed into it.
      if (Host.Text(MaxText) != value) Host.Tell(WM_SETTEXT, 0, value);
    }

    public override double ScrollPosition(bool horizontal) {
      return horizontal || Rich ? base.ScrollPosition(horizontal) : Host.Ask(EM_GETFIRSTVISIBLELINE);
    }
  }
}
