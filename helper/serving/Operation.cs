using System;
using System.Collections.Generic;

namespace Farhand {
  /// The table of operations. It mirrors src/domain/desktop/protocol/ops.ts.
  sealed class Operation {
    public bool Changes;
    public Func<Map, Map> Run;

    static Operation Reading(Func<Map, Map> run) { return new Operation { Run = run }; }
    static Operation Changing(Func<Map, Map> run) { return new Operation { Run = run, Changes = true }; }

    static readonly Dictionary<string, Operation> all = new Dictionary<string, Operation> {
      { "ping", Reading(args => new Map()) },
      { "status", Reading(Diagnostics.Status) },
      { "stats", Reading(Diagnostics.Stats) },
      { "shutdown", Reading(Program.Shutdown) },
      { "windows", Reading(Windows.List) },
      { "window", Reading(args => Windows.Find(args.Child("window")).Describe()) },
      { "displays", Reading(Displays.List) },
      { "pointer", Reading(Windows.Pointer) },
      { "list", Reading(Reads.Tree) },
      { "find", Reading(Find.Run) },
      { "look", Reading(Sight.Run) },
      { "readText", Reading(Reads.Text) },
      { "readTable", Reading(Reads.Table) },
      { "capture", Reading(Capture.Run) },
      { "perform", Changing(Perform.Run) },
      { "input", Changing(RawInput.Run) },
      { "release", Reading(args =>
        new Map { { "released", HeldInput.Release(Call.Current.Client, args.Text("holder", null)) } }) },
      { "turn", Reading(Turn.Keep) },
      { "launch", Changing(Launch.Run) },
      { "clipboardGet", Reading(Clipboard.Get) },
      { "clipboardSet", Changing(Clipboard.Set) },
      { "processes", Reading(Processes.List) },
      { "kill", Changing(Processes.Kill) },
      { "notify", Changing(Notify.Show) },
      { "messageBox", Changing(Notify.Box) },
      { "beep", Changing(Notify.Beep) },
      { "powershell", Changing(Script.Run) },
      { "fileRead", Reading(Files.Read) },
      { "fileWrite", Changing(Files.Write) },
      { "fileDelete", Changing(Files.Delete) },
      { "fileList", Reading(Files.List) },
    };

    public static Operation Named(string name) {
      if (!all.ContainsKey(name)) throw Fault.Failed("The helper has no operation \"" + name + "\".");
      return all[name];
    }
  }
}
