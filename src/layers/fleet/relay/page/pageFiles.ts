import { modulesOf } from "../../../page/modulesOf.ts"

/** The build replaces this module with its value. */
export const pageFiles: Record<string, string> = modulesOf("layers/fleet/relay/page/browser/main.ts")
