package specs

import (
	"iter"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/synth/spec"
)

// Decoded returns the spec in a file, or nil if that is not a valid one.
var Decoded = workspace.Derive(func(file *workspace.File) *spec.Spec {
	decoded, err := spec.Decode(file.Text)
	if err != nil {
		return nil
	}
	return decoded
})

// Candidates yields each candidate's id and where it is written. The unchanged state stands at the key of the list.
func Candidates(file *workspace.File) iter.Seq2[string, diag.Range] {
	return func(yield func(string, diag.Range) bool) {
		key, candidates := Parse(file).Root().Member("candidates")
		if !key.Exists() || !yield(spec.Unchanged, key.Range()) {
			return
		}
		for candidate := range candidates.Items() {
			if id := candidate.Get("id"); !yield(id.Text(), id.Range()) {
				return
			}
		}
	}
}
