using System.Linq;

namespace Farhand {
  /// A posted Ctrl changes no key state, so Ctrl+S would type an "s". Chords are a menu's command,
  /// real input or refused, all or none.
  static class KeysStep {
    public static Map Run(ActionContext context, Map step) {
      var chords = step.List<Map>("chords");
      Map byMenu = context.Background && chords.Count == 1 && IsCombination(chords[0]) ? Shortcuts.Run(context, chords[0]) : null;
      if (byMenu != null) return byMenu;
      string objection = chords.Any(IsCombination)
        ? "a key combination cannot be sent in the background" : PostedInput.Objection(context.Focus());
      if (context.AlwaysReal || objection != null) {
        chords.ForEach(context.Real(objection).Chord);
        return Outcome.Sent("hardware");
      }
      foreach (Map key in chords.Select(chord => chord.Child("key"))) {
        if (MenuBar.IsOpenIn(context.Window)) {
          MenuBar.CloseIn(context.Window);
          // The app knows of no open menu, and would take this Escape as meant for itself.
          if (key.Int("vk", 0) == Keys.Escape) continue;
        }
        Window receiver = context.Focus();
        ActionContext.RequireUnblocked(receiver.Root);
        if (key.Has("vk")) PostedInput.Key(receiver, key.Int("vk"));
        else PostedInput.Text(receiver, key.Text("char"));
        // The app turns a key into a character at the back of its queue, so the next key waits its turn.
        receiver.Drain();
      }
      return Outcome.Sent("posted");
    }

    static bool IsCombination(Map chord) {
      return Keys.Modifiers(chord).Count > 0 || Keys.AllModifiers.Contains(chord.Child("key").Int("vk", 0));
    }
  }
}
