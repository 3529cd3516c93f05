using System;
using System.IO;
using System.Net;
using System.Net.Sockets;
using System.Threading;

namespace Farhand {
  /// The loopback port that SSH forwards to. Any local user can connect, so both ends prove the secret first.
  sealed class TcpChannel {
    const int HandshakeMs = 15000, MaxHandshakeSize = 1024, MaxConnections = 128;
    readonly TcpListener listener = new TcpListener(IPAddress.Loopback, 0) { ExclusiveAddressUse = true };
    readonly string secret;
    volatile bool stopped;
    int connections;

    public TcpChannel(string secret) {
      this.secret = secret;
      KeepFromChildren(listener.Server);
      listener.Start();
      Workers.Start(Accept);
    }

    public int Port { get { return ((IPEndPoint)listener.LocalEndpoint).Port; } }

    public void Stop() {
      stopped = true;
      listener.Stop();
    }

    /// .NET Framework's sockets are inherited, and a script's child would hold them open after we exit.
    static void KeepFromChildren(Socket socket) { Kernel.SetHandleInformation(socket.Handle, 1, 0); }

    void Accept() {
      while (!stopped) {
        try {
          Socket socket = listener.AcceptSocket();
          Workers.Start(() => Serve(socket));
        } catch (SocketException) {
          Thread.Sleep(10);
        }
      }
    }

    void Serve(Socket socket) {
      try {
        if (Interlocked.Increment(ref connections) > MaxConnections) return;
        KeepFromChildren(socket);
        socket.NoDelay = true;
        var stream = new NetworkStream(socket) { ReadTimeout = HandshakeMs };
        var connection = new Connection(stream, stream);
        if (!Handshake(stream, connection)) return;
        stream.ReadTimeout = Timeout.Infinite;
        connection.Serve();
        connection.Leave();
      } finally {
        Interlocked.Decrement(ref connections);
        socket.Close();
      }
    }

    bool Handshake(Stream stream, Connection connection) {
      try {
        WireMessage opening = WireMessage.Read(stream, MaxHandshakeSize);
        if (opening == null) return false;
        string nonce = Secret.Random(16), nonces = opening.Message.Text("nonce") + ":" + nonce;
        connection.Send(WireMessage.Encode(Program.Hello().With("nonce", nonce)
          .With("proof", Secret.Proof(secret, "helper:" + nonces))));
        WireMessage answer = WireMessage.Read(stream, MaxHandshakeSize);
        return answer != null && Secret.Same(Secret.Proof(secret, "client:" + nonces), answer.Message.Text("proof"));
      } catch (Exception) {
        return false;
      }
    }
  }
}
