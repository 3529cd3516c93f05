// Runs before each test file, so that none depends on an earlier one having started the rig or left it up.
import { up } from "../../../scripts/rig/instance.ts"

await up()
