using System;
using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  /// Keys and buttons that a client has left down, so that none outlives the client.
  static class HeldInput {
    sealed class Held {
      public string Client, Holder;
      /// A virtual key, or a MouseButton.
      public object What;
      public Devices.Input Up;
      public bool Abandoned;
    }

    static readonly List<Held> held = new List<Held>();
    static readonly Recent<string, long> leaseEnds = new Recent<string, long>(1024);

    public static void Renew(string client, int leaseMs) { leaseEnds[client] = Call.Now + leaseMs; }
    public static int Count(string client) { lock (held) return held.Count(entry => entry.Client == client); }
    public static bool Holds(object what) { lock (held) return held.Any(entry => entry.What.Equals(what)); }
    public static bool HoldsAnyKey { get { lock (held) return held.Any(entry => entry.What is int); } }

    /// A null `holder` stands for every holder of the current client.
    public static bool ByOthers(string holder) {
      lock (held) return held.Any(entry => entry.Client != Call.Current.Client || holder != null && entry.Holder != holder);
    }

    public static void Press(string holder, object what, Devices.Input down, Devices.Input up) {
      lock (held) {
        Call.Commit();
        HeldNote.Write(held.Select(entry => entry.What).Union(new[] { what }));
        Devices.Send(down);
        if (!Holds(what)) held.Add(new Held { Client = Call.Current.Client, Holder = holder, What = what, Up = up });
      }
    }

    public static void Lift(object what, Devices.Input up) {
      lock (held) {
        Devices.Send(up);
        held.RemoveAll(entry => entry.What.Equals(what));
        HeldNote.Write(held.Select(entry => entry.What));
      }
    }

    /// Null stands for every client, or every holder.
    public static int Release(string client, string holder) {
      return Release(entry => (client == null || entry.Client == client) && (holder == null || entry.Holder == holder));
    }

    public static void ReleaseExpired() { Release(entry => entry.Abandoned || Call.Now > leaseEnds[entry.Client]); }

    static int Release(Func<Held, bool> which) {
      lock (held) {
        int released = 0;
        foreach (Held entry in held.Where(which).Reverse().ToList()) {
          // A locked desktop takes no input, so the release is tried again until it does.
          entry.Abandoned = true;
          if (Devices.TrySend(entry.Up) && held.Remove(entry)) released++;
        }
        if (released > 0) HeldNote.Write(held.Select(entry => entry.What));
        return released;
      }
    }
  }
}
