import { Struct } from "effect"
import { describe, expect, it } from "vitest"
import { masked, MASKS } from "../../src/domain/fleet/verdict/masks.ts"
import { chance, judged, PLATFORMS, rootOf } from "./support/records.ts"

const alike = (a, b, request = {}) =>
  judged(
    [
      { name: "a", stdout: a },
      { name: "b", stdout: b },
    ],
    request,
  )
const across = (mac, win, request = {}) =>
  judged(
    [
      { name: "mac", os: "macos", stdout: mac },
      { name: "win", os: "windows", stdout: win },
    ],
    request,
  )

describe("masks", () => {
  it.each([
    ["one\r\ntwo\r\n\r\n", "one\ntwo\n", ["line endings"]],
    ["\x1b[32mok\x1b[0m \x1b]8;;http://x\x07link", "ok link", ["colour codes"]],
    ["at /home/dev/src/a/lib.js:3", "at /home/dev/src/b/lib.js:3", ["project root"]],
    ["took 12ms, 1.5 s, 1m 3s", "took 340.2ms, 900 ms, 59 seconds", ["durations"]],
    ["ℹ duration_ms 141.95\n  duration_ms: 1.5", "ℹ duration_ms 99\n  duration_ms: 0.27", ["durations"]],
    ["  ✓ adds (45ms)\n", "  ✓ adds\n", ["durations"]],
    [
      "Duration  451ms (transform 43%, import 26%)",
      "Duration  1.20s (import 50%, transform 12%, tests 9%)",
      ["durations"],
    ],
    ["Duration  451ms (transform 20ms, setup 0ms)", "Duration  1.2s (transform 1.01s, setup 3ms)", ["durations"]],
    ["[2027-01-02T08:08:27.787Z] at 08:08:27", "[2027-01-02T09:10:00+01:00] at 9:10:00 AM", ["timestamps"]],
    ["2027-01-02 08:08:27,123 INFO up", "2027-01-02 08:08:29,004 INFO up", ["timestamps"]],
    [
      "Sat Jan 02 2027 08:00:01 GMT+0000 (Coordinated Universal Time)",
      "Sun Jan 03 2027 00:00:01 GMT+0800 (中国标准时间)",
      ["timestamps"],
    ],
    ["\x1b[1mat 08:00:00 in 5ms", "\x1b[1mat 08:00:00 in 6ms", ["durations"]],
    ["(node:15958) Warning: old", "(node:71) Warning: old", ["process ids"]],
    ["Time:        1.2 s, estimated 2 s", "Time:        0.91 s", ["durations"]],
    ["===== 3 passed in 9.99s =====", "== 3 passed in 65.12s (0:01:05) ===", ["timestamps", "durations"]],
    ["✓ returns the result 3ms", "✓ returns the result 4ms", ["durations"]],
    ["cloned 2024-03-01 10:02:11", "cloned 2024-05-09 16:40:57", ["timestamps"]],
    ["[00:00:09.10] a\n[00:00:09.20] b", "[00:00:09.05] a\n[00:00:09.10] b", ["timestamps"]],
    ...[
      "ok  \tpkg/a\t0.0#3s",
      "--- PASS: TestA (0.#s)",
      "Finished `test` profile in #.2s",
      "[INFO] Total time:  #.2 s",
      "  Passed A.B [# ms]",
      "1/1 Test: a ....   Passed    0.# sec",
      "0.#s call     test_a.py::test_b",
      " ✓ a.test.ts (3 tests) #ms",
      "BUILD SUCCESSFUL in #s",
      "added 3 packages in #s",
      "real\t0m0.#1s",
      "parse: #.2ms",
      "GET / 200 #.123 ms - 12",
      "app:db connect +#ms",
      "time=#ms",
      "耗时 #ms",
      "Elapsed: #ms",
      "3 passing (#ms)",
      "exited after # seconds",
    ].map((form) => [form.replace("#", "41"), form.replace("#", "42"), ["durations"]]),
    ["/home/dev/src/a in 5ms", "/home/dev/src/a in 6ms", ["durations"]],
  ])("%j equals %j", (a, b, masks) =>
    expect(alike(a, b)).toMatchObject({ status: "consistent", masks, outputs: [{ labels: ["a", "b"] }] }),
  )

  it.each([
    "# passed",
    "# skipped",
    "# sec-tors",
    "# m",
    "# us",
    "abc#s",
    "v1.2.#",
    "0:#",
    "a.js:12:#",
    "00:11:#:33:44:55",
    "20#-01-02",
    "(# tests)",
    "2027-01-02 08:08:27,#0",
    "2027-01-02T08:08:27Z,#",
    "/home/dev/src/a#",
    "#%",
    "Duration 5ms (# tests)",
    "# 5ms",
    "#,5ms",
    "5ms #",
    "pid #",
  ])("keeps the number in %j", (form) => {
    expect(across(form.replace("#", "41"), form.replace("#", "42")).status).toBe("divergent")
  })

  it.each([
    ["timeout=5s", "timeout=6s"],
    ['{"requestTimeout": "30s"}', '{"requestTimeout": "60s"}'],
    ["Result: 1m 3s", "Result: 1m 4s"],
    ["expected: 08:00:00", "expected: 09:00:00"],
    ["41ms", "42ms"],
    ["done in 3ms\n1m 30s", "done in 4ms\n90s"],
    ["backoff: 200ms 400ms", "backoff: 200ms 800ms"],
    ["half of it is 1.5 s", "half of it is 2.5 s"],
    ["expires in 30s", "expires in 60s"],
    ["retrying after 5 seconds", "retrying after 6 seconds"],
    ["opens at 09:05:00", "opens at 17:05:00"],
    ["2027-01-02T09:05:00Z", "2027-01-03T01:05:00Z"],
    ["the 1980s", "the 1990s"],
    ["2020-01-01T00:00:00.000Z", "2019-12-31T16:00:00.000Z"],
    ["due 2020-06-01 12:00:00 at 08:08:27", "due 2020-06-01 17:45:00 at 08:08:28"],
    ["Thu Jan 01 1970 00:00:00 GMT+0000", "Thu Jan 01 1970 00:00:00 GMT+0800"],
  ])("keeps the computed time in %j", (a, b) => expect(alike(a, b).status).toBe("divergent"))

  it("says so when only durations that may be results differ", () => {
    expect(alike("a 41ms", "a 42ms").notes).toEqual([expect.stringContaining("differs only in durations")])
    expect(alike("a 41ms", "b 42ms").notes).toEqual([])
  })

  it("never hides 41 against 42, whatever sits next to it", () => {
    const { pick, text } = chance(3)
    const gaps = [" ", "\n", "\t", ", ", "=", "(", ")", " - ", "\x1b[0m ", " / ", '"', ": "]
    for (let round = 0; round < 300; round++) {
      const noise = (os, name) => [
        os,
        PLATFORMS[os].node,
        PLATFORMS[os].home,
        PLATFORMS[os].temp,
        rootOf(os, name),
        PLATFORMS[os].platform.arch,
        `took ${name.length * round}ms`,
        `in 1m 2.${round}s`,
        `08:08:2${name.length}`,
        `2027-01-02T08:08:27.${round}Z`,
        os === "windows" ? "a\\b" : "a/b",
        "\x1b[31m",
        "duration_ms 7",
      ]
      const [ours, theirs] = [noise("macos", "mac"), noise("windows", "win")]
      const slots = ours.map((_, place) => `<${place}>${pick(gaps)}`)
      const form = `${text(slots, 3)}#${pick(gaps)}${text(slots, 3)}`
      const [mac, win] = [ours, theirs].map((values) => form.replace(/<(\d+)>/g, (_, place) => values[place]))
      const compare = pick(["text", "lines"])
      expect(across(mac.replace("#", "41"), win.replace("#", "42"), { compare }).status, form).toBe("divergent")
      expect(across(mac.replace("#", "41"), win.replace("#", "41"), { compare }).status, form).not.toBe("divergent")
    }
  })

  it("tells a printed placeholder from a masked value", () =>
    expect(alike("‹duration›", "5ms").status).toBe("divergent"))

  it("leaves out the masks that a W2M policy turns off", () => {
    expect(alike("a\r\n", "a\n", { compare_policy: { normalize_crlf: false } }).status).toBe("divergent")
  })

  it.each(["1", "1.", "\r", "\n", " ", "\x1b[", "\x1b]", " (", "0:", "\\", " (a 1s, ", "1m ", "1s ", "1s\n"])(
    "gets through a megabyte of %j",
    (piece) => {
      expect(masked(`${piece.repeat(2 ** 20 / piece.length)}é41`, ["C:\\p"], MASKS).text.endsWith("41")).toBe(true)
    },
  )
})

