using System.Threading;

namespace Farhand {
  /// Keeps every other action out between the requests of one batch.
  static class BatchTurn {
    static readonly object gate = new object();
    static readonly string flagName = "Local\\FarhandBatch-" + Session.OwnIntegrity;
    static string batch;
    static long keptUntil;
    /// Exists while a batch of this helper has the turn, so that other helpers in the session can tell.
    static Mutex flag;

    /// The caller must hold the input lock.
    public static void Keep(string id, bool keep) {
      lock (gate) {
        batch = id;
        Renew(id, keep);
      }
    }

    /// Does nothing for a batch that has lost the turn.
    public static void Renew(string id, bool keep) {
      lock (gate) {
        if (id == batch) keptUntil = keep ? Call.Now + Turn.KeptMs : 0;
        Publish();
      }
    }

    public static bool KeepsOut(Map args) {
      lock (gate) {
        Publish();
        if (batch == null) return Turn.IsRaised(flagName);
        return !args.Has("batch") || args.Child("batch").Text("id") != batch;
      }
    }

    public static void Publish() {
      lock (gate) {
        if (Call.Now >= keptUntil) batch = null;
        Turn.Show(ref flag, flagName, batch != null);
      }
    }
  }
}
