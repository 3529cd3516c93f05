using System;
using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  /// A JSON object. A getter without a default refuses a missing or mistyped field by name.
  sealed class Map : Dictionary<string, object> {
    public Map() { }
    public Map(int capacity) : base(capacity) { }

    public bool Has(string key) {
      object value;
      return TryGetValue(key, out value) && value != null;
    }

    /// Sets a field that is left out when it has no value.
    public Map With(string key, object value) {
      if (value != null) this[key] = value;
      return this;
    }

    public string Text(string key) { return Get<string>(key); }
    public string Text(string key, string otherwise) { return Has(key) ? Text(key) : otherwise; }
    public double Number(string key) { return Get<double>(key); }
    public long Long(string key) { return checked((long)Number(key)); }
    public int Int(string key) {
      double number = Math.Round(Number(key));
      if (Math.Abs(number) <= int.MaxValue) return (int)number;
      throw Fault.Failed("\"" + key + "\" is out of range. Give a number of at most " + int.MaxValue + ".");
    }
    public int Int(string key, int otherwise) { return Has(key) ? Int(key) : otherwise; }
    public bool Flag(string key) { return Has(key) && Get<bool>(key); }
    public Map Child(string key) { return Get<Map>(key); }
    public Map ChildOrNull(string key) { return Has(key) ? Child(key) : null; }
    public List<T> List<T>(string key) { return Has(key) ? Get<List<object>>(key).Cast<T>().ToList() : new List<T>(); }
    public List<long> Ids(string key) { return List<double>(key).ConvertAll(id => (long)id); }

    T Get<T>(string key) {
      if (Has(key) && this[key] is T) return (T)this[key];
      throw Fault.Failed("The request's \"" + key + "\" is missing or has the wrong type.");
    }
  }
}