describe("platforms", () => {
  it.each([
    ["/Users/dev/src/mac/lib/x.js", "c:\\users\\dev\\src\\win\\lib\\x.js", ["project root", "separators"]],
    ['{"at":"/Users/dev/src/mac/x"}', '{"at":"C:\\\\Users\\\\dev\\\\src\\\\win\\\\x"}', ["project root", "separators"]],
    ["darwin-arm64 node v22.19.0", "win32-x64 node v24.3.0", ["OS names", "architecture names", "node versions"]],
    [
      "/Users/dev and /var/folders/zz/T",
      "C:\\Users\\dev and C:\\Users\\dev\\AppData\\Local\\Temp",
      ["home folders", "temp folders"],
    ],
    ["sep: / delimiter: :", "sep: \\ delimiter: ;", ["separators"]],
    ["bin:lib/1/2 logs/2024/01 2024/01/a.md", "bin;lib\\1\\2 logs\\2024\\01 2024\\01\\a.md", ["separators"]],
    ["https://r.invalid/darwin/x to a/b", "https://r.invalid/win32/x to a\\b", ["OS names", "separators"]],
    ["  ✓ adds", "  √ adds", ["check marks"]],
    ["runs on darwin or win32; this is darwin", "runs on darwin or win32; this is win32", ["OS names"]],
  ])("explain %j against %j", (mac, win, masks) =>
    expect(across(mac, win)).toMatchObject({ status: "divergent-platform", masks }),
  )

  it("even out a root in a file URL", () => {
    expect(across("file:///Users/dev/src/mac/x.js", "file:///C:/Users/dev/src/win/x.js").status).toBe("consistent")
  })

  it.each([
    ["win32", "darwin"],
    ["v22.19.0", "v24.3.1"],
    ["a\\b", "a/b"],
    ["darwin", "x64"],
    ["22", "24"],
    ["darwin", "win32\nmore"],
    ["7/2", "7\\2"],
    ["x=7 / 2.", "x=7 \\ 2."],
    ["on 1/2/2027", "on 1\\2\\2027"],
    ["at 12:30", "at 12;30"],
    ["error: x", "error; x"],
    ["GET https://r.invalid/api/users", "GET https://r.invalid/api\\users"],
    ["ratio:7/2", "ratio:7\\\\2"],
  ])("do not explain %j against %j", (mac, win) => expect(across(mac, win).status).toBe("divergent"))

  it.each(["/", "1/", "1", "a:", "https:"])("get through a long line of %j", (piece) => {
    expect(
      across(`${piece.repeat(2 ** 15 / piece.length)} 41`, `${piece.repeat(2 ** 15 / piece.length)} 42`).status,
    ).toBe("divergent")
  })

  it("do not bury a real difference in the diff", () => {
    const log = (separator, total) =>
      `${Array.from({ length: 900 }, (_, line) => `ok test${separator}${line}.js\n`).join("")}total ${total}`
    expect(across(log("/", 41), log("\\", 42)).differences).toMatchObject([
      {
        values: { "id-mac": "total 41", "id-win": "total 42" },
        diffs: [{ unified: "@@ -899,3 +899,3 @@\n ok test/898.js\n ok test/899.js\n-total 41\n+total 42\n" }],
      },
    ])
  })

  it("excuse nothing between two machines of one platform", () => {
    const machines = [
      { name: "a", os: "macos", stdout: "x/y" },
      { name: "b", os: "windows", stdout: "x\\y" },
      { name: "c", os: "windows", stdout: "x/y" },
    ]
    expect(judged(machines).status).toBe("divergent")
  })
})

