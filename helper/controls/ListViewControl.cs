using System;
using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  /// A row's name is its first cell that has text, since a column may hold only ticks or icons. Its value is the cells after that.
  sealed class ListViewControl : Control {
    const int LVM_GETITEMCOUNT = 0x1004, LVM_GETITEMRECT = 0x100E, LVM_ENSUREVISIBLE = 0x1013, LVM_GETHEADER = 0x101F,
      LVM_GETTOPINDEX = 0x1027, LVM_GETVIEW = 0x108F;
    const int LVM_SETITEMSTATE = 0x102B, LVM_GETITEMSTATE = 0x102C, LVM_GETEXTENDEDLISTVIEWSTYLE = 0x1037,
      LVM_GETITEMTEXTW = 0x1073;
    const int Focused = 1, Selected = 2, StateImage = 0xF000, Unchecked = 0x1000, CheckedImage = 0x2000, LabelArea = 2;
    const int ReportView = 1, SingleSelection = 4, CheckBoxes = 4;
    readonly Lazy<HeaderControl> header;
    readonly Lazy<int> columns;
    readonly Lazy<bool> checkable;

    public ListViewControl() : base("List") {
      header = new Lazy<HeaderControl>(FindHeader);
      columns = new Lazy<int>(() => header.Value == null ? 1 : Math.Max(1, header.Value.Count));
      checkable = new Lazy<bool>(() => (Host.Ask(LVM_GETEXTENDEDLISTVIEWSTYLE) & CheckBoxes) != 0);
    }

    protected override string ItemType { get { return "ListItem"; } }
    protected override string OwnName() { return Labels.Before(Host); }
    protected override void InspectClass() { Offer("grid"); }

    int Count { get { return Host.Ask(LVM_GETITEMCOUNT); } }
    public override IEnumerable<Node> Children() { return ChildControls().Concat(Each(Count, Row)); }
    public override Node FindItem(string id) { return ItemAt(id, Count, Row); }
    public override double ScrollPosition(bool horizontal) {
      return horizontal || header.Value == null ? base.ScrollPosition(horizontal) : Host.Ask(LVM_GETTOPINDEX);
    }

    public override Table Table() {
      return new Table { Rows = Count, Columns = columns.Value, Cell = Cell, Headers = header.Value == null
        ? null : header.Value.Children().Select(column => column.Name).ToList() };
    }

    HeaderControl FindHeader() {
      // A view that was set by message leaves the style as it was. Older controls answer 0, which is also large icons.
      int view = Host.Ask(LVM_GETVIEW);
      long id = (view != 0 ? view : Style & 3) == ReportView ? Host.Send(LVM_GETHEADER) : 0;
      return id == 0 ? null : Controls.For(Window.WithId(id)) as HeaderControl;
    }

    Node Row(int index) {
      var name = new Lazy<KeyValuePair<int, string>>(() => FirstText(index));
      return new Item(this, index, ItemType, () => name.Value.Value, row => InspectRow(row, index)) {
        Detail = () => columns.Value == 1 ? null : string.Join(" | ",
          Enumerable.Range(0, columns.Value).Skip(name.Value.Key + 1).Select(column => Cell(index, column))),
      };
    }

    /// With its column.
    KeyValuePair<int, string> FirstText(int row) {
      int column = 0;
      string text = Cell(row, column);
      while (text == "" && column + 1 < columns.Value) text = Cell(row, ++column);
      return new KeyValuePair<int, string>(column, text);
    }

    void InspectRow(Item row, int index) {
      int state = Host.Ask(LVM_GETITEMSTATE, index, Selected | StateImage);
      row.At(BoxFrom(LVM_GETITEMRECT, index, LabelArea)).Selectable((state & Selected) != 0, mode => Choose(index, mode))
        .Scrollable(() => Host.Tell(LVM_ENSUREVISIBLE, index));
      bool isChecked = (state & StateImage) == CheckedImage;
      if (checkable.Value) row.Checkable(isChecked, () => SetState(index, isChecked ? Unchecked : CheckedImage, StateImage));
    }

    string Cell(int row, int column) {
      Scratch scratch = Scratch.In(Host);
      // LVITEM: mask, item, sub-item, state, state mask, text, its capacity.
      return scratch.Send(Host, LVM_GETITEMTEXTW, row, 1, row, column, 0, 0, scratch.TextBuffer,
        Scratch.TextCapacity) > 0 ? scratch.Text() : "";
    }

    void Choose(int index, string mode) {
      if (mode == "add" && (Style & SingleSelection) != 0) Item.RequireSingle(mode);
      if (mode == "select") SetState(-1, 0, Selected);
      SetState(index, mode == "remove" ? 0 : Selected | Focused, Selected | Focused);
    }

    void SetState(int index, int state, int mask) {
      Call.Commit();
      Scratch.In(Host).Send(Host, LVM_SETITEMSTATE, index, 8, index, 0, state, mask);
    }
  }

  sealed class HeaderControl : Control {
    const int HDM_GETITEMCOUNT = 0x1200, HDM_GETITEMRECT = 0x1207, HDM_GETITEMW = 0x120B;

    public HeaderControl() : base("Header") { }

    protected override string ItemType { get { return "HeaderItem"; } }
    public int Count { get { return Host.Ask(HDM_GETITEMCOUNT); } }
    protected override string OwnName() { return ""; }
    protected override IEnumerable<Node> Items() { return Each(Count, Column); }

    Node Column(int index) {
      return new Item(this, index, ItemType, () => Heading(index), column => column.At(BoxFrom(HDM_GETITEMRECT, index)));
    }

    string Heading(int index) {
      Scratch scratch = Scratch.In(Host);
      // HDITEM: mask, width, text, bitmap, the text's capacity.
      scratch.Send(Host, HDM_GETITEMW, index, 2, 0, scratch.TextBuffer, new Scratch.Pointer(), Scratch.TextCapacity);
      return scratch.Text();
    }
  }
}
