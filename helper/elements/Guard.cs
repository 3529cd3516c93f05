using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  /// Compares the facts that a request gives with the elements as they are now. What a difference means is the engine's to say.
  static class Guard {
    /// The elements by their keys.
    public static Dictionary<string, Node> Check(Elements elements, IList<Map> guard) {
      var nodes = new Dictionary<string, Node>();
      for (int index = 0; index < guard.Count; index++) {
        Map facts = guard[index];
        string key = facts.Text("key");
        Node node = nodes.ContainsKey(key) ? nodes[key] : elements.Find(key);
        if (node == null ? !facts.Flag("mayBeGone") : !Hold(facts, node)) {
          throw Failed("facts").With("index", index).With("now", node == null ? null : node.Describe(0, Node.MaxName));
        }
        nodes[key] = node;
      }
      return nodes;
    }

    public static Fault Failed(string reason, Window dialog = null) {
      return new Fault("GuardFailed", "the window is not as it was").With("reason", reason).With("dialog", Windows.Describe(dialog));
    }

    public static void RequireUnblocked(Window window) {
      if (!window.Enabled) throw Failed("blocked", Windows.PopupsOf(window).FirstOrDefault(popup => popup.Enabled));
    }

    public static void RequireUncovered(Spot point, Window window) {
      Window cover = Windows.PopupsOf(window).Find(popup => popup.Kind == "dialog" && popup.Bounds.Contains(point));
      if (cover != null) throw Failed("covered", cover);
    }

    static bool Hold(Map facts, Node node) {
      return facts.Text("controlType", node.Type) == node.Type
        && (!facts.Has("name") || facts.Text("name") == node.Name.Cut(Node.MaxName))
        && (!facts.Has("enabled") || facts.Flag("enabled") == node.Enabled)
        && (!facts.Has("patterns") || facts.List<string>("patterns").SequenceEqual(node.Patterns))
        && (!facts.Has("traits") || facts.List<string>("traits").SequenceEqual(node.Traits()))
        && facts.List<string>("has").All(node.Is) && !facts.List<string>("lacks").Any(node.Is)
        && (!facts.Has("checksum") || facts.Number("checksum") == Node.Checksum(node.Value(EditControl.MaxText) ?? ""));
    }
  }
}
