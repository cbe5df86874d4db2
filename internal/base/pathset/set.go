package pathset

import (
	"iter"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/synthls/synthls/internal/base/lazy"
)

// Set is a list of clean files, folders and globs, indexed so that a look-up does not grow with the list. Each glob is
// filed under a piece of plain text that every match must contain, and is tried only on paths that contain it.
type Set struct {
	names map[string]bool
	next  map[step]int // a trie of the pieces, whose root is node 0
	globs map[int][]string
}

type step struct {
	node int
	char byte
}

// NewSet indexes a list.
func NewSet(entries []string) *Set {
	s := &Set{names: make(map[string]bool, len(entries)), next: map[step]int{}, globs: map[int][]string{}}
	var globs []string
	var clues [][]clue
	shared := map[string]int{}
	for _, entry := range entries {
		if !s.names[entry] && IsGlob(entry) {
			found := cluesOf(entry)
			globs, clues = append(globs, entry), append(clues, found)
			for _, piece := range slices.Concat(found...) {
				shared[piece]++
			}
		}
		s.names[entry] = true
	}
	for index, glob := range globs {
		for _, piece := range rarest(clues[index], shared) {
			s.file(glob, piece)
		}
	}
	return s
}

// A clue is some pieces of text, of which every match of a glob contains at least one.
type clue []string

var (
	plainRun  = lazy.Regexp(`^[^*?\[{]+`)
	plainSome = lazy.Regexp(`^\{[^*?\[{}]*\}`)
	oneChar   = lazy.Regexp(`^([*?]|\[[^\]]+\])`)
)

// cluesOf reads a glob as far as its first braces that hold more than plain text.
func cluesOf(glob string) (clues []clue) {
	for glob != "" && !strings.Contains(glob, `\`) {
		var found clue
		token := oneChar().FindString(glob)
		if run := plainRun().FindString(glob); run != "" {
			token, found = run, clue{run}
		} else if some := plainSome().FindString(glob); some != "" {
			token, found = some, strings.Split(some[1:len(some)-1], ",")
		} else if token == "" {
			break
		}
		for i := range found {
			found[i] = strings.Trim(found[i], "/") // beside "**", a slash need not be there
		}
		if found != nil && !slices.Contains(found, "") {
			clues = append(clues, found)
		}
		glob = glob[len(token):]
	}
	return clues
}

func rarest(clues []clue, shared map[string]int) clue {
	best, fewest := clue{""}, 0
	for _, candidate := range clues {
		count := 0
		for _, piece := range candidate {
			count += shared[piece]
		}
		if fewest == 0 || count < fewest {
			best, fewest = candidate, count
		}
	}
	return best
}

func (s *Set) file(glob, piece string) {
	node := 0
	for _, char := range []byte(piece) {
		if s.next[step{node, char}] == 0 {
			s.next[step{node, char}] = len(s.next) + 1
		}
		node = s.next[step{node, char}]
	}
	s.globs[node] = append(s.globs[node], glob)
}

// Alike returns the size of the largest group of globs that no plain text tells apart. A look-up may try them all.
func (s *Set) Alike() (most int) {
	for _, globs := range s.globs {
		most = max(most, len(globs))
	}
	return most
}

// Covering yields the entries that take in a file: its own name, the folders above it, then globs, some perhaps twice.
func (s *Set) Covering(file string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for end := len(file); end > 0; end = strings.LastIndexByte(file[:end], '/') {
			if s.names[file[:end]] && !yield(file[:end]) {
				return
			}
		}
		if !s.names["."] || yield(".") {
			s.matchGlobs(file, yield)
		}
	}
}

// Covers reports whether any entry takes in a file.
func (s *Set) Covers(file string) bool {
	for range s.Covering(file) {
		return true
	}
	return false
}

// Matches reports whether an entry stands for this very file or folder, and not only for a folder above it.
func (s *Set) Matches(name string) bool {
	found := s.names[name]
	if !found {
		s.matchGlobs(name, func(string) bool { found = true; return false })
	}
	return found
}

func (s *Set) matchGlobs(name string, yield func(string) bool) {
	try := func(node int) bool {
		return !slices.ContainsFunc(s.globs[node], func(glob string) bool {
			return doublestar.MatchUnvalidated(glob, name) && !yield(glob)
		})
	}
	if len(s.globs) == 0 || !try(0) {
		return
	}
	for start := range len(name) {
		for node, end := 0, start; end < len(name); end++ {
			node = s.next[step{node, name[end]}]
			if node == 0 {
				break
			}
			if !try(node) {
				return
			}
		}
	}
}
