using System;
using System.IO;

namespace Farhand {
  /// Reads each line's frame and writes it again.
  public static class Echo {
    public static void Run(string input, string output) {
      File.WriteAllLines(output, Array.ConvertAll(File.ReadAllLines(input), Answer));
    }

    static string Answer(string line) {
      try {
        WireMessage frame = WireMessage.Read(new MemoryStream(Convert.FromBase64String(line)));
        return frame == null ? "!short" : Convert.ToBase64String(WireMessage.Encode(frame.Message, frame.Bytes));
      } catch (Exception error) {
        return "!" + error.GetType().Name;
      }
    }
  }
}
