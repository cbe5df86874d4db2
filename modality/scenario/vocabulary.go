package scenario

import (
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/syntax"
	"github.com/synthls/synthls/modality/syntax/scan"
	"github.com/synthls/synthls/schema/jsondoc"
)

// Vocabulary is the actions and keys that a contract speaks of. A test that uses others proves nothing about it: a
// misspelt action or signer is refused just as the real one would be, or should be.
type Vocabulary struct {
	actions map[string]string // as written, by their upper case
	keys    map[string]bool   // the paths of keys, and of folders of keys
	keyed   [][]string        // the segments of such paths that have variables
}

// NewVocabulary takes the labels of each of a contract's files.
func NewVocabulary(files ...iter.Seq[syntax.Label]) *Vocabulary {
	v := &Vocabulary{actions: map[string]string{}, keys: map[string]bool{}}
	for entry := range predicate.All() {
		if entry.Method {
			v.actions[entry.Name] = entry.Name
		}
	}
	for _, labels := range files {
		for label := range labels {
			v.add(label)
		}
	}
	return v
}

func (v *Vocabulary) add(label syntax.Label) {
	if len(label.Args) == 0 {
		v.actions[strings.ToUpper(label.Name.Text)] = label.Name.Text
	}
	for _, arg := range label.Args {
		segments, name := theory.Segments(arg.Text), theory.CleanPath(arg.Text)
		if segments == nil || v.keys[name] || path.Ext(name) != ".id" && !theory.IsSignature(label.Name.Text) {
			continue
		}
		v.keys[name] = true
		if strings.Contains(name, "$") {
			v.keyed = append(v.keyed, strings.Split(name, "/"))
		}
	}
}

// NamesKey reports whether a label names a path as that of a key, or a folder above it as one of keys.
func (v *Vocabulary) NamesKey(name string) bool {
	name = theory.CleanPath(name)
	for folder := name; len(folder) > 1; folder = path.Dir(folder) {
		if v.keys[folder] {
			return true
		}
	}
	segments := strings.Split(name, "/")
	fits := func(pattern, segment string) bool { return pattern == segment || strings.Contains(pattern, "$") }
	return slices.ContainsFunc(v.keyed, func(pattern []string) bool {
		return len(pattern) <= len(segments) && slices.EqualFunc(pattern, segments[:len(pattern)], fits)
	})
}

func (v *Vocabulary) hasAction(name string) bool { return v.actions[strings.ToUpper(name)] != "" }

// actionMeantBy returns the action that a name is one slip away from, or "".
func (v *Vocabulary) actionMeantBy(name string) string {
	for _, known := range slices.Sorted(maps.Values(v.actions)) {
		if text.IsSlip(name, known) {
			return known
		}
	}
	return ""
}

// Misspelt returns the run of a test that has an action which neither the contract nor a text that the test posts
// mentions. Under "do" any such action counts. In a "body", which may hold whatever a log could, only a slip does. So
// does a syntax error in a model that is expected to be refused, since that would hide whether anything else refuses it.
func (t Test) Misspelt(v *Vocabulary) (run Run, found bool) {
	run = Run{ID: t.ID, Range: t.Range, Commits: []Step{}}
	examine := func(action jsondoc.Value, onlySlips bool) {
		name := strings.TrimPrefix(action.Text(), "+")
		if v.hasAction(name) || t.postsAction(name) {
			return
		}
		if meant := v.actionMeantBy(name); meant != "" {
			run.fail(CodeInvalid, action.Range(), "test %s cannot run: no model or rule mentions %s; did you mean %s?", t.ID, name, meant)
			run.offer(meant, action.Range(), `"`+meant+`"`)
		} else if !onlySlips {
			run.fail(CodeInvalid, action.Range(), `test %s cannot run: no model or rule mentions %s; if that is meant, write it as a method in "body"`, t.ID, name)
		}
	}
	for _, w := range t.commits {
		for _, action := range w.done {
			examine(action, false)
		}
		for _, method := range w.methods {
			examine(method, true)
		}
		for _, model := range w.models {
			if fault := syntaxError(model.Text()); w.refused && fault != nil {
				at := diag.Range{Start: model.Offsets()[fault.Range.Start], End: model.Offsets()[fault.Range.End]}
				run.fail(CodeInvalid, at, "test %s proves nothing, as any contract refuses a model with a syntax error: %s", t.ID, fault.Message)
			}
		}
	}
	return run, run.Findings != nil
}

func syntaxError(source string) *diag.Diagnostic {
	_, findings := syntax.Parse(source)
	if i := slices.IndexFunc(findings, func(d diag.Diagnostic) bool { return d.Severity == diag.Error }); i >= 0 {
		return &findings[i]
	}
	return nil
}

// WrittenPaths returns the paths of the actions of a test's commits.
func (t Test) WrittenPaths() (paths []string) {
	for _, w := range t.commits {
		for _, action := range w.Body {
			paths = append(paths, theory.CleanPath(action.Path))
		}
	}
	return paths
}

// postsAction reports whether a model or rule that the test posts has a name among its words.
func (t Test) postsAction(name string) bool {
	for _, w := range t.commits {
		for _, action := range w.Body {
			content, _ := action.Value.(string)
			if !action.Is("model") && !action.Is("rule") {
				continue
			}
			for token := range scan.Tokens(content) {
				if strings.EqualFold(token.Range.In(content), name) {
					return true
				}
			}
		}
	}
	return false
}

// offer gives the last finding a fix.
func (r *Run) offer(meant string, at diag.Range, newText string) {
	last := &r.Findings[len(r.Findings)-1]
	*last = last.WithFix("Change to "+meant, at, newText)
}
