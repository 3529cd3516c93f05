// The jobs that `farhand init` writes, from the files that it finds in a project.
import * as Yaml from "effect/encoding/Yaml"
import * as Option from "effect/Option"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"

export interface ProjectFiles {
  /** Undefined when there is no such file. */
  readonly read: (path: string) => string | undefined
  readonly has: (path: string) => boolean
  /** The paths of its Python test files, with `/`. */
  readonly pythonTests: ReadonlyArray<string>
  /** What Python is called on this machine. */
  readonly python: string
}

interface Starter {
  readonly setup?: ReadonlyArray<string>
  readonly env?: Readonly<Record<string, string>>
  readonly run: string
}

const Names = Schema.optionalKey(Schema.Unknown)
const decodePackage = Schema.decodeUnknownOption(
  Schema.fromJsonString(
    Schema.Struct({
      scripts: Schema.Struct({ test: Schema.String }),
      dependencies: Names,
      devDependencies: Names,
      optionalDependencies: Names,
      workspaces: Names,
    }),
  ),
)

const npm = ({ read, has }: ProjectFiles): Starter | undefined => {
  const { scripts, ...needs } = Option.getOrUndefined(decodePackage(read("package.json"))) ?? {}
  // `npm init` writes a test script that only fails.
  if (!scripts || scripts.test.includes("no test specified")) return undefined
  if (has("pnpm-lock.yaml")) return { setup: ["pnpm install --frozen-lockfile"], run: "pnpm test" }
  if (has("yarn.lock"))
    return { setup: [`yarn install ${has(".yarnrc.yml") ? "--immutable" : "--frozen-lockfile"}`], run: "yarn test" }
  if (has("bun.lock") || has("bun.lockb")) return { setup: ["bun install --frozen-lockfile"], run: "bun run test" }
  if (has("package-lock.json") || has("npm-shrinkwrap.json")) return { setup: ["npm ci"], run: "npm test" }
  const installs = Object.values(needs).some((names) => Object.keys(names ?? {}).length > 0)
  return { ...(installs && { setup: ["npm install --no-save"] }), run: "npm test" }
}

const REQUIREMENTS = [
  "requirements",
  "requirements-dev",
  "requirements_dev",
  "dev-requirements",
  "requirements-test",
  "test-requirements",
].map((name) => `${name}.txt`)
const PYTHON_CONFIGS = ["pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", ...REQUIREMENTS]

/** A virtual environment has other paths on Windows, and the system's Python must not be changed. A folder has neither fault. */
const PACKAGES = ".farhand-python"

/** The keys of one table of a TOML file. */
const keysUnder = (toml: string, table: string) =>
  toml
    .split(`[${table}]`)[1]
    ?.split(/^\[/m)[0]
    ?.match(/^[\w-]+(?= *=)/gm) ?? []

const unittestCommand = ({ pythonTests, has }: ProjectFiles) => {
  const [folder = ".", ...others] = new Set(pythonTests.map((path) => (path.includes("/") ? path.split("/")[0]! : ".")))
  const isFound = folder === "." || has(`${folder}/__init__.py`)
  return others.length > 0 || !/^[\w.]+$/.test(folder)
    ? undefined
    : `unittest discover${isFound ? "" : ` -s ${folder}`}`
}

const python = (files: ProjectFiles): Starter | undefined => {
  const { read, has, pythonTests, python } = files
  if (!PYTHON_CONFIGS.some(has) && pythonTests.length === 0) return undefined
  const onlyUnittest =
    pythonTests.length > 0 &&
    !PYTHON_CONFIGS.some((name) => has(name) && `${name}${read(name)}`.includes("pytest")) &&
    pythonTests.every((path) => read(path)?.includes("unittest") && !/^def test|pytest/m.test(read(path)!))
  const runner = (onlyUnittest && unittestCommand(files)) || "pytest"
  if (has("uv.lock")) return { setup: ["uv sync --locked --all-extras"], run: `uv run --no-sync python -m ${runner}` }
  if (has("poetry.lock")) return { setup: ["poetry install"], run: `poetry run python -m ${runner}` }

  const toml = read("pyproject.toml") ?? ""
  const forTests = (name: string) => /^(?:dev|tests?|testing)$/.test(name)
  const extras = keysUnder(toml, "project.optional-dependencies").filter(forTests)
  // A project that needs nothing and lies at the root is imported from there.
  const isInstalled =
    (has("setup.py") || toml.includes("[project]")) &&
    (has("src") || /dependencies|install_requires/.test(toml + read("setup.py") + read("setup.cfg")))
  const wanted = [
    ...REQUIREMENTS.filter(has).map((name) => `-r ${name}`),
    ...keysUnder(toml, "dependency-groups")
      .filter(forTests)
      .map((name) => `--group ${name}`),
    ...(isInstalled ? [extras.length > 0 ? `.[${extras.join(",")}]` : "."] : []),
    ...(runner === "pytest" ? ["pytest"] : []),
  ]
  return {
    ...(wanted.length > 0 && {
      setup: [`${python} -m pip install --quiet --target ${PACKAGES} ${wanted.join(" ")}`],
      env: { PYTHONPATH: PACKAGES },
    }),
    run: `${python} -m ${runner}`,
  }
}

const rust = ({ read, has }: ProjectFiles): Starter | undefined =>
  has("Cargo.toml")
    ? { run: `cargo test${/^\[workspace\]/m.test(read("Cargo.toml") ?? "") ? " --workspace" : ""}` }
    : undefined

/** Go would take a pass from its cache, also on a retry. Without `-v` it shows no skipped test. */
const go = ({ has }: ProjectFiles): Starter | undefined =>
  has("go.mod") ? { run: "go test -count=1 -v ./..." } : undefined

const HEAD = `# Run a job on every paired machine with: farhand run --job test
# A job's keys are the flags of \`farhand run\`, such as os, label, env, junit and retry.
`

/** The text of a new `farhand.yaml`, or undefined for a project of no known kind. A second kind gets a job of its own. */
export const starterJobs = (files: ProjectFiles): string | undefined => {
  const found = Object.entries({ npm, rust, go, python }).flatMap(([kind, starterFor]) => {
    const starter = starterFor(files)
    return starter ? [{ kind, job: { sync: true, ...starter } }] : []
  })
  const jobs = Object.fromEntries(found.map(({ kind, job }, place) => [place === 0 ? "test" : `test-${kind}`, job]))
  return found.length === 0 ? undefined : `${HEAD}${Result.getOrThrow(Yaml.stringify({ jobs })).trimEnd()}\n`
}
