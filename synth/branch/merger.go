package branch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/synthls/synthls/internal/base/git"
	"github.com/synthls/synthls/internal/base/pathset"
)

// merger runs git on the workspace's repository, but has it write to a folder that is thrown away.
type merger struct {
	top, prefix string   // the repository, and the root's place in it
	unread      []string // the places in it, sorted, whose untracked files are left out
	scratch     string
	environment []string
	indexes     int

	head      string // empty where there is no commit
	workspace string // a commit of the files as they stand, uncommitted work included
}

func newMerger(ctx context.Context, r *Reader) (m *merger, err error) {
	scratch, err := os.MkdirTemp("", "synthls-merge-")
	if err != nil {
		return nil, err
	}
	m = &merger{top: r.Root, scratch: scratch, environment: []string{
		"GIT_AUTHOR_NAME=synthls", "GIT_AUTHOR_EMAIL=synthls", "GIT_COMMITTER_NAME=synthls", "GIT_COMMITTER_EMAIL=synthls",
		"GIT_OBJECT_DIRECTORY=" + filepath.Join(scratch, "objects"),
	}}
	if err := m.open(ctx, r); err != nil {
		return nil, errors.Join(err, m.close())
	}
	return m, nil
}

func (m *merger) open(ctx context.Context, r *Reader) (err error) {
	root := r.Root
	if _, err := git.Run(ctx, m.scratch, "init", "--quiet", "--bare", "--template="); err != nil {
		return err
	}
	index := ""
	if top, found := git.Keeper(ctx, root); found {
		m.top, m.prefix, m.head = top, git.Prefix(root), git.Head(ctx, top)
		if index, err = m.borrow(ctx, top); err != nil {
			return err
		}
	} else { // a patch needs no history
		m.environment = append(m.environment, "GIT_DIR="+m.scratch, "GIT_WORK_TREE="+root)
	}
	m.unread = []string{pathset.Inside(m.top, r.DataDir)}
	for _, dependency := range r.Dependencies {
		m.unread = append(m.unread, m.prefix+dependency)
	}
	slices.Sort(m.unread)
	m.workspace, err = m.snapshot(ctx, m.top, index, m.head)
	return err
}

func (m *merger) close() error { return os.RemoveAll(m.scratch) }

// borrow makes the objects of a repository readable, and returns the path of its index.
func (m *merger) borrow(ctx context.Context, top string) (index string, err error) {
	output, err := git.Run(ctx, top, "rev-parse", "--git-path", "objects", "--git-path", "index")
	if err != nil {
		return "", err
	}
	objects, index, _ := strings.Cut(strings.TrimSuffix(output, "\n"), "\n")
	for _, path := range []*string{&objects, &index} {
		if !filepath.IsAbs(*path) {
			*path = filepath.Join(top, *path)
		}
	}
	alternates, err := os.OpenFile(filepath.Join(m.scratch, "objects", "info", "alternates"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return "", err
	}
	_, err = fmt.Fprintln(alternates, objects)
	return index, errors.Join(err, alternates.Close())
}

// session is a series of git commands with one index.
type session struct {
	git.Command
	index string
}

// in starts a session with an empty index. Filters run, as they would for `git merge`.
func (m *merger) in(dir string) session {
	m.indexes++
	index := filepath.Join(m.scratch, "index-"+strconv.Itoa(m.indexes))
	// A split index would put its shared part in the user's repository, and safecrlf guards commits, of which none is kept.
	settings := []string{"core.splitIndex=false", "core.safecrlf=false"}
	return session{git.Command{Dir: dir, Filters: true, Config: settings, Env: append(slices.Clone(m.environment), "GIT_INDEX_FILE="+index)}, index}
}

func (s session) run(ctx context.Context, args ...string) (string, error) {
	return s.feed(ctx, "", args...)
}

func (s session) feed(ctx context.Context, input string, args ...string) (string, error) {
	s.Args, s.Stdin = args, input
	return s.Output(ctx)
}

// object runs a command that prints the name of one.
func (s session) object(ctx context.Context, args ...string) (string, error) {
	name, err := s.run(ctx, args...)
	return strings.TrimSpace(name), err
}

// snapshot commits a working tree as `git add --all` would find it. It starts from a copy of the real index, so that
// only what has changed is read.
func (m *merger) snapshot(ctx context.Context, top, index, parent string) (string, error) {
	s := m.in(top)
	if err := copyIndex(index, s.index); err != nil {
		return "", err
	}
	listed, err := s.run(ctx, "ls-files", "-z", "-v", "--cached", "--modified", "--others", "--exclude-standard")
	if err != nil {
		return "", err
	}
	var hidden, stale strings.Builder
	for _, record := range git.Split(listed) {
		switch tag, name := record[0], record[2:]; {
		case tag == 'H' || strings.HasSuffix(name, "/") || tag == '?' && pathset.Holder(m.unread, name) != "":
		case strings.ContainsRune("hSs", rune(tag)): // git has been told not to look, and a merge must not undo the edit
			if info, err := os.Lstat(filepath.Join(top, name)); err == nil && !info.IsDir() {
				hidden.WriteString(name + "\x00")
			}
		default:
			stale.WriteString(name + "\x00")
		}
	}
	if hidden.Len() > 0 {
		if _, err := s.feed(ctx, hidden.String(), "update-index", "--force-remove", "-z", "--stdin"); err != nil {
			return "", err
		}
	}
	if _, err := s.feed(ctx, stale.String()+hidden.String(), "update-index", "--add", "--remove", "--replace", "-z", "--stdin"); err != nil {
		return "", err
	}
	tree, err := s.object(ctx, "write-tree")
	if err != nil || parent == "" {
		return tree, err
	}
	return s.object(ctx, "commit-tree", "--no-gpg-sign", "-m", "as it stands", "-p", parent, tree)
}

// copyIndex keeps the time, by which git knows which entries it cannot trust.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	content, readErr := os.ReadFile(from)
	if err = errors.Join(err, readErr); err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, content, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}
