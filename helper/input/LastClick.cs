using System;

namespace Farhand {
  /// A press soon after a click at the same place would make a double click of the two, which opens a file or a row.
  static class LastClick {
    const int SM_CXDOUBLECLK = 36, SM_CYDOUBLECLK = 37, MarginMs = 30;
    static Spot? place;
    static int time;

    public static void Note(Spot point) {
      place = point;
      time = Environment.TickCount;
    }

    public static void WaitOut(Spot point) {
      if (place == null || Math.Abs(point.X - place.Value.X) > User.GetSystemMetrics(SM_CXDOUBLECLK)
        || Math.Abs(point.Y - place.Value.Y) > User.GetSystemMetrics(SM_CYDOUBLECLK)) return;
      long left = User.GetDoubleClickTime() + MarginMs - (long)unchecked((uint)(Environment.TickCount - time));
      if (left > 0) Call.Sleep((int)left);
    }
  }
}
