using System;
using System.Collections.Generic;
using System.Globalization;
using System.Text;

namespace Farhand {
  /// .NET Framework's own JSON classes are slow to load and absent from PowerShell 7.
  sealed class JsonReader {
    const int MaxDepth = 64;
    readonly string text;
    int at;

    JsonReader(string text) { this.text = text; }

    public static Map Parse(string text) {
      var reader = new JsonReader(text);
      var map = reader.Value(0) as Map;
      if (map == null || text.Substring(reader.at).Trim() != "") throw reader.Malformed();
      return map;
    }

    FormatException Malformed() { return new FormatException("Malformed JSON at character " + at + "."); }

    char Next() {
      if (at >= text.Length) throw Malformed();
      return text[at++];
    }

    bool Take(string token) {
      while (at < text.Length && char.IsWhiteSpace(text[at])) at++;
      if (string.CompareOrdinal(text, at, token, 0, token.Length) != 0) return false;
      at += token.Length;
      return true;
    }

    void Expect(string token) {
      if (!Take(token)) throw Malformed();
    }

    object Value(int depth) {
      if (depth > MaxDepth) throw Malformed();
      if (Take("\"")) return RestOfString();
      if (Take("{")) return RestOfObject(depth);
      if (Take("[")) return RestOfArray(depth);
      if (Take("true")) return true;
      if (Take("false")) return false;
      if (Take("null")) return null;
      int start = at;
      while (at < text.Length && "+-.eE0123456789".IndexOf(text[at]) >= 0) at++;
      double number;
      if (!double.TryParse(text.Substring(start, at - start), NumberStyles.Float, CultureInfo.InvariantCulture,
        out number)) throw Malformed();
      return number;
    }

    Map RestOfObject(int depth) {
      var map = new Map();
      if (Take("}")) return map;
      do {
        Expect("\"");
        string key = RestOfString();
        Expect(":");
        map[key] = Value(depth + 1);
      } while (Take(","));
      Expect("}");
      return map;
    }

    List<object> RestOfArray(int depth) {
      var list = new List<object>();
      if (Take("]")) return list;
      do list.Add(Value(depth + 1)); while (Take(","));
      Expect("]");
      return list;
    }

    string RestOfString() {
      var result = new StringBuilder();
      for (char c = Next(); c != '"'; c = Next()) result.Append(c == '\\' ? Escaped() : c);
      return result.ToString();
    }

    char Escaped() {
      char c = Next();
      if (c == 'u') {
        return (char)int.Parse(new string(new[] { Next(), Next(), Next(), Next() }), NumberStyles.AllowHexSpecifier);
      }
      int index = "\"\\/bfnrt".IndexOf(c);
      if (index < 0) throw Malformed();
      return "\"\\/\b\f\n\r\t"[index];
    }
  }
}
