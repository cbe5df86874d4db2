package measure

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/tree"
)

// realFiles notices a write to the real workspace, where nothing can prevent one.
type realFiles struct {
	tree   tree.Tree
	files  Files
	names  []string
	before []tree.StatHash
	keepIn string
}

func (w *Workspace) watchRealFiles() *realFiles {
	if w.KeepIn == "" {
		return nil
	}
	r := &realFiles{tree: tree.Tree{Root: w.Root}, files: w.Files, keepIn: w.KeepIn}
	for _, name := range slices.Sorted(maps.Keys(w.Files)) {
		if w.Files[name].Mode.IsRegular() {
			r.names = append(r.names, name)
		}
	}
	r.before = r.tree.StatHashes(r.names)
	return r
}

// check returns an error if a file has changed. It cannot tell a command's write from the user's own, so it puts
// nothing back.
func (r *realFiles) check() error {
	if r == nil {
		return nil
	}
	var changed, kept []string
	var keeping error
	for index, now := range r.tree.StatHashes(r.names) {
		name, file := r.names[index], r.files[r.names[index]]
		if now == r.before[index] || file.Source == "" && holds(r.tree.Path(name), file, file.Mode.Perm()) {
			continue
		}
		changed = append(changed, name)
		if file.Source == "" {
			earlier := filepath.Join(r.keepIn, name)
			keeping = errors.Join(keeping, os.MkdirAll(filepath.Dir(earlier), 0o700), os.WriteFile(earlier, []byte(file.Content), 0o600))
			kept = append(kept, earlier)
		}
	}
	if changed == nil {
		return nil
	}
	message := "the real workspace changed while a check ran, by its doing or by an edit: " + english.Some(changed)
	if kept != nil {
		message += "; the earlier text is kept at " + english.Some(kept)
	}
	return errors.Join(errors.New(message), keeping)
}
