package reach

import (
	"context"
	"slices"

	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/syntax"
)

// Weakening is a change after which a contract forbids less: of one rule if Rule is set, and otherwise of one edge.
type Weakening struct {
	Rule, Weaker *syntax.Formula
	Edge         int
	Labels       []syntax.Label // that the edge has afterwards
}

// The bounds of the search for all the weakenings of one contract.
const (
	exposeBudget    = probeBudget / 2
	budgetForEach   = probeBudget / 50
	mostUnconfirmed = 8 // runs for one weakening
)

// suspect is a weakening for which no run has been found yet.
type suspect struct {
	Weakening
	index int
	// cases are the weaker edge's labels under each naming, or all that the weaker rule still bans.
	cases       [][]lit
	unconfirmed int
}

// Expose looks, for each weakening, for a run whose last commit the contract refuses, and the weaker one would not. It
// offers each such run to confirms. The result is Impossible for an edge that is proved to let no further commit through.
func (c *Contract) Expose(ctx context.Context, weakenings []Weakening, confirms func(index int, run history.Run) bool) []Result {
	results, budget := make([]Result, len(weakenings)), exposeBudget+budgetForEach*len(weakenings)
	s := c.open(newMeter(ctx, budget), nil)
	s.wantOpposites()
	var suspects []*suspect
	for i, w := range weakenings {
		suspects = append(suspects, &suspect{Weakening: w, index: i, cases: s.casesAfter(w)})
	}
	if s.problem != nil {
		return results
	}
	people, m := s.parties(), means{sameModel: true, attested: true}
	everyone := people.group(people.everyone())
	reachable := s.prove(everyone, m)
	suspects = slices.DeleteFunc(suspects, func(w *suspect) bool {
		if w.Rule == nil && !s.mayWiden(reachable, w) && s.err == nil {
			results[w.index] = Impossible
		}
		return results[w.index] == Impossible
	})
	s.meter = newMeter(ctx, budget)
	for n := range s.explore(everyone, m, DefaultDepth, false) {
		suspects = slices.DeleteFunc(suspects, func(w *suspect) bool {
			s.enter(n, everyone)
			last := s.exposing(n, w, m)
			if last == nil {
				return w.Rule != nil && len(s.bansBy(w.Rule, s.ahead)) == 0
			}
			run := s.play(append(n.path(), &node{commit: last, state: n.state}), "")
			if len(run.Moves) > n.depth && run.Moves[n.depth].Refusal != nil && confirms(w.index, run) {
				results[w.index] = Reachable
				return true
			}
			w.unconfirmed++
			return w.unconfirmed == mostUnconfirmed
		})
		if len(suspects) == 0 {
			break
		}
	}
	return results
}

// wantOpposites has the search write data that closes an edge or meets a ban, which no signer would wish for.
func (s *space) wantOpposites() {
	for _, a := range s.atoms {
		if a.kind == stored {
			a.wanted = [2]bool{true, true}
		}
	}
}

func (s *space) casesAfter(w Weakening) (cases [][]lit) {
	if w.Rule != nil {
		for _, d := range s.book.ahead(s.book.add(w.Weaker)) {
			if d.bans {
				cases = append(cases, s.ground(d.labels)...)
			}
		}
		return cases
	}
	if s.sketch {
		return s.ground(w.Labels)
	}
	return s.ground(append(slices.Clip(w.Labels), not(call("MODEL")))) // a new model judges its own commit
}

// mayWiden reports whether a weaker edge may take a commit that no edge between the same states takes today. Only false is
// certain.
func (s *space) mayWiden(p *proof, w *suspect) bool {
	edge := s.start.Model.Edges[w.Edge]
	var alike [][]lit
	for index := range s.start.Graph.Leaving(int(edge.From.Index)) {
		if other := s.start.Model.Edges[index]; other.To.Index == edge.To.Index {
			alike = append(alike, s.edges[other.LabelSet]...)
		}
	}
	return slices.ContainsFunc(p.places, func(at place) bool {
		s.world = p.worlds[at]
		return at.state == int(edge.From.Index) && slices.ContainsFunc(w.cases, func(lits []lit) bool { return s.possible(alike, lits...) })
	})
}

// exposing returns a commit that only a weakening lets through at a node, or nil.
func (s *space) exposing(n *node, w *suspect, m means) *commit.Commit {
	if w.Rule == nil {
		if !slices.Contains(n.state.States, int(s.start.Model.Edges[w.Edge].From.Index)) {
			return nil
		}
		var today [][]lit
		for _, state := range n.state.States {
			for index := range s.start.Graph.Leaving(state) {
				today = append(today, s.edges[s.start.Model.Edges[index].LabelSet]...)
			}
		}
		return s.commitAvoiding(today, w.cases, m)
	}
	binding := n.duties.bans
	if s.sketch {
		binding = s.ahead
	}
	own := s.bansBy(w.Rule, binding)
	// A commit that breaks no other rule says best what this one is for.
	others := slices.DeleteFunc(slices.Clone(s.bansOf(n.duties)), func(ban []lit) bool {
		return slices.ContainsFunc(own, func(lits []lit) bool { return slices.Equal(lits, ban) })
	})
	if c := s.commitAvoiding(slices.Concat(w.cases, others), own, m); c != nil {
		return c
	}
	return s.commitAvoiding(w.cases, own, m)
}

func (s *space) commitAvoiding(bans, cases [][]lit, m means) *commit.Commit {
	for _, lits := range cases {
		if c := s.commitThrough(gate{bans: bans}, lits, nil, m, true); c != nil {
			return c
		}
	}
	return nil
}

// bansBy returns the bans of one rule among some duties. It goes by the text, since a posted rule is read anew.
func (s *space) bansBy(formula *syntax.Formula, among []*duty) (bans [][]lit) {
	for _, d := range among {
		if other := d.rule.formula; d.bans && other.Range.In(other.Source) == formula.Range.In(formula.Source) && other.Title() == formula.Title() {
			bans = append(bans, s.cases[d]...)
		}
	}
	return bans
}
