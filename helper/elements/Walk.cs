using System.Collections.Generic;

namespace Farhand {
  /// A lazy depth-first walk, so that a reader that has enough stops asking the app.
  sealed class Walk {
    /// With a filter, the walk may pass over elements that cannot match.
    public Filter Filter;
    public int MaxDepth = 64, MaxRows = int.MaxValue;
    public long End = long.MaxValue;
    /// Why elements were left out: "rows" or "time". Null when none were.
    public string Cut;

    public struct Visit {
      public Node Node;
      public int Depth;
      /// The nearest row that holds it, or null.
      public Node Row;
    }

    public static IEnumerable<Visit> Descend(IEnumerable<Node> roots, int maxDepth) {
      return new Walk { MaxDepth = maxDepth }.Visits(roots);
    }

    public IEnumerable<Visit> Visits(IEnumerable<Node> roots) {
      var levels = new Stack<IEnumerator<Node>>();
      var rows = new List<Node> { null };
      // Some providers list an ancestor among the children.
      var visited = new HashSet<string>();
      levels.Push(roots.GetEnumerator());
      while (levels.Count > 0) {
        Call.Check();
        if (!levels.Peek().MoveNext()) {
          levels.Pop();
          continue;
        }
        if (Call.Now > End) {
          Cut = "time";
          yield break;
        }
        Node node = levels.Peek().Current;
        bool first = visited.Add(node.Key);
        int depth = levels.Count - 1;
        yield return new Visit { Node = node, Depth = depth, Row = rows[depth] };
        if (!first || levels.Count >= MaxDepth) continue;
        rows.RemoveRange(depth + 1, rows.Count - depth - 1);
        rows.Add(node.IsRow ? node : rows[depth]);
        levels.Push(WithinRows(Filter == null ? node.Children() : node.ChildrenToSearchFor(Filter)).GetEnumerator());
      }
    }

    IEnumerable<Node> WithinRows(IEnumerable<Node> children) {
      int count = 0;
      foreach (Node child in children) {
        if (child.IsRow && ++count > MaxRows) {
          Cut = "rows";
          yield break;
        }
        yield return child;
      }
    }
  }
}
