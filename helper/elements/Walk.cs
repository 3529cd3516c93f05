using System.Collections.Generic;

namespace Farhand {
  /// A lazy depth-first walk, so that a reader that has enough stops asking the app.
  static class Walk {
    public struct Visit {
      public Node Node;
      public int Depth;
    }

    /// With a `type`, it may pass over elements of other types.
    public static IEnumerable<Visit> Descend(IEnumerable<Node> roots, int maxDepth, string type = null) {
      var levels = new Stack<IEnumerator<Node>>();
      // Some providers list an ancestor among the children.
      var visited = new HashSet<string>();
      levels.Push(roots.GetEnumerator());
      while (levels.Count > 0) {
        Call.Check();
        if (!levels.Peek().MoveNext()) {
          levels.Pop();
          continue;
        }
        Node node = levels.Peek().Current;
        bool first = visited.Add(node.Key);
        yield return new Visit { Node = node, Depth = levels.Count - 1 };
        if (!first || levels.Count >= maxDepth) continue;
        levels.Push((type == null ? node.Children() : node.ChildrenToSearchFor(type)).GetEnumerator());
      }
    }
  }
}
