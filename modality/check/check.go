// Package check decides whether a model satisfies a formula, and explains why not. What it cannot prove either way is
// undecided, never passed.
package check

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/internal/core"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/syntax"
)

// Theory chooses which labels can be true together.
type Theory = theory.Kind

// The theories.
const (
	Standard = theory.Standard // knows how the standard predicates bear on each other
	Opaque   = theory.Opaque   // knows only that +p excludes -p
	Network  = theory.Network  // judges as Modality's validator does
	Auto     = theory.Auto     // has package analysis choose for each contract; here it is Standard
)

// ParseTheory returns the theory called "auto", "network", "standard" or "opaque".
func ParseTheory(name string) (Theory, error) { return theory.Parse(name) }

// Fix is an edit of a model's text, with a title that states its consequence.
type Fix = diag.Fix

// Verdict is the answer for one formula on one model.
type Verdict uint8

// The verdicts. The zero value claims nothing.
const (
	Undecided Verdict = iota
	Holds
	// HoldsAfterFirstCommit is for a rule that is false at the start, and true wherever it was assumed that a first commit arrives.
	HoldsAfterFirstCommit
	Fails
)

func (v Verdict) String() string {
	return [...]string{
		Undecided: "undecided", Holds: "holds", HoldsAfterFirstCommit: "holds_after_first_commit", Fails: "fails",
	}[v]
}

// MarshalText writes the verdict's name.
func (v Verdict) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// DefaultBudget is a few seconds of work and at most half a gigabyte.
const DefaultBudget = 1 << 30

// Options adjust one check.
type Options struct {
	At     string // the state at which the formula must hold; empty means the model's start
	Budget int    // in steps; 0 means DefaultBudget
}

// Result is a verdict with its evidence.
type Result struct {
	Formula *syntax.Formula
	Model   *syntax.Model
	Verdict Verdict

	// Message explains any verdict but Holds. It starts in lower case, to follow the formula's name.
	Message string
	// Detail has, in whole sentences but for the last full stop, what does not fit into that one: why, and what to do.
	Detail string
	// Unproved says that the formula fails only because the validator cannot prove it.
	Unproved bool
	// Fault is the part of the formula's text that fails, or that cannot be decided.
	Fault syntax.Range

	// Trace is a shortest run that shows a failure, as indexes into Model.Edges. It is empty if the failure shows at
	// the first state.
	Trace []int
	// Loop is the index in Trace from which the steps repeat for ever, or -1.
	Loop int
	// Place is the edge or state of the model's text that is at fault, and PlaceMessage is Message as said there.
	Place        syntax.Range
	PlaceMessage string
	// Fixes change the model, best first.
	Fixes []Fix
	// Others are the further edges that break the formula by themselves.
	Others []ViolatingEdge

	// BindsAt has the states at which the formula had to hold.
	BindsAt []int

	holdsAt []bool
	leaks   []Leak
	refused bool   // on sight, and not for being false
	unknown string // a path whose value the validator would need to know
}

// ViolatingEdge is an edge that allows a commit which a formula forbids.
type ViolatingEdge struct {
	Place           syntax.Range
	Message, Detail string // as said at the edge
	Fixes           []Fix
}

// Passes reports whether the verdict lets a check pass.
func (r Result) Passes() bool { return r.Verdict == Holds || r.Verdict == HoldsAfterFirstCommit }

// HoldsAt reports whether the formula holds at one of the model's states.
func (r *Result) HoldsAt(state int) bool { return r.holdsAt != nil && r.holdsAt[state] }

// States returns the sorted names of the states where the formula holds. An undecided formula holds nowhere.
func (r *Result) States() []string {
	names := []string{}
	for state, holds := range r.holdsAt {
		if holds {
			names = append(names, r.Model.States[state])
		}
	}
	slices.Sort(names)
	return names
}

// StateCount returns the length of States, which is costly to list.
func (r *Result) StateCount() (count int) {
	for _, holds := range r.holdsAt {
		if holds {
			count++
		}
	}
	return count
}

// IsQuery reports whether a formula only asks: it stands at the top level of a file that also declares models.
func IsQuery(file *syntax.File, formula *syntax.Formula) bool {
	return formula.Rule == nil && len(file.Models) > 0
}

