// Package gitfiles sees files as git stores them, whether in a tree, in an index or on disk, so that the three can be
// compared. A submodule that is checked out counts as the files in it.
package gitfiles

import (
	"context"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/git"
	"github.com/synthls/synthls/internal/base/patch"
)

// A Blob is a file's mode and object ID. The zero Blob stands for no file.
type Blob struct {
	Mode string `json:"mode,omitempty"`
	ID   string `json:"id,omitempty"`
}

// The modes that git records.
const (
	Plain      = string(patch.Plain)
	Executable = string(patch.Executable)
	Link       = string(patch.Link)
	Submodule  = string(patch.Submodule) // one that is not checked out, or lacks the commit
)

// IsRegular reports whether the blob is that of an ordinary file.
func (b Blob) IsRegular() bool { return b.Mode == Plain || b.Mode == Executable }

// IsEmpty reports whether the blob has no bytes.
func (b Blob) IsEmpty() bool { return b.ID == emptySHA1 || b.ID == emptySHA256 }

var emptySHA1, emptySHA256 = objectID(strings.NewReader(""), 0, false), objectID(strings.NewReader(""), 0, true)

// An Entry is a file of a set. Its name is a slash path from the set's folder.
type Entry struct {
	Name string
	Blob
	unwatched bool // git does not look at the disk for it
}

// A Change takes a file from one blob to another.
type Change struct {
	Name string `json:"name"`
	Old  Blob   `json:"old"`
	New  Blob   `json:"new"`
}

// A Set is the files under a folder as a tree has them or, without one, as an index does.
type Set struct {
	Dir   string
	Tree  string // a commit or a tree
	Index string // the index file; empty for the usual one
}

func (s Set) run(ctx context.Context, args ...string) (string, error) {
	command := git.Command{Dir: s.Dir, Args: args, Env: []string{"GIT_LITERAL_PATHSPECS=1"}}
	if s.Index != "" {
		command.Env = append(command.Env, "GIT_INDEX_FILE="+s.Index)
	}
	return command.Output(ctx)
}

// List returns all the files, sorted by name. For an index it includes those that `git add -N` has only announced.
func (s Set) List(ctx context.Context) ([]Entry, error) {
	if s.Tree != "" {
		return s.listTree(ctx, nil)
	}
	output, err := s.run(ctx, "ls-files", "-z", "-v", "--stage")
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, 0, strings.Count(output, "\x00"))
	for record := range records(output) { // "TAG MODE ID STAGE\tNAME"
		info, name, _ := strings.Cut(record, "\t")
		if len(entries) > 0 && entries[len(entries)-1].Name == name { // A conflict has a record for each side.
			continue
		}
		entries = append(entries, Entry{name, Blob{info[2:8], info[9 : len(info)-2]}, info[0] != 'H'})
	}
	return s.withSubmodules(ctx, entries), nil
}

func (s Set) listTree(ctx context.Context, names []string) ([]Entry, error) {
	output, err := s.run(ctx, append([]string{"ls-tree", "-r", "-z", s.Tree, "--"}, names...)...)
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, 0, strings.Count(output, "\x00"))
	for record := range records(output) { // "MODE TYPE ID\tNAME"
		info, name, _ := strings.Cut(record, "\t")
		entries = append(entries, Entry{Name: name, Blob: Blob{info[:6], info[strings.LastIndexByte(info, ' ')+1:]}})
	}
	return s.withSubmodules(ctx, entries), nil
}

func (s Set) withSubmodules(ctx context.Context, entries []Entry) []Entry {
	var inner []Entry
	entries = slices.DeleteFunc(entries, func(e Entry) bool {
		files, opened := s.submodule(ctx, e)
		inner = append(inner, files...)
		return opened
	})
	if len(inner) > 0 {
		entries = append(entries, inner...)
		sortByName(entries)
	}
	return entries
}

