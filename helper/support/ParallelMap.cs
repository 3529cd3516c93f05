using System;
using System.Collections.Generic;
using System.Runtime.ExceptionServices;
using System.Threading;

namespace Farhand {
  /// Asks about several elements at once. A question mostly waits for the app's turn, in which it answers all that wait.
  static class ParallelMap {
    const int ExtraLanes = 3, SmallBatch = 64, LargeBatch = 256, QuickMs = 60, GatherMs = 20, AloneMs = 1, WorthWaking = 6;
    /// One for all batches, because each lock that is waited for keeps a handle until it is collected.
    static readonly object gate = new object();

    /// Like Select, but a batch ahead. `source` is enumerated on this thread, while `ask` runs for earlier items.
    public static IEnumerable<TAnswer> InLanes<T, TAnswer>(this IEnumerable<T> source, Func<T, TAnswer> ask) {
      using (IEnumerator<T> items = source.GetEnumerator()) {
        int size = SmallBatch;
        bool isSlow = false;
        for (bool more = true; more;) {
          long began = Call.Now;
          var batch = new Batch<T, TAnswer>(ask) { IsSlow = isSlow };
          more = batch.Run(items, size);
          isSlow = batch.IsSlow;
          // The lanes stop and start between batches, but a reader that has enough must wait for its batch to end.
          size = Call.Now - began < QuickMs ? LargeBatch : SmallBatch;
          foreach (TAnswer answer in batch.Answers) yield return answer;
        }
      }
    }

    sealed class Batch<T, TAnswer> {
      public readonly List<TAnswer> Answers = new List<TAnswer>();
      /// This batch or an earlier one has taken long enough to need the lanes.
      public bool IsSlow;
      readonly List<T> questions = new List<T>();
      readonly Func<T, TAnswer> ask;
      readonly Call call = Call.Current;
      readonly long start = Call.Now;
      int started, finished, lanes;
      bool gathered;
      Exception failure;

      public Batch(Func<T, TAnswer> ask) { this.ask = ask; }

      /// False when `items` has ended. A slow source gives small batches, so that a reader with a time limit keeps them.
      public bool Run(IEnumerator<T> items, int size) {
        bool more = true;
        Attempt(() => {
          do {
            if (more = items.MoveNext()) Add(items.Current);
          } while (more && questions.Count < size && Call.Now < start + GatherMs);
        }, () => {
          gathered = true;
          Monitor.PulseAll(gate);
        });
        while (AskNext()) lock (gate) Recruit();
        lock (gate) while (finished < started) Monitor.Wait(gate);
        if (failure != null) ExceptionDispatchInfo.Capture(failure).Throw();
        return more;
      }

      void Add(T item) {
        lock (gate) {
          questions.Add(item);
          Answers.Add(default(TAnswer));
          if (questions.Count - started < WorthWaking) return;
          Recruit();
          Monitor.PulseAll(gate);
        }
      }

      /// Quick answers are not worth waking a thread for.
      void Recruit() {
        IsSlow |= Call.Now > start + AloneMs;
        if (!IsSlow) return;
        for (; lanes < Math.Min(ExtraLanes, questions.Count - started - 1); lanes++) Workers.Start(Help);
      }

      void Help() {
        Call.Current = call;
        while (AskNext()) { }
        Scratch.FreeAll();
      }

      bool AskNext() {
        int index;
        T question;
        lock (gate) {
          while (started == questions.Count && !gathered) Monitor.Wait(gate);
          if (started == questions.Count || failure != null) return false;
          question = questions[index = started++];
        }
        TAnswer answer = default(TAnswer);
        Attempt(() => answer = ask(question), () => {
          Answers[index] = answer;
          finished++;
        });
        return true;
      }

      /// Keeps the first failure for the batch's own thread, which must not leave while a lane still talks to the app.
      void Attempt(Action work, Action record) {
        Exception thrown = null;
        try { work(); } catch (Exception error) { thrown = error; }
        lock (gate) {
          failure = failure ?? thrown;
          record();
          if (gathered && finished == started) Monitor.PulseAll(gate);
        }
      }
    }
  }
}
