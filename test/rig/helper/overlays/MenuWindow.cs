using System;
using System.Runtime.InteropServices;
using System.Threading;

namespace Farhand {
  /// A window with classic menus inside the helper's own process, because Wine shows no process another's menus.
  static class MenuWindow {
    const int WM_CHAR = 0x102, WM_LBUTTONDOWN = 0x201, WM_GETOBJECT = 0x3D, QueryClassNameIndex = -12, ButtonIndex = 65538;
    const int WM_COMMAND = 0x111, WM_INITMENUPOPUP = 0x117, WM_CONTEXTMENU = 0x7B, Grayed = 1, Checked = 8, Popup = 0x10, Separator = 0x800, Paste = 13;
    const int Bitmap = 4, CloseBitmap = 5, Show = 5;
    const string Dll = "user32.dll";
    delegate IntPtr Procedure(IntPtr window, int message, IntPtr w, IntPtr l);
    static readonly Procedure procedure = Handle;

    [StructLayout(LayoutKind.Sequential, CharSet = CharSet.Unicode)]
    struct WindowClass {
      public int Style;
      public Procedure Procedure;
      public int ClassExtra, WindowExtra;
      public IntPtr Instance, Icon, Cursor, Background;
      public string Menu, Name;
    }

    [DllImport(Dll)] static extern IntPtr CreateMenu();
    [DllImport(Dll)] static extern IntPtr CreatePopupMenu();
    [DllImport(Dll, CharSet = CharSet.Unicode)] static extern bool AppendMenuW(IntPtr menu, int flags, IntPtr id, string text);
    [DllImport(Dll)] static extern bool AppendMenuW(IntPtr menu, int flags, IntPtr id, IntPtr bitmap);
    [DllImport(Dll)] static extern bool ShowWindow(IntPtr window, int command);
    [DllImport(Dll)] static extern IntPtr SendMessageW(IntPtr window, int message, IntPtr w, IntPtr l);
    [DllImport(Dll)] static extern int EnableMenuItem(IntPtr menu, int id, int flags);
    [DllImport(Dll)] static extern bool TrackPopupMenu(IntPtr menu, int flags, int x, int y, int reserved, IntPtr window, IntPtr rect);
    [DllImport(Dll)] static extern short RegisterClassW(ref WindowClass windowClass);
    [DllImport(Dll)] static extern IntPtr DefWindowProcW(IntPtr window, int message, IntPtr w, IntPtr l);
    [DllImport(Dll)] static extern int GetMessageW(IntPtr message, IntPtr window, int first, int last);
    [DllImport(Dll)] static extern IntPtr DispatchMessageW(IntPtr message);

    /// Each of `messages` has a number, `w`, and `l` or `text`.
    public static void Tell(IntPtr control, Map holder) {
      foreach (Map message in holder.List<Map>("messages")) {
        IntPtr l = message.Has("text") ? Marshal.StringToHGlobalUni(message.Text("text")) : new IntPtr(message.Int("l", 0));
        SendMessageW(control, message.Int("number"), new IntPtr(message.Int("w", 0)), l);
      }
    }

    static void Add(IntPtr parent, Map holder) {
      foreach (Map control in holder.List<Map>("controls")) {
        IntPtr made = User.CreateWindowEx(0, control.Text("className"), control.Text("text", ""), 0x50000000 | control.Int("style", 0),
          5, 5, 200, 100, parent, new IntPtr(7), IntPtr.Zero, IntPtr.Zero);
        Tell(made, control);
        Add(made, control);
      }
    }

    public static void Open(string title, string className, Map scenario) {
      // Not a worker: a thread that has taken no message for five seconds counts as hung.
      new Thread(() => {
        var windowClass = new WindowClass { Procedure = procedure, Name = className };
        RegisterClassW(ref windowClass);
        IntPtr bar = CreateMenu();
        AppendMenuW(bar, Popup, Entries(), "&Edit");
        if (scenario.Has("picture")) AppendMenuW(bar, Bitmap, new IntPtr(scenario.Int("picture")), new IntPtr(CloseBitmap));
        IntPtr form = User.CreateWindowEx(0, className, title, 0x00CF0000, 900, 600, 300, 200, IntPtr.Zero, bar, IntPtr.Zero, IntPtr.Zero);
        Add(form, scenario);
        ShowWindow(form, Show);
        for (IntPtr message = Marshal.AllocHGlobal(64); GetMessageW(message, IntPtr.Zero, 0, 0) > 0;) DispatchMessageW(message);
      }) { IsBackground = true }.Start();
    }

    static IntPtr Entries() {
      IntPtr menu = CreatePopupMenu(), more = CreatePopupMenu();
      AppendMenuW(menu, 0, new IntPtr(11), "&Copy\tCtrl+C");
      AppendMenuW(menu, Separator, IntPtr.Zero, IntPtr.Zero);
      AppendMenuW(menu, 0, new IntPtr(Paste), "&Paste");
      AppendMenuW(menu, Popup, more, "&More");
      AppendMenuW(more, Checked, new IntPtr(21), "Cut && &wrap...");
      return menu;
    }

    static IntPtr Handle(IntPtr window, int message, IntPtr w, IntPtr l) {
      // As a child, it is a button under another class's name, as Delphi makes them.
      if (message == WM_GETOBJECT && l.ToInt64() == QueryClassNameIndex) return new IntPtr(ButtonIndex);
      if (message == WM_COMMAND) Scenario.Log("command " + w.ToInt64());
      else if (message == WM_CHAR || message == WM_LBUTTONDOWN) Scenario.Log("input " + message);
      else if (message == WM_INITMENUPOPUP) EnableMenuItem(w, Paste, Grayed);
      else if (message == WM_CONTEXTMENU) TrackPopupMenu(Entries(), 0, 950, 700, 0, window, IntPtr.Zero);
      else return DefWindowProcW(window, message, w, l);
      return IntPtr.Zero;
    }
  }
}
