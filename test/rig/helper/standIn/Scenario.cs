using System;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;
using System.Threading;

namespace Farhand {
  /// What a test has written to scenario.json beside the helper. The stand-ins answer from it and write to calls.log.
  static class Scenario {
    static readonly object gate = new object();
    static string text;
    static Map current;
    static volatile bool invoking;

    [DllImport("user32.dll")] static extern IntPtr SendMessageW(IntPtr window, int message, IntPtr w, IntPtr l);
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
    public static bool Holds(Map node) { return Current.Has("tree") && Within(Current.Child("tree"), node); }

    /// A node that is `deaf` accepts the call and does nothing.
    public static void Change(Map node, string field, object value) {
      Log(node.Text("name") + " " + field + "=" + JsonWriter.Write(value));
      if (!node.Flag("deaf")) node[field] = value;
    }

    /// A node with a `command` runs it in the real app, and like Windows Forms returns only when the app's handler has.
    public static void Invoke(Map node) {
      Log(node.Text("name") + " invoked");
      if (!node.Has("command")) return;
      invoking = true;
      SendMessageW(new IntPtr(Current.Child("tree").Int("handle")), 0x111, new IntPtr(node.Int("command")), IntPtr.Zero);
      invoking = false;
    }

    public static void WaitForPendingInvoke() { while (invoking) Thread.Sleep(10); }

    static void HoldClipboard() {
      IntPtr owner = User.CreateMessageWindow();
      if (OpenClipboard(owner)) Log("clipboard held");
      while (Current.Flag("holdClipboard")) Thread.Sleep(50);
      CloseClipboard();
    }

    static bool Within(Map tree, Map node) { return tree == node || tree.List<Map>("children").Any(child => Within(child, node)); }
  }
}
