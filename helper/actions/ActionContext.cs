using System;
using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  /// What the steps of one action share: the window, how targets are checked, and whether real input may be used.
  sealed class ActionContext {
    static readonly Recent<long, Window> lastUsed = new Recent<long, Window>(256);
    static readonly Recent<long, Window> focusWhenUsed = new Recent<long, Window>(256);
    public readonly Window Window;
    public readonly Map Request;
    public readonly Elements Elements;
    /// Dialogs such as Find that were already open beside the window. Its keys are not for them until a step has used one.
    readonly List<Window> beside;
    public bool DrawsLater;
    public int SettledAt;

    public ActionContext(Window window, Map request, List<Window> open) {
      Window = window;
      Request = request;
      Elements = new Elements(window, request);
      beside = open.FindAll(other => window.Enabled && other.IsPopupOf(window) && other.Kind == "dialog");
    }

    public bool AlwaysReal { get { return Request.Text("input") == "real"; } }
    public bool Background { get { return Request.Text("input") == "background"; } }

    /// Real input, with the window in front. Refused, with `why` it was needed, unless the request allows it.
    public RealInput Real(string why) {
      if (Background) throw Fault.NeedsRealInput(why);
      if (Window.Enabled && IsBeside(Window.Foreground)) Foreground.Activate(Window);
      Foreground.Take(Window);
      lastUsed[Window.Id] = null;
      DrawsLater |= PostedInput.Objection(Window) != null;
      return new RealInput(Window);
    }

    /// A checked element that a person could use now.
    public Node Usable(Map target) {
      Node node = Elements.Resolve(target);
      RequireUnblocked(node.Host.Root);
      if (!node.Enabled) throw Fault.Unsupported(node.Label + " is disabled.");
      DrawsLater |= node.Delivery == "uia";
      beside.RemoveAll(node.Host.Root.Is);
      if (node.Type != "MenuItem") MenuBar.CloseIn(node.Host.Root);
      return node;
    }

    /// Null for a point.
    public Node ElementOf(Map target) { return target.Has("x") ? null : Usable(target); }

    /// Where a target is on the screen now. An element that is out of sight is scrolled into it.
    public Spot PointOf(Map target, Node node) {
      if (Window.Minimized) {
        throw Fault.Unsupported("The window is minimised, so nothing in it has a position. Restore it first.");
      }
      if (node == null) return CheckedPoint(target);
      // Bringing the window to the front may have restored or moved it.
      node = node.Refresh() ?? node;
      if ((node.Rect.IsEmpty || node.Is("offscreen")) && node.Can("scroll-item")) {
        node.ScrollIntoView();
        node = node.Refresh() ?? node;
      }
      Box visible = node.Rect.Intersect(node.Host.Root.Bounds);
      if (node.Delivery != "uia" && node.Type != "MenuItem") {
        for (Window above = node.Host; above != null && !above.Is(above.Root); above = above.Parent) {
          visible = visible.Intersect(above.Rect);
        }
      }
      if (visible.IsEmpty || node.Is("offscreen")) {
        throw Fault.Unsupported(node.Label + " is out of sight. Scroll it into view first.");
      }
      return visible.Centre;
    }

    /// For the real pointer, which hits whatever is on top.
    public Spot BarePointOf(Map target, Node node) {
      Spot point = PointOf(target, node);
      RequireUncovered(point, node.Host.Root);
      return point;
    }

    /// The window that takes posted mouse messages for a target.
    public Window ReceiverAt(Spot point, Node node) {
      Window receiver = node != null && node.Delivery != "uia"
        ? node.Host : (node == null ? Window : node.Host).ChildAt(point);
      // A real click never gets inside a disabled panel, whose controls do not count themselves as disabled.
      if (!Controls.IsEnabled(receiver)) throw Fault.Unsupported("The control at " + point + " is disabled.");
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
      Window front = Elements.Front(popups), focus = Window.Of(front.Gui.Focus), used = lastUsed[front.Id];
      if (focus != null && (!focus.Root.BelongsTo(front) || Window.Enabled && IsBeside(focus.Root))) focus = null;
      // Actions in the background do not move the real focus. If it has moved since, the person or the app chose it.
      if (used != null && used.Visible && used.Root.Is(front) && (focus == null || focus.Is(focusWhenUsed[front.Id]))) {
        return used;
      }
      if (focus != null) return focus;
      var fields = front.Descendants()
        .Where(child => Controls.BaseClass(child).Holds("Edit") && child.Visible && child.Enabled).ToList();
      return fields.Count == 1 ? fields[0] : front;
    }

    public static void RequireUnblocked(Window window) {
      if (window.Enabled) return;
      Window dialog = Windows.PopupsOf(window).FirstOrDefault(popup => popup.Enabled);
      throw Fault.Stale("window", dialog == null ? "the window takes no input just now" : "the dialog "
        + dialog.Title.Quoted() + " (windowId " + dialog.Id + ") blocks the window");
    }

    bool IsBeside(Window other) { return beside.Exists(dialog => dialog.Is(other)); }

    static void RequireUncovered(Spot point, Window window) {
      Window cover = Windows.PopupsOf(window).Find(popup => popup.Kind == "dialog" && popup.Bounds.Contains(point));
      if (cover == null) return;
      throw Fault.Unsupported("The dialog " + cover.Title.Quoted() + " (windowId " + cover.Id + ") lies over " + point
        + ". Act on that dialog, or move or close it first.");
    }

    Spot CheckedPoint(Map target) {
      RequireUnblocked(Window);
      Spot seen = Spot.From(target), point = seen;
      Box now = Window.Bounds;
      Map expected = Request.Child("window");
      if (expected.Has("rect")) {
        Box then = Box.From(expected.Child("rect"));
        if (then.Width != now.Width || then.Height != now.Height) {
          throw Fault.Stale("window", "the window was resized, so its points have moved");
        }
        point = new Spot(seen.X + now.Left - then.Left, seen.Y + now.Top - then.Top);
      }
      if (!now.Contains(point)) {
        throw Fault.Unsupported(seen
          + " is outside the window. Coordinates are screen pixels, not pixels of the image or the window.");
      }
      RequireUncovered(point, Window);
      if (target.Has("over") && !Elements.Resolve(target.Child("over")).Rect.Contains(point)) {
        throw Fault.Stale("element", "the element that was at " + seen + " has moved");
      }
      if (target.Has("frame")) PixelBaselines.RequireAlike(target.Text("frame"), Window, seen, point);
      return point;
    }
  }
}
