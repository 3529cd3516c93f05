using System;

namespace Farhand {
  /// Click, move, drag and scroll. Each takes the least intrusive way that is known to work.
  static class PointerSteps {
    public static Map Click(ActionContext context, Map step) {
      Map target = step.Child("target");
      Node node = context.ElementOf(target);
      MouseButton button = MouseButton.Of(step);
      int count = step.Int("count", 1);
      var modifiers = Keys.Modifiers(step);
      bool plain = button == MouseButton.Left && count == 1 && modifiers.Count == 0;
      if (node != null && step.Has("selectionMode") && node.Can("selection-item")) {
        return PatternSteps.Select(node, step.Text("selectionMode"));
      }
      // The entries of a closed combo box, or of a menu opened in the background, have no place to click.
      if (node != null && plain
        && (!context.AlwaysReal || node.Rect.IsEmpty && !node.Can("scroll-item") && !context.Window.Minimized)) {
        Map outcome = PatternSteps.Activate(node);
        if (outcome != null) return outcome;
      }
      string objection = modifiers.Count > 0 ? "a click with Ctrl, Shift, Alt or Win cannot be sent in the background" : null;
      if (objection == null && button == MouseButton.Right && !context.AlwaysReal && MenuFollowsPointer(context, target, node)) {
        if (context.Background && node != null) return AskForMenu(context, target, node);
        objection = "this control opens its menu for the row under the real pointer; name the row instead of a point";
      }
      return Deliver(context, target, node, objection,
        (receiver, point) => PostClick(receiver, point, button, count, plain),
        (input, point) => input.Click(button, count, modifiers));
    }

    public static Map Move(ActionContext context, Map step) {
      Map target = step.Child("target");
      return Deliver(context, target, context.ElementOf(target), null,
        (receiver, point) => PostedInput.Move(receiver, point), (input, point) => { });
    }

    public static Map Drag(ActionContext context, Map step) {
      Map from = step.Child("target"), to = step.Child("to");
      Node source = context.ElementOf(from), destination = context.ElementOf(to);
      Spot end = context.PointOf(to, destination);
      Window start = context.ReceiverAt(context.PointOf(from, source), source);
      // Drag and drop follows the real pointer, so only a drag inside one plain surface can be posted.
      bool follows = !start.Is(context.ReceiverAt(end, destination)) || Controls.BaseClass(start).Begins("Sys");
      return Deliver(context, from, source, follows ? "drag and drop follows the real pointer" : null,
        (receiver, point) => PostedInput.Drag(receiver, point, end),
        (input, point) => input.Drag(point, destination == null ? end : context.BarePointOf(to, destination), MouseButton.Left));
    }

    public static Map Scroll(ActionContext context, Map step) {
      string direction = step.Text("direction");
      bool horizontal = direction == "left" || direction == "right", page = step.Flag("page");
      int steps = step.Int("amount") * (direction == "up" || direction == "left" ? -1 : 1);
      Map target = step.ChildOrNull("target");
      if (target == null) ActionContext.RequireUnblocked(context.Window);
      Node node = target == null ? LargestScrollable(context) : context.ElementOf(target);
      Node scrollable = node is Item ? Controls.For(node.Host) : node;
      if (scrollable != null && scrollable.Can("scroll") && !context.AlwaysReal) {
        return ByPattern(scrollable, horizontal, steps, page);
      }
      // The wheel turns the other way: positive is up, but also right.
      int notches = (horizontal ? steps : -steps) * (page ? 3 : 1);
      return Deliver(context, target, node ?? (target == null ? Controls.For(context.Window) : null), null,
        (receiver, point) => PostedInput.Wheel(receiver, point, horizontal, notches),
        (input, point) => input.Wheel(horizontal, notches));
    }

    /// Trees and list views tell their app where the real pointer is, not where a posted click was. A tree does not
    /// even select the row. So the menu, with its Delete, could be another row's.
    static bool MenuFollowsPointer(ActionContext context, Map target, Node node) {
      Window receiver = context.ReceiverAt(context.PointOf(target, node), node);
      string kind = Controls.BaseClass(receiver);
      return kind.Is("SysTreeView32") || kind.Is("SysListView32") && receiver.Rect.Contains(Devices.Cursor);
    }

    static Map AskForMenu(ActionContext context, Map target, Node node) {
      const int WM_CONTEXTMENU = 0x7B;
      if (node.Can("selection-item") && !node.Is("selected")) PatternSteps.Select(node, "select");
      node.Host.Post(WM_CONTEXTMENU, node.Host.Handle.ToInt64(), context.PointOf(target, node).Packed);
      return Outcome.Sent("posted", "as a request for its menu; if none opened, the app needs the real mouse");
    }

    static Node LargestScrollable(ActionContext context) {
      var candidates = context.Elements.All(node => node.Can("scroll") && node.Enabled, 8);
      candidates.Add(Controls.For(context.Window));
      candidates.RemoveAll(node => !node.Can("scroll"));
      candidates.Sort((a, b) => ((long)b.Rect.Width * b.Rect.Height).CompareTo((long)a.Rect.Width * a.Rect.Height));
      return candidates.Count == 0 ? null : candidates[0];
    }

    static Map ByPattern(Node node, bool horizontal, int steps, bool page) {
      double before = node.ScrollPosition(horizontal);
      node.Scroll(horizontal, steps, page);
      if (double.IsNaN(before)) return Outcome.Sent(node.Delivery);
      bool moved = Call.Until(200, () => node.ScrollPosition(horizontal) != before);
      return moved ? Outcome.Confirmed(node.Delivery) : Outcome.Sent(node.Delivery,
        node.Label + " did not move; it may be at its end");
    }

    static void PostClick(Window receiver, Spot point, MouseButton button, int count, bool plain) {
      // Windows Forms drops a posted click on a button that the real pointer would not hit, as when it is covered.
      var pressed = plain ? Controls.For(receiver) as ButtonControl : null;
      if (pressed != null && pressed.Type != "Group") pressed.Invoke();
      else PostedInput.Click(receiver, point, button, count);
      if (pressed == null) ActionContext.NoteUsed(receiver);
    }

    /// Posts when that can work, and otherwise uses the real mouse if the request allows it.
    static Map Deliver(ActionContext context, Map target, Node node, string objection, Action<Window, Spot> post,
      Action<RealInput, Spot> real) {
      // A point is checked before the window is raised, which changes how it looks.
      Spot point = node == null || !context.AlwaysReal ? context.PointOf(target, node) : new Spot();
      if (!context.AlwaysReal) {
        Window receiver = context.ReceiverAt(point, node);
        objection = objection ?? PostedInput.Objection(receiver);
        if (receiver.IsMenu || !receiver.Client.Contains(point)) {
          objection = objection ?? "menus, title bars, borders and scroll bars follow the real pointer";
        }
        if (objection == null) {
          post(receiver, point);
          return Outcome.Sent("posted");
        }
      }
      RealInput input = context.Real(objection);
      if (node != null) point = context.BarePointOf(target, node);
      input.Aim(point);
      real(input, point);
      return Outcome.Sent("hardware");
    }
  }
}
