// Package capture reads the files of a workspace that a request names. A run measures that one reading, so that later
// edits cannot reach it.
package capture

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/synthls/synthls/internal/base/git"
	"github.com/synthls/synthls/internal/base/manifest"
	"github.com/synthls/synthls/internal/base/patch"
	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/internal/base/tree"
	"github.com/synthls/synthls/internal/measure"
	"github.com/synthls/synthls/synth/spec"
)

// Options say what to read.
type Options struct {
	Root    string
	DataDir string // never captured: every run changes it, so no proposal could be applied
	Request *spec.Spec
	Limits  spec.Limits // of which the sizes count
	// IgnoredFolders makes a dependency of every folder that git ignores, unless the request asks for no dependencies.
	IgnoredFolders bool
}

// File identifies a file as it was measured.
type File struct {
	Path   string      `json:"path"`
	Digest string      `json:"digest"` // SHA-256 of the content, in hexadecimal
	Mode   fs.FileMode `json:"mode"`   // permission bits
	Size   int         `json:"size"`
}

// Digest identifies the paths and contents of files that are sorted by path. Modes stay out of it, so that two
// checkouts of one commit agree whatever their umask.
func Digest(files []File) string {
	var listing []byte
	for _, file := range files {
		listing = fmt.Appendf(listing, "%q %s\n", file.Path, file.Digest)
	}
	return manifest.Sum(listing)
}

// Capture is the workspace as a run sees it. It is safe for concurrent use.
type Capture struct {
	spec.Files
	Captured []File // sorted by path
	Size     int    // in bytes; a file that links lead to counts once
	// Listings are those that [Capture.Installed] made, so that a large dependency is walked once.
	Listings tree.Listings

	root    string
	entries map[string]*entry // a path through a link shares the entry of the real one

	mu  sync.Mutex // guards err, and the content of entries
	err error
}

type entry struct {
	info    fs.FileInfo
	digest  string
	content string
	held    bool // the content is in memory
}

// Read captures a workspace. An error that is an [OversizedError] says which limit the files pass.
func Read(ctx context.Context, options Options) (*Capture, error) {
	root, err := os.OpenRoot(options.Root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	request, data := options.Request, pathset.Inside(options.Root, options.DataDir)
	ignores := git.NewIgnores(ctx, pathset.Real(options.Root), data)
	listed, err := request.Capture(root.FS(), ignores.Has)
	if err == nil && request.DependencyPaths == nil {
		listed.Dependencies = listed.UsualDependencies(options.Root, ignores.Folders())
	}
	if wantsNone := request.DependencyPaths != nil && len(request.DependencyPaths) == 0; options.IgnoredFolders && !wantsNone {
		listed.Dependencies = withGenerated(listed, ignores, pathset.NewSet(request.ExcludePaths))
	}
	if err = cmp.Or(ignores.Err(), err); err != nil {
		return nil, err
	}
	c := &Capture{Files: listed, root: options.Root, entries: map[string]*entry{}}
	return c, c.readFiles(ctx, root, options.Limits)
}

// withGenerated passes over an ignored folder of which the request captures a file by name.
func withGenerated(listed spec.Files, ignores *git.Ignores, excluded *pathset.Set) []string {
	generated, holdsCaptured := ignores.Generated(), map[string]bool{}
	for _, name := range listed.All() {
		holdsCaptured[pathset.Holder(generated, name)] = true
	}
	generated = slices.DeleteFunc(generated, func(name string) bool {
		return holdsCaptured[name] || excluded.Covers(name)
	})
	return pathset.Outermost(append(generated, listed.Dependencies...))
}

// Has reports whether a file is captured.
func (c *Capture) Has(path string) bool { return c.entries[path] != nil }

// Image returns what a path held. A large capture does not keep every file in memory, and reads the others again when
// they are first asked for. If one has changed by then, [Capture.Err] says so, and no result may be drawn.
func (c *Capture) Image(path string) patch.Image {
	file := c.entries[path]
	if file == nil {
		return patch.Image{}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if !file.held {
		c.err = cmp.Or(c.err, c.readAgain(path, file))
	}
	return patch.Image{Exists: true, Mode: patch.ModeOf(file.info.Mode()), Content: file.content}
}

// Err returns why an image was not the one that was captured.
func (c *Capture) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.err
}

// Texts returns the content of each file that is small enough for a spec to name.
func (c *Capture) Texts() map[string]string {
	texts := map[string]string{}
	for _, file := range c.Captured {
		if file.Size <= spec.MaxFileBytes {
			texts[file.Path] = c.Image(file.Path).Content
		}
	}
	return texts
}

// RealPath returns the file that a write to a path would change.
func (c *Capture) RealPath(path string) string { return cmp.Or(c.Real[path], path) }

// InDependency reports whether a path is a dependency, or lies in one.
func (c *Capture) InDependency(path string) bool { return pathset.Holder(c.Dependencies, path) != "" }

// CheckHardLinks refuses a second name for a file that may change. In a copy each name is a file of its own, so a
// change that reaches both in the workspace is not the change that was measured.
func (c *Capture) CheckHardLinks(mayChange func(path string) bool) error {
	type likeness struct {
		digest   string
		modified int64
	}
	likenessOf := func(path string) likeness {
		return likeness{c.entries[path].digest, c.entries[path].info.ModTime().UnixNano()}
	}
	direct := slices.DeleteFunc(slices.Sorted(maps.Keys(c.entries)), func(path string) bool { return c.RealPath(path) != path })
	alike := map[likeness][]string{}
	for _, path := range direct {
		alike[likenessOf(path)] = append(alike[likenessOf(path)], path)
	}
	for _, path := range direct {
		if len(alike[likenessOf(path)]) == 1 || !mayChange(path) {
			continue
		}
		for _, other := range alike[likenessOf(path)] {
			if other != path && os.SameFile(c.entries[path].info, c.entries[other].info) {
				return fmt.Errorf("the mutation path %s and the captured %s are one file; capture it under one name", path, other)
			}
		}
	}
	return nil
}

// Layout returns the files, links and folders of which copies are made.
func (c *Capture) Layout() measure.Files {
	c.mu.Lock()
	defer c.mu.Unlock()
	layout := make(measure.Files, len(c.entries)+len(c.Folders))
	for _, folder := range c.Folders {
		layout[folder] = measure.File{Mode: fs.ModeDir | 0o755}
	}
	for link, target := range c.Links {
		layout[link] = measure.File{Mode: fs.ModeSymlink, Content: target}
	}
	for path, captured := range c.entries {
		if c.RealPath(path) != path {
			continue
		}
		file := measure.File{Mode: captured.info.Mode().Perm(), Modified: captured.info.ModTime(), Content: captured.content}
		if !captured.held {
			file.Source, file.Size = filepath.Join(c.root, path), captured.info.Size()
		}
		layout[path] = file
	}
	return layout
}
