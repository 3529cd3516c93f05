using System;
using System.Collections.Generic;
using System.IO;

namespace Farhand {
  /// Frames over a pair of streams: a socket, or standard input and output.
  sealed class Connection {
    const int LeaseMs = 300000;
    static readonly Dictionary<string, Connection> latest = new Dictionary<string, Connection>();
    readonly Stream input, output;
    readonly HashSet<string> clients = new HashSet<string>();

    public Connection(Stream input, Stream output) {
      this.input = input;
      this.output = output;
    }

    /// A reply that cannot be written is dropped: the client asks for it again if it matters.
    public void Send(byte[] frame) {
      try {
        lock (output) {
          output.Write(frame, 0, frame.Length);
          output.Flush();
        }
      } catch (IOException) {
      } catch (ObjectDisposedException) {
      }
    }

    /// A dead connection can be noticed long after its client has made a new one, which must not suffer.
    public void Leave() {
      foreach (string client in clients) {
        Connection current;
        lock (latest) {
          if (!latest.TryGetValue(client, out current) || current != this) continue;
          latest.Remove(client);
        }
        Dispatcher.ClientLeft(client);
      }
    }

    /// Returns when the input ends or stops making sense.
    public void Serve() {
      try {
        for (WireMessage frame; (frame = WireMessage.Read(input)) != null;) {
          string client = frame.Message.Text("client");
          if (clients.Add(client)) lock (latest) latest[client] = this;
          Dispatcher.Receive(frame, LeaseMs, Send);
        }
      } catch (Exception error) {
        if (!(error is IOException)) Console.Error.WriteLine("Closing the connection: " + error.Message);
      }
    }
  }
}
