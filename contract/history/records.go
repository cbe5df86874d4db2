package history

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/synthls/synthls/contract/surface"
	"github.com/synthls/synthls/internal/base/disk"
	"github.com/synthls/synthls/internal/base/gitfiles"
)

// FolderName is that of the folder with all repositories' records. It carries the version of their format.
const FolderName = "repositories-v1"

// Records are what the user has done in a repository. They are plain files, which are not synced: one that is lost or
// damaged counts as absent, and then something is reviewed, approved or run once more.
type Records struct {
	folder string // empty if nothing is kept
}

const (
	startedFile  = "started"
	configFile   = "synthls.toml"
	reviewedFile = "reviewed"
	shownFile    = "shown"
	approvals    = "approved"
	results      = "results"
	waivers      = "waived"
	listings     = "listed"
)

func (r Records) read(name ...string) ([]byte, error) {
	if r.folder == "" {
		return nil, fs.ErrNotExist
	}
	return os.ReadFile(filepath.Join(r.folder, filepath.Join(name...)))
}

func (r Records) write(content []byte, name ...string) error {
	if r.folder == "" {
		return nil
	}
	return disk.WriteWhole(filepath.Join(r.folder, filepath.Join(name...)), content)
}

// mostRecords bounds each of the results, the waivers and the lists of staged changes. Past it, the older half is dropped.
const mostRecords = 400

func (r Records) prune(kind string) {
	entries, _ := os.ReadDir(filepath.Join(r.folder, kind))
	if r.folder == "" || len(entries) <= mostRecords {
		return
	}
	written := map[string]time.Time{}
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			written[entry.Name()] = info.ModTime()
		}
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return written[a.Name()].Compare(written[b.Name()]) })
	for _, entry := range entries[:len(entries)/2] {
		_ = os.Remove(filepath.Join(r.folder, kind, entry.Name())) // or the next time
	}
}

// Revision changes whenever a review, an approval or a result is recorded.
func (r Records) Revision() (revision int64) {
	for _, name := range []string{reviewedFile, approvals, results, waivers} {
		if info, err := os.Stat(filepath.Join(r.folder, name)); err == nil && r.folder != "" {
			revision += info.ModTime().UnixNano()
		}
	}
	return revision
}

// Started reports whether the user has set the repository up.
func (r Records) Started() bool {
	_, err := r.read(startedFile)
	return err == nil
}

// Config returns the text of the workspace's configuration that was last seen, on any branch.
func (r Records) Config() (string, bool) {
	content, err := r.read(configFile)
	return string(content), err == nil
}

// SawConfig notes the text for Config, in a repository that has been set up.
func (r Records) SawConfig(text string) error {
	if last, ok := r.Config(); ok && last == text || !r.Started() {
		return nil
	}
	return r.write([]byte(text), configFile)
}

func commandName(command []string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", command)))
}

// Unapproved returns those of a surface's commands that the gate may not run. A built-in check needs no approval.
func (r Records) Unapproved(s surface.Surface) (commands [][]string) {
	for _, command := range s.Commands {
		if _, err := r.read(approvals, commandName(command)); err != nil && s.Check == nil {
			commands = append(commands, command)
		}
	}
	return commands
}

// Approve lets the gate run the surfaces' commands, and returns those that it could not run before.
func (r Records) Approve(surfaces []surface.Surface) (approved [][]string, err error) {
	if r.folder == "" {
		return nil, nil
	}
	for _, s := range surfaces {
		for _, command := range r.Unapproved(s) {
			approved, err = append(approved, command), errors.Join(err, r.write(nil, approvals, commandName(command)))
		}
	}
	return approved, err
}

// A changeKey stands for a file's name, and its blobs before and after a change. The list of reviewed changes is these
// keys end to end, the newest last.
type changeKey [16]byte

// maxReviewedBytes holds 260,000 changes. Past it, the older half is dropped.
const maxReviewedBytes = 4 << 20

func keyOf(c gitfiles.Change) changeKey {
	sum := sha256.Sum256([]byte(c.Name + "\x00" + c.Old.Mode + c.Old.ID + "\x00" + c.New.Mode + c.New.ID))
	return changeKey(sum[:len(changeKey{})])
}

// Reviewed returns the names of those of the changes that a person has read.
func (r Records) Reviewed(changes []gitfiles.Change) map[string]bool {
	reviewed, wanted := make(map[string]bool, len(changes)), make(map[changeKey]string, len(changes))
	if len(changes) == 0 {
		return reviewed
	}
	for _, c := range changes {
		wanted[keyOf(c)] = c.Name
	}
	keys, _ := r.read(reviewedFile)
	const size = len(changeKey{})
	for end := len(keys) / size * size; end > 0 && len(reviewed) < len(wanted); end -= size {
		if name, ok := wanted[changeKey(keys[end-size:end])]; ok {
			reviewed[name] = true
		}
	}
	return reviewed
}

// AddReviewed records that a person has read the changes.
func (r Records) AddReviewed(changes []gitfiles.Change) error {
	if r.folder == "" || len(changes) == 0 {
		return nil
	}
	if err := os.MkdirAll(r.folder, 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(r.folder, reviewedFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	const size = int64(len(changeKey{}))
	keys := make([]byte, (size-info.Size()%size)%size) // completes a key that a crash cut short
	for _, c := range changes {
		key := keyOf(c)
		keys = append(keys, key[:]...)
	}
	if _, err := file.Write(keys); err != nil || info.Size() < maxReviewedBytes {
		return errors.Join(err, file.Close())
	}
	all, err := r.read(reviewedFile)
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	return r.write(all[min(maxReviewedBytes/2, len(all)):], reviewedFile)
}

// Identify keeps some staged changes under an ID of their own, by which they can be read and reviewed even when the index
// that had them is gone, as that of a refused `git commit -a` is.
func (r Records) Identify(changes []gitfiles.Change) (id string, err error) {
	hash := sha256.New()
	var stored []storedChange
	for _, c := range changes {
		key := keyOf(c)
		hash.Write(key[:])
		stored = append(stored, storedChange{[]byte(c.Name), c.Old, c.New})
	}
	id = fmt.Sprintf("%s%x", StagedPrefix, hash.Sum(nil)[:5])
	if len(r.Listed(id)) > 0 {
		return id, nil
	}
	encoded, _ := json.Marshal(stored) // strings and bytes always encode
	defer r.prune(listings)
	return id, r.write(encoded, listings, id)
}

// StagedPrefix begins the IDs that Identify gives.
const StagedPrefix = "staged-"

type storedChange struct {
	Name []byte        `json:"name"` // which need not be UTF-8
	Old  gitfiles.Blob `json:"old"`
	New  gitfiles.Blob `json:"new"`
}

// Listed returns the changes with an ID, or none.
func (r Records) Listed(id string) (changes []gitfiles.Change) {
	var stored []storedChange
	if encoded, err := r.read(listings, filepath.Base(id)); err != nil || json.Unmarshal(encoded, &stored) != nil {
		return nil
	}
	for _, c := range stored {
		changes = append(changes, gitfiles.Change{Name: string(c.Name), Old: c.Old, New: c.New})
	}
	return changes
}

// NoteShown notes the ID of the staged changes that a diff has just shown.
func (r Records) NoteShown(id string) error { return r.write([]byte(id), shownFile) }

// Shown returns the changes that were last shown.
func (r Records) Shown() []gitfiles.Change {
	id, _ := r.read(shownFile)
	return r.Listed(string(id))
}