describe("compare", () => {
  it("lines ignores order, not counts", () => {
    expect(alike("a\nb\n", "b\na\n")).toMatchObject({
      status: "divergent",
      notes: [expect.stringContaining('compare to "lines"')],
    })
    expect(alike("a\nb\n", "b\na\n", { compare: "lines" }).status).toBe("consistent")
    expect(alike("a\nb\nb", "a\na\nb", { compare: "lines" }).status).toBe("divergent")
    expect(across("a/z\naZ", "aZ\na\\z", { compare: "lines" }).status).toBe("divergent-platform")
  })

  it("exit_code ignores the text and still shows it", () => {
    expect(alike("41", "42", { compare: "exit_code" })).toMatchObject({
      status: "consistent",
      outputs: [{ stdout: "41" }, { stdout: "42" }],
    })
  })

  it("covers stderr, with the same masks", () => {
    const warned = (a, b) =>
      judged([
        { name: "a", stderr: a },
        { name: "b", stderr: b },
      ])
    expect(warned("done in 3ms", "done in 4ms").status).toBe("consistent")
    expect(warned("41", "42").differences).toMatchObject([{ field: "stderr" }])
  })

  it("names each machine's value and shows a diff", () => {
    expect(alike("start\ntotal 41 in 3ms\n", "start\ntotal 42 in 9ms\n").differences).toEqual([
      {
        field: "stdout",
        explained: false,
        values: { "id-a": "total 41 in ‹duration›", "id-b": "total 42 in ‹duration›" },
        diffs: [
          {
            from: "a",
            to: "b",
            unified: "@@ -1,2 +1,2 @@\n start\n-total 41 in ‹duration›\n+total 42 in ‹duration›\n",
          },
        ],
      },
    ])
  })

  it("finds a difference far along one line, and shows both sides of a total change", () => {
    const long = (value) => `${"x".repeat(50_000)} ${value} ${"y".repeat(50_000)}`
    expect(alike(long(41), long(42)).differences[0].values["id-b"]).toContain(" 42 ")
    const { unified } = alike("a\n".repeat(5000), "b\n".repeat(5000)).differences[0].diffs[0]
    expect(unified).toMatch(/^-a$[^]*^\+b$/m)
    expect(unified.length).toBeLessThan(5000)
  })

  it("compares secrets and shows none", () => {
    const report = alike("token=hunter41", "token=hunter42")
    expect(report.status).toBe("divergent")
    expect(JSON.stringify(report)).not.toContain("hunter")
  })
})