// submodule returns the files of an entry that names a commit which its checked-out submodule has.
func (s Set) submodule(ctx context.Context, e Entry) (files []Entry, opened bool) {
	if e.Mode != Submodule || !isRepository(filepath.Join(s.Dir, e.Name)) {
		return nil, false
	}
	files, err := Set{Dir: filepath.Join(s.Dir, e.Name), Tree: e.ID}.List(ctx)
	for i := range files {
		files[i].Name, files[i].unwatched = e.Name+"/"+files[i].Name, true
	}
	return files, err == nil
}

// fewNames is the most names that are put on a command line, which Windows limits to 32,000 characters.
const fewNames = 100

// Lookup returns the blobs of those of the names that a tree has.
func (s Set) Lookup(ctx context.Context, names []string) (map[string]Blob, error) {
	blobs := make(map[string]Blob, len(names))
	if len(names) == 0 {
		return blobs, nil
	}
	asked := names
	if homes := newHomes(s.Dir); len(names) > fewNames || slices.ContainsFunc(names, homes.isNested) {
		asked = nil
	}
	entries, err := s.listTree(ctx, asked)
	for _, name := range names {
		if entry, found := Find(entries, name); found {
			blobs[name] = entry.Blob
		}
	}
	return blobs, err
}

// Find looks for a name among sorted entries.
func Find(entries []Entry, name string) (Entry, bool) {
	i, found := slices.BinarySearchFunc(entries, name, compareName)
	if !found {
		return Entry{}, false
	}
	return entries[i], true
}

// Text returns what git stores for a file, and whether the set has it.
func (s Set) Text(ctx context.Context, name string) (string, bool) {
	text, err := s.run(ctx, "cat-file", "blob", s.Tree+":./"+name)
	return text, err == nil
}

// Since returns the changes from a tree to the set. A file that is still in conflict is left out.
func (s Set) Since(ctx context.Context, tree string) ([]Change, error) {
	args := []string{"diff-index", "--cached", "--ita-invisible-in-index", tree}
	if s.Tree != "" {
		args = []string{"diff-tree", "-r", tree, s.Tree}
	}
	output, err := s.run(ctx, append(args, "--raw", "-z", "--relative", "--no-abbrev", "--no-renames", "--ignore-submodules=none", "--")...)
	if err != nil {
		return nil, err
	}
	var changes []Change
	for pairs := git.Split(output); len(pairs) >= 2; pairs = pairs[2:] {
		fields := strings.Fields(pairs[0][1:]) // ":OLD-MODE MODE OLD-ID ID STATUS"
		if fields[4] != "U" {
			changes = s.appendChange(ctx, changes, Change{pairs[1], blob(fields[0], fields[2]), blob(fields[1], fields[3])})
		}
	}
	return changes, nil
}

func blob(mode, id string) Blob {
	if mode == "000000" {
		return Blob{}
	}
	return Blob{mode, id}
}

// appendChange stands the changes of a submodule's files in for that of its commit.
func (s Set) appendChange(ctx context.Context, changes []Change, c Change) []Change {
	if c.Old.Mode != Submodule && c.New.Mode != Submodule {
		return append(changes, c)
	}
	side := func(b Blob) []Entry {
		if b == (Blob{}) {
			return nil
		}
		return s.withSubmodules(ctx, []Entry{{Name: c.Name, Blob: b}})
	}
	return append(changes, Compare(side(c.Old), side(c.New))...)
}

// Compare returns the changes from one sorted list of files to another.
func Compare(from, to []Entry) (changes []Change) {
	for len(from) > 0 || len(to) > 0 {
		var c Change
		switch {
		case len(to) == 0 || len(from) > 0 && from[0].Name < to[0].Name:
			c, from = Change{Name: from[0].Name, Old: from[0].Blob}, from[1:]
		case len(from) == 0 || to[0].Name < from[0].Name:
			c, to = Change{Name: to[0].Name, New: to[0].Blob}, to[1:]
		default:
			c, from, to = Change{to[0].Name, from[0].Blob, to[0].Blob}, from[1:], to[1:]
		}
		if c.Old != c.New {
			changes = append(changes, c)
		}
	}
	return changes
}

