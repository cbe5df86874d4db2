package theory

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/syntax"
)

// Placeholder is a path segment that stands for others. The variable $k.id is some name followed by ".id", and the
// hole !$k is every segment whose stem is not that name.
type Placeholder struct {
	Variable string
	Suffix   string
	Hole     bool
	Position int    // among the segments of its path
	Folder   string // the part of that path before its first placeholder, without a final slash
}

// Slot returns the key under which Names holds what the placeholder stands for.
func (p Placeholder) Slot() string {
	if p.Hole {
		return "!" + p.Variable
	}
	return p.Variable
}

// Names gives variables, and holes, the names that they stand for.
type Names map[string]string

// placeholder is called for every commit of a log, which is too often for a regular expression.
func placeholder(segment string) (Placeholder, bool) {
	segment, hole := strings.CutPrefix(segment, "!")
	segment, marked := strings.CutPrefix(segment, "$")
	name := Stem(segment)
	isDigit := func(r rune) bool { return '0' <= r && r <= '9' }
	isForeign := func(r rune) bool { return !isDigit(r) && r != '_' && (r > unicode.MaxASCII || !unicode.IsLetter(r)) }
	if !marked || name == "" || isDigit(rune(name[0])) || strings.ContainsFunc(name, isForeign) {
		return Placeholder{}, false
	}
	return Placeholder{Variable: name, Suffix: segment[len(name):], Hole: hole}, true
}

// IsPlaceholder reports whether a segment is a variable or a hole.
func IsPlaceholder(segment string) bool {
	_, is := placeholder(segment)
	return is
}

// Stem returns the part of a segment before its first dot.
func Stem(segment string) string {
	stem, _, _ := strings.Cut(segment, ".")
	return stem
}

// Segments returns the parts of an argument that is a path.
func Segments(arg string) []string {
	if !strings.HasPrefix(arg, "/") {
		return nil
	}
	return strings.Split(arg[1:], "/")
}

// Placeholders returns those of a label, in order.
func Placeholders(label syntax.Label) (found []Placeholder) {
	for _, arg := range label.Args {
		if !strings.Contains(arg.Text, "$") {
			continue
		}
		for position, segment := range Segments(arg.Text) {
			if p, ok := placeholder(segment); ok {
				p.Position, p.Folder = position, arg.Text[:strings.LastIndexByte(arg.Text[:strings.IndexByte(arg.Text, '$')], '/')]
				found = append(found, p)
			}
		}
	}
	return found
}

// Variables returns the variables of labels, sorted. A hole mentions its variable.
func Variables(labels []syntax.Label) (variables []string) {
	for _, label := range labels {
		for _, p := range Placeholders(label) {
			variables = append(variables, p.Variable)
		}
	}
	slices.Sort(variables)
	return slices.Compact(variables)
}

// Substitute returns a label with names in place of the placeholders that have one.
func Substitute(label syntax.Label, names Names) syntax.Label {
	if len(names) == 0 {
		return label
	}
	label.Args = slices.Clone(label.Args)
	for i, arg := range label.Args {
		if !strings.Contains(arg.Text, "$") {
			continue
		}
		segments := Segments(arg.Text)
		for k, segment := range segments {
			if p, ok := placeholder(segment); ok && names[p.Slot()] != "" {
				segments[k] = names[p.Slot()] + p.Suffix
			}
		}
		if segments != nil {
			label.Args[i].Text = "/" + strings.Join(segments, "/")
		}
	}
	return label
}

// Assignments calls visit with every way to give each slot one of its candidates, on top of names, until it returns
// false. It reports whether it got through them all. The Names are reused.
func Assignments(slots []string, candidates func(slot string) []string, names Names, visit func(Names) bool) bool {
	if len(slots) == 0 {
		return visit(names)
	}
	defer delete(names, slots[0])
	for _, name := range candidates(slots[0]) {
		names[slots[0]] = name
		if !Assignments(slots[1:], candidates, names, visit) {
			return false
		}
	}
	return true
}

// Instances calls visit with the labels that one stands for, given names for its variables: itself, or one for each way
// to fill its holes from the segments that could stand there.
func Instances(label syntax.Label, names Names, segments func(Placeholder) []string, visit func(syntax.Label) bool) bool {
	fillings := map[string][]string{}
	var holes []string
	for _, p := range Placeholders(label) {
		if !p.Hole {
			continue
		}
		if !slices.Contains(holes, p.Slot()) {
			holes = append(holes, p.Slot())
		}
		for _, segment := range segments(p) {
			if name, fits := strings.CutSuffix(segment, p.Suffix); fits && name != "" && Stem(name) != names[p.Variable] {
				fillings[p.Slot()] = append(fillings[p.Slot()], name)
			}
		}
	}
	return Assignments(holes, func(hole string) []string { return fillings[hole] }, names,
		func(names Names) bool { return visit(Substitute(label, names)) })
}

// MisusedVariable returns an argument whose variable or hole has no meaning, and why. Only an edge may have a hole.
func MisusedVariable(label syntax.Label, onEdge bool) (*syntax.Arg, string) {
	for i, arg := range label.Args {
		if !strings.Contains(arg.Text, "$") {
			continue
		}
		for _, segment := range Segments(arg.Text) {
			switch p, ok := placeholder(segment); {
			case !ok && strings.HasPrefix(strings.TrimPrefix(segment, "!"), "$"):
				return &label.Args[i], fmt.Sprintf("%s is no path variable: write one as $k or $k.id, with a name that starts with a letter", segment)
			case p.Hole && !onEdge:
				return &label.Args[i], fmt.Sprintf("%s belongs on an edge: in a rule, $%s already stands for every name", segment, p.Variable)
			case p.Hole && p.Suffix == "" && predicate.Of(label.Name.Text).Typed():
				return &label.Args[i], fmt.Sprintf("%s needs an ending, as in %[1]s.id, since %s reads a path's type from it", segment, label.Name.Text)
			}
		}
	}
	return nil, ""
}
