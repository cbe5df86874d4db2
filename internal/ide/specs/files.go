package specs

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/synth/spec"
)

// files is a document's workspace, confined to its root, for the length of one request.
type files struct {
	doc   feature.Document
	root  *os.Root
	found map[string]string // what locate has answered
}

// openFiles returns nil for a document that has no workspace. Otherwise the caller closes the result.
func openFiles(doc feature.Document) *files {
	if !doc.HasLocation() {
		return nil
	}
	root, err := doc.Snapshot.OpenRoot(doc.Root())
	if err != nil {
		return nil
	}
	return &files{doc: doc, root: root, found: map[string]string{}}
}

func (f *files) close() { _ = f.root.Close() } // nothing was written

// locate returns the absolute path of a file that a run could capture, or "".
func (f *files) locate(written string) string {
	absolute, known := f.found[written]
	if !known {
		file := path.Clean(written)
		if info, err := fs.Stat(f.root.FS(), file); err == nil && info.Mode().IsRegular() && info.Size() <= spec.MaxFileBytes {
			absolute = filepath.Join(f.root.Name(), filepath.FromSlash(file))
		}
		f.found[written] = absolute
	}
	return absolute
}

// read returns a file as it stands, unsaved edits included.
func (f *files) read(written string) (string, bool) {
	absolute := f.locate(written)
	if absolute == "" {
		return "", false
	}
	file, err := f.doc.Snapshot.File(absolute)
	if err != nil {
		return "", false
	}
	return file.Text, true
}

// budget is the work that an analysis may still do, in units of about one system call. Counting work rather than time
// gives the same answer on every machine.
type budget struct {
	left int
	ctx  context.Context

	asksGit   bool // no keystroke waits for a process
	neededGit bool // it went on without an answer, so its findings are not all
}

var errSpent = errors.New("the analysis was stopped")

func (b *budget) spend(units int) error {
	b.left -= units
	if b.left < 0 || b.ctx.Err() != nil {
		b.left = -1
		return errSpent
	}
	return nil
}

func (b *budget) spent() bool { return b.left < 0 }

// meteredFS fails once its budget is spent, which ends any walk of it.
type meteredFS struct {
	fs.FS
	*budget
}

func (m meteredFS) Stat(name string) (fs.FileInfo, error) {
	if err := m.spend(1); err != nil {
		return nil, err
	}
	return fs.Stat(m.FS, name)
}

func (m meteredFS) Lstat(name string) (fs.FileInfo, error) {
	if err := m.spend(1); err != nil {
		return nil, err
	}
	return fs.Lstat(m.FS, name)
}

func (m meteredFS) ReadLink(name string) (string, error) { return fs.ReadLink(m.FS, name) }

// ReadDir reads no more of a folder than it can pay for.
func (m meteredFS) ReadDir(name string) ([]fs.DirEntry, error) {
	if err := m.spend(1); err != nil {
		return nil, err
	}
	folder, err := m.Open(name)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	entries, err := folder.(fs.ReadDirFile).ReadDir(m.left + 1)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if err := m.spend(len(entries)); err != nil {
		return nil, err
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, nil
}
