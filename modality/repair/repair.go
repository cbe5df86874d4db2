// Package repair finds labels that make a model satisfy its rules: the mildest kind that will do, and of those the fewest.
//
// It learns as it goes. Each way in which a rule fails names the labels of which one must be added. The cheapest choice
// that meets all such demands is tried, and whatever still fails, or newly fails, adds demands. So the result has been
// checked as a whole, and nothing cheaper meets even the demands that were seen.
package repair

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/syntax"
)

// Failure is a leak of one rule.
type Failure struct {
	check.Leak
	Rule string
}

// Problem is a model with the means to judge it once labels are added.
type Problem struct {
	Model  *syntax.Model
	Theory check.Theory
	// Failures returns none if every rule holds.
	Failures func(context.Context, []check.Addition) ([]Failure, error)
	// Breaks names what the additions spoil that is no rule, such as a test, or returns "". More additions never mend it.
	Breaks func(context.Context, []check.Addition) string
}

// Result is a repair, or else a conflict.
type Result struct {
	Additions []check.Addition // in order of edge
	// Minimal is false if the search for a cheaper choice was cut short.
	Minimal bool
	// Conflict is set if no labels suffice.
	Conflict *Conflict
}

// Conflict is what no labels can reconcile. None of it can be spared.
type Conflict struct {
	Rules []string // and tests, and the log
	Edges []int
	// Unproved says that a rule is among them only because the validator cannot prove it. The search does not try all
	// the labels that could tell the validator more.
	Unproved bool
	// Partial says that not all labels were tried for another reason, so that a repair may exist.
	Partial bool
}

// ErrGaveUp is the error for a search that neither found a repair nor showed that there is none.
var ErrGaveUp = errors.New("the search for a repair reached its limit, so there may still be one")

const mostRounds = 300

// Find first tries only the mildest kind of label that each failure allows, and takes a harsher kind only if it must.
func Find(ctx context.Context, problem Problem) (Result, error) {
	s := newSearch(problem)
	for range mostRounds {
		chosen, outcome := s.choose(ctx, s.demands)
		switch {
		case ctx.Err() != nil:
			return Result{}, ctx.Err()
		case outcome == unsolvable && !s.relax(ctx):
			return Result{Conflict: s.conflict(ctx)}, ctx.Err()
		case outcome == unsolvable:
			continue
		case outcome == unsettled:
			return Result{}, ErrGaveUp
		}
		failures, err := problem.Failures(ctx, s.additions(chosen))
		if err != nil {
			return Result{}, err
		}
		for _, failure := range failures {
			s.learn(failure, chosen)
		}
		if failures == nil && !s.learnBreakage(ctx, chosen) {
			return Result{Additions: s.additions(chosen), Minimal: outcome == cheapest}, ctx.Err()
		}
	}
	return Result{}, ErrGaveUp
}

// option is a label that could be added to an edge.
type option struct {
	edge int
	lit  theory.Lit
}

// demand says that if all its causes are added, one of its remedies must be too.
type demand struct {
	causes, remedies  []option
	tolerated         check.Harm // the harshest remedy that counts for now
	rule              string
	edges             []int
	unproved, partial bool
}

type search struct {
	Problem
	table   *theory.Table
	own     [][]theory.Lit // by spelling
	harms   map[option]check.Harm
	demands []*demand
	known   map[string]bool
}

func newSearch(problem Problem) *search {
	s := &search{Problem: problem, table: theory.New(problem.Theory), harms: map[option]check.Harm{}, known: map[string]bool{}}
	for _, labels := range problem.Model.LabelSets {
		s.own = append(s.own, s.table.Literals(labels))
	}
	return s
}

func (s *search) labelsOf(edge int) []theory.Lit { return s.own[s.Model.Edges[edge].LabelSet] }

func (s *search) additions(chosen []option) []check.Addition {
	additions := make([]check.Addition, len(chosen))
	for i, o := range slices.SortedFunc(slices.Values(chosen), compare) {
		additions[i] = check.Addition{Edge: o.edge, Label: s.table.Label(o.lit)}
	}
	return additions
}

