using System;
using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  /// An error of the protocol. Tags and fields are those of src/domain/desktop/errors.ts.
  sealed class Fault : Exception {
    public readonly string Tag;
    public readonly Map Wire;

    public Fault(string tag, string detail) : base(detail) {
      Tag = tag;
      Wire = new Map { { "_tag", tag }, { "detail", detail } };
    }

    public Fault With(string field, object value) {
      Wire.With(field, value);
      return this;
    }

    public static Fault From(Exception error) { return error as Fault ?? Failed(error.GetBaseException().Message); }
    public static Fault Failed(string detail) { return new Fault("HelperFailed", detail); }
    public static Fault Stale(string reason, string detail) {
      return new Fault("StaleObservation", detail).With("reason", reason);
    }
    public static Fault NotFound(string reason, string detail) {
      return new Fault("NotFound", detail).With("reason", reason);
    }
    public static Fault Unsupported(string detail) { return new Fault("Unsupported", detail); }
    public static Fault NeedsRealInput(string detail) { return new Fault("NeedsRealInput", detail); }
    public static Fault InputBlocked(string detail) { return new Fault("InputBlocked", detail); }
    public static Fault NotApplied(string detail) { return new Fault("NotApplied", detail); }
    public static Fault Timeout(string detail) { return new Fault("HelperTimeout", detail); }
    public static Fault UnknownOutcome(string detail) { return new Fault("UnknownOutcome", detail); }

    public static Fault Ambiguous<T>(string detail, IEnumerable<T> matches, Func<T, string> key, Func<T, string> describe) {
      var listed = matches.Take(20).Select(match => new Map { { "key", key(match) }, { "description", describe(match) } });
      return new Fault("Ambiguous", detail).With("matches", listed.ToList());
    }
  }
}
