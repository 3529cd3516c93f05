import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { projectRoot } from "../lib/paths.mjs"
import { referencePages } from "./pages.ts"

for (const [path, text] of Object.entries(referencePages())) writeFileSync(join(projectRoot, path), text)
