/**
 * What may follow a rule for a well-known program: arguments that choose which tests run and how they are shown.
 * None loads other code, runs another script or writes a file of the caller's choosing.
 *
 * A flag alone takes no value. After `=` comes what it takes: `*` for any text that stays inside the project,
 * `~` for a pattern, `REPORT` for one of the run's JUnit files, or a list of words. `=?` marks a value that is
 * optional, and so must be attached.
 */
import { PACKAGE_MANAGER, programName, type Runner, runnerIn } from "./programs.ts"

type Words = ReadonlyArray<string>

export interface Grammar {
  readonly flags: string
  /** Whether a word that is no flag may follow. Default: none may. */
  readonly operand?: (word: string) => boolean
  /** For what follows `--`. Default: operands only. */
  readonly afterDashes?: Grammar
  /** It may take a flag's value for a file to run. */
  readonly runsStrayWords?: boolean
}

const any = () => true

/** For a runner that executes whatever file it is given. Braces must not add a second path to a test's. */
const isTestPath = (word: string) =>
  /(^|[\\/._-])(tests?|specs?|e2e)([\\/._-]|$)|[a-z](Test|Spec)s?\./.test(word) &&
  !(/[,|]/.test(word) && word.split(/[})]/).some((part) => /^[^{(]*[{(].*[./\\]/s.test(part)))

const REPORTERS =
  "spec|tap|tap-flat|dot|junit|lcov|json|xunit|min|list|line|default|basic|verbose|summary|github-actions"

const NODE = `--test --test-only --test-force-exit --test-shard=* --test-concurrency=* --test-timeout=* --test-isolation=*
  --test-name-pattern=~ --test-skip-pattern=~ --test-reporter=${REPORTERS} --test-reporter-destination=stdout|stderr|REPORT
  --experimental-test-coverage --test-coverage-lines=* --test-coverage-branches=* --test-coverage-functions=*
  --test-coverage-include=* --test-coverage-exclude=* --experimental-strip-types --experimental-vm-modules --no-warnings
  --enable-source-maps --trace-warnings --trace-deprecation --max-old-space-size=*`

const COLOUR = "--color --no-color"
const JEST_AND_VITEST = `${COLOUR} -t=~ --testNamePattern=~ --shard=* --bail=?* --silent --coverage --no-coverage
  --passWithNoTests --maxWorkers=* --testTimeout=* --no-cache --logHeapUsage`
const JEST = `${JEST_AND_VITEST} -i --runInBand --ci --verbose --forceExit --detectOpenHandles --runTestsByPath --no-watchman
  --watchAll=?false --testPathPattern=~ --testPathPatterns=~ --selectProjects=* --randomize --seed=* --reporters=${REPORTERS}|jest-junit`
const VITEST = `${JEST_AND_VITEST} --run --reporter=${REPORTERS} --outputFile=REPORT --outputFile.junit=REPORT --project=*
  --retry=* --no-file-parallelism --no-isolate --globals --pool=forks|threads --typecheck`
const MOCHA = `${COLOUR} -g=~ --grep=~ -f=~ --fgrep=~ --invert -b --bail=?* --timeout=* --slow=* --retries=* --exit --recursive
  --parallel --jobs=* --forbid-only --check-leaks --full-trace -R=${REPORTERS} --reporter=${REPORTERS}|mocha-junit-reporter
  --reporter-option=output=REPORT|mochaFile=REPORT --reporter-options=output=REPORT|mochaFile=REPORT`
const PLAYWRIGHT = `-g=~ --grep=~ --grep-invert=~ --shard=* --project=* --workers=* --retries=* --timeout=* --forbid-only
  --reporter=${REPORTERS}`

const RUNNERS: Record<Runner, Grammar> = {
  node: { flags: NODE, operand: isTestPath, runsStrayWords: true },
  jest: { flags: JEST, operand: any },
  vitest: { flags: VITEST, operand: (word) => word !== "init" },
  mocha: { flags: MOCHA, operand: isTestPath },
  playwright: { flags: PLAYWRIGHT, operand: any },
  ava: { flags: "-m=~ --match=~ -s --serial -t --tap -v --verbose --fail-fast --timeout=*", operand: isTestPath },
  jasmine: { flags: `${COLOUR} --filter=~ --fail-fast --seed=* --random=?*`, operand: isTestPath },
  tape: { flags: "", operand: isTestPath },
  pytest: {
    flags: `-q --quiet -v --verbose -x --exitfirst -s -l -ra -rA -rf -rs -rfE -k=~ -m=~ -n=* --maxfail=* --tb=* --durations=* --color=*
      --lf --ff --no-header --disable-warnings --strict-markers --collect-only --co --deselect=* --ignore=* --ignore-glob=*
      --import-mode=* --timeout=* --reruns=* --splits=* --group=* --cov=?* --cov-report=term|term-missing -p=no:cacheprovider
      --junitxml=REPORT --junit-xml=REPORT`,
    // In a folder it collects only test files, but it imports any file that is named.
    operand: (word) => !word.startsWith("@") && (isTestPath(word) || !/\.\w+(::|\[|$)/.test(word)),
  },
  unittest: {
    flags: "-v --verbose -q --quiet -f --failfast -b --buffer --locals -k=~ -s=* -t=*",
    operand: (word) => word === "discover" || isTestPath(word),
  },
}

/** The rule does not show which runner a script starts, so these are the flags that are harmless to each. */
const SCRIPT: Grammar = {
  flags: [PLAYWRIGHT, NODE, JEST, VITEST, MOCHA].join(" "),
  operand: isTestPath,
  runsStrayWords: true,
}

const NPM = "-s --silent -w=* --workspace=* --workspaces --if-present --ignore-scripts --loglevel=* --no-color"
const INSTALL = `${NPM} --no-audit --no-fund --prefer-offline --offline --omit=* --include=* --legacy-peer-deps --frozen-lockfile --immutable`

const CARGO: Grammar = {
  flags: `-p=* --package=* --workspace --all --exclude=* --lib --bins --bin=* --tests --test=* --examples --example=* --benches
    --doc --all-targets -F=* --features=* --all-features --no-default-features -r --release --profile=* --no-run --no-fail-fast
    --locked --frozen --offline -j=* --jobs=* -q --quiet -v --verbose --color=* --partition=*`,
  operand: any,
  afterDashes: {
    flags:
      "--nocapture --no-capture --show-output --exact --ignored --include-ignored -q --quiet --list --skip=~ --test-threads=* -D=warnings",
    operand: any,
  },
}

/** By the first words of a rule. */
const OTHERS: ReadonlyArray<readonly [RegExp, Grammar]> = [
  [/^cargo (\+\S+ )?(test|t|nextest run|build|check|clippy|bench)( |$)/, CARGO],
  [
    /^go (test|vet)( |$)/,
    {
      flags: `-v -race -short -json -cover -failfast -benchmem -run=~ -skip=~ -bench=~ -count=* -timeout=* -parallel=* -p=* -cpu=*
        -shuffle=* -tags=*`,
      operand: any,
    },
  ],
  [
    /^ctest /,
    {
      flags: `-R=~ -E=~ -L=~ -LE=~ -I=* -j=* --parallel=* -C=* -V -VV --verbose -Q --output-on-failure --stop-on-failure --timeout=*
        --test-dir=* --no-tests=* --output-junit=REPORT`,
    },
  ],
  [
    /^g?make /,
    {
      flags: "-k --keep-going -s --silent -j=?* --jobs=?*",
      // A target such as `clean` or `deploy` does more than the rule's, and a variable replaces what the makefile runs.
      operand: (word) => /^(\d+|(tests?|check|typecheck|lint|vet)([-_](unit|integration|e2e|all))?)$/.test(word),
    },
  ],
  [
    /^dotnet test( |$)/,
    { flags: "--no-build --no-restore --nologo --filter=~ -c=* --configuration=* -f=* --framework=* -v=*" },
  ],
  [/^mvnw? /, { flags: "-q -B -o -ntp -am -pl=* -Dtest=?~" }],
  [/^gradlew? /, { flags: "-q -i --info --offline --continue --no-daemon --stacktrace --console=* --tests=~" }],
  [
    /^git (status|diff|log|show|rev-parse|ls-files)( |$)/,
    {
      flags: `${COLOUR} -s --short -b --branch --porcelain=?* --stat=?* --numstat --shortstat --name-only --name-status --cached --staged
        --quiet --exit-code --check -p -w -U=?* --oneline --graph --decorate --all -n=* -0 -1 -2 -3 -4 -5 -6 -7 -8 -9 --max-count=* --since=* --until=*
        --author=~ --grep=~ --format=?~ --pretty=?~ --abbrev-ref --verify --show-toplevel`,
      operand: any,
    },
  ],
]

const forPackageManager = (name: string, words: Words): Grammar | undefined => {
  const [verb = "", script] = words.filter((word) => !word.startsWith("-"))
  if (/^(ci|i|install)$/.test(verb)) return { flags: INSTALL }
  const isTest = /^(t$|test)/.test(/^run(-script)?$/.test(verb) ? (script ?? "") : verb)
  const further = isTest ? SCRIPT : { flags: "" }
  // Only npm keeps for itself the flags that follow a script's name.
  return name === "npm" ? { ...further, flags: NPM, afterDashes: further } : { ...further, afterDashes: further }
}

/** What may follow these words, which are a rule's. Undefined for a program that is not known. */
export const grammarAfter = (words: Words): Grammar | undefined => {
  const [program = "", ...rest] = words
  const name = programName(program)
  const runner = runnerIn(words)?.runner
  if (runner === "playwright" && !rest.includes("test")) return undefined
  if (runner) return RUNNERS[runner]
  const line = [name, ...rest].join(" ")
  const grammar = PACKAGE_MANAGER.test(name)
    ? forPackageManager(name, rest)
    : OTHERS.find(([start]) => start.test(line))?.[1]
  return grammar && rest.includes("--") ? afterDashes(grammar) : grammar
}

export const afterDashes = (grammar: Grammar): Grammar => grammar.afterDashes ?? { ...grammar, flags: "" }
