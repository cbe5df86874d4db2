package project

import (
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"github.com/synthls/synthls/internal/base/sorted"
)

// Source gives the files that contracts are loaded from: an editor's buffers, the disk, a candidate or a git tree. Its
// paths have the system's separator, and are either all absolute or all relative to ".".
type Source interface {
	// Read returns an error that wraps fs.ErrNotExist if there is no such file.
	Read(path string) (Text, error)
	// List returns the sorted paths of a folder's entries, hidden ones included. One that does not exist holds nothing.
	List(folder string) (files, folders []string)
	// IsScratch reports whether a file is one that a program keeps beside another that is in use, such as a swap file.
	IsScratch(path string) bool
	// Real returns a path with its symbolic links resolved.
	Real(path string) string
	// IsRoot reports whether a folder is the top of a workspace, above which no contract begins.
	IsRoot(folder string) bool
}

// Keeper is a Source that knows when its files change. The loader hands it each part of a contract to keep, so that an
// edit of a rule does not have the log verified again.
type Keeper interface {
	// Keep returns what load last returned for the key, or calls it again if something that it read has changed.
	Keep(key string, load func(Source) any) any
}

func keep[T any](source Source, key string, load func(Source) T) T {
	keeper, ok := source.(Keeper)
	if !ok {
		keeper = oneLoad{source, map[string]any{}}
	}
	return keeper.Keep(key, func(inner Source) any { return load(inner) }).(T)
}

// oneLoad keeps the parts of a contract for as long as it takes to load it, as they use each other.
type oneLoad struct {
	Source
	parts map[string]any
}

func (o oneLoad) Keep(key string, load func(Source) any) any {
	if _, known := o.parts[key]; !known {
		o.parts[key] = load(o)
	}
	return o.parts[key]
}

// Changes are files that take the place of a source's own, by their slash paths from some folder.
type Changes struct {
	Written, Deleted []string
	// Read returns the bytes of a written file. It is only called for those that a contract needs.
	Read func(name string) (string, error)
}

// Overlay returns a source with changes made under one of its folders. With a nil base and "." for root, the written
// files are all that there is, which suits a git tree.
func Overlay(base Source, root string, changes Changes) Source {
	o := &overlay{base: base, read: changes.Read, names: map[string]string{}, deleted: map[string]bool{}, listings: map[string]*listing{}}
	for _, name := range changes.Written {
		path := filepath.Join(root, filepath.FromSlash(name))
		o.names[path] = name
		o.add(path, false)
	}
	for _, name := range changes.Deleted {
		o.deleted[filepath.Join(root, filepath.FromSlash(name))] = true
	}
	return o
}

// Texts returns the changes that write some texts, given by name.
func Texts(texts map[string]string) Changes {
	return Changes{Written: slices.Collect(maps.Keys(texts)), Read: func(name string) (string, error) { return texts[name], nil }}
}

type overlay struct {
	base     Source
	read     func(name string) (string, error)
	names    map[string]string // by path
	deleted  map[string]bool
	listings map[string]*listing
}

type listing struct{ files, folders []string }

func (o *overlay) add(path string, isFolder bool) {
	parent := filepath.Dir(path)
	if parent == path {
		return
	}
	own := o.listings[parent]
	if own == nil {
		own = &listing{}
		o.listings[parent] = own
		o.add(parent, true)
	}
	if isFolder {
		own.folders = append(own.folders, path)
	} else {
		own.files = append(own.files, path)
	}
}

func (o *overlay) Read(path string) (Text, error) {
	if name, covered := o.names[path]; covered {
		saved, err := o.read(name)
		return SavedText(saved), err
	}
	if o.base == nil || o.deleted[path] {
		return Text{}, &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
	}
	return o.base.Read(path)
}

func (o *overlay) List(folder string) (files, folders []string) {
	if o.base != nil {
		files, folders = o.base.List(folder)
		files = only(files, func(path string) bool { return !o.deleted[path] })
	}
	if own := o.listings[folder]; own != nil {
		files, folders = sorted.Set(files, own.files), sorted.Set(folders, own.folders)
	}
	return files, folders
}

func (o *overlay) IsScratch(path string) bool { return o.base != nil && o.base.IsScratch(path) }

func (o *overlay) Real(path string) string {
	if o.base == nil {
		return path
	}
	return o.base.Real(path)
}

func (o *overlay) IsRoot(folder string) bool { return o.base != nil && o.base.IsRoot(folder) }

// walked is the files under a folder, with the scratch files set apart.
type walked struct{ files, scratch []string }

// walk returns the files at any depth under a folder, sorted. It follows links, each folder once.
func walk(source Source, folder string, passOver func(name string) bool) (found walked) {
	seen := map[string]bool{}
	var visit func(string)
	visit = func(folder string) {
		target := source.Real(folder)
		if seen[target] {
			return
		}
		seen[target] = true
		files, folders := source.List(folder)
		for _, file := range files {
			if source.IsScratch(file) {
				found.scratch = append(found.scratch, file)
			} else if !passOver(filepath.Base(file)) {
				found.files = append(found.files, file)
			}
		}
		for _, inner := range folders {
			if !passOver(filepath.Base(inner)) {
				visit(inner)
			}
		}
	}
	if folder != "" {
		visit(folder)
	}
	slices.Sort(found.files)
	return found
}

// walkAll is for the folders of which `modal commit --all` posts everything, hidden or not.
func walkAll(source Source, folder string) walked {
	return walk(source, folder, func(string) bool { return false })
}
