import { join } from "node:path"

/** Where runs over SSH are kept, in Farhand's state folder. It has a relay's format. */
export const databaseFile = (home: string) => join(home, "ssh-runs", "runs.db")
