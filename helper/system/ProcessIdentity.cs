using System;
using System.IO;

namespace Farhand {
  /// A pid with the start time that tells it from a later process of the same pid.
  sealed class ProcessIdentity {
    const int StillActive = 259;
    public int Id;
    public long StartedAt;
    /// Null when Windows does not let us ask.
    public string ExecutablePath;

    public static ProcessIdentity Of(int id) {
      return Ask(id, process => {
        long started, exited, kernel, user;
        Kernel.GetProcessTimes(process, out started, out exited, out kernel, out user);
        var path = new char[1024];
        int size = path.Length;
        bool told = Kernel.QueryFullProcessImageName(process, 0, path, ref size);
        return new ProcessIdentity { Id = id, StartedAt = started, ExecutablePath = told ? new string(path, 0, size) : null };
      }) ?? new ProcessIdentity { Id = id };
    }

    public static bool IsRunning(int id) {
      int exitCode;
      return Ask(id, process => Kernel.GetExitCodeProcess(process, out exitCode) && exitCode == StillActive);
    }

    /// 0 when Windows does not say.
    public static int ParentOf(int id) {
      var basics = new IntPtr[6];
      return Ask(id, process =>
        Kernel.NtQueryInformationProcess(process, 0, basics, basics.Length * IntPtr.Size, IntPtr.Zero) == 0 ? (int)basics[5].ToInt64() : 0);
    }

    /// The type's default when the process cannot be opened.
    static T Ask<T>(int id, Func<IntPtr, T> question) {
      IntPtr process = Kernel.OpenProcess(Kernel.QueryLimited, false, id);
      if (process == IntPtr.Zero) return default(T);
      try { return question(process); } finally { Kernel.CloseHandle(process); }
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