// Model checks each formula on one model.
func Model(ctx context.Context, model *syntax.Model, formulas []*syntax.Formula, t Theory, options Options) []Result {
	graph := NewGraph(model, t)
	results := make([]Result, len(formulas))
	for i, formula := range formulas {
		results[i] = graph.Check(ctx, formula, options)
	}
	return results
}

// Check decides one formula on its own, with no contract around it. It holds if it is true at the start; one that starts
// at $PARENT may also be true after every first edge. If ctx ends first, the verdict is Undecided.
func (g *Graph) Check(ctx context.Context, formula *syntax.Formula, options Options) Result {
	at, problem := g.origin(options.At)
	if problem != "" && !formula.Broken {
		return Result{Formula: formula, Model: g.model, Fault: formula.Head(), Loop: -1, Message: problem}
	}
	place := Place{States: []int{int(at)}}
	if g.table.Kind() == Network {
		place.Data = commit.AssumeKeys(g.model.LabelSets)
	}
	if later := g.Successors(nil); at == g.start && StartsAtParent(formula) && later.States != nil && !g.Bind(place).Holds(ctx, formula) {
		place.States, place.Openings = later.States, later.Openings
	}
	return g.Bind(place).Check(ctx, formula, options.Budget)
}

// origin returns the state to check at, or why the model cannot be checked.
func (g *Graph) origin(name string) (int32, string) {
	if g.problem != "" || name == "" {
		return g.start, g.problem
	}
	state, known := g.State(name)
	if !known {
		return 0, g.NoSuchState(name)
	}
	return int32(state), ""
}

// NoSuchState says that a name is no state of the model, and which may be meant.
func (g *Graph) NoSuchState(name string) string {
	message := fmt.Sprintf("%s is no state of model %s", name, g.model.Title())
	if meant := text.Suggest(name, g.model.States[:min(len(g.model.States), 1000)]); meant != "" {
		message += "; did you mean " + meant + "?"
	}
	return message
}

// StartsAtParent reports whether a formula's rule has the anchor $PARENT, and no other.
func StartsAtParent(formula *syntax.Formula) bool {
	other := func(anchor syntax.Ident) bool { return anchor.Text != "$PARENT" }
	return formula.Rule != nil && len(formula.Rule.Anchors) > 0 && !slices.ContainsFunc(formula.Rule.Anchors, other)
}

const (
	codeNegatedVariable = "modality/negated-variable"
	codePathVariable    = "modality/path-variable"
)

// Validate returns the errors that a file has under every theory: fixed points and path variables without a meaning.
func Validate(file *syntax.File) []syntax.Diagnostic {
	return slices.Concat(ValidateEdges(file), ValidateFormulas(file))
}

// ValidateEdges returns the malformed variables of a file's models. The validator refuses them only in a model that is being
// posted, and otherwise reads them as they stand, as the checker does.
func ValidateEdges(file *syntax.File) (findings []syntax.Diagnostic) {
	for _, model := range file.AllModels() {
		for _, labels := range model.LabelSets {
			for _, label := range labels {
				if arg, why := theory.MisusedVariable(label, true); arg != nil && len(findings) < mostListed {
					findings = append(findings, diag.New(diag.Error, codePathVariable, arg.Range, "%s", why))
				}
			}
		}
	}
	return findings
}

// ValidateFormulas returns the errors that leave a formula without a meaning.
func ValidateFormulas(file *syntax.File) (findings []syntax.Diagnostic) {
	codes := map[core.Cause]string{core.NegatedVariable: codeNegatedVariable, core.PathVariable: codePathVariable}
	for _, formula := range file.AllFormulas() {
		if formula.Broken || !hasVariables(formula) {
			continue
		}
		if _, obstacle := core.Lower(theory.New(Opaque), formula.Expr); obstacle != nil && codes[obstacle.Cause] != "" {
			findings = append(findings, diag.New(diag.Error, codes[obstacle.Cause], obstacle.Range, "%s", obstacle.Message))
		}
	}
	return findings
}

// hasVariables spares most formulas the cost of being lowered on each keystroke.
func hasVariables(formula *syntax.Formula) bool {
	for e := range formula.Expr.All() {
		if e.Binder != nil {
			return true
		}
	}
	return strings.Contains(formula.Range.In(formula.Source), "$")
}
