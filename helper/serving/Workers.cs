using System;
using System.Collections.Generic;
using System.Runtime.ExceptionServices;
using System.Threading;

namespace Farhand {
  /// Threads that are DPI-aware, in the multithreaded apartment, and may be left behind inside a hung app.
  static class Workers {
    const int IdleMs = 20000;
    static readonly Queue<Action> jobs = new Queue<Action>();
    static int idle;

    public static void Start(Action job) {
      lock (jobs) {
        jobs.Enqueue(job);
        if (idle >= jobs.Count) {
          Monitor.Pulse(jobs);
          return;
        }
      }
      new Thread(Serve) { IsBackground = true }.Start();
    }

    /// Runs `work` for the current call on another thread, and throws TimeoutException if it takes over `ms`.
    public static T Within<T>(int ms, Func<T> work) {
      var call = Call.Current;
      var gate = new object();
      bool done = false;
      T result = default(T);
      Exception failure = null;
      Start(() => {
        Call.Current = call;
        try { result = work(); } catch (Exception error) { failure = error; }
        lock (gate) {
          done = true;
          Monitor.Pulse(gate);
        }
      });
      long end = Call.Now + ms;
      lock (gate) {
        while (!done && !Monitor.Wait(gate, 20) && !done) {
          Call.Check();
          if (Call.Now >= end) throw new TimeoutException("no answer within " + ms + " ms");
        }
      }
      if (failure != null) ExceptionDispatchInfo.Capture(failure).Throw();
      return result;
    }

    static void Serve() {
      Displays.MakeThreadDpiAware();
      while (RunNext()) Call.Current = null;
    }

    static bool RunNext() {
      Action job;
      lock (jobs) {
        while (jobs.Count == 0) {
          idle++;
          bool woken = Monitor.Wait(jobs, IdleMs);
          idle--;
          if (!woken && jobs.Count == 0) return false;
        }
        job = jobs.Dequeue();
      }
      // An exception that left a thread would end the process, and with it every other client's requests.
      // Writing it can fail too, once the helper has left its own console to read another.
      try { job(); } catch (Exception error) { Files.Attempt(() => Console.Error.WriteLine(error)); }
      return true;
    }
  }
}
