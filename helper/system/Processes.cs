using System;
using System.Diagnostics;
using System.Linq;

namespace Farhand {
  /// Lists and ends processes. A process counts as ended only once it has exited.
  static class Processes {
    const int ExitMs = 3000;

    public static Map List(Map args) {
      var titles = Windows.Listed().Where(window => window.Kind != "popup").OrderBy(window => window.Owner != null)
        .ToLookup(window => window.Process.Id, window => window.Title);
      return WithAll(all => new Map { { "processes", all.Select(process => new Map {
        { "pid", process.Id }, { "name", process.ProcessName },
          { "executablePath", ProcessIdentity.Of(process.Id).ExecutablePath },
        { "mainWindowTitle", titles[process.Id].FirstOrDefault() ?? "" },
      }).ToList() } });
    }

    public static Map Kill(Map args) {
      string name = args.Has("pid") ? null : args.Text("name");
      return WithAll(all => {
        var targets = all.Where(process => name == null
          ? process.Id == args.Int("pid") : name.Is(process.ProcessName) || name.Is(process.ProcessName + ".exe")).ToList();
        if (targets.Count == 0) throw Fault.NotFound("process", name == null ? "pid " + args.Int("pid") : name.Quoted());
        var refusals = targets.ToDictionary(process => process.Id, process => End(process, args.Flag("force")));
        Func<int, bool> gone = id => refusals[id] == null && !ProcessIdentity.IsRunning(id);
        Call.Until(ExitMs, () => refusals.Keys.All(id => refusals[id] != null || gone(id)));
        var killed = refusals.Keys.Where(gone).ToList();
        string stillRunning = args.Flag("force")
          ? "it is still running" : "it was asked to close and is still running; it may be asking to save";
        var failed = refusals.Keys.Except(killed)
          .Select(id => new Map { { "pid", id }, { "reason", refusals[id] ?? stillRunning } });
        return new Map { { "killedPids", killed }, { "failed", failed.ToList() } };
      });
    }

    /// Why it was not even tried, or null.
    static string End(Process process, bool force) {
      if (process.Id == Diagnostics.ProcessId) return "it is the helper itself";
      if (!ProcessIdentity.IsRunning(process.Id)) return "it has exited, or Windows denies access to it";
      try {
        if (force) {
          Call.Commit();
          process.Kill();
          return null;
        }
        var windows = Windows.Listed().Where(window => window.Process.Id == process.Id && window.Enabled
          && (window.Owner == null || !window.Owner.Visible)).ToList();
        foreach (Window window in windows) window.Post(WindowCalls.WM_CLOSE);
        return windows.Count > 0 ? null : "it has no window that can be asked to close; use force";
      } catch (Exception error) {
        return error.Message;
      }
    }

    static Map WithAll(Func<Process[], Map> use) {
      Process[] all = Process.GetProcesses();
      try { return use(all); } finally { foreach (Process process in all) process.Dispose(); }
    }
  }
}
