using System;
using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  /// Turns messages from every channel into running operations, and answers each request exactly once.
  static class Dispatcher {
    const int MaxRunning = 256, GraceMs = 250;

    sealed class Running {
      public Call Call;
      public bool Changes;
      public readonly List<Action<byte[]>> Listeners = new List<Action<byte[]>>();
    }

    static readonly Dictionary<Tuple<string, long>, Running> running = new Dictionary<Tuple<string, long>, Running>();
    static readonly Recent<Tuple<string, long>, bool> cancelledEarly = new Recent<Tuple<string, long>, bool>(256);
    static readonly Recent<string, int> newestLinks = new Recent<string, int>(1024);
    static readonly ReplyCache replies = new ReplyCache();
    static long lastActive;
    static int unsent;
    public static long Requests;

    public static bool Busy { get { lock (running) return running.Count + unsent > 0; } }
    public static long IdleMs { get { lock (running) return Busy ? 0 : Call.Now - lastActive; } }

    public static void Receive(WireMessage frame, int leaseMs, Action<byte[]> reply) {
      Map message = frame.Message;
      string client = message.Text("client");
      HeldInput.Renew(client, leaseMs);
      byte[] answer = null;
      lock (running) {
        lastActive = Call.Now;
        if (message.Has("cancel")) Cancel(Tuple.Create(client, message.Long("cancel")));
        else if (message.Has("recall")) answer = Recall(Tuple.Create(client, message.Long("recall")), message.Text("instance"), reply);
        else answer = Begin(Tuple.Create(client, message.Long("id")), frame, reply);
      }
      if (answer != null) reply(answer);
    }

    /// Changing requests go on, so that their client can come back for the reply.
    public static void ClientLeft(string client) {
      lock (running) {
        foreach (var entry in running.Values.Where(e => e.Call.Client == client && (!e.Changes || e.Call.Op == "input"))) {
          entry.Call.Cancelled = true;
        }
      }
      HeldInput.Release(client, null);
    }

    public static void CancelAll() {
      lock (running) foreach (var entry in running.Values) entry.Call.Cancelled = true;
    }

    /// Answers for workers that are stuck past their deadline. They stop at their next check.
    public static void AnswerOverdue() {
      List<Running> overdue;
      lock (running) overdue = running.Values.Where(entry => Call.Now > entry.Call.Deadline + GraceMs).ToList();
      foreach (var entry in overdue) {
        var late = entry;
        Workers.Start(() => Finish(late, Failure(late, late.Call.Overdue())));
      }
    }

    static void Cancel(Tuple<string, long> key) {
      // In the mailbox a cancel can overtake its request.
      if (running.ContainsKey(key)) running[key].Call.Cancelled = true;
      else cancelledEarly[key] = true;
    }

    static byte[] Recall(Tuple<string, long> key, string instance, Action<byte[]> reply) {
      if (instance != Program.Instance) {
        return Refusal(key.Item2, Fault.UnknownOutcome("the helper restarted before it answered"));
      }
      if (Join(key, reply)) return null;
      if (replies.Find(key) != null) return replies.Find(key);
      if (!replies.ProvesNotRun(key)) return Forgotten(key);
      replies.Keep(key, NotRun(key.Item2));
      return replies.Find(key);
    }

    static byte[] NotRun(long id) { return WireMessage.Encode(new Map { { "id", id }, { "notRun", true } }); }

    static byte[] Begin(Tuple<string, long> key, WireMessage frame, Action<byte[]> reply) {
      if (frame.Message.Text("instance", Program.Instance) != Program.Instance) return NotRun(key.Item2);
      if (Join(key, reply)) return null;
      if (replies.Find(key) != null) return replies.Find(key);
      // A dead link can still deliver. Its client has moved on, and may have let go of what this would press.
      int link = frame.Message.Int("link", 0);
      if (link < newestLinks[key.Item1]) return NotRun(key.Item2);
      newestLinks[key.Item1] = link;
      var call = new Call { Client = key.Item1, Id = key.Item2, Bytes = frame.Bytes, Cancelled = cancelledEarly[key] };
      Operation operation;
      try {
        call.Op = frame.Message.Text("op");
        call.Params = frame.Message.ChildOrNull("params") ?? new Map();
        call.Deadline = Call.Now + frame.Message.Long("timeoutMs");
        operation = Operation.Named(call.Op);
        if (running.Count >= MaxRunning) {
          throw Fault.Failed("The helper already runs " + MaxRunning + " requests. Wait for some to finish.");
        }
      } catch (Exception error) {
        return Refusal(call.Id, Fault.From(error));
      }
      if (operation.Changes && replies.Forgot(key)) return Forgotten(key);
      var entry = running[key] = new Running { Call = call, Changes = operation.Changes };
      entry.Listeners.Add(reply);
      Requests++;
      Workers.Start(() => Finish(entry, Run(entry, operation)));
      return null;
    }

    static bool Join(Tuple<string, long> key, Action<byte[]> reply) {
      if (running.ContainsKey(key)) running[key].Listeners.Add(reply);
      return running.ContainsKey(key);
    }

    static byte[] Run(Running entry, Operation operation) {
      Call call = Call.Current = entry.Call;
      try {
        Call.Check();
        Map result = operation.Run(call.Params);
        return WireMessage.Encode(new Map { { "id", call.Id }, { "result", result } }, call.ReplyBytes);
      } catch (Exception error) {
        return Failure(entry, Fault.From(error));
      } finally {
        Scratch.FreeAll();
      }
    }

    static byte[] Failure(Running entry, Fault fault) {
      bool unsure = entry.Changes && entry.Call.Effects > 0 && fault.Tag == "HelperTimeout";
      return Refusal(entry.Call.Id, unsure ? Fault.UnknownOutcome(fault.Message) : fault);
    }

    static void Finish(Running entry, byte[] reply) {
      var key = Tuple.Create(entry.Call.Client, entry.Call.Id);
      lock (running) {
        if (!running.ContainsKey(key) || running[key] != entry) return;
        running.Remove(key);
        if (entry.Changes) replies.Keep(key, reply);
        lastActive = Call.Now;
        unsent++;
      }
      try {
        foreach (var listener in entry.Listeners) listener(reply);
      } finally {
        lock (running) unsent--;
      }
    }

    static byte[] Forgotten(Tuple<string, long> key) {
      return Refusal(key.Item2, Fault.UnknownOutcome("its reply is no longer kept"));
    }
    static byte[] Refusal(long id, Fault fault) { return WireMessage.Encode(new Map { { "id", id }, { "error", fault.Wire } }); }
  }
}
