import * as Data from "effect/Data"

/** One step on an open SSH connection failed. It never reaches a caller: each user of it says what it means there. */
export class SshFailure extends Data.TaggedError("SshFailure")<{
  /** `missing`: no such file, or nothing listens. `forbidden`: by sshd's settings or by permissions. */
  readonly kind: "missing" | "forbidden" | "closed" | "failed"
  readonly message: string
}> {}
