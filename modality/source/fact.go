package source

import (
	"strings"

	"github.com/synthls/synthls/internal/base/lazy"
	"github.com/synthls/synthls/modality/internal/theory"
)

// Fact is a "Source fact:" line: something that a reviewer expects of commits, kept for comparison with the rules.
type Fact struct {
	Line
	Shape Shape
	Cause string // why the fact is malformed

	fault *fault
}

// Shape is the form of a fact's value.
type Shape string

// The shapes, as bundles label them.
const (
	ReviewerText  Shape = "reviewer text"
	Malformed     Shape = "review warning: malformed source fact"
	ActionLabel   Shape = "action label"
	PathWrite     Shape = "path-write template"
	PredicateCall Shape = "predicate call"
)

const namePattern = `[A-Za-z_][A-Za-z0-9_]*`

var (
	leadingName = lazy.Regexp(`^` + namePattern)
	signedName  = lazy.Regexp(`^[-+](` + namePattern + `)` + space + `*`)
	// A dash from a word processor counts as a sign only before a label, since prose may open with a dash too.
	dashedLabel = lazy.Regexp(`^[` + typographicDashes + `]` + space + `*` + namePattern + space + `*(?:\(|$)`)
	pathFirst   = lazy.Regexp(`^\(` + space + `*["']?/`)
)

func newFact(line Line) Fact {
	fact := Fact{Line: line}
	fact.Shape, fact.fault = classify(line.Text)
	if fact.fault != nil {
		fact.Cause = fact.fault.cause
	}
	return fact
}

func classify(value string) (Shape, *fault) {
	if dashedLabel().MatchString(value) {
		return Malformed, typographic(value, 0)
	}
	if startsWithLabel().MatchString(value) && value[0] != '+' && value[0] != '-' {
		return Malformed, newFault(0, len(value), "text after the call, or markup that is not closed: a fact is one label, with nothing after it")
	}
	if !strings.HasPrefix(value, "+") && !strings.HasPrefix(value, "-") {
		return ReviewerText, nil
	}
	found := signedName().FindStringSubmatch(value)
	if found == nil {
		return Malformed, missingName(value)
	}
	name, rest := found[1], len(found[0])
	if rest == len(value) {
		return ActionLabel, nil
	}
	if value[rest] != '(' {
		return Malformed, afterName(value, 1+len(name))
	}
	if fault := scanCall(value, rest); fault != nil {
		return Malformed, fault
	}
	if theory.Name(name) == "sets" && pathFirst().MatchString(value[rest:]) {
		return PathWrite, nil
	}
	return PredicateCall, nil
}
