package capture

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/manifest"
	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/internal/base/tree"
	"github.com/synthls/synthls/synth/spec"
	"github.com/synthls/synthls/synth/spec/scope"
)

// Installed returns the manifest of the dependencies that a result rests on: those that the request names, and
// the folders of installed packages. The others are build output and caches, which change whenever the user builds.
func (c *Capture) Installed(request *spec.Spec) manifest.Manifest {
	named := pathset.NewSet(request.DependencyPaths)
	names := slices.DeleteFunc(slices.Clone(c.Dependencies), func(name string) bool {
		isEnvironment := holdsAny(filepath.Join(c.root, name), "pyvenv.cfg", "conda-meta")
		return !named.Covers(name) && !scope.IsToolFolder(path.Base(name)) && !isEnvironment
	})
	c.Listings = tree.Listings{}
	return summarize(c.root, names, c.Listings)
}

// Summarize returns an entry for each of some dependencies of the workspace at root, as they are now. Each is a path, or a
// pattern as [tree.Tree.Matches] takes.
func Summarize(root string, dependencies []string) manifest.Manifest {
	return summarize(root, dependencies, nil)
}

func summarize(root string, dependencies []string, made tree.Listings) manifest.Manifest {
	var entries []manifest.Entry
	for _, name := range dependencies {
		if strings.Contains(name, "*") {
			entries = append(entries, tree.Tree{Root: root}.Matches(name))
		} else {
			entries = append(entries, tree.Tree{Root: root}.Summary(name, isCache, made))
		}
	}
	return manifest.New(entries...)
}

// isCache reports whether a folder is one that running the tests writes to, in the midst of installed packages.
func isCache(folder string) bool {
	return slices.Contains([]string{"__pycache__", ".pytest_cache", ".cache", ".tmp", ".vite", ".vite-temp", ".vitest", ".git"}, folder)
}

func holdsAny(folder string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Lstat(filepath.Join(folder, name))
		return err == nil
	})
}
