import type { Block } from "./Blocks.ts"
import { type Emitter, newTarget } from "./Emitter.ts"
import { Fault, type Position } from "./Fault.ts"
import type { Target } from "./Program.ts"

export interface Place {
  readonly name: string
  readonly at: Position
  /** The loops and the function round it, outermost first. */
  readonly within: ReadonlyArray<Block>
}

const keyOf = ({ name, within: [outermost] }: Place) =>
  `${outermost?.kind === "function" ? outermost.at.line : 0} ${name}`

const onlyRound = (place: Place, other: Place) => place.within.filter((block, depth) => block !== other.within[depth])

/** Labels, and the `goto`s that name them. */
export class Jumps {
  private readonly out: Emitter
  private readonly labels = new Map<string, Place & { readonly target: Target; repeatedAt?: Position }>()
  private readonly jumps: Array<Place & { readonly to: Target; readonly index: number }> = []

  constructor(out: Emitter) {
    this.out = out
  }

  label(place: Place): void {
    const earlier = this.labels.get(keyOf(place))
    if (earlier) earlier.repeatedAt ??= place.at
    else this.labels.set(keyOf(place), { ...place, target: this.out.place() })
  }

  goto(place: Place): void {
    const to = newTarget()
    this.jumps.push({ ...place, to, index: this.out.instructions.length })
    this.out.emit({ op: "jump", to })
  }

  /** Points each `goto` at its label. */
  finish(): void {
    const pairs = this.jumps.map((jump) => ({ jump, label: this.labels.get(keyOf(jump)) }))
    // Vimina's engine cannot call functions, so its scripts jump out of a loop to shared lines, and back.
    const left = new Set(pairs.flatMap(({ jump, label }) => (label ? onlyRound(jump, label) : [])))
    for (const { jump, label } of pairs) {
      const doubt = (problem: string, at = jump.at) => this.out.doubt(new Fault(problem, at), jump.index)
      const entered = label && onlyRound(label, jump).find((loop) => !left.has(loop))
      if (!label) doubt(`There is no label "${jump.name}:" here. A goto cannot enter or leave a function.`)
      else if (label.repeatedAt)
        doubt(`The label "${label.name}" is already on line ${label.at.line}.`, label.repeatedAt)
      else if (entered) doubt(`A goto cannot enter the loop of line ${entered.at.line}.`)
      else jump.to.index = label.target.index
    }
  }
}
