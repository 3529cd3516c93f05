using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;

namespace Farhand {
  /// A window handle, top-level or child. Nothing here sends it a message, so a hung app cannot block these.
  sealed class Window {
    public const int ChildStyle = 0x40000000, VisibleStyle = 0x10000000, DisabledStyle = 0x08000000, ClickThroughStyle = 0x20;
    const int PopupStyle = unchecked((int)0x80000000), CaptionStyle = 0x00C00000, MinimizedStyle = 0x20000000,
      MaximizedStyle = 0x01000000;
    static readonly Recent<long, ProcessIdentity> hosted = new Recent<long, ProcessIdentity>(256);
    static readonly Recent<long, Recent<long, string>> classesInside = new Recent<long, Recent<long, string>>(16);
    [ThreadStatic] static char[] titleBuffer;
    public readonly IntPtr Handle;
    string className, askedTitle;
    int? askedStyle;
    bool isPinned;
    int threadId, processId;
    ProcessIdentity process;

    Window(IntPtr handle) { Handle = handle; }

    public static Window Of(IntPtr handle) { return handle == IntPtr.Zero ? null : new Window(handle); }
    public static Window WithId(long id) { return new Window(new IntPtr(unchecked((int)id))); }
    public static Window Foreground { get { return Of(User.GetForegroundWindow()); } }

    /// The top-level window that a real click at the point would reach.
    public static Window Under(Spot point) { return Of(User.GetAncestor(User.WindowFromPoint(point), 2)); }

    /// For one look at many windows: from now on its style and title are asked for just once.
    public void Pin() { isPinned = true; }

    /// Only 32 bits of a handle count.
    public long Id { get { return Handle.ToInt64() & 0xFFFFFFFFL; } }
    public bool Is(Window other) { return other != null && other.Id == Id; }
    public bool Exists { get { return User.IsWindow(Handle); } }
    public int Style { get { return (isPinned ? askedStyle : null) ?? (askedStyle = User.GetWindowLong(Handle, -16)).Value; } }
    public int ExtendedStyle { get { return User.GetWindowLong(Handle, -20); } }
    public int ControlId { get { return User.GetWindowLong(Handle, -12); } }
    public bool Visible { get { return User.IsWindowVisible(Handle); } }
    public bool Enabled { get { return (Style & DisabledStyle) == 0; } }
    public bool Minimized { get { return (Style & MinimizedStyle) != 0; } }
    public bool Maximized { get { return (Style & MaximizedStyle) != 0; } }
    public bool IsMenu { get { return ClassName == "#32768"; } }
    public bool IsChild { get { return (Style & ChildStyle) != 0; } }
    public bool HasMenuBar { get { return !IsChild && User.GetMenuItemCount(User.GetMenu(Handle)) > 0; } }
    public bool IsStoreFrame { get { return ClassName == "ApplicationFrameWindow"; } }
    public Window Parent { get { return Of(User.GetAncestor(Handle, 1)); } }
    public Window Root { get { return Of(User.GetAncestor(Handle, 2)) ?? this; } }
    public Window Owner { get { return Of(User.GetWindow(Handle, 4)); } }
    public Window FirstChild { get { return Of(User.GetWindow(Handle, 5)); } }
    public Window Previous { get { return Of(User.GetWindow(Handle, 3)); } }
    public Window Next { get { return Of(User.GetWindow(Handle, 2)); } }
    public int ThreadId { get { return threadId != 0
      ? threadId : threadId = User.GetWindowThreadProcessId(Handle, out processId); } }
    public int ProcessId { get { return ThreadId == 0 ? 0 : processId; } }
    public string Label { get { return Root.Title.Quoted() + " (" + Root.Process.FileName + ")"; } }

    public string ClassName {
      get {
        if (className != null || (className = Call.Current.ClassNames[Id]) != null) return className;
        var name = new char[128];
        return Call.Current.ClassNames[Id] = className = new string(name, 0, User.GetClassName(Handle, name, name.Length));
      }
    }

    public string Title {
      get {
        if (isPinned && askedTitle != null) return askedTitle;
        char[] text = titleBuffer ?? (titleBuffer = new char[1001]);
        int length = User.InternalGetWindowText(Handle, text, text.Length);
        return askedTitle = length == 0 && Shell.IsTaskbar(this) ? "Taskbar" : new string(text, 0, length);
      }
    }

    /// Suspended Store apps and windows on other virtual desktops are cloaked, yet count as visible.
    public bool Shown { get { return Visible && !Compositor.Cloaks(this); } }

    /// A main window that its app has taken off the screen but kept, as when it goes to the tray.
    public bool Hidden { get { return MayBeHidden(Style) && Title != "" && !IsVisible(Owner); } }
    public static bool MayBeHidden(int style) { return (style & (VisibleStyle | ChildStyle | CaptionStyle)) == CaptionStyle; }
    static bool IsVisible(Window window) { return window != null && window.Visible; }

    /// Includes the invisible resize borders of a top-level window.
    public Box Rect {
      get {
        Box rect;
        User.GetWindowRect(Handle, out rect);
        return rect;
      }
    }

    /// What a person sees of a top-level window.
    public Box Bounds { get { return Compositor.VisibleFrame(this) ?? Rect; } }

    public Box Client {
      get {
        Box size;
        var origin = new Spot();
        User.GetClientRect(Handle, out size);
        User.ClientToScreen(Handle, ref origin);
        // A right-to-left window has its origin on the right.
        return Box.At(IsMirrored ? origin.X - size.Width : origin.X, origin.Y, size.Width, size.Height);
      }
    }

