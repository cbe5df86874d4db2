package specrules

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/schema/jsondoc"
)

// pathList is one of a request's lists of paths, indexed.
type pathList struct {
	name           string
	request, value jsondoc.Value
	known          bool // every entry could be read, so a path that it does not cover is really left out
	entries        []string
	written        map[string]jsondoc.Value // by clean entry
	globs          []string
	set            *pathset.Set

	folders  map[string]bool // each entry and the folders above it, once reachesInto has needed them
	anywhere bool            // an entry starts with "**"
}

func (r *review) readList(name string) *pathList {
	value := r.request.Get(name)
	list := &pathList{name: name, request: r.request, value: value, known: value.Kind() == jsondoc.Array,
		written: make(map[string]jsondoc.Value, value.Len())}
	for item := range value.Items() {
		list.known = list.known && item.Kind() != jsondoc.Broken
		entry, ok := r.spelling(item, name == "dependency_paths")
		if !ok || list.written[entry].Exists() {
			continue
		}
		list.entries, list.written[entry] = append(list.entries, entry), item
		if pathset.IsGlob(entry) {
			list.globs = append(list.globs, entry)
		}
	}
	list.set = pathset.NewSet(list.entries)
	if !r.checkAlike(value, list.set) {
		list.known, list.entries, list.set = false, nil, pathset.NewSet(nil)
	}
	return list
}

func (r *review) checkAlike(list jsondoc.Value, set *pathset.Set) bool {
	if set.Alike() > maxGlobsAlike {
		r.fail("limit", diag.Range{Start: list.Range().Start, End: list.Range().Start + 1},
			"%d globs of this list differ only in their wildcards, and the limit is %d; join some", set.Alike(), maxGlobsAlike)
	}
	return set.Alike() <= maxGlobsAlike
}

// covering returns the entry that takes in a file, or an absent value.
func (l *pathList) covering(file string) jsondoc.Value {
	if len(file) <= maxPathBytes {
		for entry := range l.set.Covering(file) {
			return l.written[entry]
		}
	}
	return jsondoc.Value{}
}

func (l *pathList) add(entries []string) diag.Edit {
	quoted := make([]string, len(entries))
	for i, entry := range entries {
		quoted[i] = jsondoc.Quote(entry)
	}
	if !l.value.Exists() {
		return l.request.Append(jsondoc.Quote(l.name) + ": [" + strings.Join(quoted, ", ") + "]")
	}
	return l.value.Append(quoted...)
}

// alternatives returns at least the number of ways to read a glob's braces, or else some number past the limit.
func alternatives(glob string) int {
	_, groups, _ := strings.Cut(glob, "{")
	product := 1
	for group := range strings.SplitSeq(groups, "{") {
		product = min(product*(1+strings.Count(group, ",")), maxAlternatives+1)
	}
	return product
}

