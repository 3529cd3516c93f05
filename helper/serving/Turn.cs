using System;
using System.Threading;

namespace Farhand {
  /// Whose turn it is at the desktop. A request has it while it runs; a script, and whoever holds a key down, also in between.
  static class Turn {
    /// Others wait longer than a turn is kept, so the turn of a client that has vanished lapses before they give up.
    public const int KeptMs = 8000;
    const int WaitMs = 10000;
    static readonly object gate = new object();
    static readonly string flagName = "Local\\FarhandTurn-" + Session.OwnIntegrity;
    static Sender keeper;
    static long keptUntil;
    /// Exists while this helper's clients have the turn, so that other helpers in the session can tell.
    static Mutex flag;

    /// Waits until nobody else has the turn, or it is no longer `needed`, and returns the input lock.
    public static NamedLock Take(Func<bool> needed) {
      Sender sender = Sender.Current;
      for (long end = Call.Now + Math.Min(WaitMs, Call.Remaining / 2); ; Call.Sleep(20)) {
        NamedLock input = NamedLock.ForInput();
        try {
          if (Call.Current.Params.Flag("holding") && HeldInput.Count(sender) == 0) {
            throw Busy("released", "the keys and buttons that were held down have been released");
          }
          Sender holding = HeldInput.HolderOtherThan(sender);
          string obstacle = holding != null ? "another conversation is holding a key or button down" : KeptFrom(sender);
          if (BatchTurn.KeepsOut(Call.Current.Params)) obstacle = "a batch of steps is running";
          else if (obstacle == null || !needed()) return input;
          Session.RequireActive();
          if (holding != null && holding.SharesConversation(sender)) {
            throw Busy("held", "this conversation or its script holds a key or button down");
          }
          if (Call.Now >= end) throw Busy("busy", obstacle);
        } catch (Exception) {
          input.Dispose();
          throw;
        }
        input.Dispose();
      }
    }

    public static NamedLock Take() { return Take(() => true); }

    /// The turn operation.
    public static Map Keep(Map args) {
      if (args.Has("batch")) {
        BatchTurn.Renew(args.Text("batch"), args.Flag("keep"));
        return new Map();
      }
      Sender sender = Sender.Current;
      lock (gate) {
        bool hasIt = keeper != null && keeper.SharesConversation(sender) && Call.Now < keptUntil;
        if (hasIt) keptUntil = args.Flag("keep") ? Call.Now + KeptMs : 0;
        Publish();
        if (hasIt || !args.Flag("keep")) return new Map();
      }
      using (Take()) {
        lock (gate) {
          Call.Check();
          keeper = sender;
          keptUntil = Call.Now + KeptMs;
          Publish();
        }
      }
      return new Map();
    }

    /// Brings the flag up to date. After a press, call it before the input lock is given up.
    public static void Publish() {
      lock (gate) {
        if (Call.Now >= keptUntil) keeper = null;
        Show(ref flag, flagName, keeper != null || HeldInput.HoldsAnything);
      }
    }

    /// A flag is a named mutex, which exists for as long as it is raised and its helper lives.
    public static void Show(ref Mutex mutex, string name, bool raised) {
      if (raised) mutex = mutex ?? new Mutex(false, name);
      else if (mutex != null) {
        mutex.Dispose();
        mutex = null;
      }
    }

    public static bool IsRaised(string name) {
      bool isNew;
      new Mutex(false, name, out isNew).Dispose();
      return !isNew;
    }

    static string KeptFrom(Sender sender) {
      lock (gate) {
        Publish();
        if (keeper != null) return keeper.SharesConversation(sender) ? null : "another conversation is running a script";
        return flag == null && IsRaised(flagName) ? "another conversation is running a script or holding a key or button down" : null;
      }
    }

    static Fault Busy(string reason, string detail) { return Fault.InputBlocked(detail).With("reason", reason); }
  }

  /// Who made a request. A conversation and its script are two holders.
  sealed class Sender {
    public string Client, Conversation, Holder;

    public static Sender Current {
      get {
        Map args = Call.Current.Params;
        return new Sender { Client = Call.Current.Client, Conversation = args.Text("conversation", ""), Holder = args.Text("holder", "") };
      }
    }

    public bool SharesConversation(Sender other) { return Client == other.Client && Conversation == other.Conversation; }
    public bool Is(Sender other) { return SharesConversation(other) && Holder == other.Holder; }
  }
}
