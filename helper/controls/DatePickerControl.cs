using System.Globalization;
using System.Linq;
using System.Text.RegularExpressions;

namespace Farhand {
  /// A date and time picker. It has no text to replace: each part is typed by itself, and an arrow key leads to the next.
  sealed class DatePickerControl : Control {
    const int HasCheckBox = 2, Inset = 6, Right = 0x27, MaxParts = 8;

    public DatePickerControl() : base("ComboBox") { }

    protected override string OwnName() { return Labels.Before(Host); }
    protected override void InspectClass() { Offer("value"); }
    /// Windows marks the direction of each part.
    protected override string ReadValue(int max) { return Regex.Replace(Host.Text(max), @"\p{Cf}", ""); }

    public override void SetValue(string text) {
      string shown = ReadValue(MaxName);
      string[] parts = PartsOf(text);
      if (parts.Length != PartsOf(shown).Length || parts.Length > MaxParts) {
        throw Fault.Unsupported(Label + " takes a date or time in the form that it shows, such as " + shown.Quoted() + ".");
      }
      // A day that the old month lacks is taken only once the month has changed.
      for (int pass = 0; pass < 2 && !PartsOf(ReadValue(MaxName)).SequenceEqual(parts); pass++) TypeParts(parts);
    }

    void TypeParts(string[] parts) {
      Box client = Host.Client;
      int start = Inset + ((Style & HasCheckBox) != 0 ? client.Height : 0);
      PostedInput.Click(Host, new Spot(client.Left + start, client.Centre.Y), MouseButton.Left, 1);
      foreach (string part in parts) {
        PostedInput.Text(Host, part);
        PostedInput.Key(Host, Right);
        Host.Drain();
      }
    }

    /// The keys for each part: a number, a month's number, or the first letter of AM or PM. A weekday takes none.
    static string[] PartsOf(string text) {
      DateTimeFormatInfo names = CultureInfo.CurrentCulture.DateTimeFormat;
      var months = names.MonthNames.Concat(names.AbbreviatedMonthNames).Concat(names.MonthGenitiveNames).ToList();
      return Regex.Matches(text, @"[0-9]+|\p{L}+").Cast<Match>().Select(match => {
        string word = match.Value;
        int month = months.FindIndex(name => name.TrimEnd('.').Is(word));
        if (char.IsDigit(word[0])) return word.PadLeft(2, '0');
        if (month >= 0) return (month % names.MonthNames.Length + 1).ToString("00");
        return word.Is(names.AMDesignator) || word.Is(names.PMDesignator) ? word.Substring(0, 1).ToUpper() : null;
      }).Where(part => part != null).ToArray();
    }
  }
}
