using System;
using System.Collections.Generic;

namespace Farhand {
  /// The replies to recent changing requests, so that none runs twice. The dispatcher's lock guards it.
  sealed class ReplyCache {
    const int MaxReplies = 512, MaxBytes = 8 << 20, MaxClients = 4096;
    readonly Dictionary<Tuple<string, long>, byte[]> replies = new Dictionary<Tuple<string, long>, byte[]>();
    readonly Queue<Tuple<string, long>> order = new Queue<Tuple<string, long>>();
    readonly Dictionary<string, long> highestForgotten = new Dictionary<string, long>();
    long bytes;
    bool forgotClients;

    public byte[] Find(Tuple<string, long> request) {
      byte[] reply;
      return replies.TryGetValue(request, out reply) ? reply : null;
    }

    /// Whether the request may have run although its reply is not kept.
    public bool Forgot(Tuple<string, long> request) {
      long highest;
      return highestForgotten.TryGetValue(request.Item1, out highest) && request.Item2 <= highest;
    }

    /// Whether having no trace of a request proves that it never ran.
    public bool ProvesNotRun(Tuple<string, long> request) { return !forgotClients && !Forgot(request); }

    public void Keep(Tuple<string, long> request, byte[] reply) {
      replies[request] = reply;
      order.Enqueue(request);
      bytes += reply.Length;
      while (order.Count > 1 && (order.Count > MaxReplies || bytes > MaxBytes)) Forget(order.Dequeue());
    }

    void Forget(Tuple<string, long> request) {
      bytes -= replies[request].Length;
      replies.Remove(request);
      if (highestForgotten.Count >= MaxClients) {
        highestForgotten.Clear();
        forgotClients = true;
      }
      if (!Forgot(request)) highestForgotten[request.Item1] = request.Item2;
    }
  }
}
