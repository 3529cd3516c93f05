using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  /// What the calls of one request share: the window, the element or point that they are for, and the real input.
  sealed class ActionContext {
    static readonly Recent<long, Window> lastUsed = new Recent<long, Window>(256);
    static readonly Recent<long, Window> focusWhenUsed = new Recent<long, Window>(256);
    public readonly Window Window;
    public readonly Map Request, Expected;
    public readonly Elements Elements;
    /// The process's windows before the calls. Null for a later request of a batch, which needs no such list.
    public readonly List<Window> Family;
    /// Dialogs such as Find that were already open beside the window. Its keys are not for them until a call has used one.
    public readonly List<long> Beside;
    /// Null for a point.
    public Node Node, DropNode;
    public Spot DropPoint;
    /// Null in the background.
    public RealInput Input;
    public Window ToldOfFocus;
    /// Whether a Windows Forms control took the focus that it was told of. Null where that cannot be seen.
    public bool? TookFocus;
    public string Delivered, Remark;
    public bool DrawsLater;
    /// The call will give the element the focus, so that may be done early to scroll to it.
    public bool MaySelect;
    Spot? point;

    public ActionContext(Window window, Map request) {
      Window = window;
      Request = request;
      Expected = request.Child("window");
      Elements = new Elements(window, request);
      Family = request.Has("beside") ? null : ListFamily();
      Beside = request.Has("beside") ? request.Ids("beside") : Family
        .Where(other => window.Enabled && other.IsPopupOf(window) && other.Kind == "dialog").Select(other => other.Id).ToList();
    }

    public List<Window> ListFamily() {
      int process = Expected.Int("processId");
      return Windows.Shown().FindAll(other => other.ProcessId == process && !other.IsStoreFrame || other.BelongsTo(Window));
    }

    /// Checks the guard and the places. A point is checked before the window is raised, which changes how it looks.
    public void Aim(Map args) {
      var nodes = Guard.Check(Elements, args.List<Map>("guard"));
      Map on = args.ChildOrNull("on");
      if (on != null && on.Has("key")) Node = Usable(nodes[on.Text("key")]);
      else if (on != null) point = CheckedPoint(on, nodes);
      Map drag = args.List<Map>("ways").SelectMany(way => way.List<Map>("calls")).FirstOrDefault(call => call.Text("kind") == "drag");
      if (drag == null) return;
      Map to = drag.Child("to");
      if (to.Has("key")) DropNode = Usable(nodes[to.Text("key")]);
      else DropPoint = drag.Has("into") ? Spot.From(to) : CheckedPoint(to, nodes);
    }

    public void TakeRealInput() {
      if (Window.Enabled && IsBeside(Window.Foreground)) Foreground.Activate(Window);
      Foreground.Take(Window);
      lastUsed[Window.Id] = null;
      DrawsLater |= PostedInput.Objection(Window) != null;
      Input = new RealInput(Window);
      Delivered = "real";
    }

    public void WillUse(Node node) { Delivered = node.Delivery == "uia" ? "accessibility" : "message"; }

    /// Where the calls are aimed: the point, else the middle of the element or of the window.
    public Spot Point() {
      if (point == null && Node == null) Guard.RequireUnblocked(Window);
      return point ?? PointOf(Node ?? Controls.For(Window));
    }

    /// For the real pointer, which hits whatever is on top.
    public Spot BarePoint() { return point ?? (Node == null ? Point() : BarePointOf(Node)); }

    public Spot BarePointOf(Node node) {
      Aiming aim = AimAt(node);
      if (aim.Reach >= Reach.Surroundings && node.Delivery == "uia") {
        // An element that its panel has scrolled away may not say so.
        node = ScrolledTo(node);
        aim = AimAt(node);
      }
      Guard.RequireUncovered(aim.Point, node.Host.Root);
      if (aim.Reach != Reach.Another) return aim.Point;
      throw Fault.Unsupported(node.Label + " is covered by another part of its window, which would get the click. "
        + "Bring its own part to the front first, or use invoke.");
    }

    /// Only the window in front can be asked what it has at a point.
    public Spot PointOf(Node node) { return node.Delivery == "uia" ? InSight(ref node).Centre : AimAt(node).Point; }

    Aiming AimAt(Node node) {
      Box visible = InSight(ref node);
      return Aiming.Within(visible, node);
    }

    /// What shows of an element now. One that is out of sight is scrolled into it.
    Box InSight(ref Node node) {
      RequireRestored();
      // Bringing the window to the front may have restored or moved it.
      node = node.Refresh() ?? node;
      if (VisiblePart(node).IsEmpty && (Input != null || node.Can("scroll-item"))) node = ScrolledTo(node);
      Box visible = VisiblePart(node);
      if (!visible.IsEmpty) return visible;
      if (Input == null && MaySelect && node.Delivery == "uia") throw Fault.NeedsRealInput(node.Label + " is out of sight");
      throw Fault.Unsupported(node.Label + " is out of sight. Scroll it into view first.");
    }

    /// A list lays out its new rows, or glides to them, after it has answered. A click must not go where a row just was.
    Node ScrolledTo(Node node) {
      const int StillMs = 80, SettleMs = 1500;
      node.BringIntoSight(MaySelect);
      node = node.Refresh() ?? node;
      if (node.Delivery != "uia") return node;
      Call.Until(SettleMs, () => {
        Box before = node.Rect;
        Call.Sleep(StillMs);
        node = node.Refresh() ?? node;
        return !before.IsEmpty && before.Equals(node.Rect);
      });
      return node;
    }

    static Box VisiblePart(Node node) {
      if (node.Is("offscreen")) return new Box();
      Box visible = node.Rect.Intersect(node.Host.Root.Bounds);
      if (node.Delivery == "uia" || node.Type == "MenuItem") return visible;
      for (Window above = node.Host; above != null && !above.Is(above.Root); above = above.Parent) {
        visible = visible.Intersect(above.Rect);
      }
      return visible;
    }

    /// The window that takes posted mouse messages at a point of an element, or of the window.
    public Window ReceiverAt(Spot at, Node node) {
      Window receiver = node != null && node.Delivery != "uia" ? node.Host : (node == null ? Window : node.Host).ChildAt(at);
      // A real click never gets inside a disabled panel, whose controls do not count themselves as disabled.
      if (!Controls.IsEnabled(receiver)) throw Fault.Unsupported("The control at " + at + " is disabled.");
      return receiver;
    }

    /// An inactive window has no focus, so the control that an action last used stands in for it.
    public static void NoteUsed(Window control) {
      Window root = control.Root;
      lastUsed[root.Id] = control.Is(root) ? null : control;
      focusWhenUsed[root.Id] = Window.Of(control.Gui.Focus);
    }

    /// The control that keys would go to, in the window or in what it has opened.
    public Window Focus() {
      var popups = Windows.PopupsOf(Window);
      Window menu = Window.IsMenu ? Window : popups.FirstOrDefault(popup => popup.IsMenu);
      if (menu != null) return menu;
      Window front = Window.Enabled ? Window
        : popups.Find(popup => popup.Enabled && (popup.Kind == "dialog" || popup.Owner != null)) ?? Window;
      Window focus = Window.Of(front.Gui.Focus), used = lastUsed[front.Id];
      if (focus != null && (!focus.Root.BelongsTo(front) || Window.Enabled && IsBeside(focus.Root))) focus = null;
      // Actions in the background do not move the real focus. If it has moved since, the person or the app chose it.
      if (used != null && used.Visible && used.Root.Is(front) && (focus == null || focus.Is(focusWhenUsed[front.Id]))) {
        return used;
      }
      if (focus != null) return focus;
      var fields = front.Descendants()
        .Where(child => Controls.BaseClass(child).Holds("Edit") && child.Visible && child.Enabled).ToList();
      // Beside a surface that the app draws itself, a lone one-line field is a toolbar's, such as Excel's Name Box.
      const int Multiline = 4;
      return fields.Count == 1 && ((fields[0].Style & Multiline) != 0 || !HidesItsFocus(front)) ? fields[0] : front;
    }

    /// An inactive frame, such as Word's or Notepad++'s, that would keep a key from the surface that it is meant for.
    public static bool HidesItsFocus(Window frame) {
      return !frame.IsChild && frame.Gui.Focus != frame.Handle && frame.ClassName != "#32770" && !Controls.IsForms(frame)
        && frame.Children().Any(child => child.Visible) && !Controls.AreAllStandard(frame);
    }

    /// A toolkit that draws its own fields has the focus on one window for all of them.
    public Node FocusedElement(bool ofAnyKind = false) {
      Control control = Controls.For(Focus());
      if (ElementCalls.FieldOf(control) != null || control is ComboBoxControl) return control;
      var inside = new Elements(control.Host.Root, Request);
      Node focused = inside.Read(top => inside.Source != "uia" ? null : FocusedAmong(top));
      if (ofAnyKind && inside.Source == "uia") return focused;
      return focused != null && focused.Can("value") && !focused.Is("readonly") ? focused : control;
    }

    /// A grid that was built for .NET Framework before 4.8 says that it has the focus, as well as its current cell.
    static Node FocusedAmong(IEnumerable<Node> roots) {
      Node first = FirstFocused(roots);
      return first != null && first.Type == "Table" ? FirstFocused(first.Children()) ?? first : first;
    }

    static Node FirstFocused(IEnumerable<Node> roots) {
      return Walk.Descend(roots, 64).Select(visit => visit.Node).FirstOrDefault(node => node.Delivery == "uia" && node.Is("focused"));
    }

    bool IsBeside(Window other) { return other != null && Beside.Contains(other.Id); }

    Node Usable(Node node) {
      Guard.RequireUnblocked(node.Host.Root);
      DrawsLater |= node.Delivery == "uia";
      Beside.Remove(node.Host.Root.Id);
      if (node.Type != "MenuItem") MenuBar.CloseIn(node.Host.Root);
      return node;
    }

    void RequireRestored() {
      if (Window.Minimized) throw Fault.Unsupported("The window is minimised, so nothing in it has a position. Restore it first.");
    }

    Spot CheckedPoint(Map place, Dictionary<string, Node> nodes) {
      RequireRestored();
      Guard.RequireUnblocked(Window);
      Spot seen = Spot.From(place);
      Box now = Window.Bounds, then = Expected.Has("rect") ? Box.From(Expected.Child("rect")) : now;
      if (then.Width != now.Width || then.Height != now.Height) throw Guard.Failed("resized");
      var at = new Spot(seen.X + now.Left - then.Left, seen.Y + now.Top - then.Top);
      if (!now.Contains(at)) throw Guard.Failed("outside");
      Guard.RequireUncovered(at, Window);
      if (place.Has("over") && !nodes[place.Text("over")].Rect.Contains(at)) throw Guard.Failed("moved");
      if (place.Has("frame")) PixelBaselines.RequireAlike(place.Text("frame"), Window, seen, at);
      return at;
    }
  }
}
