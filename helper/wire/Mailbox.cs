using System;
using System.IO;
using System.Threading;

namespace Farhand {
  /// Requests and replies as files, for an sshd that forbids forwarding.
  sealed class Mailbox {
    const int LeaseMs = 30000, ActiveMs = 10000, SweepMs = 60000;
    static readonly TimeSpan MaxAge = TimeSpan.FromMinutes(5);
    readonly AutoResetEvent changed = new AutoResetEvent(false);
    readonly string folder;
    long activeUntil, nextSweep;

    Mailbox(string folder) { this.folder = folder; }

    public static void Open(string folder) {
      Directory.CreateDirectory(folder);
      // A request left for an earlier helper has been reported as of unknown outcome, and must not run now.
      foreach (string path in Directory.GetFiles(folder)) Files.Attempt(() => File.Delete(path));
      Workers.Start(new Mailbox(folder).Serve);
    }

    void Serve() {
      using (var watcher = new FileSystemWatcher(folder, "*.req")) {
        watcher.Created += (sender, change) => changed.Set();
        watcher.Changed += (sender, change) => changed.Set();
        watcher.Renamed += (sender, change) => changed.Set();
        // Polling covers a folder that cannot be watched, and a writer's close, which raises no event.
        Files.Attempt(() => watcher.EnableRaisingEvents = true);
        for (;;) {
          bool unfinished = false;
          Files.Attempt(() => {
            foreach (string path in Directory.GetFiles(folder, "*.req")) unfinished |= !Take(path);
            if (Call.Now >= nextSweep) Sweep();
          });
          if (changed.WaitOne(Call.Now >= activeUntil ? 200 : unfinished ? 1 : 10)) activeUntil = Call.Now + ActiveMs;
        }
      }
    }

    /// False while the file is still being written.
    bool Take(string path) {
      WireMessage frame = null;
      try {
        Files.Attempt(() => {
          using (var stream = Files.OpenShared(path)) frame = WireMessage.Read(stream);
        });
        // Only a request that is gone cannot be picked up twice. File.Delete would not say that the client withdrew it first.
        if (frame == null || !Kernel.DeleteFile(path)) return false;
        activeUntil = Call.Now + ActiveMs;
        Dispatcher.Receive(frame, LeaseMs, reply => Deliver(Path.ChangeExtension(path, ".res"), reply));
        return true;
      } catch (Exception) {
        // Pipelined SFTP writes can land out of order, so nonsense may yet become a frame. The sweep takes the rest.
        return false;
      }
    }

    static void Deliver(string path, byte[] reply) {
      if (Files.Attempt(() => Fill(Path.ChangeExtension(path, ".slot"), reply))) return;
      string draft = path + ".tmp";
      for (int attempt = 0; attempt < 50; attempt++) {
        if (Files.Attempt(() => { File.WriteAllBytes(draft, reply); File.Move(draft, path); })) return;
        Thread.Sleep(10);
      }
    }

    /// The client reads the file while it is written, so the bytes that mark a frame come last.
    static void Fill(string slot, byte[] reply) {
      const int Mark = 4;
      using (var stream = new FileStream(slot, FileMode.Open, FileAccess.Write, FileShare.ReadWrite | FileShare.Delete)) {
        stream.Position = Mark;
        stream.Write(reply, Mark, reply.Length - Mark);
        stream.Flush();
        stream.Position = 0;
        stream.Write(reply, 0, Mark);
      }
    }

    void Sweep() {
      nextSweep = Call.Now + SweepMs;
      foreach (var file in new DirectoryInfo(folder).GetFiles()) {
        if (DateTime.UtcNow - file.LastWriteTimeUtc > MaxAge) Files.Attempt(file.Delete);
      }
    }
  }
}
