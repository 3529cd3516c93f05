using System;
using System.Collections.Generic;

namespace Farhand {
  sealed class TabControl : Control {
    const int TCM_GETITEMCOUNT = 0x1304, TCM_GETITEMRECT = 0x130A, TCM_GETCURSEL = 0x130B, TCM_SETCURFOCUS = 0x1330,
      TCM_GETITEMW = 0x133C;
    const int LooksLikeButtons = 0x100;

    public TabControl() : base("Tab") { }

    protected override string ItemType { get { return "TabItem"; } }
    protected override void Inspect() { }
    protected override IEnumerable<Node> Items() { return Each(Host.Ask(TCM_GETITEMCOUNT), Tab); }

    Node Tab(int index) {
      Scratch scratch = Scratch.In(Host);
      // TCITEM: mask, state, state mask, text, its capacity.
      scratch.Send(Host, TCM_GETITEMW, index, 1, 0, 0, scratch.TextBuffer, Scratch.TextCapacity);
      string name = scratch.Text().WithoutMnemonic();
      scratch.Send(Host, TCM_GETITEMRECT, index);
      Item tab = NewItem(index, ItemType, name, scratch.Rect());
      return tab.Selectable(Host.Ask(TCM_GETCURSEL) == index, mode => {
        Item.RequireSingle(mode);
        // TCM_SETCURSEL would move the highlight without telling the app to change the page.
        if ((Style & LooksLikeButtons) == 0) Host.Post(TCM_SETCURFOCUS, index);
        else PostedInput.Click(Host, tab.Rect.Centre, MouseButton.Left, 1);
      });
    }
  }

  sealed class ToolbarControl : Control {
    const int TB_GETBUTTON = 0x417, TB_BUTTONCOUNT = 0x418, TB_GETITEMRECT = 0x41D, TB_GETBUTTONTEXTW = 0x44B;
    const int TB_GETTOOLTIPS = 0x423, TTM_GETTEXTW = 0x438;
    const int CheckedState = 1, EnabledState = 4, HiddenState = 8, Separator = 1, CheckStyle = 2;
    List<MenuEntry> menu;

    public ToolbarControl() : base("ToolBar") { }

    protected override string ItemType { get { return "Button"; } }
    protected override IEnumerable<Node> Items() { return Each(Host.Ask(TB_BUTTONCOUNT), Tool); }

    Node Tool(int index) {
      Scratch scratch = Scratch.In(Host);
      // TBBUTTON: image, command, a byte of state, a byte of style.
      scratch.Send(Host, TB_GETBUTTON, index);
      int command = scratch.Int(4), state = scratch.Int(8), style = state >> 8;
      if ((style & Separator) != 0 || (state & HiddenState) != 0) return null;
      int length = Host.Ask(TB_GETBUTTONTEXTW, command);
      string name = length > 0 && length < Scratch.TextCapacity
        ? scratch.SendForText(Host, TB_GETBUTTONTEXTW, command).WithoutMnemonic() : "";
      if (name == "") name = Tip(command);
      if (name == "") name = NameInMenu(command);
      scratch.Send(Host, TB_GETITEMRECT, index);
      Item tool = NewItem(index, ItemType, name, scratch.Rect());
      tool.AutomationId = command.ToString();
      tool.Enabled &= (state & EnabledState) != 0;
      if (tool.Rect.IsEmpty) return tool;
      Action press = () => PostedInput.Click(Host, tool.Rect.Centre, MouseButton.Left, 1);
      return (style & CheckStyle) != 0 ? tool.Checkable((state & CheckedState) != 0, press) : tool.Invokable(press);
    }

    string Tip(int command) {
      long tips = Host.Send(TB_GETTOOLTIPS);
      if (tips == 0) return "";
      Scratch scratch = Scratch.In(Host);
      // TOOLINFO: size, flags, window, id, rectangle, instance, text.
      scratch.Send(Window.WithId(tips), TTM_GETTEXTW, Scratch.TextCapacity, 24 + 4 * scratch.PointerSize, 0,
        new Scratch.Pointer { Value = Host.Handle.ToInt64() }, new Scratch.Pointer { Value = command }, 0, 0, 0, 0,
        new Scratch.Pointer(), scratch.TextBuffer);
      return scratch.Text().Split('\r', '\n', '\t')[0].WithoutMnemonic();
    }

    /// A tool button and the menu entry that does the same share their command.
    string NameInMenu(int command) {
      menu = menu ?? MenuBar.EntriesOf(Host.Root);
      MenuEntry same = menu.Find(entry => entry.Command == command && entry.SubMenu == IntPtr.Zero);
      return same == null ? "" : same.Name;
    }
  }

  sealed class StatusBarControl : Control {
    const int SB_GETPARTS = 0x406, SB_GETRECT = 0x40A, SB_GETTEXTLENGTHW = 0x40C, SB_GETTEXTW = 0x40D;

    public StatusBarControl() : base("StatusBar") { }

    protected override string ItemType { get { return "Text"; } }
    protected override void Inspect() { }
    protected override IEnumerable<Node> Items() { return Each(Host.Ask(SB_GETPARTS), Part); }

    Node Part(int index) {
      Scratch scratch = Scratch.In(Host);
      int length = Host.Ask(SB_GETTEXTLENGTHW, index) & 0xFFFF;
      string text = length > 0 && length < Scratch.TextCapacity ? scratch.SendForText(Host, SB_GETTEXTW, index) : "";
      scratch.Send(Host, SB_GETRECT, index);
      return NewItem(index, ItemType, text, scratch.Rect());
    }
  }

  sealed class SliderControl : Control {
    const int TBM_GETPOS = 0x400, TBM_GETRANGEMIN = 0x401, TBM_GETRANGEMAX = 0x402, TBM_SETPOS = 0x405;
    const int WM_HSCROLL = 0x114, WM_VSCROLL = 0x115, Vertical = 2, ThumbPosition = 4, EndTrack = 8;

    public SliderControl() : base("Slider") { }

    protected override void Inspect() {
      Name = PrecedingLabel();
      Offer("range-value");
    }

    protected override string ReadValue(int max) {
      return Host.Ask(TBM_GETPOS).ToString(System.Globalization.CultureInfo.InvariantCulture);
    }

    public override void SetRangeValue(double value) {
      int min = Host.Ask(TBM_GETRANGEMIN), max = Host.Ask(TBM_GETRANGEMAX), position = (int)value;
      if (value < min || value > max || position != value) {
        throw Fault.Unsupported(Label + " takes whole numbers from " + min + " to " + max + ".");
      }
      Host.Tell(TBM_SETPOS, 1, position);
      int message = (Style & Vertical) != 0 ? WM_VSCROLL : WM_HSCROLL;
      Host.Parent.Post(message, position << 16 | ThumbPosition, Host.Handle.ToInt64());
      Host.Parent.Post(message, EndTrack, Host.Handle.ToInt64());
    }
  }

  sealed class ProgressControl : Control {
    const int PBM_GETPOS = 0x408;

    public ProgressControl() : base("ProgressBar") { }

    protected override void Inspect() { Name = PrecedingLabel(); }
    protected override string ReadValue(int max) { return Host.Ask(PBM_GETPOS).ToString(); }
  }
}
