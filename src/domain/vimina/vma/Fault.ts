export interface Position {
  /** Both count from 1 in the source as written. */
  readonly line: number
  readonly column: number
}

/** What is wrong with a script. It is thrown inside the parser and the machine, which return it as a value. */
export class Fault extends Error {
  readonly at: Position | undefined

  constructor(problem: string, at?: Position) {
    super(problem)
    this.at = at
  }
}

/** Runs `work`, and returns the fault that it throws. */
export const faultIn = (work: () => void): Fault | undefined => {
  try {
    return void work()
  } catch (error) {
    if (error instanceof Fault) return error
    throw error
  }
}
