using System;
using System.IO;

namespace Farhand {
  /// A pid with the start time that tells it from a later process of the same pid.
  sealed class ProcessIdentity {
    const int StillActive = 259;
    public int Id, ParentId;
    public long StartedAt;
    /// Null when Windows does not let us ask.
    public string ExecutablePath;
    public bool Running;

    public static ProcessIdentity Of(int id) {
      var identity = new ProcessIdentity { Id = id };
      IntPtr process = Kernel.OpenProcess(Kernel.QueryLimited, false, id);
      if (process == IntPtr.Zero) return identity;
      long exited, kernel, user;
      Kernel.GetProcessTimes(process, out identity.StartedAt, out exited, out kernel, out user);
      var path = new char[1024];
      int size = path.Length, exitCode;
      if (Kernel.QueryFullProcessImageName(process, 0, path, ref size)) identity.ExecutablePath = new string(path, 0, size);
      identity.Running = Kernel.GetExitCodeProcess(process, out exitCode) && exitCode == StillActive;
      var basics = new IntPtr[6];
      if (Kernel.NtQueryInformationProcess(process, 0, basics, basics.Length * IntPtr.Size, IntPtr.Zero) == 0) {
        identity.ParentId = (int)basics[5].ToInt64();
      }
      Kernel.CloseHandle(process);
      return identity;
    }

    public string FileName { get { return ExecutablePath == null ? "process " + Id : Path.GetFileName(ExecutablePath); } }
    public string Key { get { return Id + "@" + StartedAt; } }

    public Map ToMap() {
      return new Map { { "processId", Id }, { "startedAt", StartedAt.ToString() }, { "executablePath", ExecutablePath } };
    }

    public bool Matches(Map expected) {
      return Id == expected.Int("processId") && StartedAt.ToString() == expected.Text("startedAt")
        && ExecutablePath.Is(expected.Text("executablePath", null));
    }
  }
}
