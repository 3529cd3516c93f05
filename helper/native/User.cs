using System;
using System.Runtime.InteropServices;

namespace Farhand {
  /// user32.dll.
  static class User {
    const string Dll = "user32.dll";
    const CharSet Wide = CharSet.Unicode;

    public delegate bool WindowVisitor(IntPtr window, IntPtr state);
    public delegate bool MonitorVisitor(IntPtr monitor, IntPtr dc, IntPtr rect, IntPtr state);

    [StructLayout(LayoutKind.Sequential)]
    public struct GuiThreadInfo {
      public int Size, Flags;
      public IntPtr Active, Focus, Capture, MenuOwner, MoveSize, Caret;
      public Box CaretRect;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct MonitorInfo {
      public int Size;
      public Box Monitor, Work;
      public int Flags;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct ScrollInfo { public int Size, Mask, Min, Max, Page, Position, TrackPosition; }

    [StructLayout(LayoutKind.Sequential)]
    public struct MenuItemInfo {
      public int Size, Mask, Type, State, Id;
      public IntPtr SubMenu, CheckedBitmap, UncheckedBitmap, Data, Text;
      public int TextLength;
      public IntPtr Bitmap;
    }

    [DllImport(Dll)] public static extern bool EnumWindows(WindowVisitor visit, IntPtr state);
    [DllImport(Dll)] public static extern bool EnumChildWindows(IntPtr parent, WindowVisitor visit, IntPtr state);
    [DllImport(Dll)] public static extern bool EnumThreadWindows(int thread, WindowVisitor visit, IntPtr state);
    [DllImport(Dll)] public static extern IntPtr GetWindow(IntPtr window, int relation);
    [DllImport(Dll)] public static extern IntPtr GetAncestor(IntPtr window, int which);
    [DllImport(Dll)] public static extern IntPtr GetForegroundWindow();
    [DllImport(Dll)] public static extern IntPtr GetShellWindow();
    [DllImport(Dll)] public static extern IntPtr WindowFromPoint(Spot point);
    [DllImport(Dll)] public static extern bool IsWindow(IntPtr window);
    [DllImport(Dll)] public static extern bool IsWindowVisible(IntPtr window);
    [DllImport(Dll)] public static extern bool IsHungAppWindow(IntPtr window);
    [DllImport(Dll)] public static extern bool GetWindowRect(IntPtr window, out Box rect);
    [DllImport(Dll)] public static extern bool GetClientRect(IntPtr window, out Box rect);
    [DllImport(Dll)] public static extern bool ClientToScreen(IntPtr window, ref Spot point);
    [DllImport(Dll)] public static extern bool ScreenToClient(IntPtr window, ref Spot point);
    [DllImport(Dll)] public static extern int GetWindowThreadProcessId(IntPtr window, out int processId);
    [DllImport(Dll)] public static extern bool GetGUIThreadInfo(int thread, ref GuiThreadInfo info);
    [DllImport(Dll)] public static extern bool GetScrollInfo(IntPtr window, int bar, ref ScrollInfo info);
    [DllImport(Dll, CharSet = Wide)] public static extern int GetWindowLong(IntPtr window, int index);
    [DllImport(Dll, CharSet = Wide)] public static extern IntPtr GetProp(IntPtr window, string name);
    [DllImport(Dll, CharSet = Wide)] public static extern int GetClassLong(IntPtr window, int index);
    [DllImport(Dll, CharSet = Wide)] public static extern int GetClassName(IntPtr window, [Out] char[] name, int size);
    [DllImport(Dll, CharSet = Wide)]
    public static extern int InternalGetWindowText(IntPtr window, [Out] char[] text, int size);
    [DllImport(Dll, CharSet = Wide)]
    public static extern IntPtr FindWindowEx(IntPtr parent, IntPtr after, string className, string title);
    [DllImport(Dll, CharSet = Wide)]
    public static extern IntPtr CreateWindowEx(int extendedStyle, string className, string title, int style, int x,
      int y, int width, int height, IntPtr parent, IntPtr menu, IntPtr instance, IntPtr parameter);
    [DllImport(Dll)] public static extern bool DestroyWindow(IntPtr window);

    [DllImport(Dll, CharSet = Wide, SetLastError = true)]
    public static extern IntPtr SendMessageTimeout(IntPtr window, int message, IntPtr w, IntPtr l, int flags, int ms,
      out IntPtr result);
    [DllImport(Dll, CharSet = Wide, SetLastError = true)]
    public static extern bool PostMessage(IntPtr window, int message, IntPtr w, IntPtr l);
    [DllImport(Dll, CharSet = Wide)] public static extern int RegisterWindowMessage(string name);

    [DllImport(Dll)] public static extern bool SetForegroundWindow(IntPtr window);
    [DllImport(Dll)] public static extern IntPtr SetFocus(IntPtr window);
    [DllImport(Dll)] public static extern bool AttachThreadInput(int from, int to, bool attach);
    [DllImport(Dll)] public static extern bool ShowWindowAsync(IntPtr window, int command);
    [DllImport(Dll)]
    public static extern bool SetWindowPos(IntPtr window, IntPtr after, int x, int y, int width, int height, int flags);

    [DllImport(Dll)] public static extern IntPtr GetMenu(IntPtr window);
    [DllImport(Dll)] public static extern int GetMenuItemCount(IntPtr menu);
    [DllImport(Dll)] public static extern bool GetMenuItemRect(IntPtr window, IntPtr menu, int index, out Box rect);
    [DllImport(Dll, CharSet = Wide)]
    public static extern bool GetMenuItemInfo(IntPtr menu, int index, bool byPosition, ref MenuItemInfo info);
    [DllImport(Dll, CharSet = Wide)]
    public static extern int GetMenuString(IntPtr menu, int index, [Out] char[] text, int size, int flags);
    [DllImport(Dll)] public static extern bool GetMenuInfo(IntPtr menu, [In, Out] int[] info);

    [DllImport(Dll)] public static extern bool GetCursorPos(out Spot point);
    [DllImport(Dll)] public static extern bool SetCursorPos(int x, int y);
    [DllImport(Dll)] public static extern int GetDoubleClickTime();
    [DllImport(Dll)] public static extern int GetSystemMetrics(int index);
    [DllImport(Dll)] public static extern short GetAsyncKeyState(int key);
    [DllImport(Dll)] public static extern short GetKeyState(int key);
    [DllImport(Dll)] public static extern IntPtr GetKeyboardLayout(int thread);
    [DllImport(Dll, CharSet = Wide)] public static extern short VkKeyScanEx(char character, IntPtr layout);
    [DllImport(Dll, CharSet = Wide)] public static extern int MapVirtualKey(int code, int kind);

    [DllImport(Dll)]
    public static extern bool EnumDisplayMonitors(IntPtr dc, IntPtr clip, MonitorVisitor visit, IntPtr state);
    [DllImport(Dll, CharSet = Wide)] public static extern bool GetMonitorInfo(IntPtr monitor, ref MonitorInfo info);
    [DllImport(Dll)] public static extern IntPtr MonitorFromWindow(IntPtr window, int otherwise);
    [DllImport(Dll)] public static extern IntPtr SetThreadDpiAwarenessContext(IntPtr context);
    [DllImport(Dll)] public static extern IntPtr GetWindowDpiAwarenessContext(IntPtr window);
    [DllImport(Dll)] public static extern int GetDpiForWindow(IntPtr window);
    [DllImport(Dll)] public static extern IntPtr GetDC(IntPtr window);
    [DllImport(Dll)] public static extern int ReleaseDC(IntPtr window, IntPtr dc);
    [DllImport(Dll)] public static extern bool PrintWindow(IntPtr window, IntPtr dc, int flags);
    [DllImport(Dll)] public static extern int GetGuiResources(IntPtr process, int kind);

    /// An invisible window for the calls that need an owner. Destroy it on the thread that made it.
    public static IntPtr CreateMessageWindow() {
      return CreateWindowEx(0, "STATIC", "", 0, 0, 0, 0, 0, new IntPtr(-3), IntPtr.Zero, IntPtr.Zero, IntPtr.Zero);
    }
  }
}
