// Real keys under the states that a person leaves a keyboard in, judged by what xev says that it received.
import { expect, it, onTestFinished } from "vitest"
import * as L from "./support.ts"

const TEXT = "quiz Way 1,2 <@_|> é Яя"

const openXev = async () => {
  const client = L.connect({ config: { focusFallback: "allow" } })
  const title = crypto.randomUUID()
  const args = ["-c", `exec xev -name ${title} -event keyboard -event button > ${title}`]
  const { processId } = await client.call("app_launch", { name: "sh", args })
  L.endAfterTest(processId)
  await client.until({ kind: "window", match: { title } })
  await client.call("screen_shot", { target: { windowTitle: title } })
  onTestFinished(() => {
    L.xlib("press(SHIFT, 0); x.XkbLockModifiers(display, CORE, 255, 0); x.XkbLatchModifiers(display, CORE, 255, 0)")
    L.xlib("x.XkbLockGroup(display, CORE, 0)")
    L.sh("setxkbmap -option '' us")
  })
  const presses = () =>
    L.fileInHome(title)
      .toString()
      .match(/^KeyPress[^]*?\n\n|^KeyPress[^]*/gm) ?? []
  const typed = () =>
    presses()
      .map((press) => /XmbLookupString gives .* "(.*)"/.exec(press)?.[1] ?? "")
      .join("")
  return { ...client, processId, presses, typed }
}

it("types the text where the user's keyboard has a layout of its own, and leaves that whole", async () => {
  const { act, typed } = await openXev()
  const layout = () => L.sh(`xkbcomp -w 0 -i ${L.ownKeyboard()} $DISPLAY - | grep -A4 'key <AB1[01]>'`)
  L.sh(`setxkbmap -device ${L.ownKeyboard()} br`)
  L.xlib("press(SHIFT, 1); press(SHIFT, 0)")
  const before = layout()
  await act("type", { text: `a/b;c? ${TEXT}` })
  await expect.poll(typed).toBe(`a/b;c? ${TEXT}`)
  expect(layout()).toBe(before)
})

it("leaves the user in a layout that only their own keyboard has, as xorg.conf gives it", async () => {
  const { act, typed } = await openXev()
  const userTypes = () => L.xlib("press(38, 1); press(38, 0)")
  L.sh(`setxkbmap -device ${L.ownKeyboard()} us,gr,ru`)
  userTypes()
  L.xlib("x.XkbLockGroup(display, CORE, 2)")
  userTypes()
  await act("type", { text: TEXT })
  await act("key", { keys: "Shift+Q" })
  userTypes()
  await act("type", { text: "a" })
  userTypes()
  await expect.poll(typed).toBe(`aф${TEXT}Qфaф`)
})

it("sends nothing while Shift is held, latched or locked, and types the text under any other lock", async () => {
  const { act, refused, typed } = await openXev()
  const shift = [
    "press(SHIFT, %)",
    "x.XkbLatchModifiers(display, CORE, 1, %)",
    "x.XkbLockModifiers(display, CORE, 1, %)",
  ]
  for (const set of shift) {
    L.xlib(set.replace("%", "1"))
    expect((await refused("type", { text: "no" })).message).toContain("held down or locked")
    L.xlib(set.replace("%", "0"))
  }
  L.sh("setxkbmap de")
  const thirdLevel = 0x80
  L.xlib(`x.XkbLockModifiers(display, CORE, ${thirdLevel}, ${thirdLevel})`)
  await act("type", { text: TEXT })
  await expect.poll(typed).toBe(TEXT)
})

it("holds both modifiers of a chord whose two keys would switch the layout", async () => {
  const { act, presses } = await openXev()
  for (const [first, state] of [
    ["Ctrl", "0x5"],
    ["Alt", "0x9"],
  ]) {
    L.sh(`setxkbmap -option '' -option grp:${first.toLowerCase()}_shift_toggle us,ru`)
    await act("key", { keys: `${first}+Shift+S` })
    await expect.poll(() => presses().at(-1)).toContain(`state ${state}, keycode 39 (keysym 0x53, S)`)
  }
  expect(L.sh("xset q")).toMatch(/Group 2: +off/)
})

it("keeps a borrowed keycode until an app that answers no ping has got round to it", async () => {
  const { act, typed, processId } = await openXev()
  await act("type", { text: "a" })
  L.sh(`kill -STOP ${processId}`)
  // It goes on a second after the keycodes have been borrowed.
  L.startLinux([
    "sh",
    "-c",
    `for i in $(seq 300); do xmodmap -pke | grep -q U4F60 && break; sleep 0.02; done; sleep 1; kill -CONT ${processId}`,
  ])
  await act("type", { text: "你好" })
  await expect.poll(typed).toBe("a你好")
})
