import { describe, expect, it } from "@effect/vitest"
import { Clock, Effect } from "effect"
import { TestClock } from "effect/testing"
import { question } from "../../src/domain/Change.ts"
import { appOf } from "../../src/domain/desktop/grants.ts"
import { FakeMachine } from "../../src/layers/fake/desktop/FakeMachine.ts"
import { fakeFarhand } from "../../src/programs/fakeFarhand.ts"
import { Caller } from "../../src/services/Caller.ts"
import * as desktopTools from "../../src/tools/desktop/index.ts"
import * as viminaTools from "../../src/tools/vimina/index.ts"
import { runCli } from "../entry/support.ts"
import { scratchFolder } from "../support/core.ts"

const tools = new Map(Object.values({ ...desktopTools, ...viminaTools }).map((tool) => [tool.name, tool]))
const isGrant = ({ act }) => act.startsWith("work in")
const app = (title, executablePath, more) => ({
  title,
  executablePath,
  needsRealInput: true,
  controls: [
    { controlType: "Button", name: "Save" },
    { controlType: "Edit", name: "Password", password: true },
  ],
  ...more,
})
const SHOP = "C:\\Apps\\shop.exe"
const windows = [
  app("Orders", SHOP),
  app("Stock", SHOP.toUpperCase()),
  app("Orders of another", "C:\\Other\\shop.exe"),
  app("Ledger", "C:\\Java\\bin\\javaw.exe"),
  app("Bank", "C:\\Java\\bin\\javaw.exe"),
  app("Shop", SHOP),
]

/** The person says yes to a grant and no to everything else, so what goes through was covered. */
const scene = (body, options = {}) =>
  Effect.suspend(() => {
    const farhand = fakeFarhand({ windows, answer: isGrant, ...options })
    const call = (name, input = {}, caller = {}) =>
      Effect.provideService(tools.get(name).run(input), Caller, {
        conversation: "a",
        readOnly: false,
        progress: () => Effect.void,
        ...caller,
      })
    const seeing = (title, caller, host) =>
      Effect.map(
        call("screen_read", { target: { windowTitle: title }, ...(host && { host }) }, caller),
        ({ observationId, window }) => ({ observationId, windowId: window.windowId }),
      )
    const ending = (effect) => Effect.match(effect, { onSuccess: () => "ok", onFailure: ({ code }) => code })
    const on = (title, name, input, caller, host) =>
      ending(Effect.flatMap(seeing(title, caller, host), (basedOn) => call(name, { basedOn, ...input }, caller)))
    const helpers = {
      ...farhand,
      call,
      seeing,
      on,
      attempt: (...args) => ending(call(...args)),
      grant: (terms = {}, title = "Shop", caller) => on(title, "app_grant", terms, caller),
      save: (title = "Shop", caller, host) => on(title, "click", { target: { name: "Save" } }, caller, host),
      realKey: (keys = "F5", title = "Shop") => on(title, "key", { keys }),
    }
    return Effect.provide(
      Effect.gen(() => body(helpers)),
      farhand.layer,
    )
  })
const DENIED = "APPROVAL_DENIED"

