using System;
using System.Diagnostics;

namespace Farhand {
  /// The status and stats operations.
  static class Diagnostics {
    public static readonly int ProcessId = Kernel.GetCurrentProcessId();

    /// Not from Process, which would list every process of the machine for it.
    public static int SessionId {
      get {
        int session;
        Kernel.ProcessIdToSessionId(ProcessId, out session);
        return session;
      }
    }

    public static Map Status(Map args) {
      return new Map {
        { "instance", Program.Instance }, { "processId", ProcessId }, { "sessionId", SessionId },
        { "machine", Environment.MachineName },
        { "user", Environment.UserDomainName + "\\" + Environment.UserName }, { "elevated", Session.Elevated },
        { "desktop", Session.State() }, { "windows", Environment.OSVersion.Version.ToString() },
        { "powershell", Program.PowerShellVersion }, { "dpiAwareness", Displays.MakeThreadDpiAware() },
      };
    }

    public static Map Stats(Map args) {
      long managed = GC.GetTotalMemory(true);
      using (var self = Process.GetCurrentProcess()) {
        return new Map {
          { "requests", Dispatcher.Requests }, { "managedBytes", managed }, { "privateBytes", self.PrivateMemorySize64 },
          { "handles", self.HandleCount }, { "threads", self.Threads.Count },
          { "gdiObjects", User.GetGuiResources(self.Handle, 0) }, { "userObjects", User.GetGuiResources(self.Handle, 1) },
        };
      }
    }
  }
}
