using System;

namespace Farhand {
  /// Click, move, drag and wheel, posted or real. Nothing is posted where it is known not to work.
  static class PointerCalls {
    public static void Click(ActionContext context, Map call) {
      MouseButton button = MouseButton.Of(call);
      int count = call.Int("count");
      var modifiers = Keys.Modifiers(call);
      context.MaySelect = modifiers.Count == 0;
      if (context.Input != null) {
        Spot at = context.BarePoint();
        LastClick.WaitOut(at);
        Aimed(context, at).Click(button, count, modifiers);
        LastClick.Note(at);
        return;
      }
      if (modifiers.Count > 0) throw Fault.NeedsRealInput("a click with Ctrl, Shift, Alt or Win cannot be sent in the background");
      Spot point = context.Point();
      Window receiver = Listening(context, point);
      RequireOwnPosition(receiver);
      if (button == MouseButton.Right && MenuFollowsPointer(receiver)) {
        throw Fault.NeedsRealInput("this control opens its menu for the row under the real pointer; name the row instead of a point");
      }
      if (button == MouseButton.Right) RequireMenusToWork(receiver);
      var pressed = button == MouseButton.Left && count == 1 ? Controls.For(receiver) as ButtonControl : null;
      if (pressed != null && pressed.Type != "Group") {
        QuietFocus.To(context, pressed);
        pressed.Invoke();
        return;
      }
      if (button == MouseButton.Left) RequireInSight(receiver, point);
      PostedInput.Click(receiver, point, button, count);
      ActionContext.NoteUsed(receiver);
    }

    public static void OpenMenu(ActionContext context) {
      const int WM_CONTEXTMENU = 0x7B;
      Node node = context.Node;
      Window receiver = Listening(context, context.Point());
      RequireOwnPosition(receiver);
      RequireMenusToWork(receiver);
      if (Controls.BaseClass(receiver).Is("SysTreeView32") && receiver.Rect.Contains(Devices.Cursor)) {
        throw Fault.NeedsRealInput("the real pointer rests on this tree, whose app may open the menu for the row under it");
      }
      if (node.Can("selection-item") && !node.Is("selected")) ElementCalls.Select(node, "select");
      node.Host.Drain();
      node.Host.Post(WM_CONTEXTMENU, node.Host.Handle.ToInt64(), context.Point().Packed);
      context.Remark = "as a request for its menu; if none opened, the app needs the real mouse";
    }

    public static void Move(ActionContext context) {
      if (context.Input != null) {
        Aimed(context, context.BarePoint());
        return;
      }
      Spot point = context.Point();
      PostedInput.Move(Listening(context, point), point);
    }

    public static void Drag(ActionContext context, Map call) {
      Node destination = context.DropNode;
      Spot end = destination == null ? context.DropPoint : context.PointOf(destination);
      if (context.Input != null) {
        Spot start = context.BarePoint();
        LastClick.WaitOut(start);
        context.Input.Drag(start, destination == null ? end : context.BarePointOf(destination), MouseButton.Left, call);
        return;
      }
      Spot point = context.Point();
      Window receiver = Listening(context, point);
      // Only a drag inside one plain surface can be posted.
      if (!receiver.Is(context.ReceiverAt(end, destination)) || !IsPlainSurface(receiver)) {
        throw Fault.NeedsRealInput("drag and drop follows the real pointer");
      }
      PostedInput.Drag(receiver, point, end);
    }

    /// A posted press may start OLE's drag and drop, which then drops where the real pointer is.
    static bool IsPlainSurface(Window receiver) {
      string kind = Controls.BaseClass(receiver);
      return !kind.Begins("Sys") && !kind.Is("ListBox") && User.GetProp(receiver.Handle, "OleDropTargetInterface") == IntPtr.Zero;
    }

    public static void Wheel(ActionContext context, Map call) {
      bool horizontal = call.Flag("horizontal");
      if (context.Input != null) {
        Aimed(context, context.BarePoint()).Wheel(horizontal, call.Int("notches"));
        return;
      }
      Spot point = context.Point();
      PostedInput.Wheel(Listening(context, point), point, horizontal, call.Int("notches"));
    }

    /// In the background a Windows Forms menu closes at once, and a WPF menu swallows the next real click.
    public static void RequireMenusToWork(Window receiver) {
      if ((Controls.IsForms(receiver) || Controls.IsWpf(receiver)) && !Foreground.IsHeldBy(receiver.Root)) {
        throw Fault.NeedsRealInput("this app's menus work only while its window is in front");
      }
    }

    static void RequireOwnPosition(Window receiver) {
      string kind = Controls.BaseClass(receiver);
      if (Controls.HeedsOnlyClicks(receiver) && (kind.Is("SysTreeView32") || kind.Is("SysListView32"))) {
        throw Fault.NeedsRealInput("this tree or list view takes a click to be where the real pointer is");
      }
    }

    /// A click on a field is for its focus, which it takes all the same.
    static void RequireInSight(Window receiver, Spot point) {
      if (!Controls.IsForms(receiver) || Controls.BaseClass(receiver).Holds("Edit")) return;
      if (receiver.Root.Is(Window.Under(point)) && receiver.Holds(receiver.Root.ChildAt(point))) return;
      throw Fault.NeedsRealInput("Windows Forms drops a click on a control that is covered");
    }

    /// Trees and list views tell their app where the real pointer is, not where a posted click was. A tree does not
    /// even select the row. So the menu, with its Delete, could be another row's.
    static bool MenuFollowsPointer(Window receiver) {
      string kind = Controls.BaseClass(receiver);
      return kind.Is("SysTreeView32") || kind.Is("SysListView32") && receiver.Rect.Contains(Devices.Cursor);
    }

    static RealInput Aimed(ActionContext context, Spot point) {
      Spot beside = new Spot(point.X - 1, point.Y);
      // WPF looks for what is under the pointer only when that has moved, which a jump to its last place there has not.
      if (context.DrawsLater && !Devices.Cursor.Equals(point) && context.Window.Is(Window.Under(beside))) {
        context.Input.Move(beside);
        context.Window.Drain();
      }
      context.Input.Aim(point);
      return context.Input;
    }

    /// The window that would take a mouse message for that point, provided that it heeds one.
    static Window Listening(ActionContext context, Spot point) {
      Window receiver = context.ReceiverAt(point, context.Node);
      string objection = PostedInput.Objection(receiver) ?? (receiver.IsMenu || !receiver.Client.Contains(point)
        ? "menus, title bars, borders and scroll bars follow the real pointer" : null);
      if (objection != null) throw Fault.NeedsRealInput(objection);
      return receiver;
    }
  }
}
