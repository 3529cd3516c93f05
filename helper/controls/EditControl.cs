using System;
using System.Collections.Generic;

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
    protected override string OwnName() { return PrecedingLabel(); }

    protected override void InspectClass() {
      Mark("password", (Style & Password) != 0 || Host.Ask(EM_GETPASSWORDCHAR) != 0);
      Mark("readonly", (Style & ReadOnly) != 0);
      Offer("value");
      Offer("text", !Is("password"));
    }

    protected override string ReadValue(int max) { return Host.Text(max); }

    public override string SelectedText(int max) {
      int[] range = Host.ReceiveNumbers(address => Host.Send(EM_GETSEL, address, address + 4));
      if (range[0] < 0 || range[1] <= range[0]) return null;
      // A rich edit counts a line break as one character.
      string text = Rich ? Host.Text(MaxText).WithLineFeeds() : Host.Text(range[1]);
      return range[0] >= text.Length ? null : text.Substring(range[0], Math.Min(range[1], text.Length) - range[0]).Cut(max);
    }

    public void SelectAll() { Host.Tell(EM_SETSEL, 0, -1); }
    public void CaretToEnd() { Host.Tell(EM_SETSEL, int.MaxValue, int.MaxValue); }

    /// Unlike WM_SETTEXT this notifies the app, marks the document as changed, obeys the length limit and can be undone.
    public void Insert(string text) {
      Host.Tell(EM_REPLACESEL, 1, text.WithLineFeeds().Replace("\n", "\r\n"));
      Host.Tell(EM_SCROLLCARET);
    }

    public override IEnumerable<string> Traits() {
      yield return (Style & Multiline) != 0 ? "multiline" : "singleLine";
      yield return "caret";
    }

    public override void SetValue(string text) {
      SelectAll();
      Insert(text);
    }

    public override void Restore(string value) {
      const int WM_SETTEXT = 0x0C;
      // Setting the old text would lose its formatting.
      if (Rich) Host.Tell(EM_UNDO);
      else SetValue(value);
      // The app may have filled the box beyond the limit that holds for typing.
      if (!Rich && !Is("password") && Host.Text(MaxText) != value) Host.Tell(WM_SETTEXT, 0, value);
    }

    public override double ScrollPosition(bool horizontal) {
      return horizontal || Rich ? base.ScrollPosition(horizontal) : Host.Ask(EM_GETFIRSTVISIBLELINE);
    }
  }
}
