using System;
using System.Diagnostics;
using System.Linq;
using System.Runtime.InteropServices;

namespace Farhand {
  /// Java answers messages on one thread and handles input later, on another. Input that comes meanwhile overtakes a
  /// change of focus: text lands in the old field, or Save is pressed before the text is in.
  static class JavaApps {
    const int QuietMs = 80, SampleMs = 10, PatienceMs = 1500, QueryThread = 0x40;

    [DllImport("kernel32.dll")] static extern IntPtr OpenThread(int access, bool inherit, int threadId);
    [DllImport("kernel32.dll")]
    static extern bool GetThreadTimes(IntPtr thread, out long created, out long exited, out long kernel, out long user);

    /// AWT's fields and buttons have the standard classes, but Java keeps the focus for itself. It hands a character that
    /// is sent to one field to the field that it last saw clicked, and ignores a button's notification.
    public static bool Own(Window window) { return window != null && window.Root.ClassName.Begins("SunAwt"); }

    public static void RequireOther(Window control) {
      if (Own(control)) throw Fault.NeedsRealInput(PostedInput.Objection(control));
    }

    /// No message says when that thread is done, so this waits until the app's threads stop using the processor.
    public static void LetCatchUp(Window window) {
      if (!Own(window)) return;
      IntPtr[] threads = OpenThreads(window.ProcessId);
      try {
        long used = -1, quietSince = 0, end = Call.Now + Math.Min(PatienceMs, Call.Remaining / 4);
        while (Call.Now < end) {
          long now = threads.Sum(thread => TimeOf(thread));
          if (now != used) quietSince = Call.Now;
          else if (Call.Now - quietSince >= QuietMs) return;
          used = now;
          Call.Sleep(SampleMs);
        }
      } finally {
        foreach (IntPtr thread in threads) Kernel.CloseHandle(thread);
      }
    }

    static IntPtr[] OpenThreads(int processId) {
      try {
        using (Process process = Process.GetProcessById(processId)) {
          return process.Threads.Cast<ProcessThread>().Select(thread => OpenThread(QueryThread, false, thread.Id))
            .Where(handle => handle != IntPtr.Zero).ToArray();
        }
      } catch (SystemException) {
        // The input has ended the app.
        return new IntPtr[0];
      }
    }

    static long TimeOf(IntPtr thread) {
      long created, exited, kernel, user;
      return GetThreadTimes(thread, out created, out exited, out kernel, out user) ? kernel + user : 0;
    }
  }
}
