using System;
using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  sealed class ListBoxControl : Control {
    const int LB_SETSEL = 0x185, LB_SETCURSEL = 0x186, LB_GETSEL = 0x187, LB_GETCURSEL = 0x188, LB_GETTEXT = 0x189,
      LB_GETTEXTLEN = 0x18A, LB_GETCOUNT = 0x18B;
    const int LB_GETTOPINDEX = 0x18E, LB_SETTOPINDEX = 0x197, LB_GETITEMRECT = 0x198, LB_GETITEMDATA = 0x199;
    const int MultipleSelection = 0x808, OwnerDrawn = 0x30, HasStrings = 0x40, SelectionChanged = 1;
    const int VariableHeight = 0x20, MultiColumn = 0x200;
    readonly Lazy<int> current;
    readonly Lazy<Box> firstBox;
    readonly Lazy<bool> hasTicks;

    public ListBoxControl() : base("List") {
      current = new Lazy<int>(() => Host.Ask(LB_GETCURSEL));
      firstBox = new Lazy<Box>(() => AskBox(0));
      hasTicks = new Lazy<bool>(() => (Style & OwnerDrawn) != 0 && Controls.IsForms(Host) && Msaa.IsRowChecked(Host, 0) != null);
    }

    protected override string ItemType { get { return "ListItem"; } }
    protected override string OwnName() { return Labels.Before(Host); }
    protected override IEnumerable<Node> Items() { return Each(Host.Ask(LB_GETCOUNT), Row); }
    public override Node FindItem(string id) { return ItemAt(id, Host.Ask(LB_GETCOUNT), Row); }
    public override double ScrollPosition(bool horizontal) {
      return horizontal ? base.ScrollPosition(true) : Host.Ask(LB_GETTOPINDEX);
    }

    bool HasText { get { return (Style & OwnerDrawn) == 0 || (Style & HasStrings) != 0; } }

    /// Without a text, only the app's own number for a row tells it from the one that takes its place.
    Node Row(int index) {
      string id = HasText ? index.ToString() : index + "." + Host.Send(LB_GETITEMDATA, index);
      var length = new Lazy<int>(() => HasText ? Host.Ask(LB_GETTEXTLEN, index) : 0);
      return new Item(this, id, ItemType, () => RowText(index, length.Value), row => InspectRow(row, index)) { NameLength = length };
    }

    string RowText(int index, int length) {
      // The message takes no buffer size, so leave room for an item that has just grown.
      return length > 0 ? Host.Receive(LB_GETTEXT, index, length + 4096) : "";
    }

    Box AskBox(int index) {
      return Box.FromEdges(Host.ReceiveNumbers(address => Host.Send(LB_GETITEMRECT, index, address)));
    }

    /// Rows of one height in one column follow from the first, which saves a message for each.
    Box RowBox(int index) {
      if ((Style & (VariableHeight | MultiColumn)) != 0) return AskBox(index);
      Box first = firstBox.Value;
      return Box.At(first.Left, first.Top + index * first.Height, first.Width, first.Height);
    }

    void InspectRow(Item row, int index) {
      row.At(OnScreen(RowBox(index)));
      // A combo box's list only takes its choice from a click.
      if (Host.ClassName == "ComboLBox") return;
      bool selected = (Style & MultipleSelection) == 0 ? index == current.Value : Host.Ask(LB_GETSEL, index) > 0;
      row.Selectable(selected, mode => Choose(index, mode)).Scrollable(() => Host.Tell(LB_SETTOPINDEX, index));
      if (hasTicks.Value) row.Checkable(Msaa.IsRowChecked(Host, index) == true, () => Tick(index));
    }

    /// A checked list turns a tick when its row is chosen a second time, or with CheckOnClick the first.
    void Tick(int index) {
      bool? before = Msaa.IsRowChecked(Host, index);
      Host.Tell(LB_SETCURSEL, index);
      for (int time = 0; time < 2 && Msaa.IsRowChecked(Host, index) == before; time++) {
        Host.Parent.Tell(Messages.WM_COMMAND, SelectionChanged << 16 | Host.ControlId & 0xFFFF, Host.Handle.ToInt64());
      }
    }

    void Choose(int index, string mode) {
      if ((Style & MultipleSelection) == 0) {
        Item.RequireSingle(mode);
        Host.Tell(LB_SETCURSEL, index);
      } else {
        if (mode == "select") Host.Tell(LB_SETSEL, 0, -1);
        Host.Tell(LB_SETSEL, mode == "remove" ? 0 : 1, index);
      }
      Host.NotifyParent(SelectionChanged);
    }
  }

  sealed class ComboBoxControl : Control {
    const int CB_GETCOUNT = 0x146, CB_GETCURSEL = 0x147, CB_GETLBTEXT = 0x148, CB_GETLBTEXTLEN = 0x149,
      CB_SETCURSEL = 0x14E;
    const int CB_SHOWDROPDOWN = 0x14F, CB_GETDROPPEDSTATE = 0x157;
    const int OwnerDrawn = 0x30, HasStrings = 0x200, SelectionChanged = 1, SelectionAccepted = 9, MaxListedWhenClosed = 20;
    readonly Lazy<int> current;
    readonly Lazy<bool> dropped;
    readonly Lazy<EditControl> edit;
    readonly Lazy<Window> keeper;

    public ComboBoxControl() : base("ComboBox") {
      current = new Lazy<int>(() => Host.Ask(CB_GETCURSEL));
      dropped = new Lazy<bool>(() => Host.Ask(CB_GETDROPPEDSTATE) != 0);
      edit = new Lazy<EditControl>(FindField);
      keeper = new Lazy<Window>(FindKeeper);
    }

    protected override string ItemType { get { return "ListItem"; } }

    /// As in the Font dialog.
    bool ListIsAlwaysShown { get { return (Style & 3) == 1; } }

    /// Null for a drop-down list.
    public EditControl Field { get { return edit.Value; } }

    public override IEnumerable<string> Traits() { return Field == null ? base.Traits() : Field.Traits(); }

    /// Its middle is a row of the list, and a click there would change the choice.
    public override Box CaptionBox() { return ListIsAlwaysShown && Field != null ? Field.Host.Rect : new Box(); }

    EditControl FindField() {
      Window parent = Host.Parent;
      var nearby = parent != null && parent.ClassName == "ComboBoxEx32" ? parent.Descendants() : Host.Descendants();
      return nearby.Where(child => child.ClassName.Is("Edit") && child.Visible)
        .Select(child => (EditControl)Controls.For(child)).FirstOrDefault();
    }

    protected override string OwnName() { return Labels.Before(Host); }

    protected override void InspectClass() {
      Offer("value");
      if (ListIsAlwaysShown) return;
      Offer("expand-collapse");
      Mark(dropped.Value ? "expanded" : "collapsed");
    }

    protected override string ReadValue(int max) {
      EditControl field = Field;
      return field != null ? field.Value(max) : Choice(current.Value);
    }

    protected override IEnumerable<Node> ChildControls() { return Enumerable.Empty<Node>(); }
    public override Node FindItem(string id) { return ItemAt(id, Host.Ask(CB_GETCOUNT), Row); }

    protected override IEnumerable<Node> Items() {
      int count = Host.Ask(CB_GETCOUNT);
      return Each(count <= MaxListedWhenClosed || ListIsAlwaysShown || dropped.Value ? count : 0, Row);
    }

    public override void Expand(bool open) { Host.Tell(CB_SHOWDROPDOWN, open ? 1 : 0); }

    public override void SetValue(string text) {
      EditControl field = Field;
      var choices = Enumerable.Range(0, Math.Max(0, Host.Ask(CB_GETCOUNT))).Select(Choice).ToList();
      if (choices.Contains(text)) Choose(choices.IndexOf(text));
      else if (field != null && Controls.IsForms(Host)) field.Retype(text);
      else if (field != null) field.SetValue(text);
      else throw Fault.Unsupported(Label + " takes only one of its choices: " + string.Join(", ",
        choices.Take(30).Select(Strings.Quoted)) + ".");
    }

    Node Row(int index) {
      var length = new Lazy<int>(() => ChoiceLength(index));
      return new Item(this, index, ItemType, () => ChoiceText(index, length.Value), row => row.At(new Box())
        .Selectable(index == current.Value, mode => {
          Item.RequireSingle(mode);
          Choose(index);
        })) { NameLength = length };
    }

    string Choice(int index) { return ChoiceText(index, ChoiceLength(index)); }
    int ChoiceLength(int index) { return index < 0 || keeper.Value == null ? 0 : keeper.Value.Ask(CB_GETLBTEXTLEN, index); }
    string ChoiceText(int index, int length) { return length > 0 ? keeper.Value.Receive(CB_GETLBTEXT, index, length + 4096) : ""; }

    /// The window that has the choices' texts, if any. A ComboBoxEx draws its inner combo box itself, and keeps them.
    Window FindKeeper() {
      Window parent = Host.Parent;
      if (parent != null && parent.ClassName == "ComboBoxEx32") return parent;
      return (Style & OwnerDrawn) == 0 || (Style & HasStrings) != 0 ? Host : null;
    }

    void Choose(int index) {
      Host.Tell(CB_SETCURSEL, index);
      Host.NotifyParent(SelectionAccepted);
      if (Is("expanded")) Host.Post(CB_SHOWDROPDOWN);
      Host.NotifyParent(SelectionChanged);
    }
  }
}
