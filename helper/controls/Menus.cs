using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;

namespace Farhand {
  /// One entry of a classic menu.
  sealed class MenuEntry {
    const int StateIdSubMenuDataAndType = 0x127, ByPosition = 0x400, OwnerDrawn = 0x100, Separator = 0x800,
      Disabled = 3, CheckedState = 8, HighlightedState = 0x80, MaxEntries = 5000;
    public IntPtr Menu, SubMenu;
    public int Index, Command;
    string text;
    int state;

    /// Null for an entry of the menu that was asked for.
    public MenuEntry Parent;

    public string Name { get { return text == "" ? NameOfPicture(Command) : text.Split('\t')[0].WithoutMnemonic(); } }
    /// The text after a tab.
    public string Shortcut { get { return text.Contains("\t") ? text.Split('\t')[1].Trim() : null; } }
    /// From the top of the menu down to this entry.
    public IEnumerable<MenuEntry> Path { get { return Parent == null ? new[] { this } : Parent.Path.Concat(new[] { this }); } }
    public string Route { get { return string.Join(" > ", Path.Select(step => step.Name.Quoted())); } }
    public bool Enabled { get { return (state & Disabled) == 0; } }
    public bool Highlighted { get { return (state & HighlightedState) != 0; } }

    public static IEnumerable<MenuEntry> Of(Window window, IntPtr menu) {
      var isTk = new Lazy<bool>(() => TkMenus.AreUsedBy(window));
      for (int index = 0, count = User.GetMenuItemCount(menu); index < count; index++) {
        var info = new User.MenuItemInfo { Size = Marshal.SizeOf(typeof(User.MenuItemInfo)), Mask = StateIdSubMenuDataAndType };
        if (!User.GetMenuItemInfo(menu, index, true, ref info) || (info.Type & Separator) != 0) continue;
        var text = new char[256];
        int length = User.GetMenuString(menu, index, text, text.Length, ByPosition);
        bool onlyTkKnows = length == 0 && (info.Type & OwnerDrawn) != 0 && isTk.Value;
        yield return new MenuEntry { Menu = menu, Index = index, SubMenu = info.SubMenu, Command = info.Id,
          state = info.State, text = onlyTkKnows ? TkMenus.Text(window, info.Data) : new string(text, 0, length) };
      }
    }

    /// A maximised document puts its title bar's buttons in the menu bar, as pictures.
    static string NameOfPicture(int command) {
      const int SC_MINIMIZE = 0xF020, SC_CLOSE = 0xF060, SC_RESTORE = 0xF120;
      return command == SC_MINIMIZE ? "Minimize document" : command == SC_RESTORE ? "Restore document"
        : command == SC_CLOSE ? "Close document" : "";
    }

    /// The entries at every level, as they are while their menus are closed.
    public static List<MenuEntry> AllOf(Window window, IntPtr menu) {
      var all = new List<MenuEntry>(Of(window, menu));
      // A menu can hold itself.
      for (int i = 0; i < all.Count && all.Count < MaxEntries; i++) {
        if (all[i].SubMenu == IntPtr.Zero) continue;
        foreach (MenuEntry below in Of(window, all[i].SubMenu)) {
          below.Parent = all[i];
          all.Add(below);
        }
      }
      return all;
    }

    /// The shortcut becomes the value. `barWindow` is zero for a pop-up menu, and null for one that is not on the screen.
    public Item ToItem(Control control, string id, IntPtr? barWindow, Action<Item> offer) {
      return new Item(control, id, "MenuItem", () => Name, item => {
        var rect = new Box();
        item.At(barWindow != null && User.GetMenuItemRect(barWindow.Value, Menu, Index, out rect) ? rect : new Box());
        item.Mark("checked", (state & CheckedState) != 0);
        offer(item);
      }) { Enabled = Enabled, Detail = () => Shortcut, AutomationId = SubMenu == IntPtr.Zero ? Command.ToString() : "" };
    }
  }

  /// Windows shows a menu bar's menus only for the active window. So in the background a menu is opened
  /// for reading alone: the app is asked to update it, its entries are listed, and choosing one posts its command.
  sealed class MenuBar : Item {
    const int WM_INITMENU = 0x116, WM_INITMENUPOPUP = 0x117, WM_MENUCOMMAND = 0x126,
      NotifyByPosition = 0x08000000;
    static readonly Recent<long, string> openPaths = new Recent<long, string>(64);
    readonly Control control;
    readonly IntPtr bar;

    public MenuBar(Control control) : base(control, "m", "MenuBar", () => "", self => self.At(Strip(control.Host))) {
      this.control = control;
      bar = User.GetMenu(Host.Handle);
      Below = () => Entries(bar, "m");
    }

    public override IEnumerable<Node> ChildrenToSearchFor(Filter filter) {
      return (filter.Type ?? "MenuItem").Is("MenuItem") ? Children() : Enumerable.Empty<Node>();
    }

    public static bool IsOpenIn(Window window) { return openPaths[window.Id] != null; }
    public static void CloseIn(Window window) { if (IsOpenIn(window)) openPaths[window.Id] = null; }