    /// Such as the surface that Chromium draws on, which lies over the window that takes its input.
    bool IsOverlay { get { return !Enabled && (ExtendedStyle & ClickThroughStyle) != 0; } }
    public bool HasTitleBar { get { return (Style & CaptionStyle) == CaptionStyle; } }
    public bool IsMirrored { get { return (ExtendedStyle & 0x00400000) != 0; } }

    /// A Store app's frame belongs to a host that all such apps share; the app is the owner of its content.
    public ProcessIdentity Process {
      get {
        if (process != null) return process;
        if (!IsStoreFrame) return process = ProcessIdentity.Of(ProcessId);
        Window content = Of(User.FindWindowEx(Handle, IntPtr.Zero, "Windows.UI.Core.CoreWindow", null));
        // The content leaves its frame while the app is minimised.
        if (content != null) hosted[Id] = ProcessIdentity.Of(content.ProcessId);
        return process = hosted[Id] ?? ProcessIdentity.Of(ProcessId);
      }
    }

    public User.GuiThreadInfo Gui {
      get {
        var info = new User.GuiThreadInfo { Size = Marshal.SizeOf(typeof(User.GuiThreadInfo)) };
        // Thread 0 would mean the foreground thread.
        if (ThreadId != 0) User.GetGUIThreadInfo(ThreadId, ref info);
        return info;
      }
    }

    public string Kind { get { return KindWith(Style, Owner); } }

    string KindWith(int style, Window owner) {
      if (IsMenu) return "menu";
      if (ClassName == "#32770") return "dialog";
      if ((style & CaptionStyle) == CaptionStyle) return IsVisible(owner) ? "dialog" : "window";
      return (style & PopupStyle) != 0 && (owner != null || Title == "") ? "popup" : "window";
    }

    public IEnumerable<Window> Children() { return AndThoseBehind(FirstChild); }

    /// Front to back. The count is bounded because a list that changes under us can loop.
    public static IEnumerable<Window> AndThoseBehind(Window window) {
      for (int count = 0; window != null && count < 20000; window = window.Next, count++) yield return window;
    }

    public List<Window> Descendants() {
      var all = new List<Window>();
      User.EnumChildWindows(Handle, (child, state) => { all.Add(new Window(child)); return true; }, IntPtr.Zero);
      if (all.Count > 0 && !IsChild) all.ForEach(ClassRecall(Id));
      return all;
    }

    /// Begins a listing of what is inside a window, or with 0 of the desktop, and gives what to call for each that it meets.
    /// An id comes round again only after some 30,000 other windows have had its place. So one that was known at the last
    /// listing, and is met now, is the same window, and need not be asked for its class again.
    public static Action<Window> ClassRecall(long listed) {
      Recent<long, string> known = Call.Current.ClassNames, before = classesInside[listed];
      classesInside[listed] = known;
      return met => {
        if (before != null && !string.IsNullOrEmpty(before[met.Id])) known[met.Id] = met.className = before[met.Id];
      };
    }

    /// Whether this is a dialog, menu or drop-down of `window`.
    public bool IsPopupOf(Window window) {
      if (Is(window)) return false;
      for (Window owner = Owner; owner != null; owner = owner.Owner) if (owner.Is(window)) return true;
      return ThreadId == window.ThreadId && !window.IsMenu && (IsMenu || !IsVisible(Owner) && (Kind == "popup" || Blocks(window)));
    }

    /// WPF's dialogs need no owner: one disables every other window of its thread, and no other dialog accounts for that.
    bool Blocks(Window window) {
      return Enabled && !window.Enabled && !Windows.Shown().Any(other => other.Enabled && !other.BelongsTo(this)
        && (other.ThreadId == ThreadId || window.Is(other.Owner)));
    }

    /// Whether `other` is this window or lies inside it.
    public bool Holds(Window other) { return other != null && (Is(other) || other.IsChild && Holds(other.Parent)); }

    public bool BelongsTo(Window window) { return Is(window) || IsPopupOf(window); }

    /// The deepest visible child at a point, whatever covers this window. Group boxes let clicks through.
    public Window ChildAt(Spot point) {
      if (!Client.Contains(point)) return this;
      var hits = Children().Where(child => (child.Style & VisibleStyle) != 0 && child.Rect.Contains(point)
        && !child.IsOverlay);
      // A tab control is often a sibling that lies over the page it shows, so the smallest wins.
      Window hit = hits.OrderBy(child => Controls.IsBackdrop(child)
        ? (long)child.Rect.Width * child.Rect.Height : 0).FirstOrDefault();
      return hit == null ? this : hit.ChildAt(point);
    }

    public Map Describe() { return Describe(Foreground); }

    public Map Describe(Window front) {
      Window owner = Owner;
      int style = Style;
      string title = Title;
      if ((style & VisibleStyle) != 0) Windows.NoteShown(this, title);
      return Process.ToMap().With("windowId", Id).With("title", title).With("className", ClassName)
        .With("rect", Bounds.ToMap())
        .With("kind", KindWith(style, owner)).With("ownerId", owner == null ? null : (object)owner.Id).With("foreground", Is(front))
        .With("minimized", (style & MinimizedStyle) != 0).With("maximized", (style & MaximizedStyle) != 0)
        .With("enabled", (style & DisabledStyle) == 0).With("hung", User.IsHungAppWindow(Handle))
        .With("checksFields", Controls.FieldChecks(this) == null ? null : (object)true)
        .With("hidden", (style & VisibleStyle) == 0 && Hidden ? (object)true : null);
    }
  }
}
