import type { Emitter } from "./Emitter.ts"
import { Fault, type Position } from "./Fault.ts"
import { LIMITS } from "./limits.ts"
import type { Target } from "./Program.ts"

interface Opened {
  readonly keyword: string
  readonly at: Position
  readonly end: Target
}

export type Block =
  /** `otherwise` is where the last condition jumps when false; `else` clears it. */
  | (Opened & { readonly kind: "if"; otherwise: Target | undefined })
  | (Opened & { readonly kind: "loop"; readonly again: Target; readonly runsOnce?: boolean })
  | (Opened & { readonly kind: "function" })

/** What tells how far a block reaches, should its closing line be missing. */
interface Shape {
  /** The last instruction of its opening line. */
  readonly start: number
  isIndented: boolean
  mayEndEarlier: boolean
}

const closers = { if: "endif", loop: "endloop", function: "endfunction" }

/**
 * The blocks that are open at the current line. Vimina's engine passes over a closing line that closes nothing, and
 * lets an `if` stay open. Both are accepted here, with a warning, where they can be read in one way only.
 */
export class Blocks {
  /** Vimina's engine passes over an `end` in a loop, while its specification has it close the loop. */
  endClosedALoop = false
  private readonly out: Emitter
  private readonly endClosesLoops: boolean
  private readonly stack: Array<Block & Shape> = []
  /** Whether a block so far may have been meant to end elsewhere. */
  private isUncertain = false

  constructor(out: Emitter, endClosesLoops: boolean) {
    this.out = out
    this.endClosesLoops = endClosesLoops
  }

  get innermost(): Block | undefined {
    return this.stack.at(-1)
  }

  /** The loops and the function round the current line, outermost first. */
  get scopes(): ReadonlyArray<Block> {
    return this.stack.filter((block) => block.kind !== "if")
  }

  open(block: Block): void {
    if (this.stack.length >= LIMITS.nesting)
      return this.out.refuse(new Fault(`Blocks may nest at most ${LIMITS.nesting} deep.`, block.at))
    this.stack.push({ ...block, start: this.out.instructions.length - 1, isIndented: false, mayEndEarlier: false })
  }

  /** Takes note of a statement. One that is indented less than those before it, or that follows a jump, may be meant for outside. */
  notice({ column }: Position): void {
    for (const block of this.stack) {
      if (column > block.at.column) block.isIndented = true
      else block.mayEndEarlier ||= block.isIndented
    }
    const innermost = this.stack.at(-1)
    if (innermost && this.out.hasJustLeft) innermost.mayEndEarlier = true
  }

  /** A line that cannot be read may be meant to open or close a block. */
  noticeUnreadable(fault: Fault, looksLikeAnEnd: boolean): void {
    const innermost = this.stack.at(-1)
    if (innermost && looksLikeAnEnd) this.out.doubt(fault, innermost.start)
    this.isUncertain ||= innermost !== undefined
    for (const block of this.stack) block.mayEndEarlier = true
  }

  /** The `if` that an `else` belongs to. */
  branching(word: string, at: Position): Extract<Block, { kind: "if" }> {
    const block = this.innermost
    if (block?.kind === "if") return block
    throw block ? this.mismatch(block, word, at) : new Fault(`"${word}" has no open if to belong to.`, at)
  }

  /** With no `kind`, the word is `end`. */
  close(kind: Block["kind"] | undefined, word: string, at: Position): void {
    const { innermost } = this
    const wanted = kind ?? (innermost?.kind === "loop" && !this.endClosesLoops ? undefined : innermost?.kind)
    const depth = this.stack.findLastIndex((block) => block.kind === wanted)
    if (depth < 0) return this.passOver(kind, word, at)
    while (this.stack.length > depth + 1)
      this.closeUnclosed(`line ${at.line}`, (block) => this.mismatch(block, word, at))
    this.endClosedALoop ||= kind === undefined && wanted === "loop"
    this.closeInnermost()
  }

  loop(word: string, at: Position): Extract<Block, { kind: "loop" }> {
    const block = this.stack.findLast((open) => open.kind === "loop")
    if (block === undefined) throw new Fault(`"${word}" is outside any loop.`, at)
    return block
  }

  finish(): void {
    while (this.stack.length > 0) {
      this.closeUnclosed(
        "the end of the script",
        ({ keyword, kind, at }) => new Fault(`This "${keyword}" is never closed. Add "${closers[kind]}".`, at),
      )
    }
  }

  private mismatch(block: Block, word: string, at: Position): Fault {
    return new Fault(
      `Found "${word}" while the "${block.keyword}" of line ${block.at.line} needs "${closers[block.kind]}".`,
      at,
    )
  }

  private passOver(kind: Block["kind"] | undefined, word: string, at: Position): void {
    const fault = new Fault(`"${word}" has no open ${kind ?? "block"} to belong to.`, at)
    if (kind === "function") throw fault
    // It may then be the true end of a block that was taken to end earlier.
    if (this.isUncertain || (kind === "loop" && this.endClosedALoop)) this.out.refuse(fault)
    else this.out.warn(at, `"${word}" closes nothing, so it was passed over.`)
  }

  private closeUnclosed(where: string, faultOf: (block: Block) => Fault): void {
    const block = this.stack.at(-1)
    if (block === undefined) return
    if (block.kind === "function" || (block.kind === "loop" && !this.endClosesLoops)) this.out.refuse(faultOf(block))
    else if (block.mayEndEarlier) this.out.doubt(faultOf(block), block.start)
    // Vimina's engine would not repeat it, so it is clear only if it never comes to its end.
    else if (block.kind === "loop" && !block.runsOnce) this.out.doubt(faultOf(block), this.out.instructions.length)
    else this.out.warn(block.at, `This "${block.keyword}" is never closed, so it was taken to reach to ${where}.`)
    this.isUncertain = true
    this.closeInnermost()
  }

  private closeInnermost(): void {
    const block = this.stack.pop()
    if (block === undefined) return
    if (block.kind === "loop") this.out.emit({ op: "jump", to: block.again })
    else if (block.kind === "function") {
      this.out.emit({ op: "return", hasValue: false })
      this.out.inFunction = false
    } else if (block.otherwise) this.out.place(block.otherwise)
    this.out.place(block.end)
  }
}
