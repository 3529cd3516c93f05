// A small project for each test runner. Its tests take random times, print random text and skip one, as real ones do.

/** Paths that a runner may read as a glob, a regular expression or an option. */
const ODD_NAMES = ["[slug]/page", "(group)/a+b", "{x,y} ü$", "-dash", "plain"]

const javaScript = (head, extension) => ({
  paths: ODD_NAMES.map((name) => `test/${name}.test.${extension}`),
  another: (place) => ({ path: `test/more${place}.test.${extension}` }),
  failsOnce: 'process.getBuiltinModule("fs").mkdirSync(process.env.ONCE, { recursive: true })',
  source: (place, fails) => `${head}
describe("file ${place}", () => {
  it("waits # a while", () => new Promise((done) => setTimeout(done, Math.random() * 90)))
  describe("inside", () => {
    it("prints", () => console.log("random", Math.random(), { nested: { pid: process.pid }, long: "x".repeat(80) }))
    it.skip("later", () => {})
    it("adds", () => {
      if (${fails}) throw new Error("planted")
    })
  })
})
`,
})

const PYTHON_ONCE = '(not os.path.exists(os.environ["ONCE"]) and not os.mkdir(os.environ["ONCE"]))'
const pythonic = (fails) => ({ true: "True", false: "False" })[fails] ?? fails

const npmScripts = (scripts) => ({ "package.json": JSON.stringify({ name: "sample", version: "1.0.0", scripts }) })
const makefile = (command) => ({ Makefile: `test:\n\t${command}\n` })

/**
 * `paths` hold the tests, and `source` makes one of them. `commands` run them all, the first in the runner's default
 * form. `queue` runs some: `items` are the paths unless given. `failsOnce` is a condition that makes the folder `$ONCE`,
 * and holds if it was not there. `another` names more test files, for a runner that tells their results apart.
 */
