package names

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/lazy"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/syntax"
)

// File is one place where a contract has names.
type File struct {
	Path     string
	Mentions Mentions
	Broken   bool // an error may hide mentions
	IsTests  bool
	Fixed    bool // its names can never change
}

// Uses are the mentions of one name in the files of a contract.
type Uses struct {
	target Mention
	files  []File
}

// Find returns the uses of target, which is in the first of the files.
func Find(target Mention, files []File) Uses {
	if target.Scope != nil && target.Kind != State {
		files = files[:1]
	}
	// A formula is checked against every model, so a state that it names ties their states of that name together.
	if target.Kind == State && mentioned(files, func(m Mention) bool { return m.Kind == State && m.Scope == nil && m.Text == target.Text }) {
		target.Scope = nil
	}
	return Uses{target, files}
}

func (u Uses) has(mention Mention) bool {
	return mention.Kind == u.target.Kind && canonical(mention) == canonical(u.target) && u.target.sees(mention)
}

// Places returns where the name itself stands.
func (u Uses) Places() (places []feature.Place) {
	defined := map[any]bool{}
	for _, file := range u.files {
		for _, mention := range file.Mentions {
			if u.has(mention) {
				places = append(places, feature.Place{Path: file.Path, Range: mention.Range, Definition: mention.Declares && !defined[mention.Scope]})
				defined[mention.Scope] = defined[mention.Scope] || mention.Declares
			}
		}
	}
	return places
}

// IsFixed reports whether the name is a standard predicate's.
func (u Uses) IsFixed() bool {
	_, standard := predicate.Lookup(u.target.Text)
	return standard && u.target.Kind == Predicate
}

// Rename returns the edits that give the name another and, for a path, what moves with it. It refuses to change what
// the contract means. Records are its other names, which have no text to edit.
func (u Uses) Rename(newName string, records []File) (edits []diag.Edit, move Move, err error) {
	if newName == u.target.Text {
		return nil, move, nil
	}
	renamed := func(mention Mention) (string, bool) { return newName, u.has(mention) }
	clash := func(other Mention) error { return u.target.clash(newName, other) }
	if u.target.Kind == Path {
		move, err = newMove(u.target.Text, newName)
		renamed, clash = move.ofMention, move.clash
	} else {
		err = u.target.checkName(newName)
	}
	if err != nil {
		return nil, move, err
	}
	if u.target.Kind == Formula && !mentioned(u.files, func(m Mention) bool { return m.Declares && u.has(m) }) {
		return nil, move, fmt.Errorf("no text declares %s; a rule without a name is called after its file", u.target.Text)
	}
	for i, file := range slices.Concat(u.files, records) {
		name := filepath.Base(file.Path)
		if file.Broken {
			return nil, move, fmt.Errorf("mend the errors of %s first: they may hide uses of %s", name, u.target.Text)
		}
		for _, mention := range file.Mentions {
			written, changes := renamed(mention)
			switch err := clash(mention); {
			case err != nil:
				return nil, move, fmt.Errorf("%s %w", name, err)
			case changes && file.Fixed:
				return nil, move, fmt.Errorf("%s has fixed the %s %s, since neither a commit nor a rule can be taken back", name, mention.Kind, mention.Text)
			case changes && file.IsTests && mention.Kind == Label && written != strings.ToUpper(written):
				return nil, move, fmt.Errorf("%s has commits with this action, and their labels are in capitals", name)
			case changes && i < len(u.files):
				edits = append(edits, diag.Edit{Path: file.Path, Range: mention.Range, NewText: written})
			}
		}
	}
	return edits, move, nil
}

func (m Mention) sees(other Mention) bool {
	return m.Scope == other.Scope || m.Kind == State && m.Scope == nil
}

func canonical(m Mention) string {
	if m.Kind != Predicate {
		return m.Text
	}
	entry, _ := predicate.Lookup(m.Text)
	return cmp.Or(entry.AliasOf, m.Text)
}

func mentioned(files []File, is func(Mention) bool) bool {
	return slices.ContainsFunc(files, func(file File) bool { return slices.ContainsFunc(file.Mentions, is) })
}

var (
	wholeName = lazy.Regexp(`^[A-Za-z_]\w*$`)
	// A formula would read these as operators.
	formulaWords = []string{"true", "false", "not", "and", "or", "implies", "until", "always", "eventually", "next", "lfp", "gfp"}
)

func (m Mention) checkName(newName string) error {
	inFormulas := m.Kind == State || m.Kind == Variable
	_, standard := predicate.Lookup(newName)
	_, wasStandard := predicate.Lookup(m.Text)
	switch {
	case !wholeName().MatchString(newName):
		return fmt.Errorf("%q is no name: one has ASCII letters, digits and _, and starts with no digit", newName)
	case inFormulas && slices.Contains(formulaWords, newName):
		return fmt.Errorf("%s is a keyword in formulas", newName)
	case (m.Kind == Predicate || m.Kind == Label) && standard:
		return fmt.Errorf("%s is a standard name, with a meaning of its own", newName)
	case m.Kind == Label && wasStandard:
		return fmt.Errorf("%s is a standard name, and would lose its meaning", m.Text)
	}
	return nil
}

func (m Mention) clash(newName string, other Mention) error {
	if other.Text == newName && m.collides(other) {
		return fmt.Errorf("already has the %s %s, and the two would become one", other.Kind, newName)
	}
	return nil
}

// collides reports whether giving m the name of other could make one stand for the other.
func (m Mention) collides(other Mention) bool {
	switch {
	case m.Kind == Variable: // it would capture the names within its fixed point
		binder := m.Scope.(*syntax.Expr)
		return (other.Kind == Variable || other.Kind == State) && binder.Range.Touches(other.Range.Start)
	case m.Kind == State && other.Kind == Variable:
		return m.Scope == nil
	case m.Kind == State && other.Kind == State:
		return m.sees(other) || other.Scope == nil
	}
	return m.Kind == other.Kind && m.Scope == other.Scope
}

// looseName matches a signed name, a path that is a whole argument, or else a string, to pass over it.
var looseName = lazy.Regexp(`(?:^"?|[\s,])[-+]([A-Za-z_]\w*)|[(,]\s*(?:(/[^\s,()"]*)|"(/[^"]*)"|"[^"]*")`)

// loose finds labels and paths in text that the grammar does not cover: a fact, which may be a template or
// malformed, and the quoted action of a test. The text starts at offset.
func (all *Mentions) loose(text string, offset int) {
	for _, found := range looseName().FindAllStringSubmatchIndex(text, -1) {
		for group, kind := range []Kind{Label, Path, Path} {
			start, end := found[2*group+2], found[2*group+3]
			if start < 0 {
				continue
			}
			if kind == Label && opensCall().MatchString(text[end:]) {
				kind = Predicate
			}
			all.add(kind, syntax.Ident{Text: text[start:end], Range: diag.Range{Start: offset + start, End: offset + end}}, nil, false)
		}
	}
}

var opensCall = lazy.Regexp(`^\s*\(`)
