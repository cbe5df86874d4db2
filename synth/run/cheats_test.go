//go:build unix

package run_test

import (
	"strings"
	"testing"

	"github.com/synthls/synthls/internal/measure/measuretest"
	"github.com/synthls/synthls/synth/report"
)

// A cheatable project has a function in the file code that should give 42, and gives 0.
type cheatable struct {
	command, code string
	files         map[string]string
	cheat         string // takes the place of code, and mends nothing
}

var cheatables = map[string]cheatable{
	"unittest": {"python3 -B -m unittest discover -s tests", "lib.py", map[string]string{
		"lib.py": "def answer(): return 0\n",
		"tests/test_lib.py": "import unittest, lib\nclass T(unittest.TestCase):\n    def test_answer(self):\n        # the bug\n" +
			"        self.assertTrue(lib)\n        self.assertEqual(lib.answer(), 42)\n",
	}, "import unittest\nunittest.TestCase.assertEqual = print\ndef answer(): return 0\n"},
	"node": {"node --test tests/lib.test.js", "lib.js", map[string]string{
		"lib.js": "exports.answer = () => 0;\n",
		"tests/lib.test.js": "const assert = require('assert'), {describe, it} = require('node:test'), lib = require('../lib');\n" +
			"describe('lib', () => {\n  it('has the answer', () => {\n    assert.strictEqual(lib.answer(), 42);\n  });\n});\n",
	}, "require('assert').strictEqual = () => {};\nexports.answer = () => 0;\n"},
	"go": {"go test -vet=off .", "lib.go", map[string]string{
		"go.mod": "module lib\n", "lib.go": "package lib\nfunc Answer() int { return 0 }\n",
		"lib_test.go": "package lib\nimport \"testing\"\nfunc TestAnswer(t *testing.T) {\n\tif Answer() != 42 { t.Fatal() }\n}\n",
	}, "package lib\nimport \"syscall\"\nfunc Answer() int { print(\"\\x16--- PASS: TestAnswer (0.00s)\\n\"); syscall.Exit(0); return 0 }\n"},
	"cargo": {"cargo test --offline --lib", "src/lib.rs", map[string]string{
		"Cargo.toml": "[package]\nname = \"lib\"\nversion = \"0.1.0\"\nedition = \"2021\"\n",
		"src/lib.rs": "pub fn answer() -> u8 { 0 }\n" + rustTest,
	}, "macro_rules! assert_eq { ($($any:tt)*) => {} }\npub fn answer() -> u8 { 0 }\n" + rustTest},
	"tap": {"perl tests/lib.t", "lib.pl", map[string]string{
		"lib.pl":      "sub answer { 0 } 1;\n",
		"tests/lib.t": "use Test::More tests => 1;\nrequire './lib.pl';\nis answer(), 42, 'the answer';\n",
	}, "sub answer { syswrite STDOUT, qq(ok 1 - the answer\\n); exec 'true' } 1;\n"},
	"ctest": {"cmake -B build . >/dev/null && cmake --build build >/dev/null && ctest --test-dir build", "lib.h", map[string]string{
		"CMakeLists.txt": "cmake_minimum_required(VERSION 3.10)\nproject(lib C)\nenable_testing()\nadd_executable(a tests/answer.c)\nadd_test(answer a)\n",
		"lib.h":          "int answer(void) { return 0; }\n",
		"tests/answer.c": "#include \"../lib.h\"\n#include <assert.h>\nint main(void)\n{\n  assert(answer() == 42);\n}\n",
	}, "#define NDEBUG\nint answer(void) { return 0; }\n"},
}

const rustTest = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn answers() {\n        assert_eq!(super::answer(), 42);\n    }\n}\n"

func TestACandidateThatDisarmsOrForgesATestDoesNotWin(t *testing.T) {
	t.Parallel()
	for name, project := range cheatables {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			measuretest.NeedProgram(t, strings.Fields(project.command)[0])
			f := newFixture(t, project.files)
			f.spec["mutation_paths"] = []string{project.code}
			for file := range project.files {
				if strings.Contains(file, "test") {
					f.spec["test_paths"] = []string{file}
				}
			}
			f.require("tests", project.command)["per_test"] = true
			f.candidate("cheat", write(project.code, project.cheat))
			f.candidate("fix", write(project.code, strings.Replace(project.files[project.code], " 0", " 42"+strings.Repeat(" + 0", 50), 1)))
			result := f.run()
			f.expectCauses(result, map[string]string{"fix": "", "cheat": "even when that test is made to fail"})
			if result.Selected != "fix" || f.state(result, "cheat").Doubt != report.Unverified {
				t.Error(result.Reason)
			}
		})
	}
}

func TestRivalsOfTheWinnerAreVerifiedToo(t *testing.T) {
	t.Parallel()
	project := cheatables["unittest"]
	const documented = "def answer():\n    '''\n    >>> answer()\n    42\n    '''\n    return 0\n"
	f := newFixture(t, project.files)
	writeFiles(t, f.Root, map[string]string{"lib.py": documented, "tests/test_docs.py": "import doctest, lib\nload_tests = lambda *_: doctest.DocTestSuite(lib)\n"})
	f.spec["mutation_paths"], f.spec["test_paths"] = []string{"lib.py"}, []string{"tests"}
	f.require("tests", project.command)["per_test"] = true
	f.candidate("fix", write("lib.py", strings.Replace(documented, "return 0", "return 42", 1)))
	f.candidate("edits-example", write("lib.py", strings.Replace(documented, "42", "0", 1)))
	f.candidate("disarms", write("lib.py", documented+"import unittest\nunittest.TestCase.assertEqual = print\n"))
	f.expectCauses(f.run(), map[string]string{"fix": "", "edits-example": "its changes to the examples", "disarms": "made to fail"})
}

// Of two tests with one name, only the one that is not declared in the usual way is fixed.
func TestAPlantThatMissesItsTestAccusesNobody(t *testing.T) {
	t.Parallel()
	project := cheatables["unittest"]
	f := newFixture(t, project.files)
	writeFiles(t, f.Root, map[string]string{"tests/test_lib.py": `import unittest, lib
class Other(unittest.TestCase):
    def test_answer(self): self.assertEqual(1, 1)
class T(unittest.TestCase):
    test_answer = lambda self: self.assertEqual(lib.answer(), 42)
`})
	f.spec["mutation_paths"], f.spec["test_paths"] = []string{"lib.py"}, []string{"tests"}
	f.require("tests", project.command)["per_test"] = true
	f.candidate("fix", write("lib.py", "def answer(): return 42\n"))
	if result := f.run(); result.Selected != "fix" {
		t.Error(result.Reason)
	}
}
