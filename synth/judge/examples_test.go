package judge

import (
	"strings"
	"testing"
)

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
