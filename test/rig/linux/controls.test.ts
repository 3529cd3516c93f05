// Controls that hold no plain text, judged by what the page or the app itself reports.
import { expect, it } from "vitest"
import * as L from "./support.ts"

const realInput = { config: { focusFallback: "allow" } }

const booking = `<form method="post"><select name="room" aria-label="Room"><option>Single<option disabled>Loft
<optgroup label="Large"><option>Double deluxe<option>Double</optgroup></select>
<input type="date" name="day" aria-label="Day"> <input type="time" name="at" aria-label="At"> <input type="range" name="tip" aria-label="Tip">
<div contenteditable aria-label="Code" id="plain">A1</div><input type="hidden" name="code">
<div contenteditable role="textbox" aria-multiline="true" aria-label="Note" id="rich">&#8203;</div><input type="hidden" name="note">
<button type="button" onclick="note.value = rich.innerText; code.value = plain.innerText; sure.showModal()">Review</button>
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
      Code: "B2",
      Note: "one\ntwo",
    }))
      expect(await client.act("type", { name, text, mode: "replace" })).toMatchObject({ confirmed: true })
    await client.act("click", { target: { name: "Review" } })
    await client.until({ kind: "element", target: { windowTitle: page.title }, match: { name: "Book" } })
    await client.act("click", { target: { name: "Book" } })
    await expect
      .poll(() => page.posts)
      .toMatchObject([
        {
          room: "Double",
          day: "2027-03-14",
          at: "21:30",
          tip: "35",
          code: expect.stringMatching(/^B2\s*$/),
          note: expect.stringMatching(/^one\s+two\s*$/),
        },
      ])
  },
)

// As a framework does, the page takes a field's text when it is left, and draws it anew at any other change.
const redrawn = `<input id="hours" aria-label="Hours" onchange="kept = value">
<input type="range" aria-label="Effort" oninput="redraw()"> <input type="checkbox" aria-label="Paid" oninput="redraw()">
<select aria-label="Rate" oninput="redraw()"><option>Low<option>High</select>
<script>kept = ""; redraw = () => fetch("/", { method: "POST", body: "hours=" + (hours.value = kept) })</script>`

it.for(["chromium", "firefox-esr"])("leaves a field in %s before another control changes", async (browser) => {
  const client = L.connect(realInput)
  const page = await L.servePage(redrawn)
  await client.launch(browser, L.browserArgs(browser, page.url), page.title, { name: "Rate" })
  const changes = [
    ["type", { name: "Effort", text: "40" }],
    ["type", { name: "Rate", text: "High" }],
    ["click", { name: "Paid" }],
  ] as const
  for (const [index, [tool, args]] of changes.entries()) {
    await client.act("type", { name: "Hours", text: `${index}` })
    await client.act(tool, args)
    await expect.poll(() => page.posts.at(-1)).toEqual({ hours: `${index}` })
  }
})

it("makes no double click of a click and the next click or drag", async () => {
  const client = L.connect(realInput)
  const page = await L.servePage(`<button style="width: 600px; height: 400px"
onmousedown="fetch('/', { method: 'POST', body: 'count=' + event.detail })">Pad</button>`)
  const { window } = await client.launch("chromium", L.browserArgs("chromium", page.url), page.title, { name: "Pad" })
  const click = { kind: "click", element: "Pad", modifiers: ["shift"] }
  const drag = { kind: "move", element: "Pad", drag: { toX: window.rect.x + 100, toY: window.rect.y + 300 } }
  await client.act("multi_action", { steps: [click, click, drag] })
  await expect.poll(() => page.posts.map(({ count }) => count)).toEqual(["1", "1", "1"])
})

it("sends no key while another app's menu is open, even under the window's own", async () => {
  const [first, second] = [L.connect(realInput), L.connect(realInput)]
  await L.openEditor(second, "", "featherpad")
  await L.openEditor(first)
  await first.act("click", { target: { name: "File", controlType: "MenuItem" } })
  await second.act("click", { target: { name: "Edit", controlType: "MenuItem" } })
  expect((await second.refused("key", { keys: "Down" })).message).toContain("an open menu of process")
})

it("clicks a tab that a page made itself, and says how to work its combo box", async () => {
  const client = L.connect()
  const page =
    await L.servePage(`<div role="combobox" aria-label="Class" aria-expanded="false" tabindex="0"><span>Economy</span></div>
<ul role="tablist"><li role="tab" aria-selected="false"><a href="#" style="display: block">Notes</a></ul>
<script>onclick = ({ target }) => { target.closest("li").ariaSelected = true; fetch("/", { method: "POST", body: "tab=Notes" }) }</script>`)
  await client.launch("chromium", L.browserArgs("chromium", page.url), page.title, { name: "Notes" })
  expect((await client.refused("type", { element: "Class", text: "First" })).message).toContain("Click it")
  expect(await client.act("click", { element: 'TabItem "Notes"' })).toMatchObject({ confirmed: true })
  await expect.poll(() => page.posts).toEqual([{ tab: "Notes" }])
})

it("picks from a list that LibreOffice calls modal", async () => {
  const client = L.connect()
  await client.launch("libreoffice", ["--calc"], "Calc", { name: "A1" })
  for (const element of ['MenuItem "Data"', "Validity"]) await client.act("click", { element })
  await client.until({ kind: "window", match: { title: "Validity" } })
  const target = { windowTitle: "Validity" }
  await client.call("screen_read", { target })
  await client.act("click", { element: 'ComboBox "Allow"' })
  await client.until({ kind: "element", target, match: { name: "Cell range" } })
  await client.act("click", { element: "Cell range" })
  await client.until({ kind: "element", target, match: { name: "Source" } })
})
