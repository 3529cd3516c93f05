using System;
using System.ComponentModel;
using System.Diagnostics;
using System.IO;
using System.Threading;

namespace Farhand {
  /// Deletes the scheduled task that started this helper. restart.cmd leaves it, and so does a setup.ps1 that is cut off.
  sealed class StartTask : IDisposable {
    const int WatchMs = 120000, PollMs = 500, DeleteMs = 30000;
    readonly ManualResetEvent leaving = new ManualResetEvent(false);
    readonly Thread thread;

    /// It waits first, because the request that the helper was started for needs the processor.
    public StartTask() {
      long end = Call.Now + WatchMs;
      thread = new Thread(() => {
        for (bool isLast = false; !isLast;) {
          isLast = leaving.WaitOne(PollMs) || Call.Now >= end;
          if (Files.Attempt(DeleteOnceSetupIsGone)) return;
        }
      }) { IsBackground = true };
      thread.Start();
    }

    public void Dispose() {
      leaving.Set();
      thread.Join();
    }

    /// Both scripts hold start.lock while they run, and keep a file named after the task for as long as the task exists.
    static void DeleteOnceSetupIsGone() {
      if (Definitions().Length == 0) return;
      using (File.Open(Path.Combine(Program.Folder, "start.lock"), FileMode.OpenOrCreate, FileAccess.ReadWrite, FileShare.None)) {
        foreach (string definition in Definitions()) {
          if (Delete(Path.GetFileNameWithoutExtension(definition))) File.Delete(definition);
        }
      }
    }

    static string[] Definitions() { return Directory.GetFiles(Program.Folder, "Farhand-*.xml"); }

    static bool Delete(string name) {
      var start = new ProcessStartInfo(Path.Combine(Environment.SystemDirectory, "schtasks.exe"), "/Delete /F /TN " + Apps.Quote(name)) {
        UseShellExecute = false, CreateNoWindow = true
      };
      try {
        using (Process schtasks = Process.Start(start)) return schtasks.WaitForExit(DeleteMs);
      } catch (Win32Exception) {
        return false;
      }
    }
  }
}
