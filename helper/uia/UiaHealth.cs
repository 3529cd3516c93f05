using System;
using System.IO;
using System.Runtime.InteropServices;

namespace Farhand {
  /// Remembers where UI Automation hung, failed or took the helper down, so that `auto` pays for it only once.
  static class UiaHealth {
    const int RetryMs = 60000;
    static readonly Recent<string, Tuple<long, string>> failures = new Recent<string, Tuple<long, string>>(256);
    static readonly Recent<string, bool> survived = new Recent<string, bool>(256), blocked = new Recent<string, bool>(256);
    static readonly Recent<string, string> providers = new Recent<string, string>(256);
    static volatile string broken;

    [DllImport("UIAutomationCore.dll")] static extern bool UiaHasServerSideProvider(IntPtr window);

    /// Why not to use it on this window, or null.
    public static string Objection(Window window) {
      if (broken != null) return broken;
      if (blocked[window.Process.Key]) return "the app is still inside an earlier UI Automation call";
      return FailureOf(window.Process.Key) ?? FailureOf(KeyOf(window));
    }

    static string FailureOf(string key) {
      var failure = failures[key];
      return failure != null && Call.Now < failure.Item1 ? failure.Item2 : null;
    }

    static string KeyOf(Window window) { return window.Process.Key + "." + window.Id; }

    public static Fault Failed(Window window, Exception error, bool atStart) {
      string reason = error.GetBaseException().Message;
      if (atStart && !(error is TimeoutException)) broken = reason;
      // A hang holds up the whole app. An error in one window, such as a file dialog, says nothing of the others.
      failures[error is TimeoutException ? window.Process.Key : KeyOf(window)] = Tuple.Create(Call.Now + RetryMs, reason);
      return new Fault("UiaFailed", reason);
    }

    /// While a pattern's call waits for a dialog that it opened, every other call to that app waits too.
    public static void SetBlocked(Window window, bool isBlocked) { blocked[window.Process.Key] = isBlocked; }

    /// Whether the app draws elements of its own on this window, which no message would find.
    public static bool HasOwnProvider(Window window) {
      string key = KeyOf(window);
      try {
        providers[key] = providers[key]
          ?? (Workers.Within(2000, () => UiaHasServerSideProvider(window.Handle)) ? "own" : "none");
      } catch (TimeoutException) {
        providers[key] = "none";
      }
      return providers[key] == "own";
    }

    /// A crash cannot be caught, so the first read of a program leaves a file that only a crash fails to remove.
    public static T Attempt<T>(Window window, Func<T> read) {
      string program = window.Process.FileName.ToLowerInvariant();
      if (survived[program]) return read();
      string marker = Path.Combine(Program.Folder, "uia-" + program + ".crashed");
      if (File.Exists(marker) && DateTime.UtcNow - File.GetLastWriteTimeUtc(marker) < TimeSpan.FromHours(1)
        && !IsInUse(marker)) {
        throw new Fault("UiaFailed", "it crashed the helper on " + program + " within the last hour");
      }
      FileStream held = null;
      Files.Attempt(() => held = new FileStream(marker, FileMode.Create, FileAccess.Write, FileShare.None));
      try {
        return read();
      } finally {
        survived[program] = true;
        if (held != null) {
          held.Dispose();
          Files.Attempt(() => File.Delete(marker));
        }
      }
    }

    static bool IsInUse(string path) { return !Files.Attempt(() => File.OpenRead(path).Dispose()); }
  }
}
