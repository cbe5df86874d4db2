// Package lint finds what is legal in a Modality file but probably not meant. It runs on every keystroke, so its work
// is linear in the file but for a fixed allowance of comparisons, and it reports only so much of any one kind.
package lint

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/syntax"
)

// Options say what surrounds a file.
type Options struct {
	Theory check.Theory
	// Posted leaves out the hints about the validator's grammar, for a caller that reports Refusals.
	Posted bool
	// Models are those in other files on which this file's formulas are checked.
	Models []*syntax.Model
	// Graph, if the caller has them, returns the graph of one of the file's own models under Theory.
	Graph func(*syntax.Model) *check.Graph
	// Impossible, if given, reports that no commit can ever have some labels, whatever the rules say.
	Impossible func([]syntax.Label) bool
}

// kind is one lint.
type kind struct {
	code     string
	severity diag.Severity
}

var (
	vacuousBoxGuard            = kind{"vacuous-box-guard", diag.Warning}
	bareWitnessProp            = kind{"bare-witness-prop", diag.Warning}
	witnessNodeLeak            = kind{"witness-node-leak", diag.Warning}
	backwardEventuallyOrdering = kind{"backward-eventually-ordering", diag.Warning}
	guardedDiamond             = kind{"guarded-diamond", diag.Warning}
	leadingNextBox             = kind{"leading-next-box", diag.Warning}
	unsatisfiableLabelSet      = kind{"unsatisfiable-label-set", diag.Warning}
	bareAtom                   = kind{"bare-atom", diag.Warning}
	mixedPrecedence            = kind{"mixed-precedence", diag.Warning}
	deadEdge                   = kind{"dead-edge", diag.Warning}
	unreachableState           = kind{"unreachable-state", diag.Warning}
	duplicateName              = kind{"duplicate-name", diag.Warning}
	unknownPredicate           = kind{"unknown-predicate", diag.Warning}
	predicateArguments         = kind{"predicate-arguments", diag.Warning}
	neverHolds                 = kind{"never-holds", diag.Warning}
	emptyRule                  = kind{"empty-rule", diag.Warning}
	startOnly                  = kind{"start-only", diag.Warning}
	pathGuard                  = kind{"path-guard", diag.Warning}
	trailingSlash              = kind{"trailing-slash", diag.Warning}
	keySpelling                = kind{"key-spelling", diag.Warning}
	uncheckedOracle            = kind{"unchecked-oracle", diag.Warning}
	opaqueLabel                = kind{"opaque-label", diag.Warning}
	surprisingStart            = kind{"surprising-start", diag.Warning}
	implicationSugar           = kind{"implication-sugar", diag.Hint}
	redundantLabel             = kind{"redundant-label", diag.Hint}
	redundantConjunct          = kind{"redundant-conjunct", diag.Hint}
	subsumedRule               = kind{"subsumed-rule", diag.Hint}
	notPortable                = kind{"not-portable", diag.Hint}
)

// asHint is for a case of the lint that is unlikely to be a mistake.
func (k kind) asHint() kind { return kind{k.code, diag.Hint} }

const (
	mostOfAKind     = 25
	mostComparisons = 500_000
	costOfSpelling  = 20 // comparisons, for measuring how far apart two names are
)

type linter struct {
	Options
	file        *syntax.File
	table       *theory.Table
	findings    []*finding
	counts      map[kind]int
	found       int // the sum of counts
	comparisons int
	states      map[string]*syntax.Model // see modelWithState
}

// File returns the lints of a file in order of position. It passes over blocks that have syntax errors, and returns
// nothing if ctx ends.
func File(ctx context.Context, file *syntax.File, options Options) []syntax.Diagnostic {
	l := &linter{Options: options, file: file, table: theory.New(options.Theory), counts: map[kind]int{}}
	for _, model := range file.AllModels() {
		if !model.Broken && ctx.Err() == nil {
			l.model(model, l.graph(model))
		}
	}
	for _, formula := range file.AllFormulas() {
		if !formula.Broken && ctx.Err() == nil {
			l.formula(formula)
		}
	}
	l.actions()
	l.emptyRules()
	l.subsumedRules()
	l.duplicateNames()
	if !options.Posted {
		l.portability()
	}
	if ctx.Err() != nil {
		return nil
	}
	findings := slices.Concat(l.result(), check.ValidateEdges(file))
	diag.Sort(findings)
	return findings
}

func (l *linter) graph(model *syntax.Model) *check.Graph {
	if l.Graph != nil {
		return l.Graph(model)
	}
	return check.NewGraph(model, l.Theory)
}

func (l *linter) result() []syntax.Diagnostic {
	var findings []syntax.Diagnostic
	for _, f := range slices.Backward(l.findings) {
		if more := l.counts[f.kind] - mostOfAKind; more > 0 {
			f.Message += notShown(more)
			delete(l.counts, f.kind)
		}
		findings = append(findings, f.Diagnostic)
	}
	slices.Reverse(findings)
	return findings
}

func notShown(more int) string { return fmt.Sprintf(" (and %d more of this kind, not shown)", more) }

// admit counts a finding, and reports whether it is to be shown. Asking first spares the cost of wording the rest.
func (l *linter) admit(k kind) bool {
	l.counts[k]++
	l.found++
	return l.counts[k] <= mostOfAKind
}

// afford reports whether so many more comparisons of labels are within the file's allowance.
func (l *linter) afford(comparisons int) bool {
	if l.comparisons+comparisons > mostComparisons {
		return false
	}
	l.comparisons += comparisons
	return true
}

// finding is a diagnostic that can still be added to.
type finding struct {
	diag.Diagnostic
	kind kind
	file *syntax.File
}

// report adds a finding that admit has let in.
func (l *linter) report(k kind, at diag.Range, format string, args ...any) *finding {
	f := &finding{diag.New(k.severity, "modality/"+k.code, at, format, args...), k, l.file}
	l.findings = append(l.findings, f)
	return f
}

func (f *finding) see(at diag.Range, message string) *finding {
	f.Related = append(f.Related, diag.Related{Range: at, Message: message})
	return f
}

// fix offers edits, unless they would take a comment with them.
func (f *finding) fix(title string, edits ...diag.Edit) *finding {
	for _, edit := range edits {
		comments := f.file.Comments
		next, _ := slices.BinarySearchFunc(comments, edit.Range.Start, func(c diag.Range, start int) int {
			return c.Start - start
		})
		if next < len(comments) && comments[next].Start < edit.Range.End {
			return f
		}
	}
	f.Fixes = append(f.Fixes, diag.Fix{Title: title, Edits: edits})
	return f
}

// brief shortens a piece of the user's text for a message.
func brief(text string) string {
	const most = 100
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}
