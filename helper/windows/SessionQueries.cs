using System;
using System.Runtime.InteropServices;

namespace Farhand {
  /// What Windows says about this session and about a process's rights. Session draws the conclusions.
  static class SessionQueries {
    public const int Unknown = -1, Denied = -2;

    [DllImport("wtsapi32.dll", CharSet = CharSet.Unicode)]
    static extern bool WTSQuerySessionInformation(IntPtr server, int session, int kind, out IntPtr buffer, out int size);
    [DllImport("wtsapi32.dll")] static extern void WTSFreeMemory(IntPtr buffer);
    [DllImport("user32.dll")] static extern IntPtr OpenInputDesktop(int flags, bool inherit, int access);
    [DllImport("user32.dll")] static extern bool CloseDesktop(IntPtr desktop);
    [DllImport("user32.dll", CharSet = CharSet.Unicode)]
    static extern bool GetUserObjectInformation(IntPtr handle, int kind, [Out] char[] value, int size, IntPtr needed);
    [DllImport("advapi32.dll", SetLastError = true)]
    static extern bool OpenProcessToken(IntPtr process, int access, out IntPtr token);
    [DllImport("advapi32.dll")]
    static extern bool GetTokenInformation(IntPtr token, int kind, IntPtr buffer, int size, out int needed);

    /// WTS_CONNECTSTATE_CLASS: 0 is active, 4 disconnected.
    public static int ConnectState() { return SessionNumber(8, 0); }

    /// WTSINFOEX's SessionFlags, after a level, padding, the session's id and its state: 0 is locked, 1 unlocked.
    public static int LockFlags() { return SessionNumber(25, 16); }

    /// Null when this user may not open the desktop that takes input, as with Winlogon's.
    public static string InputDesktopName() {
      IntPtr desktop = OpenInputDesktop(0, false, 1);
      if (desktop == IntPtr.Zero) return null;
      var name = new char[128];
      GetUserObjectInformation(desktop, 2, name, name.Length * 2, IntPtr.Zero);
      CloseDesktop(desktop);
      return new string(name).UpToNull();
    }

    /// 0x2000 is medium, 0x3000 high.
    public static int Integrity(int processId) {
      const int AccessDenied = 5, TokenQuery = 8, TokenIntegrityLevel = 25, Size = 128;
      IntPtr process = Kernel.OpenProcess(Kernel.QueryLimited, false, processId), token = IntPtr.Zero, label = IntPtr.Zero;
      try {
        if (process == IntPtr.Zero || !OpenProcessToken(process, TokenQuery, out token)) {
          return Marshal.GetLastWin32Error() == AccessDenied ? Denied : Unknown;
        }
        int needed;
        label = Marshal.AllocHGlobal(Size);
        if (!GetTokenInformation(token, TokenIntegrityLevel, label, Size, out needed)) return Unknown;
        // The level is the last sub-authority of the label's SID.
        IntPtr sid = Marshal.ReadIntPtr(label);
        return Marshal.ReadInt32(sid, 4 + 4 * Marshal.ReadByte(sid, 1));
      } finally {
        Marshal.FreeHGlobal(label);
        if (token != IntPtr.Zero) Kernel.CloseHandle(token);
        if (process != IntPtr.Zero) Kernel.CloseHandle(process);
      }
    }

    static int SessionNumber(int kind, int offset) {
      IntPtr buffer;
      int size;
      if (!WTSQuerySessionInformation(IntPtr.Zero, -1, kind, out buffer, out size)) return Unknown;
      int number = size >= offset + 4 ? Marshal.ReadInt32(buffer, offset) : Unknown;
      WTSFreeMemory(buffer);
      return number;
    }
  }
}
