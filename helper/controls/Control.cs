using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;

namespace Farhand {
  /// A window as an element. Subclasses add what their window class can tell and do.
  class Control : Node {
    const int WM_HSCROLL = 0x114, WM_VSCROLL = 0x115, ScrollBars = 0x00300000, EndScroll = 8;
    static readonly int WM_GETCONTROLNAME = User.RegisterWindowMessage("WM_GETCONTROLNAME");
    static readonly Recent<string, string> formsNames = new Recent<string, string>(10000);
    static readonly Recent<string, string> givenNames = new Recent<string, string>(10000);
    /// Describes the windows inside it, where it is part of a UI Automation tree.
    public Func<Window, Node> Foreign;
    /// Is called for each visible window inside it, at any depth, before that becomes an element.
    public Action<Window> Meet;
    /// Null outside a read of the whole window.
    public DialogIds Ids;
    /// Its text only repeats that of a control inside it.
    public bool Nameless;
    protected int Style;
    IntPtr focus;
    /// A walk is on one thread, so the lane that makes a control asks for this ahead of it.
    Window firstChild;
    bool isChildKnown;
    Lazy<Func<Box, Box>> toScreen;

    public Control(string type) { Type = type; }

    /// A name that only accessibility knows, such as that of a file dialog's field, for as long as the control lives.
    public static void NameIfNameless(Window window, string name) { givenNames[window.ProcessId + "w" + window.Id] = name; }

    public void Load(Window window, bool parentEnabled, IntPtr focused, int style) {
      Host = window;
      Style = style;
      focus = focused;
      Key = "w" + window.Id;
      Rect = window.Rect;
      Enabled = parentEnabled && (style & Window.DisabledStyle) == 0;
      toScreen = new Lazy<Func<Box, Box>>(MapToScreen);
      Type = Classify();
    }

    bool IsChild { get { return (Style & Window.ChildStyle) != 0; } }

    /// Its type, where the window class alone does not tell.
    protected virtual string Classify() {
      const int Icon = 3, Bitmap = 14;
      bool picture = (Style & 0x1F) == Icon || (Style & 0x1F) == Bitmap;
      return Type == "Text" && picture && !Controls.IsForms(Host) ? "Image" : Type;
    }

    protected virtual string OwnName() { return Nameless || Type == "Image" ? "" : Caption(); }
    /// Adds the patterns and states that go with the window class.
    protected virtual void InspectClass() { }

    protected sealed override string ReadName() {
      string name = OwnName();
      if (name == "") name = givenNames[Host.ProcessId + Key] ?? "";
      bool isField = Type == "Edit" || Type == "ComboBox" || Type == "Slider";
      return name == "" && isField && Controls.IsForms(Host) ? Labels.LeftOf(Host) : name;
    }

    protected sealed override string ReadId() {
      return !IsChild ? "" : Controls.IsForms(Host) ? FormsName() : Ids == null ? DialogIds.Ask(Host) : Ids.Of(this);
    }

    protected sealed override void Inspect() {
      Mark("focused", Host.Handle == focus);
      InspectClass();
      Offer("scroll", (Style & ScrollBars) != 0);
    }

    protected virtual IEnumerable<Node> Items() {
      if (!IsChild && Host.HasMenuBar) yield return new MenuBar(this);
      if (!IsChild && ConsoleScreen.IsIn(Host)) yield return new ConsoleScreen(this);
    }

    public virtual Node FindItem(string id) {
      return Walk.Descend(Items(), int.MaxValue).Select(visit => visit.Node)
        .FirstOrDefault(item => item.Key == Key + "." + id);
    }

    public override IEnumerable<Node> Children() { return Items().Concat(ChildControls()); }

    /// The type of all its items, if they have one. Each item costs several messages, and a list can have thousands.
    protected virtual string ItemType { get { return null; } }
    public override IEnumerable<Node> ChildrenToSearchFor(Filter filter) {
      return ItemType == null || filter.Type == null || ItemType.Is(filter.Type) ? Children() : ChildControls();
    }

    public override Node Refresh() { return Controls.Find(Host.Root, Key); }

    protected virtual IEnumerable<Node> ChildControls() {
      Window front = isChildKnown ? firstChild : Host.FirstChild;
      if (front == null) return Enumerable.Empty<Node>();
      return Window.AndThoseBehind(front).InLanes(ChildControl).Where(node => node != null && !node.Rect.IsEmpty);
    }

    Node ChildControl(Window child) {
      int style = child.Style;
      if ((style & Window.VisibleStyle) == 0) return null;
      if (Foreign != null) return Foreign(child);
      if (Meet != null) Meet(child);
      Control control = Controls.For(child, Enabled, focus, style);
      control.Meet = Meet;
      control.Ids = Ids;
      control.firstChild = child.FirstChild;
      control.isChildKnown = true;
      return control;
    }

    public override void Scroll(bool horizontal, int steps, bool page) {
      int message = horizontal ? WM_HSCROLL : WM_VSCROLL;
      for (int i = 0; i < Math.Abs(steps); i++) Host.Tell(message, (page ? 2 : 0) + (steps > 0 ? 1 : 0));
      Host.Tell(message, EndScroll);
    }

    public override double ScrollPosition(bool horizontal) {
      var info = new User.ScrollInfo { Size = Marshal.SizeOf(typeof(User.ScrollInfo)), Mask = 4 };
      return User.GetScrollInfo(Host.Handle, horizontal ? 0 : 1, ref info) ? info.Position : double.NaN;
    }

    protected string Caption() {
      string stored = Host.Title;
      return (stored != "" ? stored : Host.Text(MaxName)).WithoutMnemonic();
    }

    /// The visible part of a box that is given in the control's own pixels.
    protected Box OnScreen(Box inClient) { return toScreen.Value(inClient); }

    /// For the common controls' messages that put an item's box in their own process.
    protected Box BoxFrom(int message, long w, params object[] fields) {
      Scratch scratch = Scratch.In(Host);
      return scratch.Send(Host, message, w, fields) != 0 ? OnScreen(scratch.Rect()) : new Box();
    }

    Func<Box, Box> MapToScreen() {
      Box area = Host.Client;
      double stretch = Displays.Stretch(Host.Handle);
      bool mirrored = Host.IsMirrored;
      Func<int, int> scale = length => (int)Math.Round(length * stretch);
      return box => Box.At(mirrored ? area.Right - scale(box.Right) : area.Left + scale(box.Left),
        area.Top + scale(box.Top), scale(box.Width), scale(box.Height)).Intersect(area);
    }

    /// Items 0 to count - 1, made as they are asked for.
    protected static IEnumerable<Node> Each(int count, Func<int, Node> item) {
      return Enumerable.Range(0, Math.Max(0, count)).Select(item).Where(node => node != null);
    }

    protected static Node ItemAt(string id, int count, Func<int, Node> item) {
      int index;
      return int.TryParse(id.Split('.')[0], out index) && index >= 0 && index < count ? item(index) : null;
    }

    /// The name that the form's author gave the control.
    string FormsName() {
      string key = Host.ProcessId + Key;
      if (formsNames[key] != null) return formsNames[key];
      Scratch scratch = Scratch.In(Host);
      return formsNames[key] = scratch.Usable ? scratch.SendForText(Host, WM_GETCONTROLNAME, Scratch.TextCapacity) : "";
    }
  }
}
