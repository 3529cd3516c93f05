// Made-up secrets and ordinary ids in windows that have no tree, read as a model would read them.
import { createHash, randomUUID } from "node:crypto"
import { linuxInfo, spawnLinux, upLinux } from "../../scripts/rig/linux/instance.ts"
import { nearlyHolds } from "../../src/domain/desktop/ocr/likeness.ts"
import { plantedSecrets } from "../../test/secrets/planted.ts"
import { scratchHome, throughDsh } from "../desktop/callers.ts"
import type { Row } from "../measure.ts"

const TK = `
import sys, tkinter as tk
root = tk.Tk()
root.title(sys.argv[1])
box = tk.Text(root, font=(sys.argv[2], -int(sys.argv[3])), width=52, height=56, wrap="char")
box.insert("1.0", sys.argv[4])
box.pack()
root.mainloop()`

const inXterm =
  (...font: Array<string>) =>
  (title: string, text: string) => [
    "xterm",
    ...font,
    "-geometry",
    "52x56",
    "-T",
    title,
    "-hold",
    "-e",
    "printf",
    "%s\\n",
    text,
  ]
const inTk = (font: string, size: string) => (title: string, text: string) => [
  "python3",
  "-c",
  TK,
  title,
  font,
  size,
  text,
]

/** Each is narrow, so that the longer tokens wrap. */
const WINDOWS = [
  inXterm("-fa", "DejaVu Sans Mono", "-fs", "8"),
  inXterm("-fa", "DejaVu Sans Mono", "-fs", "11"),
  inTk("DejaVu Serif", "14"),
  inTk("WenQuanYi Micro Hei", "14"),
]

const ordinaryLines = (seed: number) => [
  `commit ${createHash("sha1").update(`${seed}`).digest("hex")}`,
  `id ${randomUUID()}`,
  `{${randomUUID().toUpperCase()}}`,
  "/usr/lib/x86_64-linux-gnu/libxkbcommon-x11.so.0",
  "C:\\Program Files (x86)\\MyApp\\Q3_Report_v2.xlsx",
  "Order 114-3941689-8772232, ref PO-7K2X9QW4",
  "at XMLHttpRequest.onReadyStateChange (app.js:12)",
  "Invoice INV2024000871, IBAN GB29NWBK60161331926819",
]

/** A third of the one-line forms, and another third for the next seed. */
const secretsFor = (seed: number) =>
  plantedSecrets(seed).filter(({ text }, index) => index % 3 === seed % 3 && /^[ -~]{1,130}$/.test(text))

/** Ten characters in a row, two of which may be misread. */
const showsPart = (shown: string, secret: string) =>
  Array.from({ length: secret.length - 9 }, (_, at) => secret.slice(at, at + 10)).some((part) =>
    nearlyHolds(shown, part),
  )

export async function* secretsInPictures(firstSeed = 100): AsyncIterable<Row> {
  await upLinux()
  using home = scratchHome()
  await using dsh = await throughDsh(home.path, { ...linuxInfo().config, waitForTimeoutMs: 120_000 })
  const read = async (command, lines: Array<string>) => {
    const window = randomUUID()
    const app = spawnLinux(command(window, [...lines, "Finished"].join("\n")), { stdio: "ignore" })
    try {
      if (!(await dsh.call("wait_for", { window, element: "Finished" })).value.met)
        throw new Error("A window was not read")
      const { elements } = (await dsh.call("screen_read", { window })).value
      return elements.map(({ name, value = name }) => value).join("")
    } finally {
      await app.stop()
    }
  }
  const count = { secrets: 0, shown: 0, ordinary: 0, hidden: 0 }
  for (const [index, command] of WINDOWS.entries()) {
    const [secrets, ordinary] = [secretsFor(firstSeed + index), ordinaryLines(firstSeed + index)]
    for (const page of [0, 1].map((half) => secrets.filter((_, place) => place % 2 === half))) {
      const shown = await read(
        command,
        page.map(({ text }) => text),
      )
      count.shown += page.filter(({ secret }) => showsPart(shown, secret)).length
    }
    count.secrets += secrets.length
    count.ordinary += ordinary.length
    count.hidden += (await read(command, ordinary)).split("[redacted]").length - 1
  }
  yield {
    name: `Secrets shown in part, of ${count.secrets} in xterm and Tk`,
    unit: "%",
    ours: (100 * count.shown) / count.secrets,
  }
  yield {
    name: `Hashes, ids and paths hidden, of ${count.ordinary}`,
    unit: "%",
    ours: (100 * count.hidden) / count.ordinary,
  }
}
