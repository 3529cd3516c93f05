using System;
using System.Collections.Generic;
using System.ComponentModel;
using System.Diagnostics;
using System.IO;
using System.Linq;

namespace Farhand {
  /// Starts an app and finds its window, which often belongs to another process than the one that was started.
  sealed class Launch {
    const int ReuseMs = 1000, ConsoleMs = 1500;
    readonly List<Window> before = Windows.Listed();
    readonly long startedAt = DateTime.UtcNow.ToFileTimeUtc();
    readonly string frontBefore = Glance(Window.Foreground);
    string name, path;
    Process process;
    ProcessIdentity started;
    long exitedAt = -1, consoleSince = -1;

    public static Map Run(Map args) {
      Session.RequireActive();
      // The new window will take the focus.
      Turn.Take().Dispose();
      string name = args.Text("name"), path = Apps.Resolve(name);
      var launch = new Launch { name = name, path = path };
      using (launch.process = Start(path, args.List<string>("args"))) return launch.Follow(args);
    }

    static Process Start(string path, List<string> arguments) {
      if (IsBatch(path) && arguments.Any(argument => argument.IndexOfAny("\"%!^&|<>\r\n".ToCharArray()) >= 0)) {
        throw Fault.Unsupported("cmd.exe would run parts of these arguments as commands, so they cannot be passed to a batch file.");
      }
      var start = new ProcessStartInfo(path, string.Join(" ", arguments.Select(Apps.Quote))) { UseShellExecute = true };
      Call.Commit();
      try {
        return Workers.Within(Call.Remaining, () => Process.Start(start));
      } catch (Win32Exception error) {
        throw Fault.Failed("Windows could not start " + path + ": " + error.Message);
      } catch (TimeoutException) {
        throw Fault.UnknownOutcome("Windows is still starting " + path + ", and may be asking the user for permission");
      }
    }

    Map Follow(Map args) {
      if (process != null) started = ProcessIdentity.Of(process.Id);
      Window window = null;
      int waitMs = Math.Min(args.Int("waitMs", 6000), Call.Remaining * 2 / 3);
      Call.Until(waitMs, () => {
        if (exitedAt < 0 && (process == null || process.HasExited)) exitedAt = Call.Now;
        long sinceExit = exitedAt < 0 ? -1 : Call.Now - exitedAt;
        // A slow app's older window may be in front merely because it was there before.
        window = NewWindow() ?? (sinceExit > ReuseMs && Glance(Window.Foreground) != frontBefore ? Reused() : null);
        return window != null || process != null && sinceExit > waitMs / 2 && !Fresh().Any(fresh => fresh.IsStoreFrame);
      });
      window = window ?? Fresh().FirstOrDefault(IsOurs) ?? (exitedAt < 0 || IsExplorer(Window.Foreground) ? null : Reused());
      if (window != null) window.Drain();
      // It may be the app's answer, or the program may have failed beside another window of its own.
      bool wasInFront = window != null && Glance(window) == frontBefore;
      ProcessIdentity owner = window != null ? window.Process : started;
      return new Map {
        { "processId", owner == null ? null : (object)owner.Id },
        { "executablePath", owner != null && owner.ExecutablePath != null
          ? owner.ExecutablePath : Path.GetExtension(path).Is(".exe") ? path : null },
        { "reused", window != null && before.Any(window.Is) },
      }.With("window", Windows.Describe(window)).With("snapshot", Snapshot.IfAsked(window, args))
        .With("exitCode", (window == null || wasInFront) && process != null && process.HasExited ? (object)process.ExitCode : null);
    }

    static bool IsBatch(string file) { return Path.GetExtension(file).Is(".bat") || Path.GetExtension(file).Is(".cmd"); }
    /// It opens a window or a tab for every launch, however late.
    static bool IsExplorer(Window window) { return window != null && window.ClassName == "CabinetWClass"; }
    static string Glance(Window window) { return window == null ? null : window.Id + window.Title; }

    IEnumerable<Window> Fresh() {
      return Windows.Listed().Where(window => !before.Any(window.Is) && !window.ClassName.Holds("Splash"));
    }

    /// A window without a frame may be a splash screen, and a batch file may start the real app. Those are taken only
    /// when the wait brings nothing else. Any other launcher's console comes and goes, so one counts when it has stayed.
    Window NewWindow() {
      const int DialogOrSizingFrame = 0x00440000;
      var ours = Fresh().Where(window => (window.Style & DialogOrSizingFrame) != 0
        && !(IsBatch(path) && IsConsole(window)) && IsOurs(window)).OrderBy(IsConsole).ToList();
      if (ours.Count == 0) consoleSince = -1;
      else if (consoleSince < 0) consoleSince = Call.Now;
      return ours.FirstOrDefault(window => !IsConsole(window) || Call.Now - consoleSince > ConsoleMs);
    }

    static bool IsConsole(Window window) { return window.ClassName.Holds("Console") || IsTerminal(window); }
    static bool IsTerminal(Window window) { return window.ClassName.Begins("CASCADIA_"); }

    bool IsOurs(Window window) {
      ProcessIdentity owner = window.Process;
      // A Store app's frame appears before the app has moved into it.
      if (window.IsStoreFrame && owner.Id == window.ProcessId) return false;
      // Windows Terminal shows a console program without being related to it.
      if (IsTerminal(window) && started != null && exitedAt < 0) return true;
      for (int generation = 0, ancestor = owner.Id; started != null && generation < 8 && ancestor != 0; generation++) {
        if (ancestor == started.Id) return true;
        ancestor = ProcessIdentity.ParentOf(ancestor);
      }
      // A launcher that has handed over leaves only circumstance: the same name, or a process just as new
      // that is packaged or whose parent has gone too. What the user starts meanwhile has a living parent.
      // A Store app may be older than its frame: Windows starts them ahead of time, and one process serves all its windows.
      bool packaged = owner.ExecutablePath.Holds("\\WindowsApps\\");
      return exitedAt >= 0 && (HasOurName(window) || window.IsStoreFrame
        || owner.StartedAt >= startedAt && (packaged || process == null || !ProcessIdentity.IsRunning(ProcessIdentity.ParentOf(owner.Id))));
    }

    Window Reused() {
      Window front = Window.Foreground;
      return front != null && !Shell.IsFixture(front) && HasOurName(front) ? front : null;
    }

    bool HasOurName(Window window) {
      string program = started != null && started.ExecutablePath != null && !IsBatch(path) ? started.ExecutablePath : path;
      return Path.GetFileNameWithoutExtension(window.Process.FileName).Is(Path.GetFileNameWithoutExtension(program))
        || window.IsStoreFrame && window.Title.Is(name);
    }
  }
}
