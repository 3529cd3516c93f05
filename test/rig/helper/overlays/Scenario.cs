using System;
using System.IO;
using System.Runtime.InteropServices;
using System.Threading;

namespace Farhand {
  /// What a test has written to scenario.json beside the helper. The overlays answer from it and write to calls.log.
  static class Scenario {
    static readonly object gate = new object();
    static string text;
    static Map current;

    [DllImport("user32.dll")] static extern bool OpenClipboard(IntPtr owner);
    [DllImport("user32.dll")] static extern bool CloseClipboard();

    public static Map Current {
      get {
        lock (gate) {
          string path = Path.Combine(Program.Folder, "scenario.json"), now = File.Exists(path) ? File.ReadAllText(path) : "{}";
          if (now == text) return current;
          text = now;
          current = JsonReader.Parse(now);
          if (current.Has("menuWindow")) MenuWindow.Open(current.Text("menuWindow"), current.Text("className", "Menus"), current);
          if (current.Has("messages")) MenuWindow.Tell(new IntPtr(current.Int("handle")), current);
          if (current.Flag("holdClipboard")) Workers.Start(HoldClipboard);
          return current;
        }
      }
    }

    public static void Log(string line) { lock (gate) File.AppendAllText(Path.Combine(Program.Folder, "calls.log"), line + "\n"); }

    static void HoldClipboard() {
      IntPtr owner = User.CreateMessageWindow();
      if (OpenClipboard(owner)) Log("clipboard held");
      while (Current.Flag("holdClipboard")) Thread.Sleep(50);
      CloseClipboard();
    }
  }
}
