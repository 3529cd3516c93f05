using System;
using System.Runtime.InteropServices;

namespace Farhand {
  /// Windows' POINT.
  [StructLayout(LayoutKind.Sequential)]
  struct Spot {
    public int X, Y;

    public Spot(int x, int y) {
      X = x;
      Y = y;
    }

    public static Spot From(Map point) { return new Spot(point.Int("x"), point.Int("y")); }
    public Map ToMap() { return new Map { { "x", X }, { "y", Y } }; }
    public override string ToString() { return "(" + X + ", " + Y + ")"; }

    /// As mouse messages carry it: two signed 16-bit halves.
    public int Packed { get { return Y << 16 | X & 0xFFFF; } }

    /// The point `step` of `steps` along the way to `end`.
    public Spot Toward(Spot end, int step, int steps) {
      return new Spot(X + (end.X - X) * step / steps, Y + (end.Y - Y) * step / steps);
    }
  }

  /// Windows' RECT.
  [StructLayout(LayoutKind.Sequential)]
  struct Box {
    public int Left, Top, Right, Bottom;

    public static Box At(int x, int y, int width, int height) {
      return new Box { Left = x, Top = y, Right = x + width, Bottom = y + height };
    }
    public static Box FromEdges(int[] edges) {
      return new Box { Left = edges[0], Top = edges[1], Right = edges[2], Bottom = edges[3] };
    }
    public static Box From(Map rect) { return At(rect.Int("x"), rect.Int("y"), rect.Int("width"), rect.Int("height")); }
    public Map ToMap() { return new Map(4) { { "x", Left }, { "y", Top }, { "width", Width }, { "height", Height } }; }

    public int Width { get { return Right - Left; } }
    public int Height { get { return Bottom - Top; } }
    public bool IsEmpty { get { return Width <= 0 || Height <= 0; } }
    public Spot Centre { get { return new Spot(Left + Width / 2, Top + Height / 2); } }
    public bool Contains(Spot point) { return point.X >= Left && point.X < Right && point.Y >= Top && point.Y < Bottom; }

    public Box Intersect(Box other) {
      return new Box {
        Left = Math.Max(Left, other.Left), Top = Math.Max(Top, other.Top),
        Right = Math.Min(Right, other.Right), Bottom = Math.Min(Bottom, other.Bottom),
      };
    }
  }
}
