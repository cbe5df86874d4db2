package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/synthls/synthls/internal/mutate"
	"github.com/synthls/synthls/internal/text"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/modality/review"
)

// finish writes the witness and the bundle together, so that neither is ever left without the other.
func (j *reviewJob) finish(ctx context.Context, r *review.Review, witnessPath string) (*ModelReport, error) {
	report := newModelReport(r)
	write := mutate.Request{Source: "witness model", AllowOutside: !j.paired}
	if r.Witness == "" {
		witnessPath = ""
	}
	if witnessPath != "" {
		if err := j.addOutput(&write, witnessPath, r.Witness); err != nil {
			return report, err
		}
	}
	if j.Bundle != "" {
		bundle, err := r.Bundle(ctx)
		if err != nil {
			return nil, err
		}
		write.Source = "review bundle"
		if err := j.addOutput(&write, j.Bundle, bundle); err != nil {
			return report, err
		}
	}
	if write.Files == nil {
		return report, nil
	}
	result, err := j.app.Writer().Write(ctx, write)
	if err != nil {
		return report, err
	}
	report.Write = &result
	if witnessPath != "" {
		report.WitnessPath = j.describe(witnessPath).Name
	}
	if j.Bundle != "" {
		report.BundlePath = j.describe(j.Bundle).Name
	}
	return report, nil
}

// addOutput adds a file to the write, unless replacing it would lose a person's text unasked.
func (j *reviewJob) addOutput(write *mutate.Request, path, content string) error {
	if j.isInput(path) {
		return fmt.Errorf("%s is an input of this review, and would be lost; give the output a file of its own", path)
	}
	if !j.paired && !j.Force {
		if expendable, err := j.claim(path, isExpendable); err != nil {
			return err
		} else if !expendable {
			return fmt.Errorf("%s was written or edited by someone, so it was kept and nothing was written; "+
				"name another file, or add --force to replace it", path)
		}
	}
	was, claimed := j.claimed[path]
	write.Files = append(write.Files, mutate.File{Path: fromCurrentFolder(path), Content: content, Was: was, New: claimed && was == nil})
	return nil
}

func isExpendable(content string) bool {
	return strings.TrimSpace(strings.TrimPrefix(content, text.BOM)) == "" ||
		review.IsUntouchedWitness(content) || review.IsUntouchedBundle(content)
}

// claim notes what an output holds now, so that the write is refused if that changes meanwhile. It reports whether
// the file is absent or untouched, both on disk and in the editor.
func (j *reviewJob) claim(path string, isUntouched func(string) bool) (bool, error) {
	if j.claimed == nil {
		j.claimed = map[string]*string{}
	}
	untouched := true
	if buffer := j.Snapshot.Buffer(path); buffer != nil && j.Snapshot.Unsaved(path) {
		untouched = isUntouched(buffer.Text)
	}
	saved, err := workspace.ReadFile(fromCurrentFolder(path))
	if errors.Is(err, fs.ErrNotExist) {
		j.claimed[path] = nil
		return untouched, nil
	}
	j.claimed[path] = &saved
	return untouched && isUntouched(saved), err
}
