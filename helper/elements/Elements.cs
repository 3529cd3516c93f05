using System;
using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  /// The elements of one window, from the source that `accessibility` picks.
  sealed class Elements {
    public readonly Window Window;
    readonly string accessibility;
    public string Source, Note;

    public Elements(Window window, Map request) {
      Window = window;
      accessibility = request.Text("accessibility", "auto");
    }

    /// Gives `use` the window's top elements. Under `auto` it is called again with Win32's if UI Automation fails.
    public T Read<T>(Func<IEnumerable<Node>, T> use, Filter filter = null) {
      Func<Node, T> below = root => use(filter == null ? root.Children() : root.ChildrenToSearchFor(filter));
      Note = WindowShot.IsSleepingBrowser(Window) ? "The window is out of sight, so its page may be missing or old. Activate it." : null;
      if (PrefersUia()) {
        try {
          Source = "uia";
          return accessibility == "uia"
            ? below(Uia.Root(Window)) : UiaHealth.Attempt(Window, () => below(Uia.Root(Window)));
        } catch (Fault fault) {
          if (fault.Tag != "UiaFailed" || accessibility == "uia") throw;
          PassOver(fault.Message);
        }
      }
      Source = "win32";
      return below(Controls.For(Window));
    }

    /// Innermost first.
    public IEnumerable<Node> OpenMenus(List<Window> popups) {
      return popups.Where(popup => popup.IsMenu).Select(menu => (Node)Controls.For(menu));
    }

    /// Null when it is gone, or is not part of the window or its pop-ups.
    public Node Find(string key) { return key.Begins("w") ? Controls.Find(Window, key) : FindThroughUia(key); }

    Node FindThroughUia(string key) {
      string objection = accessibility == "uia" ? null : UiaHealth.Objection(Window);
      if (objection != null) {
        throw Fault.Stale("element", "the element came from UI Automation, which cannot be used now (" + objection + ")");
      }
      return Uia.Find(Window, key);
    }

    bool PrefersUia() {
      if (accessibility != "auto") return accessibility == "uia";
      if (Window.IsMenu || Window.ClassName == "ComboLBox") return false;
      if (Controls.AreAllStandard(Window) && (Window.ClassName == "#32770" || !UiaHealth.HasOwnProvider(Window))) {
        return false;
      }
      string objection = UiaHealth.Objection(Window);
      if (objection != null) PassOver(objection);
      return objection == null;
    }

    void PassOver(string reason) {
      Note = (Note + " Classic controls only, because UI Automation failed: " + reason).TrimStart();
    }
  }
}
