using System;
using System.Collections;
using System.Globalization;
using System.Text;

namespace Farhand {
  static class JsonWriter {
    public static string Write(object value) {
      var json = new StringBuilder();
      Append(json, value);
      return json.ToString();
    }

    static void Append(StringBuilder json, object value) {
      // JSON has no NaN and no infinity, and one unreadable reply would end the client's channel.
      if (value == null || value is double && (double.IsNaN((double)value) || double.IsInfinity((double)value))) json.Append("null");
      else if (value is string) AppendString(json, (string)value);
      else if (value is bool) json.Append((bool)value ? "true" : "false");
      else if (value is int) AppendInt(json, (int)value);
      else if (value is Map) AppendObject(json, (Map)value);
      else if (value is IEnumerable) AppendArray(json, (IEnumerable)value);
      else json.Append(Convert.ToString(value, CultureInfo.InvariantCulture));
    }

    /// Only the minus sign depends on the culture.
    static void AppendInt(StringBuilder json, int number) {
      if (number >= 0) json.Append(number);
      else json.Append(number.ToString(CultureInfo.InvariantCulture));
    }

    static void AppendObject(StringBuilder json, Map map) {
      int start = json.Append('{').Length;
      foreach (var field in map) {
        if (json.Length > start) json.Append(',');
        AppendString(json, field.Key);
        Append(json.Append(':'), field.Value);
      }
      json.Append('}');
    }

    static void AppendArray(StringBuilder json, IEnumerable items) {
      int start = json.Append('[').Length;
      foreach (object item in items) Append(json.Length > start ? json.Append(',') : json, item);
      json.Append(']');
    }

    static void AppendString(StringBuilder json, string text) {
      json.Append('"');
      int written = 0;
      for (int i = 0; i < text.Length; i++) {
        char c = text[i];
        if (c >= ' ' && c != '"' && c != '\\') continue;
        json.Append(text, written, i - written).Append('\\');
        if (c < ' ') json.Append('u').Append(((int)c).ToString("x4"));
        else json.Append(c);
        written = i + 1;
      }
      json.Append(text, written, text.Length - written).Append('"');
    }
  }
}
