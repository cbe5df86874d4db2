package judge

import (
	"strings"
	"testing"

	"github.com/synthls/synthls/internal/base/patch"
)

// rustFile has, around its code and its tests, everything that could be mistaken for a brace or an attribute.
func rustFile(code, tests string) string {
	return strings.NewReplacer("CODE", code, "TESTS", tests).Replace(`//! #[test] fn in_a_comment() {
#[derive(Debug)]
struct S<'a>(&'a str);
const TEXT: &str = "#[cfg(test)] mod no { \" ";
/* a /* nested { */ comment } */
#[cfg(any(test, feature = "x"))]
mod shared { const A: u8 = CODE; }
pub fn f<'a>(_: &'a str) -> (char, u8) { ('{', CODE) }

mod inner {
    #[cfg(test)]
    mod tests { const B: [u8; 1] = [TESTS]; }
    fn g() -> u8 { CODE }
}

#[should_panic]
// why
#[tokio::test]
async fn bare() { check(r#"}"{"#, b'}', '\'', TESTS); }

#[cfg(test)]
pub(crate) mod tests {
    #[test]
    fn t() { assert!(TESTS); }
}
fn after() -> u8 { CODE }
`)
}

func TestRustTestsArePartedFromTheirCode(t *testing.T) {
	if got, want := withRustTests(rustFile("1", "2"), rustFile("3", "4")), rustFile("1", "4"); got != want {
		t.Errorf("got\n%s", got)
	}
	const code, module = "fn f() {}\n", "\n#[cfg(test)]\nmod tests;\n"
	if got := withRustTests(code, code+module); got != code+module {
		t.Errorf("with a module added: %q", got)
	}
	layout := Layout{IsTest: func(string) bool { return false }}
	for after, want := range map[string][2]int{code + module: {0, 1}, "fn g() {}\n" + module: {1, 1}, "fn g() {}\n": {1, 0}} {
		if code, tests := layout.Split([]patch.Change{{Path: "lib.rs", Before: code, After: after}}); [2]int{len(code), len(tests)} != want {
			t.Errorf("%q gave the code %v and the tests %v", after, code, tests)
		}
	}
}

func FuzzRustTests(f *testing.F) {
	whole := rustFile("1", "2")
	for end := 0; end < len(whole); end += 7 {
		f.Add(whole[:end])
	}
	f.Add("#[test] fn a() {} #[test] fn b() {}")
	f.Fuzz(func(t *testing.T, source string) {
		if got := withRustTests(source, source); got != source {
			t.Errorf("%q became %q", source, got)
		}
	})
}

func TestOnlyEditsToExamplesAreUndone(t *testing.T) {
	for name, text := range map[string]string{
		"a.py":  "def f():\n    \"\"\"PROSE\n\n    >>> f()\n    'EXAMPLE'\n    \"\"\"\n    return CODE\n",
		"a.rst": "PROSE\n\n>>> f(EXAMPLE)\n1\n\nCODE\n",
		"a.rs":  "/// ```\n/// assert!(EXAMPLE);\n/// ```\n/// PROSE\n/// ```\n/// f(EXAMPLE);\n/// ```\nfn f() { CODE }\n",
	} {
		want := strings.NewReplacer("PROSE", "new", "CODE", "new").Replace(text)
		if got := withExamplesOf(name, text, strings.ReplaceAll(want, "EXAMPLE", "new")); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
