using System;
using System.Runtime.InteropServices;

namespace Farhand {
  /// Text on the clipboard. One program holds it at a time, so a busy clipboard is waited for and never read as empty.
  static class Clipboard {
    const int UnicodeText = 13, Moveable = 2, BusyMs = 2000, MaxCharacters = 4 << 20;

    [DllImport("user32.dll")] static extern bool OpenClipboard(IntPtr owner);
    [DllImport("user32.dll")] static extern bool CloseClipboard();
    [DllImport("user32.dll")] static extern bool EmptyClipboard();
    [DllImport("user32.dll")] static extern bool IsClipboardFormatAvailable(int format);
    [DllImport("user32.dll")] static extern IntPtr GetClipboardData(int format);
    [DllImport("user32.dll")] static extern IntPtr SetClipboardData(int format, IntPtr memory);
    [DllImport("user32.dll", CharSet = CharSet.Unicode)] static extern int RegisterClipboardFormat(string name);

    public static Map Get(Map args) {
      Open(IntPtr.Zero);
      try {
        if (!IsClipboardFormatAvailable(UnicodeText)) return new Map { { "text", null } };
        // Password managers mark what they copy with this format.
        if (IsClipboardFormatAvailable(RegisterClipboardFormat("ExcludeClipboardContentFromMonitorProcessing"))) {
          throw Fault.Failed("The program that filled the clipboard marked it as private, so it is not read.");
        }
        IntPtr memory = GetClipboardData(UnicodeText), text = memory == IntPtr.Zero
          ? IntPtr.Zero : Kernel.GlobalLock(memory);
        if (text == IntPtr.Zero) {
          throw Fault.Failed("The program that filled the clipboard did not hand its text over. Try again.");
        }
        try {
          long length = Kernel.GlobalSize(memory).ToInt64() / 2;
          if (length > MaxCharacters) {
            throw Fault.Failed("The clipboard holds over " + MaxCharacters
              + " characters. Paste it into a file and read that.");
          }
          return new Map { { "text", Marshal.PtrToStringUni(text, (int)length).UpToNull() } };
        } finally {
          Kernel.GlobalUnlock(memory);
        }
      } finally {
        CloseClipboard();
      }
    }

    public static Map Set(Map args) {
      char[] text = (args.Text("text") + "\0").ToCharArray();
      IntPtr owner = User.CreateMessageWindow(), memory = Kernel.GlobalAlloc(Moveable, new IntPtr(text.Length * 2));
      try {
        Marshal.Copy(text, 0, Kernel.GlobalLock(memory), text.Length);
        Kernel.GlobalUnlock(memory);
        Open(owner);
        try {
          Call.Commit();
          if (!EmptyClipboard() || SetClipboardData(UnicodeText, memory) == IntPtr.Zero) {
            throw Fault.Failed("Windows refused the text for the clipboard.");
          }
          memory = IntPtr.Zero;
          return new Map();
        } finally {
          CloseClipboard();
        }
      } finally {
        if (memory != IntPtr.Zero) Kernel.GlobalFree(memory);
        User.DestroyWindow(owner);
      }
    }

    static void Open(IntPtr owner) {
      if (!Call.Until(BusyMs, () => OpenClipboard(owner))) {
        throw Fault.Failed("The clipboard cannot be opened: another program holds it, or the desktop is locked. Try again.");
      }
    }
  }
}
