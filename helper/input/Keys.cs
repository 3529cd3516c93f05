using System;
using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  /// Virtual keys, from the protocol's chords and characters.
  static class Keys {
    public const int Tab = 0x09, Enter = 0x0D, Shift = 0x10, Control = 0x11, Alt = 0x12, Escape = 0x1B, End = 0x23,
      Delete = 0x2E, Win = 0x5B;
    static readonly Dictionary<string, int> modifiers =
      new Dictionary<string, int> { { "ctrl", Control }, { "shift", Shift }, { "alt", Alt }, { "win", Win } };
    public static readonly int[] AllModifiers = { Shift, Control, Alt, Win, Win + 1 };

    public static List<int> Modifiers(Map holder) {
      return holder.List<string>("modifiers").Select(name => modifiers[name]).ToList();
    }
    public static int ScanCode(int key) { return User.MapVirtualKey(key, 0) & 0xFF; }

    /// Without this flag the navigation keys arrive as the numeric keypad's.
    public static bool IsExtended(int key) {
      return key >= 0x21 && key <= 0x28 || key >= 0x2C && key <= 0x2E || key >= Win && key <= 0x5D || key == 0x6F
        || key == 0x90
        || key == 0xA3 || key >= 0xA5 && key <= 0xB7;
    }

    /// The keys to hold, in order, for a key of the protocol. Null for a character that the receiver's layout lacks.
    public static List<int> For(Map key, Window receiver) {
      if (key.Has("vk")) return new List<int> { key.Int("vk") };
      string text = key.Text("char");
      if (text.Length != 1) return null;
      char upper = char.ToUpperInvariant(text[0]);
      // Shortcuts use the Latin letters' keys under any layout.
      if (upper >= 'A' && upper <= 'Z' || upper >= '0' && upper <= '9') return new List<int> { upper };
      int found = User.VkKeyScanEx(text[0], User.GetKeyboardLayout(receiver == null ? 0 : receiver.ThreadId));
      if (found == -1) return null;
      return new[] { Shift, Control, Alt }.Where((modifier, bit) => (found >> 8 + bit & 1) != 0)
        .Concat(new[] { found & 0xFF }).ToList();
    }

    public static Fault NotOnLayout(Map key) {
      return Fault.Unsupported("The keyboard layout has no key for " + key.Text("char").Quoted() + ". Type it as text.");
    }
  }

  sealed class MouseButton {
    public static readonly MouseButton Left = new MouseButton { DownMessage = 0x201, HeldFlag = 1, DownEvent = 2 };
    public static readonly MouseButton Right = new MouseButton { DownMessage = 0x204, HeldFlag = 2, DownEvent = 8 };
    public static readonly MouseButton Middle = new MouseButton { DownMessage = 0x207, HeldFlag = 0x10, DownEvent = 0x20 };
    public int DownMessage, HeldFlag, DownEvent;

    public static MouseButton Of(Map step) {
      string name = step.Text("button", "left");
      return name == "right" ? Right : name == "middle" ? Middle : Left;
    }
  }
}
