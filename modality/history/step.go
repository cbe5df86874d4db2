package history

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/syntax"
)

// Step judges a commit as Modality's validator does. It returns either the contract after it, or why there is none.
func Step(ctx context.Context, s *State, entry Entry) (*State, *Refusal) {
	if s.sketch {
		return s.Follow(entry)
	}
	model, refusal := s.texts.modelOf(&entry.Commit)
	if refusal != nil {
		return nil, refusal
	}
	checked := len(s.arrivals)
	if model != nil {
		s, refusal = model.replay(ctx, s)
		if refusal != nil {
			return nil, refusal
		}
		if _, passed := model.passed.find(s.last); !passed {
			checked = 0
		}
	}
	next, refusal := s.Follow(entry)
	if refusal != nil {
		return nil, refusal
	}
	if err := wellFormed(&entry.Commit, s.Len() == 0); err != nil {
		return nil, because(BadAction, "%w", err)
	}
	if err := next.last.gas.check(&entry.Commit); err != nil && !entry.Accepted {
		return nil, because(OutOfGas, "%w", err)
	}
	for _, arrival := range next.arrivals[checked:] {
		arrival.Logged = arrival.Index < s.Len()
		if refusal := next.meetsRules(ctx, arrival); refusal != nil {
			return nil, refusal
		}
	}
	if model != nil {
		model.passed.keep(s.last, struct{}{})
	}
	return next, nil
}

// Follow is the part of Step that takes edges and makes writes. It is for a commit whose model and rules are judged
// elsewhere: it stays on the model that it has, and checks no rule.
func (s *State) Follow(entry Entry) (*State, *Refusal) {
	return s.follow(s.last.next(entry))
}

func (s *State) follow(l *link) (*State, *Refusal) {
	var next *State
	if s.Model == nil || !l.TakesStep() {
		next = s.At(s.Place())
	} else {
		allDecided := true
		next = s.take(func(state int) iter.Seq[int] { return s.Graph.Candidates(state, &l.Commit, s.Data) }, func(labels []syntax.Label) bool {
			if theory.Variables(labels) == nil { // then the first label that is missed settles it
				return l.Takes(labels, s.Data)
			}
			missed, decided := l.Misses(labels, s.Data)
			allDecided = allDecided && decided
			return len(missed) == 0
		})
		if !allDecided {
			return nil, because(Undecided, "undecided: the path variables of an edge can be named in too many ways")
		}
		if next == nil {
			return nil, noEdge(s, func(labels []syntax.Label) []syntax.Label {
				missed, _ := l.Misses(labels, s.Data)
				return missed
			})
		}
	}
	next.last, next.Data = l, s.Data.After(&l.Commit)
	if l.Has("rule") && !s.sketch {
		place := check.Place{States: next.States, Data: next.Data, Logged: true}
		next.arrivals = append(s.Arrivals(), Arrival{Place: place, Entry: l.Entry, Index: l.index})
	}
	return next, nil
}

// Move takes every edge of which no label is missed. It is for what is no real commit, such as a list of labels, and so
// it writes nothing. There must be a model.
func (s *State) Move(misses func([]syntax.Label) []syntax.Label) (*State, *Refusal) {
	next := s.take(s.Graph.Leaving, func(labels []syntax.Label) bool { return len(misses(labels)) == 0 })
	if next == nil {
		return nil, noEdge(s, misses)
	}
	return next, nil
}

// take follows those of some edges from each state whose labels are met. It returns nil if none is.
func (s *State) take(from func(state int) iter.Seq[int], meets func([]syntax.Label) bool) *State {
	var states, edges []int
	byLabelSet := map[int32]bool{}
	for _, state := range s.States {
		for index := range from(state) {
			edge := &s.Model.Edges[index]
			met, known := byLabelSet[edge.LabelSet]
			if !known {
				met = meets(s.Model.LabelSets[edge.LabelSet])
				byLabelSet[edge.LabelSet] = met
			}
			if met {
				states, edges = append(states, int(edge.To.Index)), append(edges, index)
			}
		}
	}
	if edges == nil {
		return nil
	}
	slices.Sort(states)
	next := *s
	next.States, next.Edges = slices.Compact(states), edges
	return &next
}

