package analysis

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/syntax"
)

// This file finds paths that misspell a stored one. Where the rules and the model share the slip, every rule holds, and
// nothing guards the real path.

const codeUnknownPath = "modality/unknown-path"

// pathTree has the paths that a contract stores, and those that its tests write.
type pathTree struct {
	known  map[string]bool     // with every folder above them
	stored map[string][]string // the names in each folder, sorted
	// comparisonsLeft keeps many unknown names in a large folder from costing their product.
	comparisonsLeft int
}

func (a *Analysis) pathTree() *pathTree {
	tree := &pathTree{known: map[string]bool{}, stored: map[string][]string{}, comparisonsLeft: 1_000_000}
	for _, name := range a.Data().Paths() {
		for ; len(name) > 1 && !tree.known[name]; name = path.Dir(name) {
			tree.known[name] = true
			tree.stored[path.Dir(name)] = append(tree.stored[path.Dir(name)], path.Base(name))
		}
	}
	for _, file := range a.Tests {
		if file.Unread != nil {
			continue
		}
		for _, test := range a.byFile[file].tests.parsed().Tests {
			for _, name := range test.WrittenPaths() {
				for ; len(name) > 1; name = path.Dir(name) {
					tree.known[name] = true
				}
			}
		}
	}
	return tree
}

// meantBy returns a path with its first unknown name changed to a stored one that is a slip away, or "".
func (t *pathTree) meantBy(written string) string {
	folder, segments := "/", strings.Split(written, "/")
	for i := 1; i < len(segments) && segments[i] != "" && !strings.Contains(segments[i], "$"); i++ {
		if name := path.Join(folder, segments[i]); t.known[name] {
			folder = name
			continue
		}
		for _, stored := range t.stored[folder] {
			t.comparisonsLeft--
			if t.comparisonsLeft < 0 {
				break
			}
			if isSlipOfName(segments[i], stored, i == len(segments)-1) {
				segments[i] = stored
				return strings.Join(segments, "/")
			}
		}
		break
	}
	return ""
}

// isSlipOfName looks at a name and its ending apart, or "a.text" would be a slip of "b.text". The last name of a path may
// also have lost its ending.
func isSlipOfName(written, stored string, isLast bool) bool {
	stem, ending, _ := strings.Cut(written, ".")
	storedStem, storedEnding, _ := strings.Cut(stored, ".")
	if stem == storedStem {
		return ending == "" && isLast || ending != "" && storedEnding != "" && text.Suggest(ending, []string{storedEnding}) != ""
	}
	return ending == storedEnding && text.IsSlip(stem, storedStem)
}

func (a *Analysis) pathSlips(context.Context) (findings []Finding) {
	tree := a.pathTree()
	if len(tree.stored) == 0 {
		return nil
	}
	meantBy, named := map[string]string{}, map[string]bool{}
	uses := map[*File][]syntax.Arg{}
	for _, file := range a.Files() {
		for _, arg := range pathsIn(file) {
			if _, seen := meantBy[arg.Text]; !seen {
				meantBy[arg.Text] = tree.meantBy(arg.Text)
			}
			if meantBy[arg.Text] != "" {
				uses[file] = append(uses[file], arg)
			}
			named[arg.Text] = named[arg.Text] || len(a.RulesIn(file)) > 0
		}
	}
	for _, file := range a.Files() {
		_, committed := a.Committed(file)
		for _, arg := range uses[file][:min(len(uses[file]), mostOfAKind)] {
			meant := meantBy[arg.Text]
			if committed && named[meant] { // nobody can edit it, and another rule has made up for it
				continue
			}
			finding := diag.New(diag.Warning, codeUnknownPath, arg.Range,
				"nothing is stored at %s, and no test writes there; did you mean %s?", text.Visible(arg.Text), text.Visible(meant))
			if !committed {
				finding = finding.WithFix("Change to "+meant, arg.Range, strings.Replace(arg.Range.In(file.Content), arg.Text, meant, 1))
			}
			findings = append(findings, Finding{File: file, Diagnostic: finding})
		}
	}
	return findings
}

// pathsIn returns each argument of a file's edges and formulas that is a path, in the order of the text.
func pathsIn(file *File) (paths []syntax.Arg) {
	add := func(labels []syntax.Label) {
		for _, label := range labels {
			for _, arg := range label.Args {
				if strings.HasPrefix(arg.Text, "/") {
					paths = append(paths, arg)
				}
			}
		}
	}
	for _, model := range file.Models() {
		for i := range model.Edges {
			add(model.Labels(&model.Edges[i]))
		}
	}
	for _, formula := range file.Formulas() {
		for e := range formula.Expr.All() {
			add(e.Labels)
		}
	}
	slices.SortFunc(paths, func(a, b syntax.Arg) int { return a.Range.Start - b.Range.Start })
	return paths
}
