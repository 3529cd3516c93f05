/** One line of the table. Both figures come from the same run. */
export interface Row {
  readonly name: string
  readonly unit: string
  readonly ours: number
  /** What `ours` is compared with; leave it out for a figure that stands alone. */
  readonly baseline?: { readonly name: string; readonly value: number }
  /** `speedup`: baseline / ours is at least this. `ratio`: ours / baseline is at most this. `limit`: ours is at most this. */
  readonly target?: { readonly speedup: number } | { readonly ratio: number } | { readonly limit: number }
}

/** One line of the table that gives, for each way of doing one thing, its time at each size. */
export interface Timings {
  readonly name: string
  readonly ms: Record<string, ReadonlyArray<number>>
}

/** The default export of each `bench/suites/*.ts`. */
export type Suite = () => AsyncIterable<Row | Timings>

export const median = (values: ReadonlyArray<number>): number => values.toSorted((a, b) => a - b)[values.length >> 1]

/** The median time of `run` in milliseconds. */
export const medianMs = async (run: () => unknown, { samples = 21, warmUp = 3 } = {}): Promise<number> => {
  const times = []
  for (let round = -warmUp; round < samples; round++) {
    const start = performance.now()
    await run()
    if (round >= 0) times.push(performance.now() - start)
  }
  return median(times)
}

export const onceMs = (run: () => unknown) => medianMs(run, { samples: 1, warmUp: 0 })

/** The median time of each run. They take turns, so that all meet the same state of the machine. */
export const sideBySide = async (runs: ReadonlyArray<() => unknown>, { samples = 21, warmUp = 1 } = {}) => {
  const times = runs.map((): Array<number> => [])
  for (let round = 0; round < warmUp + samples; round++) {
    for (const [index, run] of runs.entries()) times[index].push(await onceMs(run))
  }
  return times.map((each) => median(each.slice(warmUp)))
}
