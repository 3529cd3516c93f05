// Each desktop takes one test at a time, so CI runs two lanes side by side.

/** These need neither rig. They fill up the Linux lane, which is the shorter. */
export const WITHOUT_DESKTOP = [
  "test/rig/agent/{lfs,oldGit}.test.ts",
  "test/rig/faults/{fleet,parsers,patterns}.test.ts",
  "test/rig/fleet/{htmlReport,moreRunners,runners}.test.ts",
  "test/rig/relay/*.test.ts",
]

const BESIDE_WINDOWS = ["test/rig/linux/*.test.ts", ...WITHOUT_DESKTOP]
/** The demo needs both rigs, and the Linux test through DSH rebuilds dist/. */
const LAST = ["test/rig/demo.test.ts", "test/rig/linux/dsh.test.ts"]

export const LANES = {
  all: { include: ["test/rig/**/*.test.ts"] },
  windows: { include: ["test/rig/**/*.test.ts"], exclude: [...BESIDE_WINDOWS, ...LAST] },
  linux: { include: BESIDE_WINDOWS, exclude: LAST },
  last: { include: LAST },
}
