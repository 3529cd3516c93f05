using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;

namespace Farhand {
  /// A window as an element. Subclasses add what their window class can tell and do.
  class Control : Node {
    const int WM_HSCROLL = 0x114, WM_VSCROLL = 0x115, ScrollBars = 0x00300000, EndScroll = 8;
    /// Longer text before a control is a paragraph about it.
    const int MaxLabel = 100;
    static readonly int WM_GETCONTROLNAME = User.RegisterWindowMessage("WM_GETCONTROLNAME");
    static readonly Recent<string, string> formsNames = new Recent<string, string>(10000);
    static readonly Recent<string, string> givenNames = new Recent<string, string>(10000);
    /// Describes the windows inside it, where it is part of a UI Automation tree.
    public Func<Window, Node> Foreign;
    /// Its text only repeats that of a control inside it.
    public bool Nameless;
    protected int Style;
    IntPtr focus;
    Box? client;
    double stretch;
    bool mirrored;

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
      if ((style & 0x40000000) != 0) AutomationId = Controls.IsForms(window) ? FormsName() : DialogId();
      Mark("focused", window.Handle == focused);
      Inspect();
      if (Name == "") Name = givenNames[window.ProcessId + Key] ?? "";
      Offer("scroll", (style & ScrollBars) != 0);
    }

    /// Fills in the name, patterns and states.
    protected virtual void Inspect() {
      Name = Nameless ? "" : Caption();
      const int Icon = 3, Bitmap = 14;
      if (Type != "Text" || Controls.IsForms(Host) || (Style & 0x1F) != Icon && (Style & 0x1F) != Bitmap) return;
      Type = "Image";
      Name = "";
    }

    protected virtual IEnumerable<Node> Items() {
      if (Host.HasMenuBar) yield return new MenuBar(this);
    }

    public virtual Node FindItem(string id) {
      return Walk.Descend(Items(), int.MaxValue).Select(visit => visit.Node)
        .FirstOrDefault(item => item.Key == Key + "." + id);
    }

    public override IEnumerable<Node> Children() { return Items().Concat(ChildControls()); }

    /// The type of all its items, if they have one. Each item costs several messages, and a list can have thousands.
    protected virtual string ItemType { get { return null; } }
    public override IEnumerable<Node> ChildrenToSearchFor(string type) {
      return ItemType == null || ItemType.Is(type) ? Children() : ChildControls();
    }

    public override Node Refresh() { return Controls.Find(Host.Root, Key); }

    protected virtual IEnumerable<Node> ChildControls() {
      foreach (Window child in Host.Children()) {
        int style = child.Style;
        if ((style & Window.VisibleStyle) == 0) continue;
        Node node = Foreign != null ? Foreign(child) : Controls.For(child, Enabled, focus, style);
        if (node != null && !node.Rect.IsEmpty) yield return node;
      }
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

    /// An input has no caption; by convention the text just before it names it.
    protected string PrecedingLabel() {
      Window parent = Host.Parent, previous = Host.Previous;
      if (previous == null && parent != null && parent.ClassName == "ComboBoxEx32") previous = parent.Previous;
      bool labels = previous != null && Controls.BaseClass(previous).Is("Static")
        && (previous.Style & Window.VisibleStyle) != 0;
      return labels && previous.Title.Length <= MaxLabel ? previous.Title.WithoutMnemonic() : "";
    }

    /// A part of this control that has no window. `inClient` is in the control's own pixels.
    public Item NewItem(object id, string type, string name, Box inClient) {
      if (client == null) {
        client = Host.Client;
        stretch = Displays.Stretch(Host.Handle);
        mirrored = Host.IsMirrored;
      }
      Box area = client.Value;
      Func<int, int> scale = length => (int)Math.Round(length * stretch);
      int left = mirrored ? area.Right - scale(inClient.Right) : area.Left + scale(inClient.Left);
      Box visible = Box.At(left, area.Top + scale(inClient.Top), scale(inClient.Width), scale(inClient.Height))
        .Intersect(area);
      return new Item(this, id, type, name, visible);
    }

    /// Items 0 to count - 1, made as they are asked for.
    protected static IEnumerable<Node> Each(int count, Func<int, Node> item) {
      return Enumerable.Range(0, Math.Max(0, count)).Select(item).Where(node => node != null);
    }

    protected static Node ItemAt(string id, int count, Func<int, Node> item) {
      int index;
      return int.TryParse(id, out index) && index >= 0 && index < count ? item(index) : null;
    }

    string DialogId() {
      int id = Host.ControlId;
      return id > 0 && id < 0xFFFF ? id.ToString() : "";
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
