package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/synthls/synthls/internal/base/pathset"
)

// Checkout says where the parts of a repository are. Its paths are absolute, and have no links.
type Checkout struct {
	Top string
	// Own holds the checkout's index and HEAD, and Common the objects and refs. They differ in a linked worktree.
	Own, Common string
}

// Open returns the repository that keeps dir, or nil if none does. An error means that there is one which git will not
// use, as when another user owns it, or the main checkout of a worktree has moved.
func Open(ctx context.Context, dir string) (*Checkout, error) {
	top, found := Keeper(ctx, dir)
	if !found || onlyMarks(top) {
		return nil, nil
	}
	output, err := Run(ctx, top, "rev-parse", "--git-dir", "--git-common-dir")
	if err != nil {
		return nil, fmt.Errorf("git cannot open the repository at %s: %w", top, err)
	}
	own, common, _ := strings.Cut(strings.TrimSuffix(output, "\n"), "\n")
	absolute := func(folder string) string { // git gives a path from the top where it can
		if !filepath.IsAbs(folder) {
			folder = filepath.Join(top, folder)
		}
		return pathset.Real(folder)
	}
	return &Checkout{top, absolute(own), absolute(common)}, nil
}

// onlyMarks reports whether a folder's .git is a mere folder, which git passes over.
func onlyMarks(top string) bool {
	records := filepath.Join(top, ".git")
	info, err := os.Stat(records)
	_, noObjects := os.Stat(filepath.Join(records, "objects"))
	return err == nil && info.IsDir() && errors.Is(noObjects, fs.ErrNotExist)
}

// Imitate makes top/.git a repository with the same configuration, refs and index, which can be changed without harm. It
// reads the real objects, and has no hooks.
func (c *Checkout) Imitate(ctx context.Context, top string) error {
	imitation := filepath.Join(top, ".git")
	if err := os.MkdirAll(filepath.Join(imitation, "objects", "info"), 0o700); err != nil {
		return err
	}
	copying := errors.Join(
		os.WriteFile(filepath.Join(imitation, "objects", "info", "alternates"), []byte(filepath.Join(c.Common, "objects")+"\n"), 0o600),
		copyMatches(imitation, c.Common, "config", "packed-refs", "refs", "reftable", "info", "shallow"),
		copyMatches(imitation, c.Own, "HEAD", "index", "sharedindex.*"))
	// The real settings may say that there is no work tree, or lead to the real one.
	config, err := os.OpenFile(filepath.Join(imitation, "config"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = config.WriteString("\n[core]\nbare = false\nworktree = ..\nfsmonitor = false\n")
	if err = errors.Join(copying, err, config.Close()); err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Join(c.Own, "reftable")); err != nil || c.Own == c.Common {
		return nil
	}
	// With reftable, HEAD is no file, and the copied tables have that of the main checkout.
	point := []string{"update-ref", "--no-deref", "HEAD", Head(ctx, c.Top)}
	if branch, err := Run(ctx, c.Top, "symbolic-ref", "--quiet", "HEAD"); err == nil {
		point = []string{"symbolic-ref", "HEAD", strings.TrimSpace(branch)}
	}
	_, err = Run(ctx, top, point...)
	return err
}

func copyMatches(to, from string, patterns ...string) (err error) {
	source := os.DirFS(from)
	var matches []string
	for _, pattern := range patterns {
		found, _ := fs.Glob(source, pattern) // the patterns are sound
		matches = append(matches, found...)
	}
	for _, match := range matches {
		err = errors.Join(err, fs.WalkDir(source, match, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				return os.Mkdir(filepath.Join(to, name), 0o700)
			}
			content, err := fs.ReadFile(source, name)
			if errors.Is(err, fs.ErrNotExist) || strings.HasSuffix(name, ".lock") { // the user's git is at work
				return nil
			}
			return errors.Join(err, os.WriteFile(filepath.Join(to, name), content, 0o600))
		}))
	}
	return err
}

// Top returns the nearest folder with a .git at or above dir, or false if there is none. It starts no process.
func Top(dir string) (string, bool) {
	for ; !hasRepository(dir); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return "", false
		}
	}
	return dir, true
}

func hasRepository(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

// Head returns the commit that is checked out, or "" if there is none.
func Head(ctx context.Context, dir string) string {
	if _, ok := Top(dir); !ok {
		return ""
	}
	commit, _ := Run(ctx, dir, "rev-parse", "--quiet", "--verify", "HEAD^{commit}")
	return strings.TrimSpace(commit)
}

// Hooks returns the folder in which the user's git looks for the hooks of the repository at top, and whether that
// folder serves other repositories too.
func Hooks(ctx context.Context, top string) (folder string, shared bool, err error) {
	output, err := Run(ctx, top, "config", "-z", "--show-scope", "--type=path", "--get-all", "core.hooksPath")
	if err != nil {
		return "", false, err
	}
	// Each setting is a scope and a value. The last is our own, which turns hooks off.
	if settings := Split(output); len(settings) >= 4 {
		scope, value := settings[len(settings)-4], settings[len(settings)-3]
		return from(top, value), filepath.IsAbs(value) && scope != "local" && scope != "worktree", nil
	}
	common, err := Run(ctx, top, "rev-parse", "--git-common-dir")
	return filepath.Join(from(top, strings.TrimSuffix(common, "\n")), "hooks"), false, err
}

func from(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
