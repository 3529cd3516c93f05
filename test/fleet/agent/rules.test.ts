import { describe, expect, it } from "vitest"
import { expand, undeclaredWrites, withoutSecrets } from "../../../src/domain/fleet/agent/command.ts"
import { outputCapture, WHOLE_CHARS } from "../../../src/domain/fleet/agent/outputCapture.ts"
import { differingPaths } from "../../../src/domain/fleet/anchors.ts"
import { relayBaseUrl } from "../../../src/domain/fleet/relayUrl.ts"
import { withoutEscapes } from "../../../src/domain/fleet/terminalText.ts"
import { sha256 } from "../../../src/domain/sha256.ts"
import { chance } from "../support/records.ts"

it("expands placeholders once, in a split only", () => {
  const slice = { mode: "split", index: 1, index_total: 3, items: ["$& {index}", "b"] }
  const words = ["--shard={shard}/{total}", "${index}", "-f={items}"]
  expect(expand(words, slice)).toEqual(["--shard=2/3", "${index}", "-f=$& {index}", "-f=b"])
  expect(expand(words, { ...slice, mode: "replicate" })).toEqual(words)
})

it("tells secrets from settings", () => {
  const kept = {
    PATH: "/bin",
    PWD: "/",
    KEYBOARD: "us",
    GIT_AUTHOR_NAME: "a",
    TOKENIZERS_PARALLELISM: "0",
    HTTPS_PROXY: "http://u:p@proxy.invalid",
  }
  const secret = {
    GH_TOKEN: "x",
    AWS_SECRET_ACCESS_KEY: "x",
    PGPASSWORD: "x",
    SSH_AUTH_SOCK: "x",
    DB: "postgres://u:p@db.invalid/d",
    W2M_PAIRING_CODE: "x",
  }
  expect(withoutSecrets({ ...kept, ...secret }, [])).toEqual(kept)
})

it("holds changes against the declared scope", () => {
  const changed = ["dist/a", "distant", "pkg/r-1.xml", ".env"]
  expect(
    undeclaredWrites({ write: true, write_scope: [".\\dist\\"], cwd_rel: "pkg", junit: ["r-{index}.xml"] }, changed),
  ).toEqual(["distant", ".env"])
  expect(undeclaredWrites({ write: false, write_scope: ["dist"], cwd_rel: "." }, changed)).toEqual(changed)
  expect(undeclaredWrites({ write: true, write_scope: ["."], cwd_rel: "." }, changed)).toEqual([])
})

it("does not blame a path that a cut list leaves out", () => {
  const expected = { changes: [{ path: "a", entry: "1" }], total: 2 }
  expect(differingPaths(expected, [{ path: "z", entry: "2" }])).toEqual(["a"])
})

it("sends tokens over plain HTTP only to loopback", () => {
  const base = (url, insecure = false) => relayBaseUrl(url, insecure).success
  expect(["http://127.1:8/", "http://[::1]/a/", "https://r.invalid/fleet//"].map((url) => base(url))).toEqual([
    "http://127.0.0.1:8",
    "http://[::1]/a",
    "https://r.invalid/fleet",
  ])
  for (const url of [
    "http://r.invalid",
    "http://127.0.0.1.invalid",
    "http://localhost@r.invalid",
    "localhost:8787",
    "",
  ]) {
    expect(base(url)).toBeUndefined()
  }
  expect(base("http://r.invalid", true)).toBe("http://r.invalid")
})

describe("captured output", () => {
  const capture = (chunks, encoding = "utf-8") => {
    const taken = outputCapture(encoding)
    for (const chunk of chunks) taken.write(chunk)
    const { whole, ...captured } = taken.end()
    expect(Buffer.byteLength(whole())).toBe(
      captured.output.omitted_bytes + Buffer.byteLength(captured.output.head + captured.output.tail),
    )
    return captured
  }

  it("is the same however the bytes are cut", () => {
    const { below, text } = chance(2)
    for (let round = 0; round < 3000; round++) {
      const whole = text(
        ["a", "你", "😀", "\r", "\n", "\r\n", " ", "\t", "\x1b[31m", "\x1b]0;t\x07", "\x1b]8;;u\x1b\\"],
        14,
      )
      const bytes = Buffer.from(whole)
      const cuts = [0, ...[1, 2, 3].map(() => below(bytes.length + 1)).toSorted((a, b) => a - b), bytes.length]
      const normalized = withoutEscapes(whole)
        .replaceAll("\r\n", "\n")
        .replace(/(\n[ \t]*)+$/, "")
      expect(capture(cuts.slice(1).map((end, at) => bytes.subarray(cuts[at], end))), JSON.stringify(whole)).toEqual({
        sha256: sha256(bytes),
        bytes: bytes.length,
        output: { head: whole, tail: "", omitted_bytes: 0, normalized_sha256: sha256(normalized) },
      })
    }
  })

  it("decodes a character that straddles two chunks, and flags bytes that do not decode", () => {
    const chunks = [Buffer.from("c4e3ba", "hex"), Buffer.from("c3", "hex")]
    expect(capture(chunks, "gbk").output).toEqual({
      head: "你好",
      tail: "",
      omitted_bytes: 0,
      normalized_sha256: sha256("你好"),
    })
    expect(capture(chunks).output.undecodable).toBe(true)
  })

  it("keeps the real start and end of a large stream, and hashes its middle", () => {
    const stream = (middle) =>
      ["start", "x".repeat(WHOLE_CHARS), middle, "y".repeat(WHOLE_CHARS), "end"].map((text) => Buffer.from(text))
    const [{ output, bytes }, other] = [capture(stream("41")), capture(stream("42"))]
    expect([output.head.slice(0, 5), output.tail.slice(-3)]).toEqual(["start", "end"])
    expect(output.head.length + output.omitted_bytes + output.tail.length).toBe(bytes)
    expect(other.output.normalized_sha256).not.toBe(output.normalized_sha256)
  })
})
