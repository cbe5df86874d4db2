package tree

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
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

// Summary returns one entry for all that a folder or file holds, less the folders with a name that skip takes. A small one
// goes by content. Reading a large one would take too long, so it goes by each file's stamp, which no write leaves as it was.
// If made is not nil, it gets the listing, with the skipped folders too.
func (t Tree) Summary(name string, skip func(name string) bool, made Listings) manifest.Entry {
	top, err := filepath.EvalSymlinks(t.Path(name))
	if err != nil {
		return manifest.Missing(name)
	}
	listed := List(top, func(folder string) bool { return made == nil && folder != top && skip(filepath.Base(folder)) })
	if made != nil {
		made[top] = listed
	}
	return manifest.Entry{Path: name, Mode: manifest.Regular, Digest: t.summarize(top, listed, func(node *Node) bool {
		return !node.Type.IsDir() || !skip(node.Name)
	})}
}

// Matches is Summary for the files that a pattern takes in. That is a folder, then "/**" for any depth, and then "/*"
// with the end of a name, in any letter case. Scratch files are left out, and a missing folder is as an empty one.
func (t Tree) Matches(pattern string) manifest.Entry {
	folder, rest, _ := strings.Cut(pattern, "*")
	ending, deep := strings.CutPrefix(rest, "*/*")
	entry := manifest.Entry{Path: pattern, Mode: manifest.Regular, Digest: manifest.Sum("")}
	if top, err := filepath.EvalSymlinks(t.Path(folder)); err == nil {
		listed := List(top, func(folder string) bool { return !deep && folder != top })
		entry.Digest = t.summarize(top, listed, func(node *Node) bool {
			return node.Type.IsDir() || strings.HasSuffix(strings.ToLower(node.Name), ending) && !IsScratch(node.Name)
		})
	}
	return entry
}

func (t Tree) summarize(top string, listed Node, takes func(*Node) bool) string {
	files := func(yield func(string, Stamp) bool) { listed.files("", takes, yield) }
	byContent := isSmall(func(yield func(Stamp) bool) { files(func(_ string, stamp Stamp) bool { return yield(stamp) }) })
	hash := sha256.New()
	var line []byte
	for inside, stamp := range files {
		line = append(append(line[:0], inside...), 0)
		if byContent {
			line = append(append(line, t.Digest(top+inside)...), 0)
		} else {
			line = binary.BigEndian.AppendUint64(line, uint64(stamp.Hash()))
		}
		hash.Write(line)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// files yields all but folders, by their paths. It reports whether it came to the end.
func (n *Node) files(path string, takes func(*Node) bool, yield func(string, Stamp) bool) bool {
	if !n.Type.IsDir() {
		return yield(path, n.Stamp)
	}
	for i := range n.Children {
		if child := &n.Children[i]; takes(child) && !child.files(path+"/"+child.Name, takes, yield) {
			return false
		}
	}
	return true
}