    public static List<MenuEntry> EntriesOf(Window window) { return MenuEntry.AllOf(window, User.GetMenu(window.Handle)); }

    /// Opens the menus that lead to an entry, in which the app may enable, disable or replace it, and chooses it.
    public void Run(MenuEntry entry) {
      foreach (MenuEntry step in entry.Path) {
        MenuEntry now = MenuEntry.Of(Host, step.Menu).FirstOrDefault(other => other.Name == step.Name
          && other.SubMenu == step.SubMenu && other.Shortcut == step.Shortcut);
        if (now == null || !now.Enabled) throw Fault.Unsupported("The menu entry " + entry.Route + " is disabled.");
        if (step == entry) Choose(now);
        else Show(now, null, true);
      }
    }

    static Box Strip(Window window) {
      Box first, client = window.Client;
      return User.GetMenuItemRect(window.Handle, User.GetMenu(window.Handle), 0, out first)
        ? Box.At(client.Left, first.Top, client.Width, first.Height) : new Box();
    }

    IEnumerable<Node> Entries(IntPtr menu, string parentPath) {
      foreach (MenuEntry each in MenuEntry.Of(Host, menu)) {
        MenuEntry entry = each;
        string path = parentPath + "." + entry.Index;
        bool expanded = entry.SubMenu != IntPtr.Zero && (openPaths[Host.Id] + ".").Begins(path + ".");
        string closedPath = menu == bar ? null : parentPath;
        Item item = entry.ToItem(control, path, menu == bar ? Host.Handle : (IntPtr?)null, self => {
          if (entry.SubMenu == IntPtr.Zero) self.Invokable(() => Choose(entry));
          else self.Expandable(expanded || entry.Highlighted && OpenMenuControl.IsShown(entry.SubMenu),
            open => Show(entry, open ? path : closedPath, open));
        });
        if (expanded) item.Below = () => Entries(entry.SubMenu, path);
        yield return item;
      }
    }

    void Show(MenuEntry entry, string path, bool open) {
      if (open && entry.Menu == bar) Host.Tell(WM_INITMENU, bar.ToInt64());
      if (open) Host.Tell(WM_INITMENUPOPUP, entry.SubMenu.ToInt64(), entry.Index);
      if (open && path != null && IsDrawnByApp(entry.SubMenu)) {
        throw Fault.NeedsRealInput("the app draws the entries of this menu itself, so it must be on the screen to be read");
      }
      openPaths[Host.Id] = path;
    }

    bool IsDrawnByApp(IntPtr menu) {
      var entries = MenuEntry.Of(Host, menu).ToList();
      return entries.Count > 0 && entries.All(entry => entry.Name == "");
    }

    void Choose(MenuEntry entry) {
      // MENUINFO: size, mask, style, and the rest.
      var info = new int[IntPtr.Size == 8 ? 10 : 7];
      info[0] = info.Length * 4;
      info[1] = 0x10;
      if (User.GetMenuInfo(bar, info) && (info[2] & NotifyByPosition) != 0) Host.Post(WM_MENUCOMMAND, entry.Index, entry.Menu.ToInt64());
      else Host.Post(Messages.WM_COMMAND, entry.Command & 0xFFFF);
      CloseIn(Host);
    }
  }

  /// A menu that is on the screen. Its loop takes keys from the thread's queue, so entries are chosen by arrow keys.
  sealed class OpenMenuControl : Control {
    const int MN_GETHMENU = 0x1E1, Left = 0x25, Right = 0x27, Down = 0x28;

    public OpenMenuControl() : base("Menu") { }

    protected override string OwnName() { return ""; }

    protected override IEnumerable<Node> Items() {
      return MenuEntry.Of(Host, new IntPtr(Host.Send(MN_GETHMENU)))
        .Select(entry => (Node)entry.ToItem(this, entry.Index.ToString(), IntPtr.Zero, item => {
          if (entry.SubMenu == IntPtr.Zero) item.Invokable(() => Press(entry, Keys.Enter));
          else item.Expandable(IsShown(entry.SubMenu), open => Press(entry, open ? Right : Left));
        }));
    }

    public static bool IsShown(IntPtr menu) {
      return Windows.Shown().Exists(window => window.IsMenu && window.Ask(MN_GETHMENU) == unchecked((int)menu.ToInt64()));
    }

    void Press(MenuEntry entry, int key) {
      Func<bool> reached = () => new List<MenuEntry>(MenuEntry.Of(Host, entry.Menu))
        .Exists(now => now.Index == entry.Index && now.Highlighted);
      // Keys go to the innermost menu, so those that this one has opened are closed first.
      for (int open = 0; key != Left && open < 16 && !Host.Is(Windows.Shown().Find(other => other.IsMenu)); open++) {
        Step(Left);
      }
      for (int steps = User.GetMenuItemCount(entry.Menu); steps > 0 && !reached(); steps--) Step(Down);
      if (!reached()) throw Fault.NotApplied("the menu did not move to that entry");
      PostedInput.Key(Host, key);
    }

    void Step(int key) {
      PostedInput.Key(Host, key);
      Host.Drain();
    }
  }
}
