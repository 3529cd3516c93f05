using System;
using System.ComponentModel;
using System.Runtime.InteropServices;

namespace Farhand {
  /// Window messages, each with a time limit.
  static class Messages {
    const int PatienceMs = 4000, AbortIfHung = 2, WM_GETTEXT = 0x0D, WM_GETTEXTLENGTH = 0x0E;
    public const int WM_COMMAND = 0x111, DrainRounds = 3;

    public static Fault Hung(Window window) { return new Fault("AppHung", window.Label); }

    /// A window that has gone answers 0.
    public static long Send(this Window window, int message, long w = 0, long l = 0) {
      long result;
      if (window.TrySend(message, w, l, PatienceMs, out result) || !window.Exists) return result;
      throw Hung(window);
    }

    public static int Ask(this Window window, int message, long w = 0, long l = 0) {
      return unchecked((int)window.Send(message, w, l));
    }

    /// Sends a change. Its handler may open a dialog and not return, which is no hang.
    public static void Tell(this Window window, int message, long w = 0, long l = 0) {
      long result;
      Call.Commit();
      if (!window.TrySend(message, w, l, PatienceMs, out result)) window.RequireResponsive();
    }

    public static void Tell(this Window window, int message, long w, string text) {
      IntPtr buffer = Marshal.StringToHGlobalUni(text);
      try { window.Tell(message, w, buffer.ToInt64()); } finally { Marshal.FreeHGlobal(buffer); }
    }

    public static void Post(this Window window, int message, long w = 0, long l = 0) {
      Call.Commit();
      if (User.PostMessage(window.Handle, message, Pointer(w), Pointer(l))) return;
      int error = Marshal.GetLastWin32Error();
      if (window.Exists) throw Fault.Failed("Windows refused the message: " + new Win32Exception(error).Message);
    }

    /// Tells a control's parent what the control itself would after a person used it.
    public static void NotifyParent(this Window control, int code) {
      Window parent = control.Parent;
      if (parent != null) parent.Post(WM_COMMAND, code << 16 | control.ControlId & 0xFFFF, control.Handle.ToInt64());
    }

    public static bool Responds(this Window window, int ms) {
      long result;
      return window.TrySend(0, 0, 0, ms, out result) || !window.Exists;
    }

    public static void RequireResponsive(this Window window) {
      if (!window.Responds(PatienceMs)) throw Hung(window);
    }

    /// Lets the app work through what was posted. A sent message overtakes posted ones, so one answer proves nothing.
    public static bool Drain(this Window window, int rounds = DrainRounds) {
      for (int round = 0; round < rounds; round++) {
        if (round > 0) Call.Sleep(1);
        if (!window.Responds(Math.Min(1500, Call.Remaining / 2))) return false;
      }
      return true;
    }

    /// For messages whose text Windows itself copies between processes.
    public static string Receive(this Window window, int message, long w, int capacity) {
      var text = new char[capacity + 1];
      var pin = GCHandle.Alloc(text, GCHandleType.Pinned);
      try {
        int length = window.Ask(message, w, pin.AddrOfPinnedObject().ToInt64());
        return new string(text, 0, Math.Max(0, Math.Min(length, capacity)));
      } finally {
        pin.Free();
      }
    }

    public static string Text(this Window window, int max) {
      int capacity = max <= 4096 ? max : Math.Min(max, window.Ask(WM_GETTEXTLENGTH));
      return window.Receive(WM_GETTEXT, capacity + 1, capacity);
    }

    /// For messages that fill in a few numbers, which Windows itself copies between processes.
    public static int[] ReceiveNumbers(this Window window, Action<long> send) {
      var numbers = new int[4];
      var pin = GCHandle.Alloc(numbers, GCHandleType.Pinned);
      try { send(pin.AddrOfPinnedObject().ToInt64()); } finally { pin.Free(); }
      return numbers;
    }

    public static bool TrySend(this Window window, int message, long w, long l, int ms, out long result) {
      IntPtr answer;
      // Stopping short of the deadline leaves time to say that the app hangs.
      int limit = Math.Max(1, Math.Min(ms, Call.Remaining - 50));
      Call.Check();
      bool answered = User.SendMessageTimeout(window.Handle, message, Pointer(w), Pointer(l), AbortIfHung, limit,
        out answer) != IntPtr.Zero;
      if (!answered && limit < Math.Min(ms, 500)) throw Call.Current.Overdue();
      result = answered ? answer.ToInt64() : 0;
      return answered;
    }

    public static IntPtr Pointer(long value) { return IntPtr.Size == 8 ? new IntPtr(value) : new IntPtr(unchecked((int)value)); }
  }
}
