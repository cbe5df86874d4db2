// Package witness finds a model that satisfies a set of rules: a smallest one, or the one that allows most.
//
// The search for a smallest one is complete within its bound: if a model of at most MaxStates states exists, it finds one or says that
// it ran out of time. Its effort is counted in solver conflicts, so the result is the same on every run that ends
// within the time budget. Searches share nothing and may run side by side.
package witness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/syntax"
)

// The values that zero Options stand for.
const (
	DefaultMaxStates = 8
	DefaultBudget    = 10 * time.Second
)

// Options bound a search.
type Options struct {
	MaxStates int
	Budget    time.Duration
	Theory    check.Theory
	// Title names a formula in messages, if its own title will not do.
	Title func(*syntax.Formula) string
	// Past has the commits that a witness must replay.
	Past []history.Entry
	// AddedBy returns the index in Past of the commit that added a formula, or that will. It may be nil.
	AddedBy func(*syntax.Formula) int
	// Data is what the contract holds once the rules are added. It may be nil.
	Data *commit.Data
	// Accepts, if set, judges the text of a witness in place of the checker, which would ask for the formulas at its start.
	// A witness then gets an opening edge, and labels that keep its keys in place, if it needs them.
	Accepts func(ctx context.Context, model string) (failing []*syntax.Formula, accepted bool)
	// Permissive asks for the model that allows all that the rules allow, instead of a smallest one.
	Permissive bool
	// Existing, if set, is kept as the witness if it is one. Another is named after it.
	Existing *syntax.Model
}

// Outcome is how a search ended. None of them says that the rules have no model at all.
type Outcome int

// The outcomes.
const (
	OutOfTime Outcome = iota // nothing is known beyond Result.RuledOut
	Found
	NoWitness // within Result.MaxStates
)

func (o Outcome) String() string {
	return [...]string{OutOfTime: "out_of_time", Found: "found", NoWitness: "no_witness"}[o]
}

// Result is what a search found out.
type Result struct {
	Outcome Outcome
	// Model is the text of the witness, which the checker has accepted. Without one, it is the rejected candidate:
	// a model of as many of the rules as could be satisfied.
	Model  string
	States int // of Model
	// Permissive says that the witness allows all that the rules do, but for what Unmet names.
	Permissive bool
	// Kept says that the witness is Options.Existing.
	Kept bool

	MaxStates int
	RuledOut  int // no witness has this many states or fewer

	// Unmet has a sentence for each preference that the witness does not meet, or is not known to: no dead ends, every
	// move of the rules on some edge, the fewest states, nothing removable. For a permissive one, it says what is left out.
	Unmet []string
	// Conflict is, for NoWitness, a set of rules that has no witness within the bound. If Minimal, each smaller set has.
	Conflict []*syntax.Formula
	Minimal  bool

	violated       []*syntax.Formula // the rules that the rejected candidate does not satisfy
	options        Options
	existingBreaks []*syntax.Formula
	tooLarge       bool // memory, not time, ended the search
	unfit          bool // what it found was not accepted
}

// UndecidedError reports a formula of which no model can be proved, so that there is nothing to search for.
type UndecidedError struct {
	Formula *syntax.Formula
	Range   syntax.Range // in Formula.Source
	Reason  string
}

func (e *UndecidedError) Error() string {
	return fmt.Sprintf("%s is undecided, so no witness can be searched for: %s", e.Formula.Title(), e.Reason)
}

// Search looks for a model at whose start state all the formulas hold. It fails with an *UndecidedError, or with
// the error of ctx; a spent budget is an outcome.
func Search(ctx context.Context, formulas []*syntax.Formula, options Options) (*Result, error) {
	limited, stop := context.WithTimeout(ctx, options.budget())
	defer stop()
	p, err := problemFor(ctx, formulas, options.Theory)
	if err != nil {
		return nil, err
	}
	var broken []*syntax.Formula
	if existing := options.Existing; existing != nil {
		text, accepted := existing.Range.In(existing.Source)+"\n", false
		broken, accepted = options.judge(ctx, text, formulas)
		if accepted {
			return &Result{Outcome: Found, Model: text, States: len(existing.States), Kept: true}, nil
		}
	}
	widest := &permissive{problem: p, ctx: limited, options: options, meaning: newMeaning(p.table)}
	if options.Permissive && !p.hasVariables { // the solver may have to stand in, and needs time for that
		var stopWidest context.CancelFunc
		widest.ctx, stopWidest = context.WithTimeout(limited, options.budget()*2/3)
		defer stopWidest()
	}
	var result *Result
	if options.Permissive || p.hasVariables {
		result = widest.search()
	}
	switch {
	case result != nil:
	case p.hasVariables: // the solver tries only fixed paths
		result = widest.failure()
	default:
		result, err = smallest(ctx, limited, formulas, options)
		if err == nil && result.unfit && !options.Permissive {
			result = cmp.Or(widest.search(), result)
		}
	}
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	if result.Outcome == Found && options.Permissive && !result.Permissive {
		result.Unmet = slices.Insert(result.Unmet, 0, widest.excuse())
	}
	result.existingBreaks = broken
	result.MaxStates, result.options = cmp.Or(result.MaxStates, options.mostStates()), options
	return result, nil
}

