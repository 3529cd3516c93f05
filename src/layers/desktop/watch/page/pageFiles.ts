import { modulesOf } from "../../../page/modulesOf.ts"

/** The build replaces this module with its value. */
export const pageFiles: Record<string, string> = modulesOf("layers/desktop/watch/page/browser/main.ts")
