package contracttext

import (
	"testing"

	"github.com/synthls/synthls/contract/gate"
)

func TestARefusalQuotesTheFailure(t *testing.T) {
	for output, want := range map[string]string{
		"[Error] unknown flag\n--- FAIL: TestFlag (0.01s)\nFAIL\n": "--- FAIL: TestFlag (0.01s)",
		"ok 1 - reports an error\nnot ok 2 - adds\n":               "not ok 2 - adds",
		"# m\n./m.go:3:1: undefined: x\nFAIL\tm [build failed]\n":  "./m.go:3:1: undefined: x",
		"one\ntwo\n": "two",
	} {
		if got := failureIn(gate.Blocker{Output: output}); got != want {
			t.Errorf("of %q it quotes %q, want %q", output, got, want)
		}
	}
}
