using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Farhand {
  /// A GDI bitmap that Windows can draw into.
  sealed class Canvas : IDisposable {
    const string Gdi = "gdi32.dll";
    [DllImport(Gdi)] static extern IntPtr CreateCompatibleDC(IntPtr dc);
    [DllImport(Gdi)]
    static extern IntPtr CreateDIBSection(IntPtr dc, int[] header, int usage, out IntPtr bits, IntPtr section, int offset);
    [DllImport(Gdi)] static extern IntPtr SelectObject(IntPtr dc, IntPtr item);
    [DllImport(Gdi)] static extern IntPtr GetStockObject(int which);
    [DllImport(Gdi)] static extern bool DeleteObject(IntPtr item);
    [DllImport(Gdi)] static extern bool DeleteDC(IntPtr dc);
    [DllImport(Gdi)] static extern bool GdiFlush();
    [DllImport(Gdi)]
    static extern bool BitBlt(IntPtr to, int x, int y, int width, int height, IntPtr from, int fromX, int fromY,
      int operation);
    [DllImport(Gdi)] static extern int SetTextColor(IntPtr dc, int color);
    [DllImport(Gdi)] static extern int SetBkColor(IntPtr dc, int color);
    [DllImport(Gdi, CharSet = CharSet.Unicode)]
    static extern bool TextOut(IntPtr dc, int x, int y, string text, int length);

    readonly IntPtr dc, bitmap, bits;

    Canvas(int width, int height) {
      // BITMAPINFOHEADER: one plane of 32 bits, and a negative height for the top row first.
      bitmap = CreateDIBSection(IntPtr.Zero, new[] { 40, width, -height, 32 << 16 | 1, 0, 0, 0, 0, 0, 0, 0 }, 0,
        out bits, IntPtr.Zero, 0);
      if (bitmap == IntPtr.Zero) {
        throw Fault.Failed("Windows has no memory for a picture of " + width + " by " + height + ". Capture a region.");
      }
      dc = CreateCompatibleDC(IntPtr.Zero);
      SelectObject(dc, bitmap);
    }

    public static Picture OfScreen(Box area) {
      const int CopyWithLayeredWindows = 0x40CC0020;
      IntPtr screen = User.GetDC(IntPtr.Zero);
      try {
        Picture picture = Draw(area,
          dc => BitBlt(dc, 0, 0, area.Width, area.Height, screen, area.Left, area.Top, CopyWithLayeredWindows));
        if (picture == null) throw Session.Unavailable("disconnected");
        return picture;
      } finally {
        User.ReleaseDC(IntPtr.Zero, screen);
      }
    }

    /// Null when Windows refuses. The app does the drawing, so this can block.
    public static Picture OfWindow(Window window) {
      const int FullContent = 2;
      return Draw(window.Rect, dc => User.PrintWindow(window.Handle, dc, FullContent));
    }

    /// Writes each label at the top left of its rectangle. This comes after scaling, so that labels keep their size.
    public static Picture WithMarks(Picture picture, List<Map> marks) {
      const int GuiFont = 17, Black = 0, Yellow = 0x00FFFF;
      if (marks.Count == 0) return picture;
      using (var canvas = new Canvas(picture.Width, picture.Height)) {
        Marshal.Copy(picture.Pixels, 0, canvas.bits, picture.Pixels.Length);
        SelectObject(canvas.dc, GetStockObject(GuiFont));
        SetTextColor(canvas.dc, Black);
        SetBkColor(canvas.dc, Yellow);
        Box area = picture.Area;
        foreach (Map mark in marks) {
          Box rect = Box.From(mark.Child("rect")).Intersect(area);
          string label = mark.Text("label");
          if (!rect.IsEmpty) {
            TextOut(canvas.dc, (rect.Left - area.Left) * picture.Width / area.Width,
              (rect.Top - area.Top) * picture.Height / area.Height, label, label.Length);
          }
        }
        return canvas.CopyTo(new Picture(area, picture.Width, picture.Height));
      }
    }

    public void Dispose() {
      DeleteDC(dc);
      DeleteObject(bitmap);
    }

    static Picture Draw(Box area, Func<IntPtr, bool> draw) {
      if (area.IsEmpty) return null;
      using (var canvas = new Canvas(area.Width, area.Height)) return draw(canvas.dc)
        ? canvas.CopyTo(new Picture(area, area.Width, area.Height)) : null;
    }

    Picture CopyTo(Picture picture) {
      GdiFlush();
      Marshal.Copy(bits, picture.Pixels, 0, picture.Pixels.Length);
      return picture;
    }
  }
}
