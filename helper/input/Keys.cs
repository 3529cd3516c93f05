using System;
using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  /// Virtual keys, from the protocol's chords and characters.
  static class Keys {
    public const int Tab = 0x09, Enter = 0x0D, Shift = 0x10, Control = 0x11, Alt = 0x12, Escape = 0x1B, Delete = 0x2E, Win = 0x5B;
    public static readonly int[] AllModifiers = { Shift, Control, Alt, Win, Win + 1 };

    static readonly Dictionary<string, int> named = new Dictionary<string, int>(StringComparer.OrdinalIgnoreCase) {
      { "Backspace", 0x08 }, { "Tab", Tab }, { "Enter", Enter }, { "Shift", Shift }, { "Ctrl", Control }, { "Alt", Alt },
      { "Pause", 0x13 }, { "CapsLock", 0x14 }, { "Esc", Escape }, { "Space", 0x20 }, { "PageUp", 0x21 }, { "PageDown", 0x22 },
      { "End", 0x23 }, { "Home", 0x24 }, { "Left", 0x25 }, { "Up", 0x26 }, { "Right", 0x27 }, { "Down", 0x28 },
      { "PrintScreen", 0x2C }, { "Insert", 0x2D }, { "Delete", Delete }, { "Win", Win }, { "Apps", 0x5D },
      { "NumLock", 0x90 }, { "ScrollLock", 0x91 },
    };

    static Keys() {
      foreach (char c in "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789") named[c.ToString()] = c;
      for (int digit = 0; digit <= 9; digit++) named["Numpad" + digit] = 0x60 + digit;
      for (int number = 1; number <= 24; number++) named["F" + number] = 0x6F + number;
    }

    public static int Named(string name) {
      if (!named.ContainsKey(name)) throw Fault.Failed("The helper has no key \"" + name + "\".");
      return named[name];
    }

    public static List<int> Modifiers(Map holder) { return holder.List<string>("modifiers").ConvertAll(Named); }
    public static bool IsModifier(Map key) { return !key.Has("char") && AllModifiers.Contains(Named(key.Text("name"))); }
    public static int ScanCode(int key) { return User.MapVirtualKey(key, 0) & 0xFF; }

    /// Without this flag the navigation keys arrive as the numeric keypad's.
    public static bool IsExtended(int key) {
      return key >= 0x21 && key <= 0x28 || key >= 0x2C && key <= 0x2E || key >= Win && key <= 0x5D || key == 0x6F
        || key == 0x90 || key == 0xA3 || key >= 0xA5 && key <= 0xB7;
    }

    /// The keys to hold, in order, for a key of the protocol. Null for a character that the receiver's layout lacks.
    public static List<int> For(Map key, Window receiver) {
      if (!key.Has("char")) return new List<int> { Named(key.Text("name")) };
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