// compare puts an edge's positive labels first, as people write them.
func compare(a, b option) int { return cmp.Or(a.edge-b.edge, int(a.lit&1-b.lit&1), int(a.lit-b.lit)) }

func (s *search) learn(failure Failure, chosen []option) {
	d := &demand{rule: failure.Rule, edges: failure.Edges, unproved: failure.Unproved, partial: failure.Partial, tolerated: check.RequiresMove}
	for _, remedy := range failure.Remedies {
		o := option{remedy.Edge, s.table.Literal(remedy.Label)}
		if _, known := s.harms[o]; !known {
			s.harms[o] = check.HarmOn(s.Model.LabelSets[s.Model.Edges[o.edge].LabelSet], remedy.Label, s.Theory)
		}
		d.remedies, d.tolerated = append(d.remedies, o), min(d.tolerated, max(s.harms[o], check.ForbidsMove))
	}
	// The failure was seen with the chosen labels in place. They may have ruled out a remedy, or a commit that is wanted.
	for _, o := range chosen {
		hinders := func(wanted []syntax.Label) bool {
			lits := s.table.Literals(wanted)
			return s.table.Compatible(s.labelsOf(o.edge), lits) && !s.table.Compatible([]theory.Lit{o.lit}, lits) ||
				s.Theory == check.Network && s.table.Doubtful([]theory.Lit{o.lit}, nil) != nil
		}
		if slices.ContainsFunc(failure.Wanted, hinders) || failure.Remedies == nil && slices.Contains(failure.Edges, o.edge) {
			d.causes, d.edges = append(d.causes, o), append(slices.Clip(d.edges), o.edge)
		}
	}
	slices.SortFunc(d.remedies, compare)
	d.remedies = slices.Compact(d.remedies)
	if key := fmt.Sprint(d.causes, d.remedies, d.rule); !s.known[key] {
		s.known[key], s.demands = true, append(s.demands, d)
	}
}

// learnBreakage rules out the fewest of the chosen labels that spoil a test or the log, and reports whether any do.
func (s *search) learnBreakage(ctx context.Context, chosen []option) bool {
	broken := s.Breaks(ctx, s.additions(chosen))
	if broken == "" {
		return false
	}
	d := &demand{}
	d.causes = fewest(chosen, func(some []option) bool { return s.Breaks(ctx, s.additions(some)) != "" })
	d.rule = s.Breaks(ctx, s.additions(d.causes))
	for _, o := range d.causes {
		d.edges = append(d.edges, o.edge)
	}
	s.demands = append(s.demands, d)
	return true
}

// fewest returns items of which none can be spared, of some that suffice.
func fewest[T any](items []T, suffice func([]T) bool) []T {
	for size := max(len(items)/2, 1); ; size = max(size/2, 1) {
		for end := len(items); end > 0; end -= size {
			if rest := slices.Concat(items[:max(end-size, 0)], items[end:]); suffice(rest) {
				items = rest
			}
		}
		if size == 1 {
			return items
		}
	}
}

func (s *search) core(ctx context.Context) []*demand {
	return fewest(s.demands, func(some []*demand) bool {
		_, outcome := s.choose(ctx, some)
		return outcome == unsolvable
	})
}

// relax tolerates the next kind of label in the demands that conflict, and reports whether there was one.
func (s *search) relax(ctx context.Context) (relaxed bool) {
	for _, d := range s.core(ctx) {
		next := d.tolerated
		for _, o := range d.remedies {
			if harm := s.harms[o]; harm > d.tolerated && (next == d.tolerated || harm < next) {
				next = harm
			}
		}
		relaxed, d.tolerated = relaxed || next != d.tolerated, next
	}
	return relaxed
}

func (s *search) conflict(ctx context.Context) *Conflict {
	conflict := &Conflict{}
	for _, d := range s.core(ctx) {
		if !slices.Contains(conflict.Rules, d.rule) {
			conflict.Rules = append(conflict.Rules, d.rule)
		}
		conflict.Edges, conflict.Unproved = append(conflict.Edges, d.edges...), conflict.Unproved || d.unproved
		conflict.Partial = conflict.Partial || d.partial
	}
	slices.Sort(conflict.Edges)
	conflict.Edges = slices.Compact(conflict.Edges)
	return conflict
}
