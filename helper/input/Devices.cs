using System;
using System.Linq;
using System.Runtime.InteropServices;

namespace Farhand {
  /// The real keyboard and mouse. Nothing here asks where the input will land: that is RealInput's job.
  static class Devices {
    [StructLayout(LayoutKind.Sequential)]
    public struct MouseEvent {
      public int X, Y, Data, Flags, Time;
      public IntPtr Extra;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct KeyEvent {
      public ushort Key, Scan;
      public int Flags, Time;
      public IntPtr Extra;
    }

    [StructLayout(LayoutKind.Explicit)]
    public struct Either {
      [FieldOffset(0)] public MouseEvent Mouse;
      [FieldOffset(0)] public KeyEvent Key;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct Input {
      public int Type;
      public Either Event;
    }

    [DllImport("user32.dll")] static extern int SendInput(int count, Input[] inputs, int size);

    public static Spot Cursor {
      get {
        Spot point;
        if (!User.GetCursorPos(out point)) throw Unavailable();
        return point;
      }
    }

    /// One batch, which no other input can split.
    public static void Send(params Input[] inputs) {
      if (!TrySend(inputs)) throw Unavailable();
    }

    public static bool TrySend(params Input[] inputs) {
      return SendInput(inputs.Length, inputs, Marshal.SizeOf(typeof(Input))) == inputs.Length;
    }

    public static Input Key(int key, bool down) {
      return Keyboard(key, Keys.ScanCode(key), (Keys.IsExtended(key) ? 1 : 0) | (down ? 0 : 2));
    }

    /// Characters go as Unicode, which no layout or input method alters. Line breaks and tabs go as keys.
    public static Input[] Text(string text) {
      return text.SelectMany(c => new[] { true, false }.Select(down =>
        c == '\n' ? Key(Keys.Enter, down) : c == '\t' ? Key(Keys.Tab, down) : Keyboard(0, c, down ? 4 : 6))).ToArray();
    }

    /// These events name physical buttons, so a left-handed mouse needs them swapped.
    public static Input Button(MouseButton button, bool down) {
      const int Swapped = 23;
      if (button != MouseButton.Middle && User.GetSystemMetrics(Swapped) != 0) {
        button = button == MouseButton.Left ? MouseButton.Right : MouseButton.Left;
      }
      return Mouse(down ? button.DownEvent : button.DownEvent << 1, 0, 0, 0);
    }

    public static Input Wheel(bool horizontal, int notches) {
      return Mouse(horizontal ? 0x1000 : 0x800, 0, 0, notches * 120);
    }
    public static Input Nudge() { return Mouse(1, 0, 0, 0); }

    /// Absolute positions run from 0 to 65535 across all monitors. Aiming at the pixel's middle survives the rounding.
    public static Input Move(Spot point, Box screen) {
      const int AbsoluteOnVirtualScreen = 0xC001;
      return Mouse(AbsoluteOnVirtualScreen, (int)(((point.X - screen.Left) * 65536L + 32768) / screen.Width),
        (int)(((point.Y - screen.Top) * 65536L + 32768) / screen.Height), 0);
    }

    /// A minimised Remote Desktop window leaves the session active, but without a desktop that takes input.
    static Fault Unavailable() {
      string state = Session.State();
      return Session.Unavailable(state == "active" ? "disconnected" : state);
    }

    static Input Mouse(int flags, int x, int y, int data) {
      return new Input { Type = 0,
        Event = new Either { Mouse = new MouseEvent { Flags = flags, X = x, Y = y, Data = data } } };
    }

    static Input Keyboard(int key, int scan, int flags) {
      return new Input { Type = 1,
        Event = new Either { Key = new KeyEvent { Key = (ushort)key, Scan = (ushort)scan, Flags = flags } } };
    }
  }
}
