using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.ExceptionServices;
using System.Threading;

namespace Farhand {
  /// Asks about several elements at once. A question mostly waits for the app's turn, in which it answers all that wait.
  static class Lanes {
    const int ExtraLanes = 3, BatchSize = 64, GatherMs = 20, AloneMs = 1;
    /// One for all batches, because each lock that is waited for keeps a handle until it is collected.
    static readonly object gate = new object();

    /// Like Select, but a batch ahead. `source` is enumerated on this thread, and never while `ask` runs.
    public static IEnumerable<TAnswer> InLanes<T, TAnswer>(this IEnumerable<T> source, Func<T, TAnswer> ask) {
      return Batches(source).SelectMany(batch => new Batch<T, TAnswer>(batch, ask).Run());
    }

    /// A slow source gives small batches, so that a reader with a time limit keeps what has come.
    static IEnumerable<List<T>> Batches<T>(IEnumerable<T> source) {
      var batch = new List<T>();
      long end = Call.Now + GatherMs;
      foreach (T item in source) {
        batch.Add(item);
        if (batch.Count < BatchSize && Call.Now < end) continue;
        yield return batch;
        batch = new List<T>();
        end = Call.Now + GatherMs;
      }
      yield return batch;
    }

    sealed class Batch<T, TAnswer> {
      readonly Call call = Call.Current;
      readonly List<T> items;
      readonly Func<T, TAnswer> ask;
      readonly TAnswer[] answers;
      int started, finished;
      Exception failure;

      public Batch(List<T> items, Func<T, TAnswer> ask) {
        this.items = items;
        this.ask = ask;
        answers = new TAnswer[items.Count];
      }

      public TAnswer[] Run() {
        // Quick answers are not worth waking a thread for.
        long end = Call.Now + AloneMs;
        while (Call.Now <= end && AskNext()) { }
        for (int lane = Math.Min(ExtraLanes, items.Count - started - 1); lane > 0; lane--) Workers.Start(Help);
        while (AskNext()) { }
        lock (gate) while (finished < started) Monitor.Wait(gate);
        if (failure != null) ExceptionDispatchInfo.Capture(failure).Throw();
        return answers;
      }

      void Help() {
        Call.Current = call;
        while (AskNext()) { }
        Scratch.FreeAll();
      }

      bool AskNext() {
        int index;
        lock (gate) {
          if (failure != null || started == items.Count) return false;
          index = started++;
        }
        Exception thrown = null;
        try { answers[index] = ask(items[index]); } catch (Exception error) { thrown = error; }
        lock (gate) {
          failure = failure ?? thrown;
          finished++;
          if (finished == started) Monitor.PulseAll(gate);
        }
        return true;
      }
    }
  }
}
