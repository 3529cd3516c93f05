using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;

namespace Farhand {
  /// The elements of one window, from the source that `accessibility` picks.
  sealed class Elements {
    const int MaxDepth = 64;
    public readonly Window Window;
    readonly string accessibility;
    public string Source, Note;

    public Elements(Window window, Map request) {
      Window = window;
      accessibility = request.Text("accessibility", "auto");
    }

    /// Refuses a window that would give an empty or misleading answer.
    public static void RequireReadable(Window window) {
      Session.RequireActive();
      Session.RequireReachable(window);
      window.RequireResponsive();
    }

    /// Gives `use` the window's top elements. Under `auto` it is called again with Win32's if UI Automation fails.
    public T Read<T>(Func<IEnumerable<Node>, T> use) {
      if (PrefersUia()) {
        try {
          Source = "uia";
          return accessibility == "uia"
            ? use(Uia.Root(Window).Children()) : UiaHealth.Attempt(Window, () => use(Uia.Root(Window).Children()));
        } catch (Fault fault) {
          if (fault.Tag != "UiaFailed" || accessibility == "uia") throw;
          Note = PassedOver(fault.Message);
        }
      }
      Source = "win32";
      return use(Controls.For(Window).Children());
    }

    /// Innermost first.
    public IEnumerable<Node> OpenMenus(List<Window> popups) {
      return popups.Where(popup => popup.IsMenu).Select(menu => (Node)Controls.For(menu));
    }

    /// The element that a target names, provided that it is still what was observed.
    public Node Resolve(Map target) {
      if (target.Has("selector")) return Select(new Selector(target.Child("selector")));
      string key = target.Text("key"), type = target.Text("controlType", null), name = target.Text("name", null);
      string was = (type ?? "the element") + (string.IsNullOrEmpty(name) ? "" : " " + name.Quoted());
      Node node = key.Begins("w") ? Controls.Find(Window, key) : FindThroughUia(key);
      if (node == null) throw Fault.Stale("element", was + " is gone");
      if (type != null && type != node.Type || name != null && name != node.Name.Cut(Node.MaxName)) {
        throw Fault.Stale("element", was + " is now " + node.Label);
      }
      if (target.Has("cells") && Printed(target.Text("cells")) != Printed(node.Value(EditControl.MaxText) ?? "")) {
        throw Fault.Stale("element", was + " now holds other values, and may be another row of that name");
      }
      string check = target.List<string>("states").FirstOrDefault(Node.IsCheckState);
      if (check != null && check != node.Checked) {
        throw Fault.Stale("element", was + " was " + check + " and is now " + (node.Checked ?? "not"));
      }
      foreach (Map other in target.List<Map>("beside")) Resolve(other);
      return node;
    }

    public List<Node> All(Func<Node, bool> wanted, int max, string type = null) {
      return Read(top => Walk.Descend(top, MaxDepth, type).InLanes(visit => wanted(visit.Node) ? visit.Node : null)
        .Where(node => node != null).Take(max).Select(node => node.Inspected()).ToList());
    }

    /// The dialog that blocks the window, or else the window.
    public Window Front(List<Window> popups) {
      if (Window.Enabled) return Window;
      return popups.Find(popup => popup.Enabled && (popup.Kind == "dialog" || popup.Owner != null && !popup.IsMenu)) ?? Window;
    }

    public Elements Of(Window other) {
      return other.Is(Window) ? this : new Elements(other, new Map { { "accessibility", accessibility } });
    }

    Node FindThroughUia(string key) {
      string objection = accessibility == "uia" ? null : UiaHealth.Objection(Window);
      if (objection != null) {
        throw Fault.Stale("element", "the element came from UI Automation, which cannot be used now (" + objection + ")");
      }
      return Uia.Find(Window, key);
    }

    Node Select(Selector selector) {
      var popups = Windows.PopupsOf(Window);
      Elements front = Of(Front(popups));
      // What is nearest to the user wins: menus and drop-downs, the blocking dialog or the window, then other dialogs.
      var layers = popups.Where(popup => popup.Kind != "dialog").Select(Of).Concat(new[] { front })
        .Concat(popups.Where(popup => popup.Kind == "dialog" && popup.Enabled && !popup.Is(front.Window)).Select(Of));
      foreach (Elements layer in layers) {
        var matches = layer.All(selector.MatchesWhole, 40, selector.Type);
        if (MenuBar.IsOpenIn(layer.Window)) matches = Prefer(matches, node => node.Type == "MenuItem");
        // A field shares its name with the label before it, and a button with the text inside it.
        matches = Prefer(matches, node => node.Type != "Text");
        // A group box is often named like a button in it, and a page like its tab.
        matches = Prefer(matches, node => node.Patterns.Count > 0
          || node.Type != "Group" && !(node.Type == "Pane" && node.Host.ClassName == "#32770"));
        // A file list and the closed "Save in" box above it both hold "Documents".
        matches = Prefer(matches, node => node.Type != "ListItem" || !node.Rect.IsEmpty || node.Can("scroll-item"));
        if (matches.Count == 1) return matches[0];
        if (matches.Count > 1) {
          throw Fault.Ambiguous(selector.ToString(), matches, node => node.Key,
            node => node.Label + (node.AutomationId == "" ? "" : " #" + node.AutomationId)
              + (node.Rect.IsEmpty ? " out of sight" : " at " + node.Rect.Centre));
        }
      }
      Control frame = Controls.For(front.Window);
      var closed = MenuBar.EntriesOf(front.Window)
        .Where(entry => selector.MatchesWhole(entry.ToItem(frame, "", null, item => { }))).ToList();
      if (closed.Count > 0) {
        throw Fault.NotFound("element", selector + " now (a closed menu has it; click each of "
          + string.Join(", or of ", closed.Take(3).Select(entry => entry.Route)) + ")");
      }
      if (front.Window.Minimized) throw Fault.NotFound("element", selector + " while the window is minimised (restore it)");
      var near = front.All(selector.MatchesPart, 5, selector.Type);
      throw Fault.NotFound("element", selector + (near.Count == 0
        ? "" : " whole (in part: " + string.Join(", ", near.Select(node => node.Label)) + ")"));
    }

    static string Printed(string text) {
      return new string(text.Where(c => !char.IsWhiteSpace(c) && !char.IsControl(c)
        && char.GetUnicodeCategory(c) != UnicodeCategory.Format).ToArray());
    }

    static List<Node> Prefer(List<Node> nodes, Func<Node, bool> better) {
      return nodes.Any(better) ? nodes.Where(better).ToList() : nodes;
    }

    bool PrefersUia() {
      if (accessibility != "auto") return accessibility == "uia";
      if (Window.IsMenu || Window.ClassName == "ComboLBox") return false;
      if (Controls.AreAllStandard(Window) && (Window.ClassName == "#32770" || !UiaHealth.HasOwnProvider(Window))) {
        return false;
      }
      string objection = UiaHealth.Objection(Window);
      if (objection != null) Note = PassedOver(objection);
      return objection == null;
    }

    static string PassedOver(string reason) {
      return "Only classic controls are listed, because UI Automation failed: " + reason;
    }
  }
}
