using System;
using System.IO;
using System.Text;

namespace Farhand {
  /// One message on any channel: "FHD1", two lengths, JSON, raw bytes.
  sealed class WireMessage {
    const int Magic = 0x31444846, HeaderSize = 12, MaxJson = 32 << 20, MaxBytes = 128 << 20;
    public Map Message;
    public byte[] Bytes;

    public static byte[] Encode(Map message, byte[] bytes = null) {
      byte[] json = Encoding.UTF8.GetBytes(JsonWriter.Write(message));
      bytes = bytes ?? new byte[0];
      if (json.Length > MaxJson || bytes.Length > MaxBytes) {
        throw Fault.Failed("The result is too large to send. Ask for less.");
      }
      var frame = new byte[HeaderSize + json.Length + bytes.Length];
      Buffer.BlockCopy(new[] { Magic, json.Length, bytes.Length }, 0, frame, 0, HeaderSize);
      json.CopyTo(frame, HeaderSize);
      bytes.CopyTo(frame, HeaderSize + json.Length);
      return frame;
    }

    /// Null when the stream ends before a whole frame.
    public static WireMessage Read(Stream stream, int maxSize = MaxBytes) {
      byte[] header = Fill(stream, HeaderSize);
      if (header == null) return null;
      uint jsonSize = BitConverter.ToUInt32(header, 4), byteSize = BitConverter.ToUInt32(header, 8);
      if (BitConverter.ToInt32(header, 0) != Magic || jsonSize > Math.Min(MaxJson, maxSize) || byteSize > maxSize) {
        throw new FormatException("Not a frame, or one over the size limit.");
      }
      byte[] json = Fill(stream, (int)jsonSize);
      byte[] bytes = json == null ? null : Fill(stream, (int)byteSize);
      return bytes == null ? null : new WireMessage { Message = JsonReader.Parse(Encoding.UTF8.GetString(json)), Bytes = bytes };
    }

    static byte[] Fill(Stream stream, int size) {
      var buffer = new byte[size];
      for (int filled = 0; filled < size;) {
        int count = stream.Read(buffer, filled, size - filled);
        if (count == 0) return null;
        filled += count;
      }
      return buffer;
    }
  }
}