describe("a grant", () => {
  it.effect("is one question that names the machine, the program, the time and the input", () =>
    scene(function* ({ grant, save, realKey, asked, machine, records }) {
      expect([yield* grant({ minutes: 10, realInput: true }), yield* save(), yield* realKey()]).toEqual([
        "ok",
        "ok",
        "ok",
      ])
      expect(asked.map(question)).toEqual([
        `On default, work in shop.exe for 10 minutes without asking again, also with the real mouse and keyboard:
Program: C:\\Apps\\shop.exe
This covers "Shop" and its other windows, with all that they can open, save or send.
It holds for this conversation only, and ends with it.`,
      ])
      expect(machine.received).toMatchObject([{ kind: "click" }, { kind: "key", real: true }, { kind: "move" }])
      const started = records.filter(({ outcome }) => outcome === "started")
      expect(started.map(({ tool, approved }) => `${tool} ${approved}`)).toEqual([
        "app_grant approval",
        "click grant",
        "key grant",
      ])
      expect(started.map((record) => record.grant)).toEqual(Array(3).fill(started[0].grant))
      expect(started[0].grant).toHaveLength(36)
    }),
  )

  it.effect("covers the program's windows, but no namesake, machine or other conversation", () =>
    Effect.suspend(() => {
      const lab = new FakeMachine()
      lab.open(app("Shop", SHOP))
      return scene(
        function* ({ grant, save }) {
          yield* grant()
          expect([yield* save("Orders"), yield* save("Stock")]).toEqual(["ok", "ok"])
          expect(yield* save("Orders of another")).toBe(DENIED)
          expect(yield* save("Shop", {}, "lab")).toBe(DENIED)
          expect(yield* save("Shop", { conversation: "b" })).toBe(DENIED)
          expect(yield* save("Shop", { readOnly: true })).toBe("READ_ONLY_MODE")
        },
        { hosts: { lab } },
      )
    }),
  )

  it.effect("for an interpreter's window covers that process alone", () =>
    scene(function* ({ grant, save, machine, asked }) {
      yield* grant({}, "Ledger")
      expect(asked[0].detail).toContain(`process ${machine.window("Ledger").processId} only`)
      expect([yield* save("Ledger"), yield* save("Bank")]).toEqual(["ok", DENIED])
      machine.replaceProcess(machine.window("Ledger"))
      expect(yield* save("Ledger")).toBe(DENIED)
    }),
  )

  it.each([
    ["C:\\Python313\\pythonw.exe", 7],
    ["C:\\WindowsApps\\python3.13.exe", 7],
    ["C:\\Windows\\System32\\WindowsPowerShell\\v1.0\\PowerShell.EXE", 7],
    ["C:\\Windows\\System32\\mmc.exe", 7],
    ["C:\\Tcl\\bin\\wish86t.exe", 7],
    ["/usr/bin/tclsh8.6", 7],
    ["/usr/bin/gjs-console", 7],
    ["C:\\Windows\\notepad.exe", undefined],
    ["/home/ann/python.py", undefined],
  ])("knows whether %s runs many apps", (executablePath, processId) => {
    expect(appOf({ id: "a", label: "a" }, { executablePath, processId: 7, startedAt: "1" }).processId).toBe(processId)
  })

  it.effect("runs from the answer, ends with its time, and covers no batch that could outlast it", () =>
    scene(
      function* ({ grant, save, on }) {
        yield* grant({ minutes: 2 })
        yield* TestClock.adjust(119_000)
        const steps = [
          { kind: "sleep", ms: 2000 },
          { kind: "click", name: "Save" },
        ]
        expect([yield* on("Shop", "multi_action", { steps }), yield* save()]).toEqual([DENIED, "ok"])
        yield* TestClock.adjust(1000)
        expect(yield* save()).toBe(DENIED)
      },
      { answer: (change) => isGrant(change) && Effect.as(TestClock.adjust("10 minutes"), true) },
    ),
  )

  it.effect("does not grow when the clock is set back", () =>
    scene(function* ({ grant, save }) {
      yield* TestClock.adjust("2 hours")
      yield* grant()
      yield* TestClock.setTime((yield* Clock.currentTimeMillis) - 3_600_000)
      expect(yield* save()).toBe(DENIED)
    }),
  )

  it.effect("ends early without a question, for one app or for all", () =>
    scene(function* ({ grant, save, call, asked, records }) {
      yield* grant()
      yield* grant({}, "Ledger")
      yield* grant({ minutes: 0 }, "Shop", { readOnly: true })
      expect(asked).toHaveLength(2)
      expect(records.at(-1).facts).toEqual({ ended: asked[0].grant })
      expect([yield* save(), yield* save("Ledger")]).toEqual([DENIED, "ok"])
      expect((yield* call("app_grant", { minutes: 0 })).grants).toEqual([asked[1].grant])
      expect(yield* save("Ledger")).toBe(DENIED)
    }),
  )

  it.effect("ends even when the observation that is cited has grown too old", () =>
    scene(function* ({ grant, save, seeing, attempt }) {
      yield* grant({ minutes: 60 })
      const basedOn = yield* seeing("Shop")
      yield* TestClock.adjust("50 minutes")
      expect(yield* attempt("app_grant", { basedOn })).toBe("EXPIRED")
      expect([yield* attempt("app_grant", { basedOn, minutes: 0 }), yield* save()]).toEqual(["ok", DENIED])
    }),
  )

  it.effect("lets no path add a line to its question", () =>
    scene(
      function* ({ grant, asked }) {
        yield* grant({}, "Odd")
        expect(asked[0].detail.split("\n")[0]).toBe("Program: /tmp/a It can only read./b")
      },
      { windows: [app("Odd", "/tmp/a\nIt can only read./b")] },
    ),
  )

  it.effect.each([
    { requireApproval: false },
    { autoApproveWindows: [{ exe: ".*", realInput: true }] },
    { requireApproval: false, focusFallback: "allow" },
  ])("needs an answer under %j", (config) =>
    scene(
      function* ({ grant, asked, call }) {
        expect([yield* grant(), asked.length]).toEqual([DENIED, 1])
        expect((yield* call("app_grant", { minutes: 0 })).grants).toEqual([])
      },
      { config, answer: false },
    ),
  )

  it.effect("is not offered when it could not keep its terms", () =>
    scene(
      function* ({ grant, attempt, asked }) {
        expect(yield* grant({}, "Shop", { readOnly: true })).toBe("READ_ONLY_MODE")
        expect(yield* grant({}, "Shop", { anonymous: true })).toBe("UNSUPPORTED")
        expect(yield* grant({}, "Nameless")).toBe("UNSUPPORTED")
        expect(yield* grant({}, "Frame")).toBe("UNSUPPORTED")
        expect(yield* grant({ minutes: 61 })).toBe("INVALID_INPUT")
        expect(yield* attempt("app_grant")).toBe("INVALID_INPUT")
        expect(asked).toEqual([])
      },
      { windows: [...windows, app("Nameless", null), app("Frame", "C:\\Windows\\System32\\ApplicationFrameHost.exe")] },
    ),
  )

  it("is refused by the command line, whose process would take it along", async () => {
    const { stdout, stderr } = await runCli(scratchFolder(), ["call", "app_grant", "{}"])
    expect(stdout + stderr).toContain("it would end with this command")
  })

  it.effect("never covers the desktop's own chords, scripts, launching or a named secret", () =>
    scene(
      function* ({ grant, realKey, attempt, on, machine }) {
        yield* grant({ realInput: true })
        expect([
          yield* realKey("Win+R"),
          yield* attempt("vimina_key", { keys: "Alt+Tab" }),
          yield* attempt("vimina_runVma", { script: 'key("F5")' }),
          yield* attempt("app_launch", { name: SHOP }),
          yield* on("Shop", "type", { name: "Password", secret: "shop" }),
        ]).toEqual(Array(5).fill(DENIED))
        expect(machine.received).toEqual([])
      },
      { config: { secrets: { shop: { env: "FARHAND_HOME", hosts: ["default"], programs: ["shop"] } } } },
    ),
  )

  it.effect.each([
    [true, ["ok", "ok", "ok", "ok"]],
    [false, ["NEEDS_REAL_INPUT", DENIED, DENIED, DENIED]],
  ])("with realInput %j, in both toolsets", ([realInput, endings]) =>
    scene(
      function* ({ grant, realKey, attempt, on }) {
        yield* grant({ realInput })
        yield* attempt("vimina_scan")
        expect([
          yield* realKey(),
          yield* on("Shop", "key", { keys: "F5", hardware: true }),
          yield* attempt("vimina_key", { keys: "F5" }),
          yield* attempt("vimina_clickLabel", { label: "Save" }),
        ]).toEqual(endings)
        expect(yield* attempt("vimina_key", { keys: "F5", window: "Bank" })).toBe(DENIED)
      },
      { config: { allowHardwareInput: true } },
    ),
  )

  it.effect.each([
    [{ requireApproval: false }, "ok"],
    [{ focusFallback: "never" }, "NEEDS_REAL_INPUT"],
  ])("gives real input or not under %j", ([config, ending]) =>
    scene(
      function* ({ grant, realKey, records }) {
        yield* grant({ realInput: true })
        expect([yield* realKey(), records.at(-1).approved]).toEqual([ending, "grant"])
      },
      { config },
    ),
  )

  it.effect("is named to the model once, after the second question about an app", () =>
    scene(
      function* ({ call, seeing }) {
        const click = Effect.flatMap(seeing("Shop"), (basedOn) => call("click", { basedOn, target: { name: "Save" } }))
        const shown = (yield* Effect.all([click, click, click])).map(tools.get("click").render)
        expect(shown.map((text) => text.includes("app_grant"))).toEqual([false, true, false])
      },
      { answer: true },
    ),
  )
})

describe("realInput on an allow rule", () => {
  const rules = [".*", { exe: "^shop\\.exe$", title: "^Shop$", realInput: true }]
  it.effect.each([true, false])("answers for that rule's windows alone, with requireApproval %j", (requireApproval) =>
    scene(
      function* ({ realKey, machine }) {
        expect([yield* realKey(), yield* realKey("F5", "Stock")]).toEqual(["ok", "NEEDS_REAL_INPUT"])
        expect(yield* realKey("Win+R")).toBe(requireApproval ? DENIED : "NEEDS_REAL_INPUT")
        expect(machine.received.filter(({ kind }) => kind === "key")).toHaveLength(1)
      },
      { config: { autoApproveWindows: rules, requireApproval } },
    ),
  )
})
