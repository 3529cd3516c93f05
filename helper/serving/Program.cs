using System;
using System.IO;
using System.Security.Cryptography;
using System.Text;
using System.Threading;

namespace Farhand {
  /// Starts the channels of one mode, and keeps house until it is time to leave.
  public static class Program {
    const int Protocol = 2, TickMs = 50, CollectMs = 10000;
    internal static readonly string Instance = Secret.Random(8);
    internal static string Folder, PowerShellVersion;
    static volatile bool stopping;

    public static void Run(string mode, string folder, int idleSeconds, string powerShellVersion) {
      Folder = folder;
      PowerShellVersion = powerShellVersion;
      // A process's current folder cannot be deleted, and launched apps inherit it.
      Environment.CurrentDirectory = Files.Profile;
      Displays.MakeProcessDpiAware();
      if (mode != "stdio") Workers.Start(Rehearse);
      HeldNote.ReleaseOrphans();
      if (mode == "stdio") RunOnStdio();
      else using (new StartTask()) RunResident(idleSeconds * 1000L);
    }

    internal static Map Hello() { return new Map { { "protocol", Protocol }, { "instance", Instance } }; }

    internal static Map Shutdown(Map args) {
      stopping = true;
      return new Map();
    }

    /// .NET compiles each method at its first call. Another core does that for a request while this one opens the channels.
    static void Rehearse() {
      byte[] frame = WireMessage.Encode(new Map { { "client", Instance }, { "id", 0 }, { "op", "windows" }, { "timeoutMs", 1000 } });
      Dispatcher.Receive(WireMessage.Read(new MemoryStream(frame)), 0, reply => { });
    }

    static void RunOnStdio() {
      var connection = new Connection(Console.OpenStandardInput(), Console.OpenStandardOutput());
      connection.Send(WireMessage.Encode(Hello()));
      var reader = new Thread(() => {
        connection.Serve();
        HeldInput.Release(null, null);
      }) { IsBackground = true };
      reader.Start();
      KeepHouse(() => reader.IsAlive || Dispatcher.Busy);
    }

    static void RunResident(long idleMs) {
      using (var single = new NamedLock("Farhand-" + Secret.Proof("folder", Folder.ToLowerInvariant()))) {
        // The wait lets a helper that is just leaving finish.
        if (!single.TryEnter(1500)) return;
        string secret = Secret.Random(32), readyPath = Path.Combine(Folder, "ready.json");
        var tcp = new TcpChannel(secret);
        Mailbox.Open(Path.Combine(Folder, "mailbox"));
        Map ready = Hello().With("processId", Diagnostics.ProcessId).With("sessionId", Diagnostics.SessionId)
          .With("port", tcp.Port).With("secret", secret);
        byte[] announcement = Encoding.ASCII.GetBytes(JsonWriter.Write(ready));
        File.Delete(Path.Combine(Folder, "error.json"));
        Files.Replace(readyPath, announcement, false);
        long nextLook = 0;
        KeepHouse(() => {
          if (Call.Now < nextLook) return true;
          nextLook = Call.Now + 500;
          if (!Directory.Exists(Folder) || Dispatcher.IdleMs > idleMs) return false;
          if (!File.Exists(readyPath)) Files.Attempt(() => Files.Replace(readyPath, announcement, false));
          return true;
        });
        tcp.Stop();
        Files.Attempt(() => File.Delete(readyPath));
      }
    }

    static void KeepHouse(Func<bool> wanted) {
      for (long collectedAfter = 0; !stopping && wanted();) {
        Thread.Sleep(TickMs);
        Dispatcher.AnswerOverdue();
        HeldInput.ReleaseExpired();
        Turn.Publish();
        BatchTurn.Publish();
        if (Dispatcher.IdleMs < CollectMs || collectedAfter == Dispatcher.Requests) continue;
        // A COM element keeps memory here and in its app until it is collected, and the collector sees none of that.
        collectedAfter = Dispatcher.Requests;
        GC.Collect();
      }
      Dispatcher.CancelAll();
      for (long end = Call.Now + 2000; Dispatcher.Busy && Call.Now < end;) Thread.Sleep(5);
      HeldInput.Release(null, null);
    }
  }

  static class Secret {
    public static string Random(int size) {
      var bytes = new byte[size];
      using (var generator = RandomNumberGenerator.Create()) generator.GetBytes(bytes);
      return Hex(bytes);
    }

    public static string Proof(string secret, string text) {
      using (var hmac = new HMACSHA256(Encoding.UTF8.GetBytes(secret))) return Hex(hmac.ComputeHash(Encoding.UTF8.GetBytes(text)));
    }

    /// Takes as long wherever the first difference is.
    public static bool Same(string expected, string given) {
      int difference = expected.Length ^ given.Length;
      for (int i = 0; i < expected.Length && i < given.Length; i++) difference |= expected[i] ^ given[i];
      return difference == 0;
    }

    static string Hex(byte[] bytes) { return BitConverter.ToString(bytes).Replace("-", "").ToLowerInvariant(); }
  }
}
