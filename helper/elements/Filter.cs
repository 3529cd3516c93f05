using System.Text.RegularExpressions;

namespace Farhand {
  /// The engine's test for elements. It asks an element only for what it compares.
  sealed class Filter {
    /// Null when any will do.
    public readonly string Type;
    /// A text whose words every match has in its name, in some case. Null when there is none.
    public readonly string Name;
    readonly string pattern;
    readonly Regex name, automationId, value, anyText;

    public Filter(Map wanted) {
      Type = wanted.Text("controlType", null);
      Name = wanted.Text("nameHolds", null);
      pattern = wanted.Text("pattern", null);
      name = Expression(wanted, "name");
      automationId = Expression(wanted, "automationId");
      value = Expression(wanted, "value");
      anyText = Expression(wanted, "anyText");
    }

    public bool Matches(Node node) {
      return (Type == null || node.Type.Is(Type))
        && (name == null || (Name == null || node.MayBeAsLongAs(Name)) && name.IsMatch(node.Name))
        && (automationId == null || automationId.IsMatch(node.AutomationId))
        && (pattern == null || node.Can(pattern))
        && (value == null || HasValue(node, value))
        && (anyText == null || anyText.IsMatch(node.Name) || anyText.IsMatch(node.AutomationId) || HasValue(node, anyText));
    }

    static bool HasValue(Node node, Regex expression) {
      string text = node.Value(EditControl.MaxText);
      return text != null && expression.IsMatch(text);
    }

    static Regex Expression(Map wanted, string field) {
      return wanted.Has(field) ? new Regex(wanted.Text(field), RegexOptions.IgnoreCase | RegexOptions.CultureInvariant) : null;
    }
  }
}
