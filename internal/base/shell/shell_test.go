package shell

import (
	"strings"
	"testing"
)

func TestWindowsQuotesForAllItsShellsWhereItCan(t *testing.T) {
	for _, test := range []struct{ arg, powerShell, cmd string }{
		{"a/b.go", "a/b.go", "a/b.go"},
		{`C:\My Files\it's`, `"C:\My Files\it's"`, `"C:\My Files\it's"`},
		{"a&b,100%", `"a&b,100%"`, `"a&b,100%"`},
		{"$(it's)", `'$(it''s)'`, `"$(it's)"`},
		{`C:\`, `'C:\'`, `"C:\\"`},
		{"%OS%", `'%OS%'`, `""^%"OS"^%""`},
		{`say "a"`, `'say "a"'`, `"say ""a"""`},
	} {
		if got := forWindows([]string{test.arg}, false); got != test.powerShell {
			t.Errorf("PowerShell: got %s, want %s", got, test.powerShell)
		}
		if got := forWindows([]string{test.arg}, true); got != test.cmd {
			t.Errorf("cmd.exe: got %s, want %s", got, test.cmd)
		}
	}
}

func TestBriefIsOneShortLine(t *testing.T) {
	got := Brief([]string{"sh", "a\n" + strings.Repeat("é", 100)})
	if !strings.HasSuffix(got, "a "+strings.Repeat("é", 74)+"…`") {
		t.Errorf("got %s", got)
	}
}
