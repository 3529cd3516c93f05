using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  /// UI Automation works classic controls through proxies, some of which click and type with the real mouse and
  /// keyboard, whatever is in front. So messages serve such controls in this tree too.
  sealed partial class UiaNode {
    /// What stands in the tree for this element: itself, the control that it is, or nothing.
    public Node Served(UiaNode parent) {
      // An open menu is listed by itself, and the system menu holds only what the window step does.
      if (parent != null && (Host.IsMenu || Type == "MenuBar" && parent.Type == "TitleBar")) return null;
      // So is a dialog, which Windows puts in the tree below the window that owns it.
      if (parent != null && ownsHost && !Host.IsChild && !Host.Is(window) && Host.Kind == "dialog") return null;
      if (Type == "MenuBar" && !ownsHost && parent != null && parent.HasMenuBar) return null;
      if (!ownsHost || !Controls.IsClassic(Host) && !IsCheckedList) return this;
      if (!Is("password")) Control.NameIfNameless(Host, Name);
      Control control = Controls.For(Host);
      control.Foreign = child => Uia.Of(child, window);
      return control;
    }

    /// It draws itself, yet messages can read and tick its rows.
    bool IsCheckedList {
      get { return Controls.IsForms(Host) && Controls.BaseClass(Host).Is("ListBox") && Msaa.IsRowChecked(Host, 0) != null; }
    }

    bool OwnsDialog { get { return ownsHost && !Host.IsChild && Windows.PopupsOf(Host).Any(popup => popup.Kind == "dialog"); } }

    /// Windows adds these to every window's tree. WPF gives a button that is scrolled away a place up there too.
    bool IsTitleBarButton {
      get {
        return Type == "Button" && !Is("offscreen") && element.Cached<string>(UiaProperty.FrameworkId) != "WPF"
          && !Host.IsChild && Host.Bounds.Contains(Rect.Centre) && Rect.Centre.Y < Host.Client.Top;
      }
    }

    bool HasMenuBar { get { return ownsHost && Host.HasMenuBar; } }

    public override IEnumerable<Node> Children() {
      return HasMenuBar ? new Node[] { new MenuBar(Controls.For(Host)) }.Concat(ProvidedChildren()) : ProvidedChildren();
    }

    /// Links, and the ticks of a list that draws itself, are worked by real clicks too. Without these, a click is posted.
    void WithdrawRealClicks() {
      if (!Can("invoke") && !Can("toggle")) return;
      string kind = Controls.BaseClass(Host);
      if (!kind.Is("SysLink") && !kind.Is("Static") && !kind.Is("ListBox")) return;
      Patterns.Remove("invoke");
      Patterns.Remove("toggle");
    }
  }
}
