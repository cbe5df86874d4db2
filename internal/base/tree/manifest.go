package tree

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/synthls/synthls/internal/base/disk"
	"github.com/synthls/synthls/internal/base/manifest"
)

// Manifest reads files as a program would, following links, but never out of the root. A file that cannot be read has
// an unreadable entry, and its cause in the error.
func (t Tree) Manifest(ctx context.Context, names []string) (manifest.Manifest, error) {
	root, err := os.OpenRoot(t.Root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	entries, failures := make([]manifest.Entry, len(names)), make([]error, len(names))
	inParallel(len(names), func(i, end int) {
		for ; i < end && ctx.Err() == nil; i++ {
			entries[i], failures[i] = readEntry(root, names[i])
		}
	})
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return manifest.New(entries...), errors.Join(failures...)
}

func readEntry(root *os.Root, name string) (manifest.Entry, error) {
	unreadable := manifest.Entry{Path: name}
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // or opening a pipe would wait for ever
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return manifest.Missing(name), nil
	} else if err != nil {
		return unreadable, disk.Explain(err)
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return unreadable, err
	case info.IsDir():
		return manifest.Missing(name), nil
	case !info.Mode().IsRegular():
		return unreadable, fmt.Errorf("%s is not a regular file", name)
	}
	sum, err := hashContent(file, info.Size())
	if err != nil {
		return unreadable, disk.Explain(err)
	}
	return manifest.Entry{Path: name, Mode: manifest.ModeOf(info.Mode()), Digest: sum}, nil
}

// Summary returns one entry for all that a folder or file holds, less the folders that skip names. A small one goes
// by content. Reading a large one would take too long, so it goes by each file's size, mode and modification time.
func (t Tree) Summary(name string, skip func(path string) bool) manifest.Entry {
	return t.summary(name, skip, func(string) bool { return true })
}

// Matches is Summary for the files that a pattern takes in. That is a folder, then "/**" for any depth, and then "/*"
// with the end of a name, in any letter case. Scratch files are left out, and a missing folder is as an empty one.
func (t Tree) Matches(pattern string) manifest.Entry {
	folder, rest, _ := strings.Cut(pattern, "*")
	ending, deep := strings.CutPrefix(rest, "*/*")
	entry := t.summary(folder, func(string) bool { return !deep }, func(path string) bool {
		return strings.HasSuffix(strings.ToLower(path), ending) && !IsScratch(path)
	})
	return manifest.Entry{Path: pattern, Mode: manifest.Regular, Digest: cmp.Or(entry.Digest, manifest.Sum(""))}
}

func (t Tree) summary(name string, skip, takes func(path string) bool) manifest.Entry {
	top, err := filepath.EvalSymlinks(t.Path(name))
	if err != nil {
		return manifest.Missing(name)
	}
	var paths []string
	// What cannot be listed here could not be used by a command either.
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			if takes(path) {
				paths = append(paths, path)
			}
		} else if path != top && skip(path) {
			return fs.SkipDir
		}
		return nil
	})
	stamps := make([]Stamp, len(paths))
	inParallel(len(paths), func(i, end int) {
		for ; i < end; i++ {
			stamps[i] = stampAt(paths[i], false)
		}
	})
	byContent, hash := isSmall(slices.Values(stamps)), sha256.New()
	for i, stamp := range stamps {
		inside := filepath.ToSlash(paths[i][len(top):])
		if byContent {
			fmt.Fprintf(hash, "%q %q\n", inside, t.Digest(paths[i]))
		} else {
			fmt.Fprintf(hash, "%q %d %d %d\n", inside, stamp.size, stamp.mode, stamp.modified)
		}
	}
	return manifest.Entry{Path: name, Mode: manifest.Regular, Digest: hex.EncodeToString(hash.Sum(nil))}
}
