// What a desktop round does, and what the sample app and the disk must show afterwards.
import { chmodSync, readdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { expect } from "vitest"
import { waitFor } from "../../support/index.ts"
import { settled } from "./faultRun.ts"

export const BUTTONS = 40

/** The endings that tell a model to look before it repeats. Any other error promises that nothing was done. */
const MAY_HAVE_ACTED = ["ABORTED", "UNKNOWN_OUTCOME"]

/** A call that was denied or left no audit record must not have acted, whatever it says. */
const allowedIn = ({ denied, unrecorded }, times) => (denied || unrecorded ? times.filter((each) => each === 0) : times)

export const shiftIsDown = (app) => app.events().findLast(({ key }) => key === 16)?.event === "keyDown"

/** `toRemotePath` gives the name on the rig of a file in `folder`. */
export const desktopJobs = ({ call, asked }, app, folder, toRemotePath) => {
  // Each press goes to a button of its own, so one that lands rounds later is still put down to its call.
  const presses = new Map()
  let next = 0
  const pressesOf = (button, clicks = app.clicks()) => clicks.filter((control) => control === `button${button}`).length
  const takeButton = () => {
    const button = (next++ % BUTTONS) + 1
    presses.delete(button)
    const before = pressesOf(button)
    return {
      name: `Button ${button}`,
      allow: (counts, round) => presses.set(button, { before, counts, round: round.number }),
    }
  }
  const timesFor = ({ error, code }, round) =>
    allowedIn(round, !error ? [1] : MAY_HAVE_ACTED.includes(code) ? [0, 1] : [0])
  const observe = async () => ({
    observationId: (await call("screen_read", { target: { windowId: app.windowId } })).observationId,
    windowId: app.windowId,
  })
  const face = () => call("vimina_activate", { title: app.title }).then(() => call("vimina_scan", { title: app.title }))

  /** A job that is one call which presses one button. */
  const pressing = (weight, prepare, tool, input, times = timesFor) => ({
    weight,
    prepare,
    play: (_roll, round, prepared) => {
      const button = takeButton()
      return {
        ending: settled(call(tool, input(button.name, prepared), round.signal)),
        check: (ending) => button.allow(times(ending, round), round),
      }
    },
  })

  const jobs = {
    click: pressing(5, observe, "click", (name, basedOn) => ({ basedOn, target: { name } })),
    vimina_clickLabel: pressing(2, face, "vimina_clickLabel", (label) => ({ label })),
    vimina_runVma: pressing(
      2,
      face,
      "vimina_runVma",
      (name) => ({ script: `keyDown("Shift")\nsleep(30)\nkeyUp("Shift")\nclickLabel("${name}")\nkeyDown("Shift")` }),
      ({ output }, round) => allowedIn(round, output?.success ? [1] : [0, 1]),
    ),
    multi_action: {
      weight: 3,
      prepare: observe,
      play: (_roll, round, basedOn) => {
        const buttons = [takeButton(), takeButton(), takeButton()]
        const steps = buttons.flatMap(({ name }) => [
          { kind: "click", name },
          { kind: "sleep", ms: 10 },
        ])
        const stepEnding = (step) => (step?.ok ? {} : { error: true, code: step?.code })
        return {
          ending: settled(call("multi_action", { basedOn, steps }, round.signal)),
          check: (ending) =>
            buttons.forEach(({ allow }, index) =>
              allow(timesFor(ending.output ? stepEnding(ending.output.steps[2 * index]) : ending, round), round),
            ),
        }
      },
    },
    "app_grant, then a click under it": {
      weight: 3,
      prepare: observe,
      play: (_roll, round, basedOn) => {
        const button = takeButton()
        const before = asked.length
        let granted = false
        return {
          ending: settled(
            call("app_grant", { basedOn, minutes: 10 }, round.signal).then(() => {
              granted = true
              return call("click", { basedOn, target: { name: button.name } }, round.signal)
            }),
          ),
          check: async (ending) => {
            expect(ending.code, "a run that can give no grant checks none").not.toBe("UNSUPPORTED")
            button.allow(granted ? timesFor(ending, round) : [0], round)
            const { grants } = await call("app_grant", { minutes: 0 })
            const left = granted ? [1] : ending.code === "ABORTED" ? [0, 1] : [0]
            expect(allowedIn(round, left), "grants in force").toContain(grants.length)
            expect(asked.slice(before).filter(({ act }) => act.startsWith("click"))).toEqual([])
          },
        }
      },
    },
    "vimina_keyDown and keyUp": {
      weight: 3,
      prepare: face,
      play: (_roll, round) => {
        const key = (tool) => call(tool, { keys: "Shift" }, round.signal)
        const before = app.events("keyDown").length
        return {
          // A cancel between two calls reaches neither, so the second is made without it.
          ending: settled(
            key("vimina_keyDown")
              .then(() => sleep(60))
              .then(() => (round.signal.aborted ? call("vimina_keyUp", { keys: "Shift" }) : key("vimina_keyUp"))),
          ),
          check: async ({ error }) => {
            await app.state()
            expect(allowedIn(round, error ? [0, 1] : [1]), "times that the key went down").toContain(
              app.events("keyDown").length - before,
            )
          },
        }
      },
    },
    filesystem_push: {
      weight: 2,
      play: (_roll, round) => {
        const file = join(folder, `${round.number}.txt`)
        const contents = ["old", "new ".repeat(20_000)]
        writeFileSync(file, contents[0])
        chmodSync(file, 0o666)
        return {
          ending: settled(
            call("filesystem_push", { remotePath: toRemotePath(file), content: contents[1] }, round.signal),
          ),
          check: (ending) =>
            expect(timesFor(ending, round), "0 is the old file, 1 the new").toContain(
              contents.indexOf(readFileSync(file, "utf8")),
            ),
        }
      },
    },
  }

  /** Each round types characters of its own, which no keyboard layout has. */
  const typingJob = {
    weight: 3,
    prepare: face,
    play: (_roll, round) => {
      const characters = [0, 1, 2].map((index) => String.fromCodePoint(0x4e00 + 3 * round.number + index))
      return {
        ending: settled(call("vimina_input", { text: characters.join("") }, round.signal)),
        check: async (ending) => {
          await app.state()
          const got = app.events("char").flatMap(({ value }) => (characters.includes(value) ? [value] : []))
          expect(got, "each character at most once, in order").toEqual(characters.filter((each) => got.includes(each)))
          const times = timesFor(ending, round)
          if (!times.includes(0)) expect(got).toEqual(characters)
          if (!times.includes(1)) expect(got).toEqual([])
        },
      }
    },
  }

  const checkWitness = async () => {
    await app.state()
    const clicks = app.clicks()
    for (const [button, { before, counts, round }] of presses) {
      const times = pressesOf(button, clicks) - before
      if (!counts.includes(times)) presses.delete(button)
      expect(counts, `presses that round ${round} may have made`).toContain(times)
    }
  }

  /** What must hold after any round. `neighbour` is another client. */
  const afterwards = async (neighbour, checkMachine) => {
    await call("cursor_location")
    await checkWitness()
    await checkMachine()
    await waitFor("Shift to be released", () => !shiftIsDown(app), 20_000).catch(async (error) => {
      await call("vimina_keyUp", { keys: "Shift" })
      throw error
    })
    // A turn that the round left behind must not keep another client out.
    await neighbour.call("cursor_location")
    await neighbour.call("vimina_moveMouse", { x: 5, y: 5 })
  }
  return {
    jobs,
    typingJob,
    afterwards,
    strayFiles: () => readdirSync(folder).filter((name) => !/^\d+\.txt$/.test(name)),
  }
}
