using System.Collections.Generic;

namespace Farhand {
  /// A thread-safe map that keeps at least its last `size` entries, and at most twice as many.
  sealed class Recent<TKey, TValue> {
    readonly object gate = new object();
    readonly int size;
    Dictionary<TKey, TValue> young = new Dictionary<TKey, TValue>(), old = new Dictionary<TKey, TValue>();

    public Recent(int size) { this.size = size; }

    /// The type's default when absent.
    public TValue this[TKey key] {
      get {
        TValue value;
        lock (gate) return young.TryGetValue(key, out value) || old.TryGetValue(key, out value) ? value : default(TValue);
      }
      set {
        lock (gate) {
          young[key] = value;
          if (young.Count < size) return;
          old = young;
          young = new Dictionary<TKey, TValue>();
        }
      }
    }
  }
}
