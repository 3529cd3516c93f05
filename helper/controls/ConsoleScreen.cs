using System;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;

namespace Farhand {
  /// The text of a terminal. Its news is at the end, so that is the part which is kept.
  static class Terminal {
    public const string Type = "Terminal";
    /// How much of it is its value, whatever the request's limit.
    public const int ValueLength = 16000;

    /// The whole lines that fit in `max`, without the blanks that pad a screen.
    public static string End(string screen, int max) {
      string text = string.Join("\n", screen.WithLineFeeds().Split('\n').Select(line => line.TrimEnd(' '))).TrimEnd('\n');
      if (text.Length <= max) return text;
      int lineEnd = text.IndexOf('\n', text.Length - max - 1);
      return text.Substring(lineEnd < 0 ? text.Length - max : lineEnd + 1);
    }
  }

  /// A console window's own buffer, for where UI Automation does not describe it.
  sealed class ConsoleScreen : Item {
    /// A process has one console at a time.
    static readonly object attaching = new object();
    /// Without this, a Ctrl+C in the console would end the helper with the programs that run there.
    static readonly Handler survive = signal => true;

    delegate bool Handler(int signal);

    [StructLayout(LayoutKind.Sequential)]
    struct BufferInfo {
      public short Width, Height, CursorX, CursorY, Attributes, Left, Top, Right, Bottom, MaxWidth, MaxHeight;
    }

    [StructLayout(LayoutKind.Sequential)]
    struct Region { public short Left, Top, Right, Bottom; }

    [DllImport("kernel32.dll")] static extern bool AttachConsole(int processId);
    [DllImport("kernel32.dll")] static extern bool FreeConsole();
    [DllImport("kernel32.dll")] static extern IntPtr GetConsoleWindow();
    [DllImport("kernel32.dll")] static extern bool SetConsoleCtrlHandler(Handler handler, bool add);
    [DllImport("kernel32.dll")] static extern bool GetConsoleScreenBufferInfo(IntPtr buffer, out BufferInfo info);
    [DllImport("kernel32.dll")]
    static extern bool ReadConsoleOutputW(IntPtr buffer, [Out] int[] cells, int size, int origin, ref Region region);
    [DllImport("kernel32.dll", CharSet = CharSet.Unicode)]
    static extern IntPtr CreateFile(string name, uint access, int share, IntPtr security, int how, int flags, IntPtr like);

    public ConsoleScreen(Control control)
      : base(control, "screen", Terminal.Type, () => "", self => self.At(control.Host.Client).Offer("text")) { }

    public static bool IsIn(Window window) {
      return window.ClassName.Holds("Console") && Attached(window, () => "") != null;
    }

    public override string Value(int max) { return Text(Terminal.ValueLength); }
    /// Its window has the focus. A click would start a selection, which halts the program's output.
    public override bool Focus() { return true; }

    public override string Text(int max) {
      string screen = Attached(Host, () => ReadBuffer(max));
      return screen == null ? null : Terminal.End(screen, max);
    }

    /// Null when the window is no console that the helper may join.
    static string Attached(Window window, Func<string> read) {
      lock (attaching) {
        // The window counts as a program's in the console, or as that of the host which such a program started.
        foreach (int process in new[] { window.ProcessId, ProcessIdentity.ParentOf(window.ProcessId) }) {
          FreeConsole();
          if (!AttachConsole(process)) continue;
          try {
            SetConsoleCtrlHandler(survive, true);
            if (window.Is(Window.Of(GetConsoleWindow()))) return read();
          } finally {
            SetConsoleCtrlHandler(survive, false);
            FreeConsole();
          }
        }
        return null;
      }
    }

    /// From the last row in use upwards, until there is more than `max` of text.
    static string ReadBuffer(int max) {
      const uint ReadAndWrite = 0xC0000000;
      const int ShareBoth = 3, OpenExisting = 3, CellsAtOnce = 8000;
      IntPtr buffer = CreateFile("CONOUT$", ReadAndWrite, ShareBoth, IntPtr.Zero, OpenExisting, 0, IntPtr.Zero);
      try {
        BufferInfo info;
        if (!GetConsoleScreenBufferInfo(buffer, out info)) return null;
        var text = new StringBuilder();
        int rows = Math.Max(1, CellsAtOnce / info.Width);
        for (int bottom = Math.Max(info.CursorY, info.Bottom); bottom >= 0 && text.Length <= max + CellsAtOnce; bottom -= rows) {
          int top = Math.Max(0, bottom - rows + 1), height = bottom - top + 1;
          var region = new Region { Top = (short)top, Right = (short)(info.Width - 1), Bottom = (short)bottom };
          var cells = new int[info.Width * height];
          if (!ReadConsoleOutputW(buffer, cells, height << 16 | (ushort)info.Width, 0, ref region)) return null;
          text.Insert(0, string.Concat(Enumerable.Range(0, height).Select(row => Row(cells, row, info.Width))));
        }
        return text.ToString();
      } finally {
        Kernel.CloseHandle(buffer);
      }
    }

    /// The buffer does not say where a line was wrapped. A row whose text reaches its edge is taken to go on, so that
    /// a long path or a secret stays in one piece.
    static string Row(int[] cells, int row, int width) {
      const int SecondHalf = 0x200 << 16;
      var own = cells.Skip(row * width).Take(width).Where(cell => (cell & SecondHalf) == 0);
      string text = new string(own.Select(cell => (char)cell == '\0' ? ' ' : (char)cell).ToArray());
      char last = text[text.Length - 1];
      bool isFrame = last >= '\u2500' && last <= '\u259F';
      return last == ' ' || isFrame ? text.TrimEnd(' ') + "\n" : text;
    }
  }
}
