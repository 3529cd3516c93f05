using System;
using System.Diagnostics;
using System.Threading;

namespace Farhand {
  /// One request while it runs. Code finds it on its thread, so that every loop and wait can honour the deadline.
  sealed class Call {
    [ThreadStatic] public static Call Current;
    static readonly Stopwatch clock = Stopwatch.StartNew();

    public string Client, Op;
    public long Id, Deadline;
    public Map Params;
    public byte[] Bytes, ReplyBytes;
    public volatile bool Cancelled;
    /// How many side effects have been started.
    public volatile int Effects;
    /// By window id. A window keeps its class, but in time another window gets its id.
    public readonly Recent<long, string> ClassNames = new Recent<long, string>(20000);

    public static long Now { get { return clock.ElapsedMilliseconds; } }
    public static int Remaining { get { return (int)Math.Max(0, Math.Min(int.MaxValue, Current.Deadline - Now)); } }

    public static void Check() {
      if (Current.Cancelled) throw Fault.Failed("Cancelled.");
      if (Remaining == 0) throw Current.Overdue();
    }

    /// Comes just before each side effect.
    public static void Commit() {
      Check();
      Current.Effects++;
    }

    public static void Sleep(int ms) {
      long end = Now + ms;
      do {
        Check();
        Thread.Sleep((int)Math.Max(0, Math.Min(20, end - Now)));
      } while (Now < end);
    }

    /// Asks often at first, then every 20 ms. False when `ms` ran out.
    public static bool Until(int ms, Func<bool> done) {
      long end = Now + ms;
      for (int period = 1; ; period = Math.Min(20, period * 2)) {
        long next = Now + period;
        if (done()) return true;
        if (Now >= end) return false;
        // A slow question counts towards the period, but the app still gets a rest.
        Sleep((int)Math.Max(Math.Min(period, 5), next - Now));
      }
    }

    public Fault Overdue() { return Fault.Timeout(Op + " did not finish by its deadline"); }
  }
}