// Replay follows commits from the start of a model, as the validator does when that model is posted after them. It checks
// no rule: the result's Arrivals say where each binds.
func Replay(ctx context.Context, model *syntax.Model, graph *check.Graph, entries []Entry) (*State, *Refusal) {
	links := make([]*link, len(entries))
	var last *link
	for i, entry := range entries {
		last = last.next(entry)
		links[i] = last
	}
	return Start(model, graph).replay(ctx, links)
}

func (s *State) replay(ctx context.Context, links []*link) (*State, *Refusal) {
	for _, l := range links {
		if err := ctx.Err(); err != nil {
			return nil, because(Undecided, "%w", err)
		}
		next, cause := s.follow(l)
		if cause != nil {
			refusal := because(NoReplay, "%s no longer replays: %w", l.Name, cause)
			refusal.From, refusal.misses, refusal.Commit = s, cause.misses, l.index
			if cause.Kind == Undecided {
				refusal.Kind = Undecided
			}
			return nil, refusal
		}
		s = next
	}
	return s, nil
}

func wellFormed(c *commit.Commit, isFirst bool) error {
	for _, action := range c.Body {
		_, isText := action.Value.(string)
		switch {
		case action.Is("genesis") && !isFirst:
			return errors.New("only the first commit may have a genesis action")
		case (action.Is("rule") || action.Is("model")) && !isText:
			return fmt.Errorf("the value of a %s action must be Modality text", action.Method)
		case action.Is("post"):
			if err := commit.CheckPost(action.Path, action.Value); err != nil {
				return err
			}
		}
	}
	return nil
}

// meetsRules checks the rules that one commit added.
func (s *State) meetsRules(ctx context.Context, arrival Arrival) *Refusal {
	if s.Model == nil { // the validator reads them only once there is one
		return nil
	}
	binding := s.Graph.Bind(arrival.Place)
	for _, action := range arrival.Entry.Body {
		content, isText := action.Value.(string)
		if !action.Is("rule") || !isText {
			continue
		}
		file, refusal := s.texts.rule(content)
		if refusal != nil {
			return refusal
		}
		for _, formula := range file.Formulas {
			if verdict := binding.Verdict(ctx, formula); verdict != check.Holds {
				return unmetRule(ctx, binding, verdict, &Rule{Formula: formula, Path: action.Path}, arrival)
			}
		}
	}
	return nil
}

func unmetRule(ctx context.Context, binding *check.Binding, verdict check.Verdict, rule *Rule, arrival Arrival) *Refusal {
	refusal, outcome := &Refusal{Kind: Undecided, Rule: rule, Commit: arrival.Index}, "is undecided"
	if verdict == check.Fails {
		// It may be asked for after ctx has ended.
		refusal.Kind, outcome, ctx = RuleFails, "fails", context.WithoutCancel(ctx)
	}
	refusal.cause = func() error {
		title := rule.Formula.Title()
		if title == "default" && rule.Path != "" { // an "export default rule" goes by its file
			title = ""
		}
		return fmt.Errorf("the rule %s of %s %s: %s",
			strings.TrimSpace(title+" "+rule.Path), arrival.Entry.Name, outcome, binding.Check(ctx, rule.Formula, 0).Message)
	}
	return refusal
}

// Run is real commits with what came of each. It is the evidence for every claim that something can be done.
type Run struct {
	From  *State
	Moves []Move
}

// Move is one commit of a run.
type Move struct {
	Entry
	// Refusal is nil if the commit was accepted. Otherwise the contract stays as it was.
	Refusal *Refusal
	After   *State
}

// Play puts commits before the validator, one after another.
func Play(ctx context.Context, from *State, entries ...Entry) Run {
	run := Run{From: from}
	for _, entry := range entries {
		run = run.Then(ctx, entry)
	}
	return run
}

// Then returns the run with one more commit. The run itself stays as it is.
func (r Run) Then(ctx context.Context, entry Entry) Run {
	after, refusal := Step(ctx, r.End(), entry)
	if refusal != nil {
		after = r.End()
	}
	r.Moves = append(slices.Clip(r.Moves), Move{Entry: entry, Refusal: refusal, After: after})
	return r
}

// End returns the contract after the run.
func (r Run) End() *State {
	if len(r.Moves) == 0 {
		return r.From
	}
	return r.Moves[len(r.Moves)-1].After
}

// Refusal returns that of the first commit that was not accepted, or nil if all were.
func (r Run) Refusal() *Refusal {
	for _, move := range r.Moves {
		if move.Refusal != nil {
			return move.Refusal
		}
	}
	return nil
}
