import { describe, expect, it } from "vitest"
import * as L from "./support.ts"

/** It posts what its form holds at each `input` or `change`, so a change that its scripts miss is missed here too. */
const form = `<form id="f">
<label>Grouped <select name="grouped"><optgroup label="G"><option>Red<option>Blue</optgroup></select></label>
<label>Front <select name="front"><optgroup label="G"><option>One<option>Two</optgroup></select></label>
<label>Scripted <select name="scripted"><optgroup label="G"><option>Oak<option>Elm</optgroup></select></label>
<label>Twins <select name="twins"><option value="1">A<option disabled>Off<option value="2">A</select></label>
<label>Firm <select name="firm" onchange="this.value = 'Yes'"><option>Yes<option>No</select></label>
<label>Many <select name="many" multiple><option>M1<option selected>M2<option>M3</select></label>
<label>Sets <select name="sets" multiple><optgroup label="S"><option>S1<option selected>S2</optgroup></select></label>
<label>Day <input type="date" name="day"></label>
<label>Chat <textarea name="chat"></textarea></label> <label>Next <input name="next"></label>
<button type="button" onclick="f.scripted.value = 'Elm'; tell()">Change</button></form><script>
let last, sent = 0
const tell = () => {
  const data = new FormData(f)
  const body = new URLSearchParams([...data.keys()].map((key) => [key, data.getAll(key)]).concat([["sent", sent]]))
  last = Promise.resolve(last).then(() => fetch("/", { method: "POST", body }))
}
f.oninput = f.onchange = tell
f.chat.onkeydown = (event) => event.key !== "Enter" || event.shiftKey || (sent++, tell(), false)
</script>`

const open = async (browser) => {
  const client = L.connect({ config: { allowHardwareInput: true } })
  const page = await L.servePage(form)
  const seen = await client.launch(browser, L.browserArgs(browser, page.url), page.title, { name: "Change" })
  const read = () => client.call("screen_read", { target: { windowTitle: page.title } })
  const holds = (fields) => expect.poll(() => page.posts.at(-1)).toMatchObject(fields)
  const confirms = async (tool, input, fields) => {
    expect((await client.act(tool, input)).shown).toContain("Done and confirmed")
    await holds(fields)
  }
  return { client, page, seen, read, holds, confirms }
}

const choosing = (box, text) => ({ element: `ComboBox "${box}"`, text })

it("confirms in Chromium only the choice that the page has, whoever changed it last", async () => {
  const { client, seen, read, holds, confirms } = await open("chromium")
  await confirms("type", choosing("Front", "Two"), { front: "Two" })
  await confirms("type", choosing("Front", "Two"), { front: "Two" })
  const cover = await L.openEditor(L.connect())
  await confirms("type", choosing("Grouped", "Blue"), { grouped: "Blue" })
  expect((await read()).shown).toContain('ComboBox "Grouped" ="Blue"')
  await confirms("click", { element: 'ListItem "Red"' }, { grouped: "Red" })
  await confirms("type", choosing("Grouped", "Red"), { grouped: "Red" })

  // Chromium tells nothing of this change.
  await client.act("click", { element: "Change" })
  await holds({ scripted: "Elm" })
  expect((await client.refused("click", { element: 'ListItem "Oak"', selectionMode: "add" })).code).toBe("UNSUPPORTED")
  await confirms("type", choosing("Scripted", "Oak"), { scripted: "Oak" })

  const twins = seen.elements.filter(({ name }) => name === "A")
  expect(twins.map(({ states }) => states.includes("selected"))).toEqual([true, false])
  const second = await client.act("click", { target: { elementId: twins[1].elementId } })
  expect(second).toMatchObject({ delivered: "uia", confirmed: true })
  await holds({ twins: "2" })
  expect(L.activeWindow()).toBe(cover.window.windowId)
})

describe.each(["chromium", "firefox-esr"])("in %s", (browser) => {
  it("confirms of lists, dates and texts only what the page's scripts got", async () => {
    const { client, page, read, confirms } = await open(browser)
    expect((await client.refused("type", choosing("Twins", "Off"))).message).toContain("is disabled")
    const tabbed = { element: 'Edit "Chat"', text: "a\tb" }
    for (const input of [
      tabbed,
      { ...tabbed, hardware: true },
      { element: 'Edit "Next"', text: "a\n", hardware: true },
    ])
      expect((await client.refused("type", input)).message).toContain("Nothing was typed")
    expect(page.posts).toEqual([])
    await confirms("type", { element: 'Edit "Chat"', text: "a\n\nb" }, { chat: "a\n\nb", sent: "0", next: "" })

    expect((await client.refused("type", choosing("Firm", "No"))).code).toBe("NOT_APPLIED")
    await read()
    await confirms("type", { ...choosing("Grouped", "Blue"), mode: "replace", hardware: true }, { grouped: "Blue" })

    const row = (name, selectionMode) => ({ element: `ListItem "${name}"`, selectionMode })
    await confirms("click", row("M3", "add"), { many: "M2,M3" })
    await confirms("click", row("M2", "remove"), { many: "M3" })
    await confirms("click", row("M1", "select"), { many: "M1" })
    await confirms("click", row("S1", "add"), { sets: "S1,S2" })
    await confirms("click", row("S1", "select"), { sets: "S1" })

    const day = (text) => ({ element: 'Edit "Day"', text })
    await confirms("type", day("02/29/2024"), { day: "2024-02-29" })
    const said = await client.act("type", day("02/29/2025")).then(({ shown }) => shown, String)
    expect(said).toMatch(/no such day|not confirmed/)
  })
})
