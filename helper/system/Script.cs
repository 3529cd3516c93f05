using System;
using System.ComponentModel;
using System.Diagnostics;
using System.IO;
using System.Text;
using System.Threading;

namespace Farhand {
  /// Runs a PowerShell script in a process of its own, inside a job, so that stopping it stops all that it started.
  static class Script {
    public static Map Run(Map args) {
      string path = Path.Combine(Path.GetTempPath(), "farhand-" + Secret.Random(8) + ".ps1");
      // Without a byte order mark, Windows PowerShell reads a script in the ANSI code page.
      File.WriteAllText(path, args.Text("script").TrimStart('\uFEFF'), new UTF8Encoding(true));
      IntPtr job = Kernel.CreateJobObject(IntPtr.Zero, null);
      try {
        EndWithJob(job, true);
        Call.Commit();
        using (Process process = Process.Start(StartInfo(path))) return Supervise(process, job, args);
      } finally {
        Kernel.CloseHandle(job);
        Files.Attempt(() => File.Delete(path));
      }
    }

    static ProcessStartInfo StartInfo(string path) {
      string host = ProcessIdentity.Of(Diagnostics.ProcessId).ExecutablePath,
        runner = Path.Combine(Program.Folder, "run-script.ps1");
      return new ProcessStartInfo(host, "-NoProfile -NonInteractive -InputFormat None -ExecutionPolicy Bypass -File "
        + Apps.Quote(runner) + " " + Apps.Quote(path)) {
        UseShellExecute = false, CreateNoWindow = true, RedirectStandardInput = true, RedirectStandardOutput = true,
          RedirectStandardError = true,
        StandardOutputEncoding = Encoding.UTF8, StandardErrorEncoding = Encoding.UTF8,
      };
    }

    static Map Supervise(Process process, IntPtr job, Map args) {
      if (!Kernel.AssignProcessToJobObject(job, process.Handle)) {
        var refusal = new Win32Exception();
        process.Kill();
        throw Fault.Failed("The script was not run, because it could not have been stopped: " + refusal.Message);
      }
      process.StandardInput.Close();
      int max = args.Int("maxOutputLength");
      Output stdout = new Output(process.StandardOutput, max), stderr = new Output(process.StandardError, max);
      bool finished = false;
      try {
        finished = Call.Until(args.Int("timeoutMs"), () => process.HasExited);
      } finally {
        // What a script that ran to its end has started is meant to go on.
        if (finished) EndWithJob(job, false);
        else if (Kernel.TerminateJobObject(job, 1)) process.WaitForExit(2000);
      }
      // Such a program may hold the pipes open, so their end is not waited for long.
      for (long end = Call.Now + 1000; !(stdout.Ended && stderr.Ended) && Call.Now < end;) Thread.Sleep(2);
      return new Map {
        { "exitCode", finished ? (object)process.ExitCode : null }, { "timedOut", !finished },
        { "stdout", stdout.Text }, { "stderr", stderr.Text }, { "truncated", stdout.Truncated || stderr.Truncated },
      };
    }

    static void EndWithJob(IntPtr job, bool end) {
      const int ExtendedLimits = 9, LimitFlagsIndex = 4, KillOnClose = 0x2000;
      var limits = new int[IntPtr.Size == 8 ? 36 : 28];
      limits[LimitFlagsIndex] = end ? KillOnClose : 0;
      Kernel.SetInformationJobObject(job, ExtendedLimits, limits, limits.Length * 4);
    }

    /// Keeps the start of a stream and drains the rest, so that the script never blocks on a full pipe.
    sealed class Output {
      readonly StringBuilder kept = new StringBuilder();
      readonly int max;
      public volatile bool Ended;

      public Output(StreamReader reader, int max) {
        this.max = max;
        Workers.Start(() => {
          var decoder = Encoding.UTF8.GetDecoder();
          var bytes = new byte[4096];
          var chars = new char[bytes.Length + 2];
          // StreamReader would hold back what it has read until its buffer is full.
          using (reader) {
            for (int count; (count = reader.BaseStream.Read(bytes, 0, bytes.Length)) > 0;) {
              lock (kept) if (kept.Length <= max) kept.Append(chars, 0, decoder.GetChars(bytes, 0, count, chars, 0));
            }
          }
          Ended = true;
        });
      }

      public string Text { get { lock (kept) return kept.ToString().Cut(max); } }
      public bool Truncated { get { lock (kept) return kept.Length > max; } }
    }
  }
}
