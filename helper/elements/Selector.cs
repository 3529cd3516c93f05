using System.Linq;

namespace Farhand {
  /// Picks elements by name, type, automation id or value.
  sealed class Selector {
    static readonly string[] Fields = { "controlType", "name", "automationId", "value", "text" };
    readonly Map wanted;

    public Selector(Map wanted) { this.wanted = wanted; }

    /// Null when any will do.
    public string Type { get { return wanted.Text("controlType", null); } }

    /// For a target. A part would not do: "Save" must never pick "Don't Save".
    public bool MatchesWhole(Node node) {
      return HasType(node)
        && (!wanted.Has("name") || Bare(node.Name).Is(Bare(wanted.Text("name"))))
        && (!wanted.Has("automationId") || node.AutomationId.Is(wanted.Text("automationId")))
        && (!wanted.Has("value") || node.Value(Node.MaxName).Is(wanted.Text("value")));
    }

    public bool MatchesPart(Node node) {
      string text = wanted.Text("text", null);
      return HasType(node)
        && (!wanted.Has("name") || node.Name.Holds(wanted.Text("name")))
        && (!wanted.Has("automationId") || node.AutomationId.Holds(wanted.Text("automationId")))
        && (!wanted.Has("value") || node.Value(EditControl.MaxText).Holds(wanted.Text("value")))
        && (text == null || node.Name.Holds(text) || node.AutomationId.Holds(text)
          || node.Value(EditControl.MaxText).Holds(text));
    }

    public override string ToString() {
      return "{" + string.Join(", ",
        Fields.Where(wanted.Has).Select(field => field + ": " + wanted.Text(field).Quoted())) + "}";
    }

    bool HasType(Node node) { return Type == null || node.Type.Is(Type); }

    /// A label's colon and a command's ellipsis are not part of what people call it.
    static string Bare(string name) {
      string bare = name.Trim().TrimEnd(':', '.', '\u2026', '\uFF1A', ' ');
      return bare == "" ? name : bare;
    }
  }
}