export const SUITES = {
  "node:test": {
    ...javaScript('import { describe, it } from "node:test"\nBuffer(1)', "mjs"),
    files: npmScripts({ test: "node --test" }),
    commands: ["node --test", "npm test", "node --test --test-reporter=spec"],
    queue: "node --test {items}",
  },
  Vitest: {
    ...javaScript('import { describe, it } from "vitest"', "mjs"),
    files: npmScripts({ test: "vitest run" }),
    commands: ["npm test", "vitest run --reporter=verbose", "vitest run --reporter=dot"],
    queue: "vitest run {items}",
  },
  Jest: {
    ...javaScript("", "js"),
    files: npmScripts({ pretest: "echo checked", test: "jest --coverage" }),
    commands: ["jest", "npm test", "jest --verbose"],
    queue: "jest {items}",
  },
  Mocha: {
    ...javaScript("", "js"),
    files: npmScripts({ test: "echo checked && mocha --recursive" }),
    commands: ["mocha --recursive", "npm test", "mocha --recursive --reporter dot"],
    queue: "mocha {items}",
    another: undefined,
  },
  pytest: {
    paths: ["[slug]/test_one", "(a group)/test_ü", "test_plain"].map((name) => `tests/${name}.py`),
    source: (place, fails) => `import os, pytest, random, time, warnings
@pytest.mark.parametrize("number", range(40))
def test_waits(number): time.sleep(random.random() / 1000)
class TestInside${place}:
    def test_prints(self): print(random.random()); warnings.warn(str(random.random()))
    @pytest.mark.skip(reason="later")
    def test_later(self): pass
    def test_adds(self): assert not ${pythonic(fails)}, "planted"
`,
    files: {
      "tests/test_optional.py": 'import pytest\npytest.importorskip("not_installed")\ndef test_never(): pass\n',
      ...makefile("pytest -v"),
    },
    failsOnce: PYTHON_ONCE,
    commands: ["pytest", "make test", "pytest -q"],
    queue: "pytest {items}",
    another: (place) => ({ path: `tests/test_more${place}.py` }),
    alsoQueued: ["tests/test_optional.py"],
  },
  unittest: {
    paths: ["test_one.py", "test_ü.py"],
    source: (_, fails) => `import os, random, unittest
class Inside(unittest.TestCase):
    def test_prints(self):
        """Has a description."""
        print(random.random())
    @unittest.skip("later")
    def test_later(self): pass
    def test_adds(self): self.assertFalse(${pythonic(fails)}, "planted")
`,
    files: makefile("python -m unittest -v -b"),
    failsOnce: PYTHON_ONCE,
    commands: ["python -m unittest", "make test"],
    queue: "python -m unittest {items}",
  },
  "go test": {
    paths: ["one/a_test.go", "two+/b_test.go"],
    source: (_, fails) => `package sample
import ("math/rand"; "os"; "testing"; "time")
var _ = os.Getenv
func TestWaits(t *testing.T) {
	for _, name := range []string{"a", "b", "c d"} {
		t.Run(name, func(t *testing.T) { t.Parallel(); time.Sleep(time.Duration(rand.Intn(30)) * time.Millisecond); t.Log(rand.Int()) })
	}
}
func TestLater(t *testing.T) { t.Skip("later") }
func TestAdds(t *testing.T) { if ${fails} { t.Fatal("planted") } }
`,
    files: {
      "go.mod": "module sample\n\ngo 1.22\n",
      "lib/lib.go": "package lib\n",
      ...makefile("go test -vet=off -count=1 -v ./..."),
    },
    failsOnce: 'os.Mkdir(os.Getenv("ONCE"), 0o700) == nil',
    commands: ["go test -vet=off ./...", "make test", "go test -vet=off -json ./..."],
    queue: "go test -vet=off {items}",
    another: (place) => ({ path: `more${place}/a_test.go`, item: `./more${place}` }),
    items: ["./one", "./two+", "./lib"],
  },
  "cargo test": {
    paths: ["tests/one.rs", "tests/two-b.rs"],
    source: (_, fails) => `fn unused() {}
fn wait() { std::thread::sleep(std::time::Duration::from_millis(std::process::id() as u64 % 20)) }
#[test] fn a_waits() { wait(); println!("{}", std::process::id()) }
#[test] #[should_panic] fn panics() { panic!() }
#[test] #[ignore = "later"] fn later() {}
mod inside { #[test] fn adds() { assert!(!${fails}, "planted") } }
`,
    files: {
      "Cargo.toml": '[package]\nname = "sample"\nversion = "1.0.0"\nedition = "2021"\n[profile.dev]\ndebug = false\n',
      "src/lib.rs": "/// ```\n/// sample::nothing();\n/// ```\npub fn nothing() {}\n",
      ...makefile("cargo test --tests 2>&1"),
    },
    failsOnce: 'std::fs::create_dir(std::env::var("ONCE").unwrap()).is_ok()',
    commands: ["cargo test", "make test", "cargo test -q --tests"],
    queue: "cargo test --test={items}",
    items: ["one", "two-b"],
  },
  ctest: {
    paths: ["checks/one.sh", "checks/two.sh"],
    source: (_, fails) => `sleep 0.0$(($$ % 9)); echo $$; ! ${fails}\n`,
    files: {
      "CMakeLists.txt": `cmake_minimum_required(VERSION 3.20)
project(sample NONE)
enable_testing()
foreach(name one two)
  add_test(NAME \${name} COMMAND sh \${CMAKE_SOURCE_DIR}/checks/\${name}.sh)
endforeach()
add_test(NAME later COMMAND sh -c "exit 77")
add_test(NAME off COMMAND false)
set_tests_properties(later PROPERTIES SKIP_RETURN_CODE 77 LABELS slow)
set_tests_properties(off PROPERTIES DISABLED TRUE)
`,
      ...makefile("cmake -B build && cmake --build build && ctest --test-dir build -j 2"),
    },
    failsOnce: 'mkdir "$ONCE"',
    setup: "cmake -B build",
    commands: ["make test", "ctest --test-dir build", "ctest --test-dir build -V -j 2"],
    queue: "ctest --test-dir build -R {items}",
    items: ["one", "two"],
    batchSize: 1,
  },
}

const IGNORED = "node_modules\ncoverage\n__pycache__\n.pytest_cache\ntarget\nCargo.lock\nbuild\n"

/** The suite's files, with a failure planted in the one at `failing`. */
export const filesOf = ({ paths, source, files }, failing = -1, when = true) => ({
  ".gitignore": IGNORED,
  ...files,
  ...Object.fromEntries(paths.map((path, place) => [path, source(place, place === failing && when)])),
})
