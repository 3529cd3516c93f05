using System;
using System.Collections.Generic;

namespace Farhand {
  /// An item's id is its handle, which is a pointer: one is only ever sent back after a walk has just found it.
  sealed class TreeControl : Control {
    const int TVM_EXPAND = 0x1102, TVM_GETITEMRECT = 0x1104, TVM_GETIMAGELIST = 0x1108, TVM_GETNEXTITEM = 0x110A,
      TVM_SELECTITEM = 0x110B, TVM_ENSUREVISIBLE = 0x1114, TVM_GETITEMW = 0x113E;
    const int First = 0, Next = 1, Child = 4, Caret = 9, TextStateAndChildren = 0x49, Selected = 2, Expanded = 0x20;
    const int CheckBoxes = 0x100, StateImages = 2, Unchecked = 1, Checked = 2, Mixed = 3, Space = 0x20;
    readonly Lazy<bool> hasStateImages;

    public TreeControl() : base("Tree") {
      hasStateImages = new Lazy<bool>(() => Host.Send(TVM_GETIMAGELIST, StateImages) != 0);
    }

    protected override string ItemType { get { return "TreeItem"; } }
    protected override string OwnName() { return Labels.Before(Host); }
    protected override IEnumerable<Node> Items() { return Siblings(First, 0); }

    IEnumerable<Node> Siblings(int relation, long from) {
      for (long item = Host.Send(TVM_GETNEXTITEM, relation, from); item != 0; item = Host.Send(TVM_GETNEXTITEM, Next,
        item)) yield return Branch(item);
    }

    Node Branch(long item) {
      Scratch scratch = Scratch.In(Host);
      var handle = new Scratch.Pointer { Value = item };
      // TVITEM: mask, item, state, state mask, text, its capacity, two images, children.
      scratch.Send(Host, TVM_GETITEMW, 0, TextStateAndChildren, handle, 0, 0xFFFF, scratch.TextBuffer,
        Scratch.TextCapacity);
      string name = scratch.Text();
      int state = scratch.Int(2 * scratch.PointerSize), children = scratch.Int(3 * scratch.PointerSize + 20);
      var branch = new Item(this, item, ItemType, () => name, self => InspectBranch(self, item, state, children != 0));
      if ((state & Expanded) != 0) branch.Below = () => Siblings(Child, item);
      return branch;
    }

    void InspectBranch(Item branch, long item, int state, bool hasChildren) {
      branch.At(BoxFrom(TVM_GETITEMRECT, 1, new Scratch.Pointer { Value = item }))
        .Scrollable(() => Host.Tell(TVM_ENSUREVISIBLE, 0, item))
        .Selectable((state & Selected) != 0, mode => {
          Item.RequireSingle(mode);
          Host.Tell(TVM_SELECTITEM, Caret, item);
        });
      if (hasChildren) branch.Expandable((state & Expanded) != 0, open => Host.Tell(TVM_EXPAND, open ? 2 : 1, item));
      // Installers draw their own ticks, in the order of the control's. What a later image means is not known.
      int image = state >> 12 & 0xF;
      if (image < Unchecked || image > Mixed || (Style & CheckBoxes) == 0 && !hasStateImages.Value) return;
      // Only the key, not a change of state, makes the control tell its app.
      branch.Checkable(image == Mixed ? (bool?)null : image == Checked, () => {
        branch.Select("select");
        PostedInput.Key(Host, Space);
      });
    }
  }
}
