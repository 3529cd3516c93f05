using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;

namespace Farhand {
  /// A file that names what this helper holds down. Windows keeps a key down when the program that pressed it is killed.
  static class HeldNote {
    /// The virtual keys of the left, right and middle button.
    static readonly Dictionary<int, MouseButton> Buttons = new Dictionary<int, MouseButton> {
      { 1, MouseButton.Left }, { 2, MouseButton.Right }, { 4, MouseButton.Middle }
    };
    /// Open for as long as anything is held, so a note that can be opened is a dead helper's.
    static FileStream note;

    public static void Write(IEnumerable<object> held) {
      byte[] keys = held.Select(what => (byte)(what is int ? (int)what : Buttons.First(b => b.Value == what).Key)).ToArray();
      string path = Path.Combine(Program.Folder, Program.Instance + ".held");
      Files.Attempt(() => {
        if (keys.Length > 0) {
          note = note ?? new FileStream(path, FileMode.Create, FileAccess.Write, FileShare.Delete);
          note.Position = 0;
          note.Write(keys, 0, keys.Length);
          note.SetLength(keys.Length);
          note.Flush();
        } else if (note != null) {
          note.Dispose();
          note = null;
          File.Delete(path);
        }
      });
    }

    public static void ReleaseOrphans() {
      foreach (string found in Directory.GetFiles(Program.Folder, "*.held")) {
        string path = found;
        Files.Attempt(() => {
          foreach (int key in Enumerable.Reverse(File.ReadAllBytes(path))) {
            MouseButton button;
            bool isButton = Buttons.TryGetValue(key, out button);
            // A release with no press before it can open a menu. On a left-handed mouse the two buttons are swapped.
            if (!(isButton ? Buttons.Keys.Any(IsDown) : IsDown(key))) continue;
            Devices.TrySend(isButton ? Devices.Button(button, false) : Devices.Key(key, false));
          }
          File.Delete(path);
        });
      }
    }

    static bool IsDown(int key) { return User.GetAsyncKeyState(key) < 0; }
  }
}
