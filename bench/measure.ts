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

/** The default export of each `bench/suites/*.ts`. */
export type Suite = () => AsyncIterable<Row>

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
