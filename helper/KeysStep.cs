using System.Linq;

namespace Farhand {
  /// A posted Ctrl changes no key state, so Ctrl+S would type an "s". Chords are a menu's command,
  /// real input or refused, all or none.
  static class KeysStep {
    public static Map Run(Scene scene, Map step) {
      var chords = step.List<Map>("chords");
      Map byMenu = scene.Background && chords.Count == 1 && IsCombination(chords[0]) ? Shortcuts.Run(scene, chords[0]) : null;
      if (byMenu != null) return byMenu;
      string objection = chords.Any(IsCombination)
        ? "a key combination cannot be sent in the background" : PostedInput.Objection(scene.Focus());
      if (scene.AlwaysReal || objection != null) {
        chords.ForEach(scene.Real(objection).Chord);
        return Outcome.Sent("hardware");
      }
      foreach (Map key in chords.Select(chord => chord.Child("key"))) {
        if (MenuBar.IsOpenIn(scene.Window)) {
          MenuBar.CloseIn(scene.Window);
          // The app knows of no open menu, and would take this Escape as meant for itself.
          if (key.Int("vk", 0) == Keys.Escape) continue;
        }
        Window receiver = scene.Focus();
        Scene.RequireUnblocked(receiver.Root);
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
