package run

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/git"
	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/internal/base/sandbox"
	"github.com/synthls/synthls/synth/capture"
	"github.com/synthls/synthls/synth/spec/scope"
)

// elsewhere leaves the copy on its bench, from where an absolute path leads to the real files.
type elsewhere struct {
	root    string
	source  *capture.Capture
	kept    string            // gets the earlier text of files that were harmed
	targets map[string]string // of the links to lay; a relative one is from the root of the copy
	*surroundings
}

// newElsewhere re-aims the links that would lead into the real workspace or nowhere, and adds those of the dependencies.
func newElsewhere(ctx context.Context, root string, source *capture.Capture, repository *git.Checkout, kept string) (elsewhere, error) {
	e := elsewhere{root: root, source: source, kept: kept, targets: map[string]string{}}
	for link, target := range source.Links {
		if filepath.IsAbs(target) || !filepath.IsLocal(path.Join(path.Dir(link), target)) {
			e.aim(link, target)
		}
	}
	ignores := git.NewIgnores(ctx, pathset.Real(root))
	isToolsOwn := func(name string) bool { return scope.IsToolFolder(path.Base(name)) || ignores.Has(name) }
	for _, dependency := range source.Dependencies {
		switch {
		case dependency == ".git" && repository != nil:
		case path.Base(dependency) == "node_modules":
			e.linkPackages(dependency)
		default:
			e.linkFiles(dependency, isToolsOwn)
		}
	}
	var err error
	e.surroundings, err = surroundingsOf(ctx, root, repository)
	return e, errors.Join(err, ignores.Err())
}

// linkFiles gives a dependency real folders, since `go test ./...` and its like pass over a linked one. What only a tool
// looks into is linked whole.
func (e elsewhere) linkFiles(name string, isToolsOwn func(string) bool) {
	target := filepath.Join(e.root, name)
	if info, err := os.Lstat(target); err == nil && info.IsDir() && !isToolsOwn(name) {
		if entries, _ := os.ReadDir(target); len(entries) > 0 { // a check will say what it lacks
			for _, entry := range entries {
				e.linkFiles(path.Join(name, entry.Name()), isToolsOwn)
			}
			return
		}
	}
	e.targets[name] = target
}

func (e elsewhere) aim(link, target string) {
	if !filepath.IsAbs(target) {
		target = filepath.Join(e.root, path.Dir(link), target)
	}
	if inside := pathset.Inside(e.root, target); inside != "" && !e.source.InDependency(inside) {
		target = inside
	}
	e.targets[link] = target
}

// linkPackages links each package by itself. Then one of the workspace's own leads to the copy, and the caches that
// tools keep among the packages are made afresh.
func (e elsewhere) linkPackages(folder string) {
	entries, _ := os.ReadDir(filepath.Join(e.root, folder)) // a check will say what it lacks
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		switch target, err := os.Readlink(filepath.Join(e.root, name)); {
		case err == nil:
			e.aim(name, target)
		case entry.Name() == ".cache" || strings.HasPrefix(entry.Name(), ".vite"):
		case entry.IsDir() && entry.Name()[0] == '@':
			e.linkPackages(name)
		default:
			e.targets[name] = filepath.Join(e.root, name)
		}
	}
}

func (e elsewhere) links(b *bench) map[string]string {
	links := maps.Clone(e.source.Links)
	for link, target := range e.targets {
		if links[link] = target; !filepath.IsAbs(target) {
			links[link] = filepath.Join(b.work(), target)
		}
	}
	return links
}

func (elsewhere) place(b *bench) (string, sandbox.Cell) {
	return b.work(), sandbox.Cell{Lease: b.lease()}
}

// harm cannot tell a check's write from the user's own, so it puts nothing back.
func (e elsewhere) harm() error {
	root, err := os.OpenRoot(e.root)
	if err != nil {
		return err
	}
	defer root.Close()
	var changed []string
	var buffer []byte
	var keeping error
	for _, file := range e.source.Captured {
		content := e.source.Image(file.Path).Content
		now, info, err := readInto(buffer, root, file.Path, len(content))
		if buffer = now; err != nil || string(now) != content || info.Mode().Perm() != file.Mode {
			changed = append(changed, file.Path)
			copied := filepath.Join(e.kept, file.Path)
			keeping = errors.Join(keeping, os.MkdirAll(filepath.Dir(copied), 0o700), os.WriteFile(copied, []byte(content), 0o600))
		}
	}
	if changed == nil {
		return nil
	}
	kept := e.kept
	if len(changed) == 1 {
		kept = filepath.Join(kept, changed[0])
	}
	return errors.Join(fmt.Errorf("the real workspace changed while a check ran, by its doing or by an edit: %s; "+
		"the earlier text is kept at %s", english.Some(changed), kept), keeping)
}
