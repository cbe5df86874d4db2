package specs

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/synth/spec"
	"github.com/synthls/synthls/synth/spec/spectest"
)

func TestAContractIsHeldToItsOwnWorkspace(t *testing.T) {
	root := t.TempDir()
	writeFile(t, filepath.Join(root, "pool.go"), "")
	writeFile(t, filepath.Join(root, "p.synth.json"), spectest.Sound)
	pinned, err := spec.Decode(spectest.Sound)
	if err != nil {
		t.Fatal(err)
	}
	sound := fmt.Sprintf(`{"schema": "synthls-desired-state/v1", "id": "R", "workspace": %q, "objective": "o",
		"not_after": "2999-01-01T00:00:00Z", "obligations": [{"id": "a"}], "source_paths": ["pool.go"],
		"synthesis_profile": {"spec_path": "p.synth.json", "spec_digest": %q}}`, root, pinned.Digest())
	review := func(source string) []diag.Diagnostic {
		return New().Diagnostics(t.Context(), document(root, "contract.json", source))
	}
	for _, c := range []struct{ old, new, want string }{
		{`"R"`, `"S"`, ""},
		{`"pool.go"`, `"pol.go"`, "warning spec/missing-file mended"},
		{`"p.synth.json"`, `"q.synth.json"`, "warning spec/missing-file"},
		{`"p.synth.json"`, `"pool.go"`, "warning spec/pinned-digest"},
		{pinned.Digest(), strings.Repeat("0", 64), "warning spec/pinned-digest mended"},
		{`{"id": "a"}`, `{"id": "a"}, {"id": "a"}`, "error spec/duplicate-id"},
		{`"source_paths"`, `"mutation_paths": ["p.synth.json"], "source_paths"`, ""},
		{`"source_paths"`, `"mutation_paths": [".", "*.go"], "source_paths"`, ""},
		{strconv.Quote(root), `"."`, "error spec/path"},
	} {
		source := spectest.Edited(t, sound, c.old, c.new)
		var got []string
		for _, finding := range review(source) {
			got = append(got, finding.Severity.String(), finding.Code)
			if finding.Fixes != nil && len(review(text.Apply(source, finding.Fixes[0].Edits))) == 0 {
				got = append(got, "mended")
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", c.new, got, c.want)
		}
	}
	if findings := review(spectest.Edited(t, sound, strconv.Quote(root), `"/elsewhere"`, "pool.go", "gone")); len(findings) > 0 {
		t.Errorf("another workspace's contract has findings: %v", findings)
	}
}
