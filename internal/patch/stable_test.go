package patch

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// A stored proposal is verified by making its diff again. If an upgrade of the diff library fails this test, users'
// proposals would read as altered: keep the old algorithm for them, rather than changing the digest here.
func TestDiffsAreTheSameInEveryRelease(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	lines := func(count int) string {
		var text strings.Builder
		for range count {
			text.WriteString([]string{"a\n", "b\n", "c\r\n", "\n", "d"}[random.Uint64()%5])
		}
		return text.String()
	}
	digest := sha256.New()
	for size := range 300 {
		shared := lines(size)
		changes := []Change{{Path: "f", Before: lines(size) + shared + lines(3), After: lines(size) + shared + lines(3)}}
		fmt.Fprint(digest, Unified(changes), Size(changes))
	}
	if got := fmt.Sprintf("%x", digest.Sum(nil)); got != "683a7334486d6286f71f5bc016ea8c36faf7106302d0bcc6dbb061100041582e" {
		t.Errorf("the diffs have the digest %s", got)
	}
}
