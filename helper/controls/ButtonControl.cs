using System;

namespace Farhand {
  /// Push buttons, check boxes, radio buttons and group boxes, which share one window class.
  sealed class ButtonControl : Control {
    public const int GroupBox = 7;
    const int CheckBox = 2, AutoCheckBox = 3, Radio = 4, ThreeState = 5, AutoThreeState = 6, AutoRadio = 9, OwnerDrawn = 11;
    const int BM_GETCHECK = 0xF0, BM_SETCHECK = 0xF1, BM_CLICK = 0xF5, StartsGroup = 0x20000;
    static readonly string[] CheckStates = { "unchecked", "checked", "mixed" };
    int kind, check;

    public ButtonControl() : base("Button") { }

    protected override string Classify() {
      kind = Style & 0xF;
      switch (kind) {
        case GroupBox: return "Group";
        case Radio: case AutoRadio: return "RadioButton";
        case CheckBox: case AutoCheckBox: case ThreeState: case AutoThreeState: return "CheckBox";
        case OwnerDrawn: return Msaa.ButtonType(Host, out check);
        default: return "Button";
      }
    }

    protected override string OwnName() {
      string caption = base.OwnName();
      return caption == "" && (Type == "CheckBox" || Type == "RadioButton") ? Labels.After(Host) : caption;
    }

    protected override void InspectClass() {
      if (kind == OwnerDrawn && Controls.IsTk(Host)) return;
      if (kind != OwnerDrawn && (Type == "CheckBox" || Type == "RadioButton")) check = Math.Min(2, Host.Ask(BM_GETCHECK) & 3);
      Offer("invoke", Type == "Button");
      Offer("toggle", Type == "CheckBox");
      Offer("selection-item", Type == "RadioButton");
      Mark(CheckStates[check], Type == "CheckBox");
      Mark("selected", Type == "RadioButton" && check == 1);
    }

    /// A native button answers BM_CLICK by taking the focus, and may ignore it in an inactive dialog.
    public override void Invoke() {
      JavaApps.RequireOther(Host);
      if (Controls.IsForms(Host)) {
        PressInForms();
        return;
      }
      if (kind == AutoCheckBox || kind == AutoThreeState) {
        Host.Tell(BM_SETCHECK, (check + 1) % (kind == AutoCheckBox ? 2 : 3));
      }
      if (kind == AutoRadio) CheckWithinGroup();
      Host.NotifyParent(0);
    }

    public override void Select(string mode) {
      Item.RequireSingle(mode);
      Invoke();
    }

    /// BM_CLICK runs the Click handler alone. The mouse runs them all, but its click is dropped where the button is covered.
    void PressInForms() {
      Spot middle = Rect.Centre;
      Window root = Host.Root;
      // A radio button that has just got the focus has clicked itself.
      if (Type == "RadioButton" && check == 0 && Controls.For(Host).Is("selected")) return;
      bool isBare = root.Is(Window.Foreground) && root.Is(Window.Under(middle)) && Host.Is(root.ChildAt(middle));
      if (isBare && Host.Gui.Focus == Host.Handle) PostedInput.Click(Host, middle, MouseButton.Left, 1);
      else Host.Post(BM_CLICK);
    }

    void CheckWithinGroup() {
      Window first = Host;
      while ((first.Style & StartsGroup) == 0 && first.Previous != null) first = first.Previous;
      for (Window member = first; member != null
        && (member.Is(first) || (member.Style & StartsGroup) == 0); member = member.Next) {
        if (Controls.BaseClass(member).Is("Button") && (member.Style & 0xF) == AutoRadio) {
          member.Tell(BM_SETCHECK, member.Is(Host) ? 1 : 0);
        }
      }
    }
  }
}
