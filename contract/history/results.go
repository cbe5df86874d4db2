package history

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/synthls/synthls/contract/surface"
	"github.com/synthls/synthls/internal/base/gitfiles"
	"github.com/synthls/synthls/internal/measure"
)

// Files are what a validation is of.
type Files struct {
	Entries   []gitfiles.Entry
	Untracked []string // those of them that are on disk, but not in git's index
}

// OnDisk returns the working files. index is the file in which git notes which of them it has seen, or "" for the usual.
func (r *Repository) OnDisk(ctx context.Context, index string) (Files, error) {
	entries, untracked, err := r.List(ctx, index)
	return Files{entries, untracked}, err
}

// Digest stands for those of the files that covers accepts. The configuration is left out, as a result names its commands.
func (f Files) Digest(covers func(name string) bool) string {
	hash, buffer := sha256.New(), make([]byte, 0, 64<<10)
	for _, e := range f.Entries {
		if e.Name != surface.ConfigName && covers(e.Name) {
			buffer = append(append(append(append(buffer, e.Mode...), e.ID...), e.Name...), 0)
		}
		if len(buffer) > 60<<10 {
			hash.Write(buffer)
			buffer = buffer[:0]
		}
	}
	hash.Write(buffer)
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// Whole stands for all the files.
func (f Files) Whole() string { return f.Digest(func(string) bool { return true }) }

// A Result is what a surface's commands answered on one text of each of its files.
type Result struct {
	surface.Verdict
	Waived bool `json:"waived,omitzero"`
	// Untracked has the files that git did not track at the time. The pass does not hold for a commit that lacks one.
	Untracked []string `json:"untracked,omitempty"`
	// Whole stands for all files, since a failure may be mended in one that the surface does not cover.
	Whole string `json:"whole,omitempty"`
	// Paths are the changes that a built-in check looked into.
	Paths []string `json:"paths,omitempty"`
}

func resultName(s surface.Surface, files Files) string {
	covers := surface.Matcher(s)
	if s.Check != nil { // It may read any file.
		covers = func(string) bool { return true }
	}
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %s", s.Commands, s.Setting, files.Digest(covers))))
}

// Result returns what is kept for a plan on these files, if that still answers it.
func (r Records) Result(plan surface.Plan, files Files) (result Result, ok bool) {
	encoded, err := r.read(results, resultName(plan.Surface, files))
	if err != nil || json.Unmarshal(encoded, &result) != nil {
		return Result{}, false
	}
	unchecked := func(name string) bool {
		_, found := slices.BinarySearch(result.Paths, name)
		return plan.Surface.Check != nil && !found
	}
	missing := func(name string) bool {
		_, found := gitfiles.Find(files.Entries, name)
		return !found && name != surface.ConfigName
	}
	switch {
	case result.Waived:
		return result, true
	case result.Outcome == measure.Failed:
		return result, result.Whole == files.Whole() && (plan.Surface.Check == nil || slices.Equal(result.Paths, plan.Paths))
	}
	return result, result.Outcome == measure.Passed && !slices.ContainsFunc(plan.Paths, unchecked) && !slices.ContainsFunc(result.Untracked, missing)
}

// Keep stores a result, unless it is no answer.
func (r Records) Keep(plan surface.Plan, files Files, result Result) error {
	if result.Outcome == measure.Unknown {
		return nil
	}
	result.Untracked = files.Untracked
	if result.Outcome == measure.Failed {
		result.Whole = files.Whole()
	}
	if plan.Surface.Check != nil {
		result.Paths = plan.Paths
	}
	encoded, _ := json.Marshal(result) // strings always encode
	defer r.prune(results)
	return r.write(encoded, results, resultName(plan.Surface, files))
}

// ForgetFailures drops every failure that is kept, so that the gate runs those commands again.
func (r Records) ForgetFailures() (err error) {
	if r.folder == "" {
		return nil
	}
	entries, _ := os.ReadDir(filepath.Join(r.folder, results))
	for _, entry := range entries {
		var result Result
		if encoded, _ := r.read(results, entry.Name()); json.Unmarshal(encoded, &result) == nil && result.Outcome == measure.Failed {
			err = errors.Join(err, os.Remove(filepath.Join(r.folder, results, entry.Name())))
		}
	}
	return err
}