func problemFor(ctx context.Context, formulas []*syntax.Formula, kind check.Theory) (*problem, error) {
	p := newProblem(kind)
	for _, formula := range formulas {
		if err := cmp.Or(ctx.Err(), p.add(formula)); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// smallest asks the solver, within the time that limited has left.
func smallest(ctx, limited context.Context, formulas []*syntax.Formula, options Options) (*Result, error) {
	// The solver has a problem of its own, since the permissive search adds atoms to its one.
	p, err := problemFor(ctx, formulas, options.Theory)
	if err != nil {
		return nil, err
	}
	// Solving stops a little early, to leave time for tidying whatever it has by then.
	deadline, _ := limited.Deadline()
	solving, stopSolving := context.WithDeadline(limited, deadline.Add(-time.Until(deadline)/10))
	defer stopSolving()
	result, shown := newSearch(solving, p, options).run(limited)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if result.Outcome == Found {
		shown.letEachSign(limited)
		shown.admitPast(limited, options.Past)
	}
	forms := options.forms(shown)
	result.Model, result.States = forms[0].text, forms[0].states
	if options.Accepts == nil {
		return result, result.recheck(ctx, formulas, options)
	}
	if options.Theory == check.Network {
		forms = append(forms, form{shown.text(options.name(), opening(options.Past), true), result.States})
	}
	result.fit(ctx, forms, options)
	return result, nil
}

// form is one way to write a model.
type form struct {
	text   string
	states int
}

// forms returns the ways to write a model, the plainest first. Under the network theory it always has an opening edge.
func (o Options) forms(m *model) []form {
	plain := form{m.text(o.name(), "", false), m.reachable().count()}
	if o.Accepts == nil {
		return []form{plain}
	}
	opened := form{m.text(o.name(), opening(o.Past), false), plain.states + 1}
	if o.Theory == check.Network {
		return []form{opened}
	}
	return []form{plain, opened}
}

// fit takes the first form that is accepted.
func (r *Result) fit(ctx context.Context, forms []form, options Options) {
	for _, form := range forms {
		failing, accepted := options.Accepts(ctx, form.text)
		if accepted {
			r.Outcome, r.Model, r.States = Found, form.text, form.states
			return
		}
		r.violated = failing
	}
	if r.Outcome == Found {
		r.Outcome, r.unfit, r.Unmet = OutOfTime, true, nil
	}
}

// judge gives a printed model to the parser and the checker, so that no verdict rests on the search alone.
func (o Options) judge(ctx context.Context, model string, formulas []*syntax.Formula) (failing []*syntax.Formula, accepted bool) {
	if o.Accepts != nil {
		return o.Accepts(ctx, model)
	}
	file, findings := syntax.Parse(model)
	if len(findings) > 0 {
		return formulas, false
	}
	for _, verdict := range check.Model(ctx, file.Models[0], formulas, o.Theory, check.Options{}) {
		if verdict.Verdict != check.Holds {
			failing = append(failing, verdict.Formula)
		}
	}
	return failing, len(failing) == 0
}

// Conflict returns formulas that together have no witness within the bound, as few as the budget lets it. It returns
// nil if there is a witness, and also if time ran out before that was settled. Undecided formulas are left out.
func Conflict(ctx context.Context, formulas []*syntax.Formula, options Options) []*syntax.Formula {
	ctx, stop := context.WithTimeout(ctx, options.budget())
	defer stop()
	p := newProblem(options.Theory)
	for _, formula := range formulas {
		if ctx.Err() != nil {
			return nil
		}
		if !hasVariable(formula) {
			_ = p.add(formula) // a conflict among the others stands whatever this one comes to mean
		}
	}
	s := newSearch(ctx, p, options)
	found := s.decide(p.everyRule(), untilTheEnd)
	if found.refuted == nil {
		return nil
	}
	conflict, _ := s.minimalConflict(found.refuted)
	return p.formulas(conflict)
}

func (o Options) budget() time.Duration { return cmp.Or(o.Budget, DefaultBudget) }

func (o Options) name() string {
	if o.Existing == nil {
		return "Contract"
	}
	return cmp.Or(o.Existing.Name.Text, "Contract") + "Candidate"
}

// mostStates bounds a permissive witness. It costs little, so by default it may be larger than the solver's.
func (o Options) mostStates() int { return min(cmp.Or(o.MaxStates, largestSize), largestSize) }

// run returns the result without its text, and the model to show.
func (s *search) run(tidying context.Context) (*Result, *model) {
	found := s.decide(s.everyRule(), untilTheEnd)
	result := &Result{MaxStates: s.bound, RuledOut: found.ruledOut}
	var shown *model
	switch {
	case found.witness != nil:
		result.Outcome = Found
		shown, result.Unmet = s.bestWitness(tidying, found)
	case found.refuted != nil:
		conflict, minimal := s.minimalConflict(found.refuted)
		result.Outcome, result.Conflict, result.Minimal = NoWitness, s.formulas(conflict), minimal
		fallthrough
	default:
		result.tooLarge = s.ctx.Err() == nil
		shown = s.rejectedCandidate(tidying)
	}
	return result, shown
}

// recheck holds the solver's answer against the checker's.
func (r *Result) recheck(ctx context.Context, formulas []*syntax.Formula, options Options) error {
	r.violated, _ = options.judge(ctx, r.Model, formulas)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case r.Outcome == Found && len(r.violated) > 0:
		return fmt.Errorf("internal error: the checker rejects the witness for %s", r.violated[0].Title())
	case r.Outcome == NoWitness && len(r.violated) == 0:
		return errors.New("internal error: the checker accepts a model of rules that the search refuted")
	case r.Outcome == OutOfTime && len(r.violated) == 0:
		r.Outcome = Found // the candidate happens to be a witness
		r.Unmet = []string{"The witness may not show every move: the search ended before improving it."}
	}
	return nil
}

// Summary says in plain text what the search established, and no more.
func (r *Result) Summary() string {
	switch {
	case r.Kept:
		return "The existing model satisfies every rule."
	case len(r.existingBreaks) > 0:
		return fmt.Sprintf("The existing model does not satisfy %s. %s", r.options.titles(r.existingBreaks), r.summaryOfSearch())
	case r.options.Existing != nil:
		return "The existing model is refused; `model check` says why. " + r.summaryOfSearch()
	}
	return r.summaryOfSearch()
}

func (r *Result) summaryOfSearch() string {
	switch {
	case r.Outcome == Found && r.Permissive && len(r.Unmet) == 0:
		return "Found a witness of " + states(r.States) + ". It allows all that the rules allow."
	case r.Outcome == Found:
		return "Found a witness of " + states(r.States) + "."
	case r.Outcome == NoWitness && len(r.Conflict) == 1:
		return fmt.Sprintf("No model of at most %s satisfies %s.", states(r.MaxStates), r.options.titles(r.Conflict))
	case r.Outcome == NoWitness:
		summary := fmt.Sprintf("No model of at most %s satisfies %s together.", states(r.MaxStates), r.options.titles(r.Conflict))
		if !r.Minimal {
			summary += " Fewer of them may be enough to conflict."
		}
		return summary
	}
	if r.unfit && len(r.violated) > 0 {
		return fmt.Sprintf("The search found no model on which %s can be proved. It is not complete there, so a witness may exist.",
			r.options.titles(r.violated))
	} else if r.unfit {
		return "The search found a model of the rules, but could not fit it to where they bind, to the log, or to what the " +
			"validator can prove. It is not complete there, so a witness may exist."
	}
	ended := "The search ran out of time"
	if r.tooLarge {
		ended = "The search reached its size limit"
	}
	if r.RuledOut == 0 {
		return ended + " before ruling out any size; a witness may exist."
	}
	return fmt.Sprintf("%s after ruling out %s; a larger witness may exist.", ended, states(r.RuledOut))
}

func states(count int) string { return english.Count(count, "state") }

func (o Options) titles(formulas []*syntax.Formula) string {
	names := make([]string, len(formulas))
	for i, formula := range formulas {
		names[i] = formula.Title()
		if o.Title != nil {
			names[i] = o.Title(formula)
		}
	}
	return english.And(names)
}
