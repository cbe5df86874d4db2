package pathset

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"math"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/synthls/synthls/internal/base/sorted"
)

// MaxDepth is the most folders that may lie above a listed file. Each look at a file costs a step for every one.
const MaxDepth = 100

// Listing is what some entries take in. No list of it has .git, or a pipe, socket or device.
type Listing struct {
	Files    []string          // sorted; regular files, and links that lead to one within the workspace
	Real     map[string]string // the path without links, for each file that is reached through one
	Links    map[string]string // the target of each link that is taken in or followed, by its path without links
	Folders  []string          // by their paths without links
	Problems map[string]*Error // by entry; one that takes in nothing is a problem

	beyond []error // the links that cannot be followed
}

// List walks the workspace once for all its clean files, folders and globs. Folders and globs leave out what passOver
// names, which may be nil, and do not follow a link to a folder. What an entry spells out is never left out.
func List(workspace fs.FS, entries []string, passOver func(name string) bool) Listing {
	l := &lister{
		Listing:   Listing{Real: map[string]string{}, Links: map[string]string{}, Problems: map[string]*Error{}},
		workspace: workspace, passOver: passOver, set: NewSet(entries),
		starts: map[string]string{}, depths: map[string]int{}, served: map[string]bool{}, resolved: map[string]string{".": "."},
	}
	for _, entry := range entries {
		if problem := l.plan(entry); problem != nil {
			l.Problems[entry] = problem
		}
	}
	outerFirst := func(a, b string) int { return cmp.Or(cmp.Compare(depthOf(a), depthOf(b)), cmp.Compare(a, b)) }
	for _, start := range slices.SortedFunc(maps.Keys(l.depths), outerFirst) {
		if _, owed := l.depths[start]; owed {
			l.walk(start, start, 0)
		}
	}
	for entry := range l.starts {
		if !l.served[entry] && l.Problems[entry] == nil {
			l.Problems[entry] = Problem(CodeMissing, "%q matches no file in the workspace", entry)
		}
	}
	l.Files, l.Folders = sorted.Set(l.Files), sorted.Set(l.Folders)
	return l.Listing
}

// Expand returns the files of List with nothing passed over. It fails on every problem, and on a link whose content
// it cannot vouch for.
func Expand(workspace fs.FS, entries []string) ([]string, error) {
	listing := List(workspace, entries, nil)
	problems := listing.beyond
	for _, entry := range entries {
		if problem := listing.Problems[entry]; problem != nil {
			problems = append(problems, problem)
		}
	}
	return listing.Files, errors.Join(problems...)
}

type lister struct {
	Listing
	workspace fs.FS
	passOver  func(string) bool
	set       *Set

	starts   map[string]string // for each folder or glob, the folder that it spells out
	depths   map[string]int    // for each of those that is yet to be walked, how deep a file that matters can lie
	served   map[string]bool   // the entries that have taken something in
	resolved map[string]string
}

// depthOf counts the names in a path.
func depthOf(name string) int {
	if name == "." {
		return 0
	}
	return strings.Count(name, "/") + 1
}

// plan takes in an entry that is one file, and otherwise notes where to walk for it.
func (l *lister) plan(entry string) *Error {
	info, err := fs.Stat(l.workspace, entry)
	start, depth := entry, math.MaxInt
	switch {
	case err == nil && info.Mode().IsRegular():
		l.addFile(entry, l.resolve(entry))
		if !IsGlob(entry) {
			return nil
		}
		l.served[entry] = true
		start, _ = doublestar.SplitPattern(entry)
		depth = depthOf(entry)
	case IsGlob(entry):
		start, _ = doublestar.SplitPattern(entry)
		if err != nil && !strings.Contains(entry, "**") {
			depth = depthOf(entry) // it is no folder's name, and matches no deeper than it reads
		}
		if base, err := fs.Stat(l.workspace, start); err != nil || !base.IsDir() {
			return Unreachable(l.workspace, entry, cmp.Or(err, fs.ErrNotExist))
		}
	case err != nil:
		return Unreachable(l.workspace, entry, err)
	case !info.IsDir():
		return Problem("not-a-file", "%q is not a regular file, so it cannot be captured", entry)
	}
	l.starts[entry], l.depths[start] = start, max(l.depths[start], depth)
	return nil
}

// walk lists a folder at or under start. It also serves the entries that start further in, as it comes to them.
func (l *lister) walk(start, folder string, depth int) {
	depth = max(depth, l.depths[folder])
	delete(l.depths, folder)
	if depthOf(folder) > MaxDepth {
		l.fail(start, folder, Problem("limit", "%.80q… lies more than %d folders deep; leave it out", folder, MaxDepth))
		return
	}
	children, err := fs.ReadDir(l.workspace, folder)
	if err != nil {
		l.fail(start, folder, Unreachable(l.workspace, folder, err))
		return
	}
	if folder != "." && l.set.Covers(folder) && utf8.ValidString(folder) {
		l.Folders = append(l.Folders, l.resolve(folder))
	}
	for _, child := range children {
		name, direct := path.Join(folder, child.Name()), path.Join(l.resolve(folder), child.Name())
		switch {
		case IsGit(child.Name()) || l.passOver != nil && l.passOver(name):
		case child.IsDir():
			l.resolved[name] = direct
			if depthOf(name) < depth {
				l.walk(start, name, depth)
			}
		case !child.Type().IsRegular() && child.Type() != fs.ModeSymlink || !l.take(start, name):
		case child.Type().IsRegular():
			l.addFile(name, direct)
		default:
			l.addLink(name, direct)
		}
	}
}

// take reports whether an entry takes in a file. One that starts above start has no say: its own walk did not get here.
func (l *lister) take(start, file string) (taken bool) {
	for entry := range l.set.Covering(file) {
		switch own, walks := l.starts[entry]; {
		case !walks || depthOf(own) < depthOf(start):
		case !utf8.ValidString(file): // a report could not name it, so no proposal could be applied
			l.Problems[entry] = Problem("unreadable", "the name %q is not UTF-8; rename the file, or capture less", file)
		default:
			taken, l.served[entry] = true, true
		}
	}
	return taken
}

// fail blames the entries of a walk that could have taken in something under a folder.
func (l *lister) fail(start, folder string, problem *Error) {
	for entry, own := range l.starts {
		if depthOf(own) >= depthOf(start) && Under(own, folder) && l.Problems[entry] == nil {
			l.Problems[entry] = problem
		}
	}
}

func (l *lister) addFile(name, direct string) {
	l.Files = append(l.Files, name)
	if direct != name {
		l.Real[name] = direct
	}
}

func (l *lister) addLink(name, direct string) {
	if target, err := fs.ReadLink(l.workspace, direct); err == nil {
		l.Links[direct] = target
	}
	if info, err := fs.Stat(l.workspace, name); err == nil && info.Mode().IsRegular() {
		l.addFile(name, l.resolve(name))
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		l.beyond = append(l.beyond, Unreachable(l.workspace, name, err))
	}
}

// resolve returns the path without links of something that exists, and notes each link on the way.
func (l *lister) resolve(name string) string {
	if direct, known := l.resolved[name]; known {
		return direct
	}
	direct := path.Join(l.resolve(path.Dir(name)), path.Base(name))
	l.resolved[name] = direct
	if target, err := fs.ReadLink(l.workspace, direct); err == nil {
		l.Links[direct], direct = target, path.Dir(direct)
		for part := range strings.SplitSeq(target, "/") {
			direct = l.resolve(path.Join(direct, part))
		}
		l.resolved[name] = direct
	}
	return direct
}
