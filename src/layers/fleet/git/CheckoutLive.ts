import * as Layer from "effect/Layer"
import { AnchorVerifierGit } from "./AnchorVerifierGit.ts"
import { ProjectSourceGit } from "./ProjectSourceGit.ts"

/** `AnchorVerifier` and `ProjectSource` on the machine's own git. */
export const CheckoutLive = Layer.merge(ProjectSourceGit, AnchorVerifierGit)
