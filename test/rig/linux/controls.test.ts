// Controls that hold no plain text, judged by what the page or the app itself reports.
import { expect, it } from "vitest"
import * as L from "./support.ts"

const realInput = { config: { focusFallback: "allow" } }

const booking = `<form method="post"><select name="room" aria-label="Room"><option>Single<option disabled>Loft
<optgroup label="Large"><option>Double deluxe<option>Double</optgroup></select>
<input type="date" name="day" aria-label="Day"> <input type="time" name="at" aria-label="At"> <input type="range" name="tip" aria-label="Tip">
<div contenteditable role="textbox" aria-multiline="true" aria-label="Note" id="rich">&#8203;</div><input type="hidden" name="note">
<button type="button" onclick="note.value = rich.innerText; sure.showModal()">Review</button>
<dialog id="sure"><button>Book</button></dialog></form>`

it.for(["chromium", "firefox-esr"])(
  "fills in a date, a choice, a slider and rich text in %s, which survives their going",
  async (browser) => {
    const client = L.connect(realInput)
    const page = await L.servePage(booking)
    await client.launch(browser, L.browserArgs(browser, page.url), page.title, { name: "Review" })
    expect((await client.refused("type", { name: "Day", text: "2027-03-14" })).message).toContain("mm/dd/yyyy")
    for (const [name, text] of Object.entries({
      Room: "Double",
      Day: "03/14/2027",
      At: "09:30 PM",
      Tip: "35",
      Note: "one\ntwo",
    }))
      expect(await client.act("type", { name, text, mode: "replace" })).toMatchObject({ confirmed: true })
    await client.act("click", { target: { name: "Review" } })
    await client.until({ kind: "element", target: { windowTitle: page.title }, match: { name: "Book" } })
    await client.act("click", { target: { name: "Book" } })
    await expect
      .poll(() => page.posts)
      .toMatchObject([
        { room: "Double", day: "2027-03-14", at: "21:30", tip: "35", note: expect.stringMatching(/^one\s+two\s*$/) },
      ])
  },
)

/** A GTK 4 window with an entry that hides "hunter2", and a small label inside much padding. */
const gtk4Form = `import ctypes as c
lib = c.CDLL("libgtk-4.so.1")
def gtk(name, *args):
    call = getattr(lib, name if name.startswith("g_") else "gtk_" + name)
    call.restype = c.c_void_p
    return c.c_void_p(call(*args))
gtk("init")
style = gtk("css_provider_new")
gtk("css_provider_load_from_string", style, b"window > box { padding: 30px }")
window, box, name, pin = gtk("window_new"), gtk("box_new", 1, 0), gtk("entry_new"), gtk("entry_new")
gtk("style_context_add_provider_for_display", gtk("widget_get_display", window), style, 800)
gtk("entry_set_visibility", pin, 0)
gtk("editable_set_text", pin, b"hunter2")
for each in name, pin, gtk("label_new", b"Small"): gtk("box_append", box, each)
gtk("window_set_child", window, box)
gtk("window_set_title", window, b"Padded form")
gtk("window_present", window)
while True: gtk("g_main_context_iteration", None, 1)`

it("reads a GTK 4 entry but not a hidden one, and does not click where it could miss", async () => {
  const client = L.connect(realInput)
  const seen = await client.launch("python3", [L.writeInHome("form.py", gtk4Form)], "Padded form", { name: "Small" })
  expect(seen.shown).toContain("password]")
  expect(JSON.stringify(seen)).not.toContain("hunter2")
  const typed = await client.act("type", { element: /(e\d+) Edit/.exec(seen.shown)[1], text: "Zoë" })
  expect(typed).toMatchObject({ confirmed: true })
  expect((await client.refused("click", { element: "Small" })).message).toContain("too roughly")
})

it("sends no key while another app's menu is open, even under the window's own", async () => {
  const [first, second] = [L.connect(realInput), L.connect(realInput)]
  await L.openEditor(second, "", "featherpad")
  await L.openEditor(first)
  await first.act("click", { target: { name: "File", controlType: "MenuItem" } })
  await second.act("click", { target: { name: "Edit", controlType: "MenuItem" } })
  expect((await second.refused("key", { keys: "Down" })).message).toContain("an open menu of process")
})
