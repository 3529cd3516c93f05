import { type Emitter, newTarget } from "./Emitter.ts"
import { Fault, type Position } from "./Fault.ts"
import { LIMITS } from "./limits.ts"
import type { Line } from "./Line.ts"
import type { Target } from "./Program.ts"

interface Opened {
  readonly keyword: string
  readonly at: Position
  readonly end: Target
}

export type Block =
  /** `otherwise` is where the last condition jumps when false; `else` clears it. */
  | (Opened & { readonly kind: "if"; otherwise: Target | undefined })
  | (Opened & { readonly kind: "loop"; readonly again: Target })
  | (Opened & { readonly kind: "function" })

const closers = { if: "endif", loop: "endloop", function: "endfunction" }

interface Place {
  readonly name: string
  readonly at: Position
  /** The loops and the function round it, outermost first. */
  readonly within: ReadonlyArray<Block>
}

/** The blocks that are open at the current line, and the jumps between them. */
export class Blocks {
  private readonly out: Emitter
  private readonly stack: Array<Block> = []
  private readonly labels = new Map<string, Place & { readonly target: Target }>()
  private readonly jumps: Array<Place & { readonly to: Target }> = []

  constructor(out: Emitter) {
    this.out = out
  }

  get innermost(): Block | undefined {
    return this.stack.at(-1)
  }

  open(block: Block): void {
    if (this.stack.length >= LIMITS.nesting) throw new Fault(`Blocks may nest at most ${LIMITS.nesting} deep.`, block.at)
    this.stack.push(block)
  }

  /** The innermost block, which must be of the kind that `word` belongs to. */
  current<K extends Block["kind"]>(kind: K | undefined, word: string, at: Position): Extract<Block, { kind: K }> {
    const block = this.innermost
    if (block === undefined) throw new Fault(`"${word}" has no open ${kind ?? "block"} to belong to.`, at)
    if (kind === undefined || block.kind === kind) return block as Extract<Block, { kind: K }>
    throw new Fault(`Found "${word}" while the "${block.keyword}" of line ${block.at.line} needs "${closers[block.kind]}".`, at)
  }

  close(kind: Block["kind"] | undefined, word: string, at: Position): void {
    const block = this.current(kind, word, at)
    this.stack.pop()
    if (block.kind === "loop") this.out.emit({ op: "jump", to: block.again })
    else if (block.kind === "function") {
      this.out.emit({ op: "return", hasValue: false })
      this.out.inFunction = false
    } else if (block.otherwise) this.out.place(block.otherwise)
    this.out.place(block.end)
  }

  loop(word: string, at: Position): Extract<Block, { kind: "loop" }> {
    const block = this.stack.findLast((open) => open.kind === "loop")
    if (block === undefined) throw new Fault(`"${word}" is outside any loop.`, at)
    return block
  }

  label(name: string, line: Line, at: Position): void {
    const place = this.placeOf(name, at)
    const earlier = this.labels.get(this.keyOf(place))
    if (earlier) throw new Fault(`The label "${name}" is already on line ${earlier.at.line}.`, at)
    this.labels.set(this.keyOf(place), { ...place, target: this.out.place() })
    line.expectEnd()
  }

  goto(name: string, at: Position): void {
    const to = newTarget()
    this.jumps.push({ ...this.placeOf(name, at), to })
    this.out.emit({ op: "jump", to })
  }

  /** Checks that every block is closed and points each `goto` at its label. */
  finish(): void {
    const open = this.innermost
    if (open) throw new Fault(`This "${open.keyword}" is never closed. Add "${closers[open.kind]}".`, open.at)
    for (const jump of this.jumps) {
      const label = this.labels.get(this.keyOf(jump))
      if (!label) throw new Fault(`There is no label "${jump.name}:" here. A goto cannot enter or leave a function.`, jump.at)
      const entered = label.within.find((block, depth) => block !== jump.within[depth])
      if (entered) throw new Fault(`A goto cannot enter the loop of line ${entered.at.line}.`, jump.at)
      jump.to.index = label.target.index
    }
  }

  private placeOf(name: string, at: Position): Place {
    return { name, at, within: this.stack.filter((block) => block.kind !== "if") }
  }

  private keyOf({ name, within: [outermost] }: Place): string {
    return `${outermost?.kind === "function" ? outermost.at.line : 0} ${name}`
  }
}
