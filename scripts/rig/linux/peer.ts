import { mkdirSync } from "node:fs"
import { component, run } from "../cache.ts"

const peer = "@trycua/cua-driver@0.37"

/** The folder whose node_modules has the driver that the benchmark compares with. */
export const peerFolder = () =>
  component({
    name: "cua-driver",
    what: `${peer} from npm`,
    recipe: peer,
    build: (folder) => {
      mkdirSync(folder)
      run("npm", ["install", "--prefix", folder, "--no-audit", "--no-fund", "--ignore-scripts", peer])
    },
  })
