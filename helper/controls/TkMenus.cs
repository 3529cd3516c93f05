using System;
using System.Text;

namespace Farhand {
  /// Tk draws its menus itself, and gives Windows only the address of each entry's TkMenuEntry. The start of that
  /// structure is the same in Tk 8.6 and 9.
  static class TkMenus {
    const int MaxLabel = 256;

    public static bool AreUsedBy(Window window) {
      return Windows.Shown().Exists(other => other.ClassName == "TkTopLevel" && other.ThreadId == window.ThreadId);
    }

    /// The label, then a tab and the shortcut, as a classic entry has them. Empty for an entry that is a picture.
    public static string Text(Window window, IntPtr entry) {
      Scratch memory = Scratch.In(window);
      int size = memory.PointerSize;
      string label = StringAt(memory, entry.ToInt64() + 3 * size);
      string shortcut = StringAt(memory, entry.ToInt64() + (size == 8 ? 12 : 13) * size);
      return label == "" ? "" : label.Replace("&", "&&") + (shortcut == "" ? "" : "\t" + shortcut);
    }

    /// `field` holds a pointer to a Tcl_Obj, whose second field points to its text.
    static string StringAt(Scratch memory, long field) {
      long value = memory.PointerAt(field);
      long text = value == 0 ? 0 : memory.PointerAt(value + memory.PointerSize);
      return text == 0 ? "" : Encoding.UTF8.GetString(memory.BytesAt(text, MaxLabel)).UpToNull();
    }
  }
}
