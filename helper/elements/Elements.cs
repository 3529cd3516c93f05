using System;
using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  /// The elements of one window, from the source that `accessibility` picks.
  sealed class Elements {
    /// The windows that had only standard controls when they were last read.
    static readonly Recent<string, bool> wasStandard = new Recent<string, bool>(64);
    public readonly Window Window;
    readonly string accessibility;
    public string Source, Note;
    /// Null outside a read of the whole window.
    public DialogIds Ids;

    sealed class NotStandard : Exception { }

    public Elements(Window window, Map request) {
      Window = window;
      accessibility = request.Text("accessibility", "auto");
    }

    /// Gives `use` the window's top elements. Under `auto` it is called again if the first source will not do.
    public T Read<T>(Func<IEnumerable<Node>, T> use, Filter filter = null) {
      Func<Node, T> below = root => use(filter == null ? root.Children() : root.ChildrenToSearchFor(filter));
      Note = WindowShot.IsSleepingBrowser(Window) ? "The window is out of sight, so its page may be missing or old. Activate it." : null;
      // Looking over all controls first costs a third of reading them, so the read itself checks that they are still standard.
      if (accessibility == "auto" && wasStandard[Key] && Window.Children().Any(child => child.Visible)) {
        try {
          return below(Win32Root(true));
        } catch (NotStandard) {
          wasStandard[Key] = false;
        }
      }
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
      return below(Win32Root(false));
    }

    string Key { get { return Window.ProcessId + "w" + Window.Id; } }

    Control Win32Root(bool standardOnly) {
      Source = "win32";
      Control root = Controls.For(Window);
      root.Ids = Ids;
      Action<Window> recallClass = Window.ClassRecall(Window.Id);
      root.Meet = child => {
        recallClass(child);
        if (standardOnly && !Controls.IsStandard(child)) throw new NotStandard();
      };
      return root;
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
      bool isStandard = Controls.AreAllStandard(Window) && (Window.ClassName == "#32770" || !UiaHealth.HasOwnProvider(Window));
      wasStandard[Key] = isStandard;
      if (isStandard) return false;
      string objection = UiaHealth.Objection(Window);
      if (objection != null) PassOver(objection);
      return objection == null;
    }

    void PassOver(string reason) {
      Note = (Note + " Classic controls only, because UI Automation failed: " + reason).TrimStart();
    }
  }
}
