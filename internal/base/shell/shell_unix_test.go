//go:build unix

package shell

import (
	"os/exec"
	"strings"
	"testing"
)

func TestAShellReadsJoinBack(t *testing.T) {
	args := []string{"plain", "", "a b", "it's", "$(false)", "*", "~", "two\nlines", "café", `back\slash`, "#", "a;b"}
	output, err := exec.Command("sh", "-c", `printf '%s|' `+Join(args)).Output()
	if want := strings.Join(args, "|") + "|"; err != nil || string(output) != want {
		t.Errorf("got %q, %v; want %q", output, err, want)
	}
}
