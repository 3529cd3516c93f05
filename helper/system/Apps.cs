using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Text;
using System.Threading;
using Microsoft.Win32;

namespace Farhand {
  /// Turns what a person calls an app into something that the shell can start.
  static class Apps {
    public const string StorePrefix = "shell:AppsFolder\\";

    public static string Resolve(string name) {
      if (name.Trim() == "" || name.IndexOfAny(Path.GetInvalidPathChars()) >= 0) throw Fault.NotFound("app", name.Quoted());
      bool isPath = name.IndexOfAny(new[] { '\\', '/' }) >= 0;
      string program = isPath ? WithExtension(Path.Combine(Files.Profile, Environment.ExpandEnvironmentVariables(name)))
        : OnSearchPath(name) ?? Registered(name);
      if (program != null) return program;
      if (isPath) throw Fault.NotFound("app", name.Quoted());

      var entries = Shortcuts();
      if (!entries.Any(entry => entry.Key.Is(name))) entries.AddRange(InAppsFolder());
      // The same shortcut is often in both the user's Start menu and everyone's.
      var matches = entries.Where(entry => entry.Key.Is(name)).GroupBy(entry =>
        entry.Value.Split(new[] { "\\Programs\\" }, StringSplitOptions.None).Last()).Select(same => same.First()).ToList();
      if (matches.Count == 1) return matches[0].Value;
      if (matches.Count > 1) throw Fault.Ambiguous(name.Quoted(), matches, entry => entry.Value, entry => entry.Value);
      var near = entries.Select(entry => entry.Key).Where(key => key.Holds(name)).Distinct().Take(8)
        .Select(Strings.Quoted).ToList();
      throw Fault.NotFound("app", name.Quoted() + (near.Count == 0
        ? "" : " (the Start menu has " + string.Join(", ", near) + ")"));
    }

    /// Quotes as the C runtime reads it back.
    public static string Quote(string argument) {
      if (argument != "" && !argument.Any(c => char.IsWhiteSpace(c) || c == '"')) return argument;
      var quoted = new StringBuilder("\"");
      int slashes = 0;
      foreach (char c in argument) {
        if (c == '"') quoted.Append('\\', slashes + 1);
        slashes = c == '\\' ? slashes + 1 : 0;
        quoted.Append(c);
      }
      return quoted.Append('\\', slashes).Append('"').ToString();
    }

    static string WithExtension(string path) {
      var candidates = new[] { ".exe", ".com", ".bat", ".cmd" }.Select(extension => path + extension);
      return (Path.HasExtension(path) ? new[] { path }.Concat(candidates) : candidates).FirstOrDefault(File.Exists);
    }

    static string OnSearchPath(string name) {
      var folders = (Environment.GetEnvironmentVariable("PATH") ?? "").Split(';').Select(folder => folder.Trim('"', ' '));
      return folders.Where(folder => folder != "" && folder.IndexOfAny(Path.GetInvalidPathChars()) < 0)
        .Select(folder => WithExtension(Path.Combine(folder, name))).FirstOrDefault(path => path != null);
    }

    /// Where the Run box finds "chrome" or "winword".
    static string Registered(string name) {
      const int LongestKeyName = 255;
      if (name.Length + ".exe".Length > LongestKeyName) return null;
      string key = "\\Software\\Microsoft\\Windows\\CurrentVersion\\App Paths\\" + (Path.GetExtension(name).Is(".exe")
        ? name : name + ".exe");
      return new[] { "HKEY_CURRENT_USER",
        "HKEY_LOCAL_MACHINE" }.Select(hive => Registry.GetValue(hive + key, "", null) as string)
        .Where(path => path != null).Select(path => Environment.ExpandEnvironmentVariables(path).Trim('"'))
          .FirstOrDefault(File.Exists);
    }

    static List<KeyValuePair<string, string>> Shortcuts() {
      var found = new List<KeyValuePair<string, string>>();
      var folders = new Queue<string>(new[] { Environment.SpecialFolder.Programs,
        Environment.SpecialFolder.CommonPrograms }.Select(Environment.GetFolderPath).Where(Directory.Exists));
      while (folders.Count > 0) {
        string folder = folders.Dequeue();
        Files.Attempt(() => {
          found.AddRange(Directory.GetFiles(folder, "*.lnk")
            .Select(path => new KeyValuePair<string, string>(Path.GetFileNameWithoutExtension(path), path)));
          foreach (string below in Directory.GetDirectories(folder)) folders.Enqueue(below);
        });
      }
      return found;
    }

    /// Store apps, and names as the Start menu translates them. The shell wants a single-threaded apartment.
    static List<KeyValuePair<string, string>> InAppsFolder() {
      var found = new List<KeyValuePair<string, string>>();
      var thread = new Thread(() => {
        try {
          object folder = Member(Activator.CreateInstance(Type.GetTypeFromProgID("Shell.Application")), "NameSpace",
            "shell:AppsFolder");
          object items = Member(folder, "Items");
          for (int i = 0, count = (int)Member(items, "Count"); i < count; i++) {
            object item = Member(items, "Item", i);
            var entry = new KeyValuePair<string, string>((string)Member(item, "Name"), StorePrefix + Member(item, "Path"));
            lock (found) found.Add(entry);
          }
        } catch (Exception) {
          // A Windows without this folder still has its shortcuts.
        }
      }) { IsBackground = true };
      thread.SetApartmentState(ApartmentState.STA);
      thread.Start();
      Call.Until(10000, () => !thread.IsAlive);
      lock (found) return found.ToList();
    }

    static object Member(object target, string name, params object[] args) {
      return target.GetType().InvokeMember(name, BindingFlags.InvokeMethod | BindingFlags.GetProperty, null, target, args);
    }
  }
}
