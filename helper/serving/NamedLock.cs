using System;
using System.Runtime.InteropServices;
using System.Threading;

namespace Farhand {
  /// A lock across the processes of this session, which Windows frees if its owner dies.
  sealed class NamedLock : IDisposable {
    readonly Mutex mutex;
    bool held, fineTimer;

    [DllImport("winmm.dll")] static extern int timeBeginPeriod(int ms);
    [DllImport("winmm.dll")] static extern int timeEndPeriod(int ms);

    public NamedLock(string name) { mutex = new Mutex(false, "Local\\" + name); }

    /// The turn to send input. An elevated helper has its own, because an ordinary one could not open it.
    public static NamedLock ForInput() {
      var turn = new NamedLock("FarhandInput-" + Session.OwnIntegrity);
      try {
        while (!turn.TryEnter(20)) Call.Check();
        // An action sleeps a millisecond several times, and by default Windows makes each of those sixteen.
        turn.fineTimer = timeBeginPeriod(1) == 0;
        return turn;
      } catch (Fault) {
        turn.Dispose();
        throw Fault.Timeout("another action kept the desktop busy, and this one was not started");
      }
    }

    public bool TryEnter(int ms) {
      try { held = mutex.WaitOne(ms); } catch (AbandonedMutexException) { held = true; }
      return held;
    }

    public void Dispose() {
      if (fineTimer) timeEndPeriod(1);
      if (held) mutex.ReleaseMutex();
      mutex.Dispose();
    }
  }
}
