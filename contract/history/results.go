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
	"strings"

	"github.com/synthls/synthls/contract/surface"
	"github.com/synthls/synthls/internal/base/git"
	"github.com/synthls/synthls/internal/base/gitfiles"
	"github.com/synthls/synthls/internal/measure"
)

// Files are what a validation is of.
type Files struct {
	Entries []gitfiles.Entry
	// Around has the repository's files outside the workspace, named from its top. Commands may read those too.
	Around []gitfiles.Entry
	own    string // the digest of Entries
	Whole  string // the digest of both
}

// NewFiles returns the files with these sorted entries.
func NewFiles(entries, around []gitfiles.Entry) Files {
	all := func(string) bool { return true }
	files := Files{Entries: entries, Around: around}
	files.own = files.Digest(all)
	files.Whole = files.own
	if len(around) > 0 {
		files.Whole += Files{Entries: around}.Digest(all)
	}
	return files
}

// ReadBy returns the digest of all that a surface's commands may read. A built-in check stays within the workspace.
func (f Files) ReadBy(s surface.Surface) string {
	if s.Check != nil {
		return f.own
	}
	return f.Whole
}

// IsPart reports whether the workspace is one folder of a larger project.
func (r *Repository) IsPart() bool { return r.Top != r.Root && measure.IsProject(r.Top) }

// Around returns a set's files outside the workspace.
func (r *Repository) Around(ctx context.Context, set gitfiles.Set) ([]gitfiles.Entry, error) {
	if !r.IsPart() {
		return nil, nil
	}
	set.Dir = r.Top
	entries, err := set.List(ctx)
	return r.outside(entries), err
}

func (r *Repository) outside(entries []gitfiles.Entry) []gitfiles.Entry {
	prefix := git.Prefix(r.Root)
	return slices.DeleteFunc(entries, func(e gitfiles.Entry) bool { return strings.HasPrefix(e.Name, prefix) })
}

// FromTop returns the working files of the whole repository.
func (r *Repository) FromTop() gitfiles.Disk {
	disk := r.Disk
	disk.Root = r.Top
	return disk
}

// OnDisk returns the working files. index is the file in which git notes which of them it has seen, or "" for the usual.
func (r *Repository) OnDisk(ctx context.Context, index string) (Files, error) {
	entries, err := r.List(ctx, index)
	if err != nil || !r.IsPart() {
		return NewFiles(entries, nil), err
	}
	all, err := r.FromTop().List(ctx, index)
	return NewFiles(entries, r.outside(all)), err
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

// A Result is what a surface's commands answered on one text of every file. The surface's paths say only when the commands
// are due. They may read any file, so their answer holds for no other text of any.
type Result struct {
	surface.Verdict
	// Paths are the changes that a built-in check looked into.
	Paths []string `json:"paths,omitempty"`
}

func resultName(s surface.Surface, digest string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %s", s.Commands, s.Setting, digest)))
}

// Result returns what is kept for a plan on these files, if that still answers it.
func (r Records) Result(plan surface.Plan, files Files) (result Result, ok bool) {
	encoded, err := r.read(results, resultName(plan.Surface, files.ReadBy(plan.Surface)))
	if err != nil || json.Unmarshal(encoded, &result) != nil {
		return Result{}, false
	}
	unchecked := func(name string) bool {
		_, found := slices.BinarySearch(result.Paths, name)
		return !found
	}
	switch {
	case plan.Surface.Check == nil,
		result.Outcome == measure.Failed && slices.Equal(result.Paths, plan.Paths),
		result.Outcome == measure.Passed && !slices.ContainsFunc(plan.Paths, unchecked):
		return result, true
	}
	return Result{}, false
}

// Keep stores a verdict, unless it is no answer.
func (r Records) Keep(plan surface.Plan, files Files, verdict surface.Verdict) error {
	if verdict.Outcome == measure.Unknown {
		return nil
	}
	result := Result{Verdict: verdict}
	if plan.Surface.Check != nil {
		result.Paths = plan.Paths
	}
	encoded, _ := json.Marshal(result) // strings always encode
	defer r.prune(results)
	return r.write(encoded, results, resultName(plan.Surface, files.ReadBy(plan.Surface)))
}

// waiverName goes by the surface's own files, since a waiver claims nothing that another file could make untrue.
func waiverName(s surface.Surface, files Files) string {
	if s.Check != nil {
		return resultName(s, files.own)
	}
	return resultName(s, files.Digest(surface.Matcher(s)))
}

// Waive records the reason for which a surface's files may be committed without a pass.
func (r Records) Waive(s surface.Surface, files Files, reason string) error {
	defer r.prune(waivers)
	return r.write([]byte(reason), waivers, waiverName(s, files))
}

// Waiver returns the reason that Waive was given for these files, or "".
func (r Records) Waiver(s surface.Surface, files Files) string {
	reason, _ := r.read(waivers, waiverName(s, files))
	return string(reason)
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
