package write

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/synthls/synthls/contract"
	"github.com/synthls/synthls/contract/ledger"
	"github.com/synthls/synthls/internal/base/patch"
)

type files map[string]string

var (
	oldFiles = files{"a.txt": "old a\n", "sub/b.txt": "old b\r\n", "sub/café c.txt": "old \xff\x00c"}
	newFiles = files{"a.txt": "new a\n", "sub/b.txt": "new b\r\n", "sub/café c.txt": "new \xff\x00c"}
	ordered  = []string{"a.txt", "sub/b.txt", "sub/café c.txt"}
)

func request() Request {
	r := Request{Source: "test write"}
	for _, path := range ordered {
		r.Files = append(r.Files, File{Path: path, Content: newFiles[path]})
	}
	return r
}

func theProposal() Proposal {
	p := Proposal{ID: "p1", SessionID: "default"}
	for _, path := range ordered {
		p.Changes = append(p.Changes, patch.Change{Path: path, Before: oldFiles[path], After: newFiles[path]})
	}
	return p
}

// reshaping deletes a file, creates one and changes a mode.
func reshaping() Proposal {
	return Proposal{ID: "p1", SessionID: "default", Changes: []patch.Change{
		{Path: "gone/d.txt", Before: "secret", Deleted: true},
		{Path: "made/e.sh", After: "exit", Created: true, NewMode: patch.Executable},
		{Path: "a.txt", Before: oldFiles["a.txt"], After: oldFiles["a.txt"], OldMode: patch.Plain, NewMode: patch.Executable},
	}}
}

// running is one process's view of the workspace and data directory under dir.
type running struct {
	*Writer
	owner *contract.Owner
}

func start(dir string, durable bool) running {
	root, data := filepath.Join(dir, "root"), filepath.Join(dir, "data")
	owner := contract.NewMemoryOwner(contract.Options{Root: root})
	if durable {
		owner = contract.NewFileOwner(data, contract.Options{Root: root})
	}
	return running{owner: owner, Writer: New(Options{
		Root: root, DataDirectory: data, SessionID: "default",
		Gate: func(string) contract.Gate { return contract.Gate{Root: root, Store: owner} },
		// As in the proposal store, the first report stands.
		SettleProposal: func(_ context.Context, id string, conflict error) error {
			if _, err := os.Stat(filepath.Join(data, id)); err == nil {
				return nil
			}
			status := "applied"
			if conflict != nil {
				status = "conflicted: " + conflict.Error()
			}
			next := filepath.Join(data, "next")
			if err := writeSynced(next, status); err != nil {
				return err
			}
			return errors.Join(os.Rename(next, filepath.Join(data, id)), syncPath(data))
		},
	})}
}

func writeSynced(path, content string) error {
	return errors.Join(os.WriteFile(path, []byte(content), 0o644), syncPath(path))
}

func syncPath(path string) error {
	if runtime.GOOS == "windows" { // It syncs only what is open for writing, and no test cuts the power there.
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

type fixture struct {
	*testing.T
	running
	dir string
}

func newFixture(t *testing.T, durable bool) *fixture {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	f := &fixture{T: t, dir: dir, running: start(dir, durable)}
	f.ok(err)
	t.Cleanup(func() { f.ok(f.owner.Close()) })
	for path, content := range oldFiles {
		f.put(path, content)
	}
	return f
}

func (f *fixture) restart(durable bool) {
	f.ok(f.owner.Close())
	f.running = start(f.dir, durable)
}

func (f *fixture) ok(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) refused(err error, parts ...string) {
	f.Helper()
	if err == nil {
		f.Fatalf("no error, want one with %q", parts)
	}
	f.contains(err.Error(), parts...)
}

func (f *fixture) contains(text string, parts ...string) {
	f.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			f.Fatalf("%q lacks %q", text, part)
		}
	}
}

func (f *fixture) equal(what string, got, want any) {
	f.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		f.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func (f *fixture) path(name string) string { return filepath.Join(f.Root, name) }

func (f *fixture) put(name, content string) {
	f.ok(os.MkdirAll(filepath.Dir(f.path(name)), 0o755))
	f.ok(os.WriteFile(f.path(name), []byte(content), 0o644))
}

// files returns every regular file of the workspace, so that a leftover one is noticed.
func (f *fixture) files() files {
	found := files{}
	f.ok(fs.WalkDir(os.DirFS(f.Root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(f.path(path))
		found[path] = string(content)
		return err
	}))
	return found
}

// at runs act when the writer reaches a step.
func (f *fixture) at(step string, act func()) {
	f.step = func(name string) {
		if name == step {
			act()
		}
	}
}

func (f *fixture) proposalStatus() string {
	status, err := os.ReadFile(filepath.Join(f.DataDirectory, "p1"))
	if errors.Is(err, fs.ErrNotExist) {
		return "accepted"
	}
	return string(status)
}

func (f *fixture) ready() bool { return f.owner.Status().Ready }

// reviews returns the explanation of each pending review, by target.
func (f *fixture) reviews() map[string]string {
	list, err := f.owner.Obligations()
	if !errors.Is(err, contract.ErrNoContract) {
		f.ok(err)
	}
	reviews := map[string]string{}
	for _, o := range list.Obligations {
		if o.Kind == contract.Review && o.Status == contract.Pending {
			reviews[o.Target] = o.Explanation
		}
	}
	return reviews
}

func (f *fixture) leavePending() {
	ticket, err := f.owner.Reserve(f.Context(), contract.Request{Source: "editor save", Paths: []string{"other.txt"}})
	f.ok(err)
	ticket.Abandon()
}

// loseLedgerAt takes the ledger away at a step, as an unmounted disk would. The result brings it back.
func (f *fixture) loseLedgerAt(step string) (restore func()) {
	folder := ledger.Folder(f.DataDirectory)
	f.at(step, func() { f.ok(os.Rename(folder, folder+".away")) })
	return func() {
		f.ok(os.RemoveAll(folder))
		f.ok(os.Rename(folder+".away", folder))
	}
}
