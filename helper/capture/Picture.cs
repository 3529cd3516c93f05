using System;

namespace Farhand {
  /// Pixels as 0x??RRGGBB, top row first, and the part of the screen that they show. GDI leaves the top byte undefined.
  sealed class Picture {
    public readonly int Width, Height;
    public readonly int[] Pixels;
    public readonly Box Area;

    public Picture(Box area, int width, int height) {
      Area = area;
      Width = width;
      Height = height;
      Pixels = new int[width * height];
    }

    public int At(Spot point) {
      return Pixels[(point.Y - Area.Top) * Height / Area.Height * Width + (point.X - Area.Left) * Width / Area.Width];
    }

    /// Whether `part` is all of one colour, as from a window that cannot draw itself.
    public bool IsBlank(Box part) {
      part = part.Intersect(Area);
      if (part.IsEmpty) return true;
      int first = At(new Spot(part.Left, part.Top));
      for (int y = part.Top - Area.Top; y < part.Bottom - Area.Top; y++) {
        for (int i = y * Width + part.Left - Area.Left, end = i + part.Width; i < end; i++) {
          if (((Pixels[i] ^ first) & 0xFFFFFF) != 0) return false;
        }
      }
      return true;
    }

    /// FNV-1a over the pixels, which costs a small part of what encoding them does.
    public string Digest() {
      ulong hash = 14695981039346656037;
      foreach (int pixel in Pixels) hash = unchecked((hash ^ (uint)(pixel & 0xFFFFFF)) * 1099511628211);
      return Width + "x" + Height + ":" + hash;
    }

    public Picture Crop(Box part) {
      if (part.Equals(Area)) return this;
      var result = new Picture(part, part.Width, part.Height);
      for (int y = 0; y < part.Height; y++) {
        Array.Copy(Pixels, (part.Top - Area.Top + y) * Width + part.Left - Area.Left, result.Pixels, y * part.Width,
          part.Width);
      }
      return result;
    }

    /// Each new pixel is the mean of the area that it covers, which keeps small text legible.
    public Picture Shrink(int maxSide) {
      int longest = Math.Max(Width, Height);
      if (longest <= maxSide) return this;
      var result = new Picture(Area, Math.Max(1, (Width * maxSide + longest / 2) / longest),
        Math.Max(1, (Height * maxSide + longest / 2) / longest));
      Share[] columns = Shares(Width, result.Width), rows = Shares(Height, result.Height);
      var line = new int[Width];
      for (int y = 0; y < result.Height; y++) {
        for (int x = 0; x < Width; x++) line[x] = Blend(Pixels, rows[y].First * Width + x, Width, rows[y].Weights);
        for (int x = 0; x < result.Width; x++) {
          result.Pixels[y * result.Width + x] = Blend(line, columns[x].First, 1, columns[x].Weights);
        }
      }
      return result;
    }

    /// The old pixels under a new one, with weights that add up to 256.
    struct Share {
      public int First;
      public uint[] Weights;
    }

    static Share[] Shares(int from, int to) {
      var shares = new Share[to];
      for (int i = 0; i < to; i++) {
        long start = (long)i * from, end = start + from;
        int first = (int)(start / to);
        var weights = new uint[(end - 1) / to - first + 1];
        uint given = 0;
        for (int k = 0; k < weights.Length; k++) {
          weights[k] = (uint)((Math.Min(end, (long)(first + k + 1) * to) - start) * 256 / from) - given;
          given += weights[k];
        }
        shares[i] = new Share { First = first, Weights = weights };
      }
      return shares;
    }

    /// Red and blue are far enough apart to be summed in one number.
    static int Blend(int[] pixels, int at, int stride, uint[] weights) {
      uint redBlue = 0, green = 0;
      for (int k = 0; k < weights.Length; k++, at += stride) {
        uint pixel = (uint)pixels[at];
        redBlue += (pixel & 0xFF00FF) * weights[k];
        green += (pixel & 0xFF00) * weights[k];
      }
      return (int)((redBlue & 0xFF00FF00 | green & 0xFF0000) >> 8);
    }
  }
}
