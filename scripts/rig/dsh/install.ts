import { mkdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { component, run } from "../cache.ts"

const pnpm = "pnpm@10.33.0"

const manifest = {
  private: true,
  dependencies: { "@deepseek-ai/dsh": "0.1.0-rc.8" },
  // This DSH does not boot on the later Cordis packages that its ranges allow.
  pnpm: {
    overrides: {
      "@deepseek-ai/cordis": "4.0.1",
      "@deepseek-ai/cordis-plugin-hmr": "1.0.16",
      "@deepseek-ai/cordis-plugin-loader": "1.0.2",
      "@deepseek-ai/cordis-plugin-include": "1.0.6",
      "@deepseek-ai/cordis-plugin-group": "1.0.1",
      "@deepseek-ai/cordis-plugin-timer": "1.1.3",
    },
  },
}

/** The folders that put `dsh` and `pnpm` on PATH. `FARHAND_DSH_BIN` names one with another build of `dsh`. */
export const dshBinFolders = async () => {
  const folder = await component({
    name: "dsh",
    what: `the DSH CLI ${manifest.dependencies["@deepseek-ai/dsh"]} and ${pnpm} from npm`,
    recipe: [pnpm, manifest],
    build: (folder) => {
      mkdirSync(join(folder, "cli"), { recursive: true })
      run("npm", ["install", "--prefix", join(folder, "pnpm"), "--no-audit", "--no-fund", pnpm])
      writeFileSync(join(folder, "cli/package.json"), JSON.stringify(manifest))
      run(join(folder, "pnpm/node_modules/.bin/pnpm"), ["install", "--ignore-scripts"], { cwd: join(folder, "cli") })
    },
  })
  const [cli, pnpmFolder] = ["cli", "pnpm"].map((name) => join(folder, name, "node_modules/.bin"))
  return [process.env.FARHAND_DSH_BIN ?? cli!, pnpmFolder!]
}
