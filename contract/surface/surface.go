// Package surface says which files a validation is about, and runs it. A surface is a set of paths with the commands
// that test them.
package surface

import (
	"context"
	"crypto/sha256"
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/synthls/synthls/internal/base/sorted"
)

// ConfigName is the file, at a workspace's root, that declares its surfaces.
const ConfigName = ".synthls.toml"

// A Surface maps paths to what validates them.
type Surface struct {
	ID       string
	Paths    []string   // globs over root-relative slash paths; a folder covers what is under it
	Commands [][]string // argument vectors, run in order at the root

	// Covers, if set, claims files that no glob can describe.
	Covers func(name string) bool
	// Check, if set, validates some files under a root in process. Commands is then the one command that does the same
	// by hand, given those files as further arguments. An error means that the outcome is unknown.
	Check func(ctx context.Context, root string, names []string) (passed bool, output string, err error)
	// Dependents, if set, returns further files for Check, and those of the changed ones that may have broken them, which
	// the surface need not cover. known has the files that are there.
	Dependents func(root string, changed []string, known iter.Seq[string]) (dependents, causes []string)
	// Setting is what else Check's answer depends on. When it changes, all the surface's files are checked.
	Setting string
}

// Fingerprint stands for the commands in the ledger, where they would be stored again with each validation.
func (s Surface) Fingerprint() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q%s", s.Commands, s.Setting))
	return fmt.Sprintf("%x", sum[:8])
}

// Among returns those of the names that the surface covers.
func (s Surface) Among(names []string) (covered []string) {
	covers := Matcher(s)
	for _, name := range names {
		if covers(name) {
			covered = append(covered, name)
		}
	}
	return covered
}

// Matcher returns a test of whether any of the surfaces covers a file.
func Matcher(surfaces ...Surface) func(name string) bool {
	var tests []func(string) bool
	for _, s := range surfaces {
		for _, glob := range s.Paths {
			tests = append(tests, compile(path.Clean(glob))...) // Names are clean, so "./src/" must be too.
		}
		if s.Covers != nil {
			tests = append(tests, s.Covers)
		}
	}
	return func(name string) bool {
		for _, test := range tests {
			if test(name) {
				return true
			}
		}
		return false
	}
}

const wildcards = `*?[{\`

// compile answers the usual globs without the general matcher, which is too slow for every file of a large repository.
func compile(glob string) (tests []func(string) bool) {
	if start, rest, ok := strings.Cut(glob, "{"); ok && !strings.ContainsAny(glob, `[\`) && !strings.Contains(rest, "{") {
		choices, end, _ := strings.Cut(rest, "}")
		for choice := range strings.SplitSeq(choices, ",") {
			tests = append(tests, compile(start+choice+end)...)
		}
		return tests
	}
	return append(tests, compileOne(glob))
}

func compileOne(glob string) func(string) bool {
	folder, last, recursive := strings.Cut("/"+glob, "/**/")
	ending, anyStart := strings.CutPrefix(last, "*")
	switch under := glob + "/"; {
	case glob == "." || glob == "**":
		return func(string) bool { return true }
	case !strings.ContainsAny(glob, wildcards):
		return func(name string) bool { return name == glob || strings.HasPrefix(name, under) }
	case !recursive || strings.ContainsAny(folder, wildcards) || strings.ContainsAny(ending, wildcards+"/"):
		fixed := strings.TrimSuffix(glob[:strings.IndexAny(glob, wildcards)], "/")
		return func(name string) bool {
			return strings.HasPrefix(name, fixed) && (doublestar.MatchUnvalidated(glob, name) || doublestar.MatchUnvalidated(under+"**", name))
		}
	}
	folder = (folder + "/")[1:]
	return func(name string) bool {
		rest, inside := strings.CutPrefix(name, folder)
		for inside {
			var element string
			element, rest, inside = strings.Cut(rest, "/")
			if element == ending || anyStart && strings.HasSuffix(element, ending) {
				return true
			}
		}
		return false
	}
}

// A Plan is what would validate some changes.
type Plan struct {
	Surface  Surface
	Paths    []string // the changed files that it is about
	Commands [][]string
	checked  []string // what the surface's Check is given
}

// Plan returns what the surface has to do about sorted changed names under a root. known has the files that are there,
// and exists says whether a changed one is among them.
func (s Surface) Plan(root string, changed []string, known iter.Seq[string], exists func(name string) bool) Plan {
	plan := Plan{Surface: s, Paths: append([]string{}, s.Among(changed)...), Commands: s.Commands}
	if s.Check == nil {
		return plan
	}
	plan.checked = slices.DeleteFunc(slices.Clone(plan.Paths), func(name string) bool { return !exists(name) })
	if s.Dependents != nil && len(changed) > 0 {
		dependents, causes := s.Dependents(root, changed, known)
		plan.checked, plan.Paths = sorted.Set(plan.checked, dependents), sorted.Set(plan.Paths, causes)
	}
	plan.Commands = [][]string{}
	if len(plan.checked) > 0 {
		plan.Commands = append(plan.Commands, slices.Concat(slices.Concat(s.Commands...), plan.checked))
	}
	return plan
}
