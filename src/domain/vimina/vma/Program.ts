import type { ActionName } from "./actions.ts"
import type { Position } from "./Fault.ts"
import type { PureFunction } from "./functions.ts"
import type { Operator } from "./operators.ts"
import type { Value } from "./values.ts"

export interface UserFunction {
  readonly parameters: ReadonlyArray<string>
  readonly start: number
}

export type Callee =
  | { readonly kind: "pure"; readonly function: PureFunction }
  | { readonly kind: "action"; readonly name: ActionName }
  | { readonly kind: "user"; readonly function: UserFunction }

/** A place in the instructions that may be named before the parser reaches it. */
export interface Target {
  index: number
}

export interface Call {
  readonly op: "call"
  readonly column: number
  readonly count: number
  /** Set once the whole script is read, since a function may be defined below its use. */
  callee?: Callee | undefined
  /** For each argument as written, the parameter that it fills. */
  slots?: ReadonlyArray<number>
}

/** One step of a stack machine. `column` is where an error is reported; the line is the current statement's. */
export type Instruction =
  | { readonly op: "statement"; readonly line: number; readonly column: number }
  | { readonly op: "constant"; readonly value: Value }
  | { readonly op: "load"; readonly column: number; readonly name: string }
  /** Pushes the array of that name, making it first if there is no such variable. */
  | { readonly op: "loadArray"; readonly name: string }
  | { readonly op: "store"; readonly name: string; readonly declares: boolean }
  | { readonly op: "storeItem"; readonly column: number }
  /** Takes the result of a call that is a statement. */
  | { readonly op: "keep" }
  | { readonly op: "array"; readonly count: number }
  | { readonly op: "binary"; readonly column: number; readonly apply: Operator }
  | { readonly op: "not" }
  | { readonly op: "jump"; readonly to: Target }
  | { readonly op: "jumpUnless"; readonly to: Target }
  /** `and` and `or`: jumps and keeps the left side when it decides the result. */
  | { readonly op: "decide"; readonly when: boolean; readonly to: Target }
  /** Unquoted words: pushes `text` and skips the expression that follows, unless `names` are variables. */
  | {
      readonly op: "words"
      readonly names: ReadonlyArray<string>
      readonly text: string
      readonly command: boolean
      readonly to: Target
    }
  /** `param`: pushes the value that the run was given and skips the default that follows, if it was given one. */
  | { readonly op: "given"; readonly name: string; readonly to: Target }
  | { readonly op: "enterLoop"; readonly loop: Loop }
  | { readonly op: "nextRound"; readonly loop: Loop; readonly to: Target }
  | Call
  | { readonly op: "return"; readonly hasValue: boolean }
  | { readonly op: "exit" }

export type Loop =
  | { readonly kind: "loop" }
  | { readonly kind: "for"; readonly variable: string }
  | { readonly kind: "foreach"; readonly variable: string }

export interface Program {
  readonly instructions: ReadonlyArray<Instruction>
  readonly totalLines: number
  /** Every name that the script or a built-in sets somewhere. */
  readonly assigned: ReadonlySet<string>
  /** The names that the script uses outside its functions. */
  readonly shared: ReadonlySet<string>
  /** The actions that it can call. */
  readonly actions: ReadonlySet<ActionName>
  /** The named secrets that it can type. */
  readonly secrets: ReadonlySet<string>
  /** The variables that a run may be given, each with whether it has a default. */
  readonly parameters: ReadonlyMap<string, boolean>
  /** What was passed over or guessed, each with its line. */
  readonly warnings: ReadonlyArray<string>
}

/** A call as written, kept until every function is known. */
export interface CallSite {
  readonly call: Call
  /** Where it stands among the instructions. */
  readonly index: number
  readonly name: string
  readonly at: Position
  /** For each argument, its name if it has one. */
  readonly argumentNames: ReadonlyArray<string | undefined>
  /** The first argument, if it is written out as a text. */
  readonly literal: Literal | undefined
}

export interface Literal {
  readonly text: string
  /** For the unquoted words of a command: they are an expression if the script sets all of these. */
  readonly names?: ReadonlyArray<string>
}
