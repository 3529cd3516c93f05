using System;

namespace Farhand {
  static class Strings {
    public static bool Is(this string text, string other) {
      return string.Equals(text, other, StringComparison.OrdinalIgnoreCase);
    }
    public static bool Holds(this string text, string part) {
      return text != null && text.IndexOf(part, StringComparison.OrdinalIgnoreCase) >= 0;
    }
    public static bool Begins(this string text, string start) {
      return text.StartsWith(start, StringComparison.OrdinalIgnoreCase);
    }

    /// Never splits a surrogate pair.
    public static string Cut(this string text, int max) {
      if (text == null || text.Length <= max) return text;
      return text.Substring(0, max > 0 && char.IsHighSurrogate(text[max - 1]) ? max - 1 : max);
    }

    /// Long, because the client hides secrets before it shortens a text, and one that is cut may not look like a secret.
    public static string Quoted(this string text) { return "\"" + text.Cut(1000) + "\""; }
    public static string WithLineFeeds(this string text) { return text.Replace("\r\n", "\n").Replace('\r', '\n'); }

    /// "&Save && exit" is shown as "Save & exit".
    public static string WithoutMnemonic(this string text) {
      return text.IndexOf('&') < 0 ? text : text.Replace("&&", "\0").Replace("&", "").Replace('\0', '&');
    }

    public static string UpToNull(this string text) {
      int end = text.IndexOf('\0');
      return end < 0 ? text : text.Substring(0, end);
    }
  }
}