describe("output that is not all there", () => {
  const huge = (middle, end = "\n") => `${`line${end}`.repeat(300_000)}${middle}${end}${`line${end}`.repeat(300_000)}`

  it("is equal only by a hash of all of it", () => {
    const [a, b] = [huge(41), huge(42)]
    expect(alike(a, b)).toMatchObject({
      status: "divergent",
      notes: [expect.stringContaining("only hashes were compared")],
    })
    expect(alike(a, huge(41, "\r\n")).status).toBe("consistent")
  })

  it("is compared raw when it does not decode", () => {
    expect(alike([0xc4, 0x41], [0xc5, 0x41]).status).toBe("divergent")
    expect(alike([0xc4, 0x41], [0xc4, 0x41]).status).toBe("consistent")
  })

  it("is equal as text across code pages", () => {
    expect(
      judged([
        { name: "mac", stdout: "你好" },
        { name: "win", stdout: [0xc4, 0xe3, 0xba, 0xc3], encoding: "gbk" },
      ]).status,
    ).toBe("consistent")
  })
})

describe("W2M agents", () => {
  const edit = (envelope) => ({
    ...Struct.omit(envelope, ["stdout", "stderr", "facts", "changed_paths"]),
    stdout_head: envelope.stdout_tail,
  })
  const old = (a, b) =>
    judged([
      { name: "a", stdout: a, edit },
      { name: "b", os: "windows", stdout: b, edit },
    ]).status
  const filler = "line\n".repeat(2000)

  it("get the masks on short output", () => {
    expect([old("ok 3ms\n", "ok 4ms\r\n"), old("linux", "win32"), old("41", "42")]).toEqual([
      "consistent",
      "divergent-platform",
      "divergent",
    ])
  })

  it("are not believed on equal excerpts", () => {
    expect(old(`41${filler}`, `42${filler}`)).toBe("divergent")
    expect(old(filler, filler.replaceAll("\n", "\r\n"))).toBe("consistent")
    expect(old([0xc4, 0x41], [0xc5, 0x41])).toBe("divergent")
  })

  it("can be compared with ours", () => {
    expect(
      judged([
        { name: "a", stdout: "ok 3ms", edit },
        { name: "b", stdout: "ok 9ms" },
      ]).status,
    ).toBe("consistent")
  })
})
