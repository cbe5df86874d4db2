package analysis

import (
	"context"
	"fmt"
	"slices"

	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/syntax"
)

// This file says where each rule binds. The validator checks a rule at the states that its commit reaches.

// placement is a place, or why a rule has none.
type placement struct {
	check.Place
	// key is the same for two placements on one model exactly if their rules are checked alike.
	key     string
	problem string
	late    bool // the place is past those that the next commit can reach
	assumed bool // nothing that the user wrote or committed chose the place
}

// replayState is how far the contract has come on one model.
type replayState struct {
	replay    *history.State // nil without a log, or if it does not replay
	replayErr error
	pending   history.Entry
	// arrival has where the pending commit, or else a first commit, can lead.
	arrival check.Place
	// pendingErr is why the pending commit takes no edge. Without a log that moves no rule, as other commits may come first.
	pendingErr error
	data       *commit.Data // after that commit
}

// replayStateOn is for a model without a Problem.
func (a *Analysis) replayStateOn(ctx context.Context, file *File, model *syntax.Model, s *modelCache) *replayState {
	c := &replayState{pending: a.Pending(file), data: a.Data()}
	if a.Log == nil {
		if a.State == nil {
			c.data = commit.AssumeKeys(model.LabelSets)
		}
		c.arrival = s.graph().Successors(func(labels []syntax.Label) bool {
			return a.Sketch != nil || commit.Obstacle(labels, &commit.Data{}) == nil
		})
		c.pendingErr = a.firstRefusal(history.Start(model, s.graph()), &c.pending.Commit)
		return c
	}
	if a.Log.Err != nil {
		return c
	}
	if s.replay == nil {
		replay, refusal := history.Replay(ctx, model, s.graph(), a.Log.Entries)
		s.replay, c.replayErr = replay, refusal.Err()
	}
	c.replay = s.replay
	if c.replay != nil && len(c.pending.Body) > 0 {
		if next, refusal := c.replay.Follow(c.pending); refusal != nil {
			c.pendingErr = refusal
		} else {
			c.arrival.States = next.States
		}
	} else if c.replay != nil {
		c.arrival.States = c.replay.States
	}
	return c
}

// firstRefusal returns why the pending commit cannot be the first, if a rule is assumed to come with that.
func (a *Analysis) firstRefusal(start *history.State, pending *commit.Commit) error {
	isAssumed := func(rule *Rule) bool { return !rule.Query && (rule.bindsAt == "" || a.Synthesized) }
	if a.Sketch != nil || a.At != "" || !slices.ContainsFunc(a.Rules, isAssumed) {
		return nil
	}
	_, refusal := start.Move(func(labels []syntax.Label) []syntax.Label {
		if a.State == nil { // what it will post is not known yet
			labels = slices.DeleteFunc(slices.Clone(labels), asksForPost)
		}
		if missed, decided := pending.Misses(labels, start.Data); decided {
			return missed
		}
		return nil
	})
	return refusal.Err()
}

func asksForPost(label syntax.Label) bool {
	return !label.Negative && (label.Name.Text == "POST" || predicate.Of(label.Name.Text).Class.Writes())
}

// placeOf takes the first of these that fits: the state that the user asked for, the log, a comment above the rule, and
// the assumption that the rule comes with the first commit.
func (a *Analysis) placeOf(rule *Rule, s *modelCache) placement {
	graph, c := s.graph(), s.progress
	at := func(kind string, states ...int) placement {
		return placement{Place: check.Place{States: states, Data: c.data}, key: fmt.Sprint(kind, states)}
	}
	named := a.At
	if named == "" && a.Log == nil && !a.Synthesized {
		named = rule.bindsAt
	}
	entry, committed := a.Committed(rule.File)
	switch {
	case named != "":
		state, known := graph.State(named)
		if !known {
			return placement{problem: graph.NoSuchState(named)}
		}
		place := at("named", state)
		place.late = state != graph.Start() && !slices.Contains(c.arrival.States, state)
		return place
	case a.Log == nil:
		if c.arrival.States == nil || a.Sketch != nil && !check.StartsAtParent(rule.Formula) {
			return placement{Place: check.Place{States: []int{graph.Start()}, Data: c.data}, key: "start", assumed: true}
		}
		place := at("opening", c.arrival.States...)
		place.Openings, place.assumed = c.arrival.Openings, true
		return place
	case a.Log.Err != nil:
		return placement{problem: "the commit log cannot be trusted, so it is not known where the rule binds"}
	case c.replay == nil:
		return placement{problem: "the log does not replay on this model, so it is not known where the rule binds"}
	case committed:
		place, _ := c.replay.ArrivalOf(entry)
		return placement{Place: place, key: fmt.Sprint("commit ", entry)}
	case c.pendingErr != nil:
		return placement{problem: "the commit that would add it is refused, whoever signs: " + c.pendingErr.Error()}
	}
	return at("pending", c.arrival.States...)
}

// laterState returns the nearest state after a place where a failed rule would hold, or "". One that no edge leaves does
// not count: every prohibition holds there.
func laterState(ctx context.Context, graph *check.Graph, result *check.Result, place check.Place) string {
	queue, seen := slices.Clone(place.States), map[int]bool{}
	for i := 0; i < len(queue); i++ {
		state, leaves := queue[i], false
		for edge := range graph.Leaving(state) {
			if next := int(result.Model.Edges[edge].To.Index); !seen[next] {
				seen[next], queue = true, append(queue, next)
			}
			leaves = true
		}
		if leaves && result.HoldsAt(state) && !slices.Contains(place.States, state) {
			if graph.Bind(check.Place{States: []int{state}, Data: place.Data}).Holds(ctx, result.Formula) {
				return result.Model.States[state]
			}
			break
		}
	}
	return ""
}

// Current returns the states that the log has reached on a model, or none.
func (a *Analysis) Current(model *syntax.Model) []string {
	if c := a.models[model].progress; c != nil && c.replay != nil {
		return a.Graph(model).Names(c.replay.States)
	}
	return nil
}

// Past returns the commits that a new model of the contract must replay, the one that posts it included.
func (a *Analysis) Past() []history.Entry {
	if a.Log == nil {
		return nil
	}
	return append(slices.Clip(a.Log.Entries), a.Pending(Parse(Identity{}, "a new model")))
}
