using System;
using System.Collections.Generic;

namespace Farhand {
  sealed class TabControl : Control {
    const int TCM_GETITEMCOUNT = 0x1304, TCM_GETITEMRECT = 0x130A, TCM_GETCURSEL = 0x130B, TCM_SETCURFOCUS = 0x1330,
      TCM_GETITEMW = 0x133C;
    const int LooksLikeButtons = 0x100;
    readonly Lazy<int> current;

    public TabControl() : base("Tab") { current = new Lazy<int>(() => Host.Ask(TCM_GETCURSEL)); }

    protected override string ItemType { get { return "TabItem"; } }
    protected override string OwnName() { return ""; }
    protected override IEnumerable<Node> Items() { return Each(Host.Ask(TCM_GETITEMCOUNT), Tab); }

    Node Tab(int index) { return new Item(this, index, ItemType, () => TabText(index), tab => InspectTab(tab, index)); }

    string TabText(int index) {
      Scratch scratch = Scratch.In(Host);
      // TCITEM: mask, state, state mask, text, its capacity.
      scratch.Send(Host, TCM_GETITEMW, index, 1, 0, 0, scratch.TextBuffer, Scratch.TextCapacity);
      return scratch.Text().WithoutMnemonic();
    }

    void InspectTab(Item tab, int index) {
      tab.At(BoxFrom(TCM_GETITEMRECT, index)).Selectable(index == current.Value, mode => {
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
    readonly Lazy<List<MenuEntry>> menu;

    public ToolbarControl() : base("ToolBar") { menu = new Lazy<List<MenuEntry>>(() => MenuBar.EntriesOf(Host.Root)); }

    protected override string ItemType { get { return "Button"; } }
    protected override IEnumerable<Node> Items() { return Each(Host.Ask(TB_BUTTONCOUNT), Tool); }

    Node Tool(int index) {
      Scratch scratch = Scratch.In(Host);
      // TBBUTTON: image, command, a byte of state, a byte of style.
      scratch.Send(Host, TB_GETBUTTON, index);
      int command = scratch.Int(4), state = scratch.Int(8), style = state >> 8;
      if ((style & Separator) != 0 || (state & HiddenState) != 0) return null;
      return new Item(this, index + "." + command, ItemType, () => ToolName(command),
        tool => InspectTool(tool, index, state, style)) {
        AutomationId = command.ToString(), Enabled = Enabled && (state & EnabledState) != 0,
      };
    }

    void InspectTool(Item tool, int index, int state, int style) {
      if (tool.At(BoxFrom(TB_GETITEMRECT, index)).Rect.IsEmpty) return;
      Action press = () => PostedInput.Click(Host, tool.Rect.Centre, MouseButton.Left, 1);
      if ((style & CheckStyle) != 0) tool.Checkable((state & CheckedState) != 0, press);
      else tool.Invokable(press);
    }

    string ToolName(int command) {
      int length = Host.Ask(TB_GETBUTTONTEXTW, command);
      string name = length > 0 && length < Scratch.TextCapacity
        ? Scratch.In(Host).SendForText(Host, TB_GETBUTTONTEXTW, command).WithoutMnemonic() : "";
      if (name == "") name = Tip(command);
      return name != "" ? name : NameInMenu(command);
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
      MenuEntry same = menu.Value.Find(entry => entry.Command == command && entry.SubMenu == IntPtr.Zero);
      return same == null ? "" : same.Name;
    }
  }

  sealed class StatusBarControl : Control {
    const int SB_GETPARTS = 0x406, SB_GETRECT = 0x40A, SB_GETTEXTLENGTHW = 0x40C, SB_GETTEXTW = 0x40D;

    public StatusBarControl() : base("StatusBar") { }

    protected override string ItemType { get { return "Text"; } }
    protected override string OwnName() { return ""; }
    protected override IEnumerable<Node> Items() { return Each(Host.Ask(SB_GETPARTS), Part); }

    Node Part(int index) {
      return new Item(this, index, ItemType, () => PartText(index), part => part.At(BoxFrom(SB_GETRECT, index)));
    }

    string PartText(int index) {
      int length = Host.Ask(SB_GETTEXTLENGTHW, index) & 0xFFFF;
      return length > 0 && length < Scratch.TextCapacity ? Scratch.In(Host).SendForText(Host, SB_GETTEXTW, index) : "";
    }
  }

  sealed class SliderControl : Control {
    const int TBM_GETPOS = 0x400, TBM_GETRANGEMIN = 0x401, TBM_GETRANGEMAX = 0x402, TBM_SETPOS = 0x405;
    const int WM_HSCROLL = 0x114, WM_VSCROLL = 0x115, Vertical = 2, ThumbPosition = 4, EndTrack = 8;

    public SliderControl() : base("Slider") { }

    protected override string OwnName() { return Labels.Before(Host); }
    protected override void InspectClass() { Offer("range-value"); }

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
    const int PBM_GETRANGE = 0x407, PBM_GETPOS = 0x408;

    public ProgressControl() : base("ProgressBar") { }

    protected override string OwnName() { return Labels.Before(Host); }

    /// Out of 100. Its own range is not shown, and an installer's may end at 30,000.
    protected override string ReadValue(int max) {
      long least = Host.Ask(PBM_GETRANGE, 1), span = Host.Ask(PBM_GETRANGE, 0) - least;
      return (span <= 0 ? 0 : (Host.Ask(PBM_GETPOS) - least) * 100 / span).ToString();
    }
  }
}