// backslashes undoes what JSON made of a Windows path: "src\new.go" is valid, and holds a line break.
var backslashes = strings.NewReplacer(`\`, "/", "\b", "/b", "\f", "/f", "\n", "/n", "\r", "/r", "\t", "/t")

// isAbsolute knows drive letters on every system, so that a spec means the same on each.
func isAbsolute(file string) bool { return path.IsAbs(file) || len(file) > 2 && file[1:3] == ":/" }

// path checks how a path is spelt and returns it clean. It reports false if there is no path to go on with.
func (r *review) path(value jsondoc.Value) (string, bool) { return r.spelling(value, false) }

func (r *review) spelling(value jsondoc.Value, mayBeGit bool) (string, bool) {
	written := value.Text()
	if written == "" {
		return "", false // the schema has spoken
	}
	if len(written) > maxPathBytes || strings.Count(written, "/") > pathset.MaxDepth || alternatives(written) > maxAlternatives {
		r.fail("path", value.Range(), "a path is limited to %d bytes and %d folders, and a glob to about %d alternatives in braces",
			maxPathBytes, pathset.MaxDepth, maxAlternatives)
		return "", false
	}
	if strings.ContainsFunc(written, func(c rune) bool { return c == '\\' || unicode.IsControl(c) }) {
		written = backslashes.Replace(written)
		if strings.ContainsFunc(written, unicode.IsControl) {
			r.fail("path", value.Range(), "a path cannot hold a control character")
			return "", false
		}
		r.fail("backslash-path", value.Range(), "this path has a backslash; use forward slashes on every system: %q", written).
			replace(value, written)
	}
	cleaned := path.Clean(written)
	switch {
	case isAbsolute(written):
		r.fail("outside-root", value.Range(), "%q is absolute; write a path relative to the workspace root", written)
	case cleaned == ".." || strings.HasPrefix(cleaned, "../"):
		r.fail("outside-root", value.Range(), "%q leaves the workspace root; only files inside it can be named", written)
	case pathset.HasSegment(written, func(name string) bool { return name == ".." }):
		r.fail("path", value.Range(), `a path cannot go through ".."; write %q`, cleaned).replace(value, cleaned)
		return cleaned, true
	case !mayBeGit && pathset.HasSegment(cleaned, pathset.IsGit):
		r.fail("path", value.Range(), "%q belongs to git, and is never captured", written)
	default:
		return cleaned, true
	}
	return "", false
}

func (r *review) checkGlob(value jsondoc.Value, entry string) {
	// A lone bracket may be part of a file's name; beside a star it is a slip.
	if strings.ContainsAny(entry, "*?") && !doublestar.ValidatePattern(entry) {
		r.fail("path", value.Range(), "%q is not a valid glob; close its brackets and braces", entry)
	}
}

// isFile reports whether a path can name one file, and fails it otherwise.
func (r *review) isFile(value jsondoc.Value, file string) bool {
	if file != "." && !strings.HasSuffix(value.Text(), "/") && !strings.Contains(file, "*") {
		return true
	}
	r.fail("not-a-file", value.Range(), "%q must name one file, not a folder or a glob", value.Text())
	return false
}

func (r *review) checkLists() {
	for _, list := range []*pathList{r.source, r.oracle, r.tests, r.exclude, r.dependencies, r.mutation} {
		for _, glob := range list.globs {
			if list != r.mutation || r.open {
				r.checkGlob(list.written[glob], glob)
			}
		}
	}
	if whole := r.dependencies.written["."]; whole.Exists() {
		r.fail("path", whole.Range(), "the whole workspace cannot be a dependency; name the folders that checks need")
	}
	for _, file := range r.mutation.entries {
		value := r.mutation.written[file]
		if r.open && (file == "." || pathset.IsGlob(file) || r.source.reachesInto(file) && !r.source.written[file].Exists()) {
			continue // a run holds each changed file to these rules
		}
		if !r.open && !r.isFile(value, file) {
			r.mutation.known = false
			continue
		}
		if r.source.known && !r.source.covering(file).Exists() && !r.tests.covering(file).Exists() {
			r.fail("not-captured", value.Range(), "%q is not in source_paths, and mutation_paths must be a subset of them", file).
				suggest(value, sortedKeys(r.source.written)).addTo(r.source, file)
		}
		if oracle := r.oracle.covering(file); oracle.Exists() {
			r.fail("mutable-oracle", oracle.Range(), "oracle_paths must stay outside mutation_paths, but this entry takes in %q; "+
				"narrow it or remove it", file).see(value, "may change here").remove(r.oracle.value, oracle)
		}
	}
}

// mayChange reports whether a candidate may change a file. In an evaluation, a folder or a glob does not free an oracle.
func (r *review) mayChange(file string) bool {
	return r.mutation.written[file].Exists() ||
		r.open && (r.mutation.set.Covers(file) || r.tests.set.Covers(file)) && !r.oracle.set.Covers(file)
}

// captures reports whether one of the lists takes in a file.
func (r *review) captures(file string) bool {
	return r.source.set.Covers(file) || r.oracle.set.Covers(file) || r.tests.set.Covers(file)
}

// checkMutable checks a path that is to be changed.
func (r *review) checkMutable(value jsondoc.Value) {
	if r.mutation.written[value.Text()].Exists() {
		return // the usual case: an entry is clean, so there is nothing to say about the spelling
	}
	if file, ok := r.path(value); ok && r.mutation.known && !r.mayChange(file) {
		r.fail("not-mutable", value.Range(), "%q is not in mutation_paths, and only those may change", file).
			suggest(value, sortedKeys(r.mutation.written)).addTo(r.mutation, file)
	}
}

// checkCaptured checks a path that is to be read from the capture. list is where to add it if it is not there.
func (r *review) checkCaptured(value jsondoc.Value, list *pathList) (string, bool) {
	file, ok := r.path(value)
	if !ok || !r.isFile(value, file) {
		return "", false
	}
	if r.source.known && r.oracle.known && !r.captures(file) {
		r.fail("not-captured", value.Range(), "%q is not captured, as it is in neither source_paths nor oracle_paths", file).
			suggest(value, func() []string { return slices.Concat(r.source.entries, r.oracle.entries) }).addTo(list, file)
	}
	return file, true
}
