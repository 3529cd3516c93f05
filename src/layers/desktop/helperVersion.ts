import { sha256 } from "../../domain/sha256.ts"
import { helperFiles } from "./helperFiles.ts"

/** The name of the folder that holds exactly these helper files. */
export const helperVersion = `helper-${sha256(JSON.stringify(helperFiles)).slice(0, 16)}`
