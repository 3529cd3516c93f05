using System;
using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  /// Keys and buttons that a client has left down, so that none outlives the client.
  static class HeldInput {
    sealed class Held {
      public Sender By;
      /// A virtual key, or a MouseButton.
      public object What;
      public Devices.Input Up;
      public bool Abandoned;
    }

    static readonly List<Held> held = new List<Held>();
    static readonly Recent<string, long> leaseEnds = new Recent<string, long>(1024);

    public static void Renew(string client, int leaseMs) { leaseEnds[client] = Call.Now + leaseMs; }
    public static int Count(Sender sender) { lock (held) return held.Count(entry => entry.By.Is(sender)); }
    public static bool Holds(object what) { lock (held) return held.Any(entry => entry.What.Equals(what)); }
    public static bool HoldsAnything { get { lock (held) return held.Count > 0; } }
    public static bool HoldsAnyKey { get { lock (held) return held.Any(entry => entry.What is int); } }

    /// Null when nobody else holds anything.
    public static Sender HolderOtherThan(Sender sender) {
      lock (held) return held.Select(entry => entry.By).FirstOrDefault(by => !by.Is(sender));
    }

    public static void Press(object what, Devices.Input down, Devices.Input up) {
      lock (held) {
        Call.Commit();
        HeldNote.Write(held.Select(entry => entry.What).Union(new[] { what }));
        Devices.Send(down);
        if (!Holds(what)) held.Add(new Held { By = Sender.Current, What = what, Up = up });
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
      return Release(entry => (client == null || entry.By.Client == client) && (holder == null || entry.By.Holder == holder));
    }

    public static void ReleaseExpired() { Release(entry => entry.Abandoned || Call.Now > leaseEnds[entry.By.Client]); }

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