// Apply is the inverse of Compare: it returns a sorted list of files as some changes leave it.
func Apply(from []Entry, changes []Change) []Entry {
	changes = slices.SortedFunc(slices.Values(changes), func(a, b Change) int { return strings.Compare(a.Name, b.Name) })
	to := make([]Entry, 0, len(from)+len(changes))
	for _, c := range changes {
		i, found := slices.BinarySearchFunc(from, c.Name, compareName)
		to, from = append(to, from[:i]...), from[i:]
		if found {
			from = from[1:]
		}
		if c.New != (Blob{}) {
			to = append(to, Entry{Name: c.Name, Blob: c.New})
		}
	}
	return append(to, from...)
}

func compareName(e Entry, name string) int { return strings.Compare(e.Name, name) }

// Names returns the name of each change.
func Names(changes []Change) []string {
	names := make([]string, len(changes))
	for i, c := range changes {
		names[i] = c.Name
	}
	return names
}

// Sides returns the files as the changes find them, and as they leave them.
func Sides(changes []Change) (before, after []Entry) {
	for _, c := range changes {
		before, after = append(before, Entry{Name: c.Name, Blob: c.Old}), append(after, Entry{Name: c.Name, Blob: c.New})
	}
	return before, after
}

// WriteTree returns a tree with the set's files. It leaves the index file as it is.
func (s Set) WriteTree(ctx context.Context) (string, error) {
	if s.Tree != "" {
		return s.Tree, nil
	}
	index, err := s.run(ctx, "rev-parse", "--git-path", "index")
	if err != nil {
		return "", err
	}
	index = strings.TrimSuffix(index, "\n")
	if !filepath.IsAbs(index) {
		index = filepath.Join(s.Dir, index)
	}
	content, err := os.ReadFile(index)
	if err != nil {
		return "", err
	}
	scratch, err := os.MkdirTemp("", "synthls-index-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	s.Index = filepath.Join(scratch, "index")
	if err := os.WriteFile(s.Index, content, 0o600); err != nil {
		return "", err
	}
	tree, err := s.run(ctx, "write-tree")
	return strings.TrimSpace(tree), err
}

func records(output string) iter.Seq[string] {
	if output == "" {
		return func(func(string) bool) {}
	}
	return strings.SplitSeq(strings.TrimSuffix(output, "\x00"), "\x00")
}

func sortByName(entries []Entry) {
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
}

// homes finds the repository that holds each file under a folder, whose attributes and objects are the ones that apply.
type homes struct {
	dir      string
	byFolder map[string]home
}

// A home is a repository's top, and the way from there to a folder.
type home struct{ top, prefix string }

func newHomes(dir string) homes {
	top, _ := git.Top(dir)
	return homes{dir, map[string]home{".": {top, git.Prefix(dir)}}}
}

func (h homes) ofFolder(folder string) home {
	found, known := h.byFolder[folder]
	if known {
		return found
	}
	if dir := filepath.Join(h.dir, folder); isRepository(dir) {
		found = home{top: dir}
	} else {
		found = h.ofFolder(path.Dir(folder))
		found.prefix += path.Base(folder) + "/"
	}
	h.byFolder[folder] = found
	return found
}

// locate returns the top of a file's repository, and its name there.
func (h homes) locate(name string) (top, local string) {
	found := h.ofFolder(path.Dir(name))
	return found.top, found.prefix + path.Base(name)
}

func (h homes) isNested(name string) bool {
	return h.ofFolder(path.Dir(name)).top != h.byFolder["."].top
}

// isRepository passes over a .git that is a mere folder, as git does.
func isRepository(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, ".git"))
	if err == nil && info.IsDir() {
		_, err = os.Stat(filepath.Join(dir, ".git", "objects"))
	}
	return err == nil
}
