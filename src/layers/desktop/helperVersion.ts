import { createHash } from "node:crypto"
import { helperFiles } from "./helperFiles.ts"

/** The name of the folder that holds exactly these helper files. */
export const helperVersion = `helper-${createHash("sha256").update(JSON.stringify(helperFiles)).digest("hex").slice(0, 16)}`
