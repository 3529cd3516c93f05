using System;
using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  /// A row's name is its first column and its value the others.
  sealed class ListViewControl : Control {
    const int LVM_GETITEMCOUNT = 0x1004, LVM_GETITEMRECT = 0x100E, LVM_ENSUREVISIBLE = 0x1013, LVM_GETHEADER = 0x101F,
      LVM_GETTOPINDEX = 0x1027;
    const int LVM_SETITEMSTATE = 0x102B, LVM_GETITEMSTATE = 0x102C, LVM_GETEXTENDEDLISTVIEWSTYLE = 0x1037,
      LVM_GETITEMTEXTW = 0x1073;
    const int Focused = 1, Selected = 2, StateImage = 0xF000, Unchecked = 0x1000, CheckedImage = 0x2000, LabelArea = 2;
    const int ReportView = 1, SingleSelection = 4, CheckBoxes = 4;
    HeaderControl header;
    int columns = 1;
    bool checkable;

    public ListViewControl() : base("List") { }

    protected override string ItemType { get { return "ListItem"; } }

    protected override void Inspect() {
      Name = PrecedingLabel();
      Offer("grid");
      checkable = (Host.Ask(LVM_GETEXTENDEDLISTVIEWSTYLE) & CheckBoxes) != 0;
      long headerId = (Style & 3) == ReportView ? Host.Send(LVM_GETHEADER) : 0;
      header = headerId == 0 ? null : Controls.For(Window.WithId(headerId)) as HeaderControl;
      if (header != null) columns = Math.Max(1, header.Count);
    }

    int Count { get { return Host.Ask(LVM_GETITEMCOUNT); } }
    public override IEnumerable<Node> Children() { return ChildControls().Concat(Each(Count, Row)); }
    public override Node FindItem(string id) { return ItemAt(id, Count, Row); }
    public override double ScrollPosition(bool horizontal) {
      return horizontal || header == null ? base.ScrollPosition(horizontal) : Host.Ask(LVM_GETTOPINDEX);
    }

    public override Table Table() {
      return new Table { Rows = Count, Columns = columns, Cell = Cell, Headers = header == null
        ? null : header.Children().Select(column => column.Name).ToList() };
    }

    Node Row(int index) {
      Scratch scratch = Scratch.In(Host);
      Box area = scratch.Send(Host, LVM_GETITEMRECT, index, LabelArea) != 0 ? scratch.Rect() : new Box();
      int state = Host.Ask(LVM_GETITEMSTATE, index, Selected | StateImage);
      Item row = NewItem(index, ItemType, Cell(index, 0), area)
        .Selectable((state & Selected) != 0, mode => Choose(index, mode))
        .Scrollable(() => Host.Tell(LVM_ENSUREVISIBLE, index));
      bool isChecked = (state & StateImage) == CheckedImage;
      if (checkable) row.Checkable(isChecked, () => SetState(index, isChecked ? Unchecked : CheckedImage, StateImage));
      if (columns > 1) {
        row.Detail = () => string.Join(" | ", Enumerable.Range(1, columns - 1).Select(column => Cell(index, column)));
      }
      return row;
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
    protected override void Inspect() { }
    protected override IEnumerable<Node> Items() { return Each(Count, Column); }

    Node Column(int index) {
      Scratch scratch = Scratch.In(Host);
      // HDITEM: mask, width, text, bitmap, the text's capacity.
      scratch.Send(Host, HDM_GETITEMW, index, 2, 0, scratch.TextBuffer, new Scratch.Pointer(), Scratch.TextCapacity);
      string name = scratch.Text();
      scratch.Send(Host, HDM_GETITEMRECT, index);
      return NewItem(index, ItemType, name, scratch.Rect());
    }
  }
}
