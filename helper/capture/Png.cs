using System;
using System.IO;
using System.IO.Compression;
using System.Linq;
using System.Text;

namespace Farhand {
  /// Writes a PNG at the fastest compression level, which GDI+ offers no way to choose.
  static class Png {
    static readonly uint[] CrcTable = Enumerable.Range(0, 256)
      .Select(n => Enumerable.Range(0, 8).Aggregate((uint)n, (c, bit) => (c & 1) != 0 ? 0xEDB88320 ^ c >> 1 : c >> 1))
        .ToArray();

    public static byte[] Encode(Picture picture) {
      var file = new MemoryStream();
      Write(file, new byte[] { 0x89, 0x50, 0x4E, 0x47, 13, 10, 26, 10 });
      byte[] eightBitRgb = { 8, 2, 0, 0, 0 };
      Chunk(file, "IHDR", BigEndian((uint)picture.Width).Concat(BigEndian((uint)picture.Height)).Concat(eightBitRgb)
        .ToArray());
      Chunk(file, "IDAT", Compress(picture));
      Chunk(file, "IEND", new byte[0]);
      return file.ToArray();
    }

    /// A zlib stream of rows, each as its difference from the row above.
    static byte[] Compress(Picture picture) {
      const int UpFilter = 2, Modulus = 65521;
      var data = new MemoryStream();
      Write(data, new byte[] { 0x78, 0x01 });
      int[] pixels = picture.Pixels;
      int width = picture.Width;
      var row = new byte[1 + 3 * width];
      row[0] = UpFilter;
      long low = 1, high = 0;
      using (var deflate = new DeflateStream(data, CompressionLevel.Fastest, true)) {
        for (int y = 0; y < picture.Height; y++) {
          for (int at = y * width, i = 1; i < row.Length; at++, i += 3) {
            int pixel = pixels[at], above = y == 0 ? 0 : pixels[at - width];
            row[i] = (byte)((pixel >> 16) - (above >> 16));
            row[i + 1] = (byte)((pixel >> 8) - (above >> 8));
            row[i + 2] = (byte)(pixel - above);
          }
          foreach (byte b in row) high += low += b;
          low %= Modulus;
          high %= Modulus;
          Write(deflate, row);
        }
      }
      Write(data, BigEndian((uint)(high << 16 | low)));
      return data.ToArray();
    }

    static void Chunk(Stream file, string type, byte[] data) {
      byte[] name = Encoding.ASCII.GetBytes(type);
      Write(file, BigEndian((uint)data.Length));
      Write(file, name);
      Write(file, data);
      Write(file, BigEndian(~Crc(Crc(0xFFFFFFFF, name), data)));
    }

    static uint Crc(uint crc, byte[] bytes) {
      uint[] table = CrcTable;
      foreach (byte b in bytes) crc = table[(crc ^ b) & 255] ^ crc >> 8;
      return crc;
    }

    static byte[] BigEndian(uint value) {
      return new[] { (byte)(value >> 24), (byte)(value >> 16), (byte)(value >> 8), (byte)value };
    }
    static void Write(Stream stream, byte[] bytes) { stream.Write(bytes, 0, bytes.Length); }
  }
}
