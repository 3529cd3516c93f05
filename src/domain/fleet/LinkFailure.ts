import * as Data from "effect/Data"

/** A call to the relay that failed. Status 0: no answer. Code `HTTP`: something else answered, such as a proxy. */
export class LinkFailure extends Data.TaggedError("LinkFailure")<{
  readonly status: number
  readonly code: string
  readonly message: string
}> {}
