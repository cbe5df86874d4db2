package history

import (
	"fmt"
	"strings"

	"github.com/synthls/synthls/modality/syntax"
)

// Kind says what stopped a commit.
type Kind uint8

// The kinds of refusal.
const (
	Undecided Kind = iota // it could be neither accepted nor refused, so nothing follows from it
	NoEdge                // it takes no edge of the model
	NoReplay              // an earlier commit takes no edge of the model that it posts
	RuleFails             // a rule, its own or an earlier one, fails on the model
	BadModel              // the model that it posts is refused on sight
	BadRule               // a rule that it posts is refused on sight
	BadAction             // an action is malformed, as with a value of the wrong type
	OutOfGas              // it is too large for a network that charges gas
)

func (k Kind) String() string {
	return [...]string{"undecided", "no_edge", "no_replay", "rule_fails", "bad_model", "bad_rule", "bad_action", "out_of_gas"}[k]
}

// Refusal is why a commit was not accepted. Its words are only worked out when they are asked for.
type Refusal struct {
	Kind Kind
	// From is, for NoEdge and NoReplay, the contract from which no edge was taken, on the model that judged.
	From *State
	// Rule is the one that fails or is undecided, or nil.
	Rule *Rule
	// Commit is the index of the commit that added Rule, or that no longer replays.
	Commit int

	cause  func() error
	misses func([]syntax.Label) []syntax.Label // with From: those of an edge's labels that are false
}

// Miss is an edge that a commit did not take, with those of its labels that were false.
type Miss struct {
	Edge   int
	Labels []syntax.Label
}

// Rule is a formula that a commit added.
type Rule struct {
	Formula *syntax.Formula
	Path    string // under which it was posted; may be empty
}

func (r *Refusal) Error() string { return r.cause().Error() }

// Unwrap returns the refusal in words, wrapping the context's error if that ended the work.
func (r *Refusal) Unwrap() error { return r.cause() }

// Err returns the refusal as an error, which is nil if there is none.
func (r *Refusal) Err() error {
	if r == nil {
		return nil
	}
	return r
}

// Nearest returns the first of the edges with the fewest labels missed, if there is any edge.
func (r *Refusal) Nearest() (nearest Miss, found bool) {
	if r.misses == nil {
		return nearest, false
	}
	model, seen := r.From.Model, map[int32]bool{}
	for _, state := range r.From.States {
		for edge := range r.From.Graph.Leaving(state) {
			set := model.Edges[edge].LabelSet
			if seen[set] {
				continue
			}
			seen[set] = true
			if missed := r.misses(model.LabelSets[set]); !found || len(missed) < len(nearest.Labels) {
				nearest, found = Miss{Edge: edge, Labels: missed}, true
			}
			if len(nearest.Labels) == 1 { // none can be nearer
				return nearest, true
			}
		}
	}
	return nearest, found
}

func because(kind Kind, format string, args ...any) *Refusal {
	return &Refusal{Kind: kind, cause: func() error { return fmt.Errorf(format, args...) }}
}

func noEdge(from *State, misses func([]syntax.Label) []syntax.Label) *Refusal {
	r := &Refusal{Kind: NoEdge, From: from, misses: misses}
	r.cause = func() error {
		states := strings.Join(from.StateNames(), " or ")
		nearest, found := r.Nearest()
		if !found {
			return fmt.Errorf("no edge leaves %s", states)
		}
		return fmt.Errorf("it takes no edge from %s; the nearest is %s, where it does not meet %s",
			states, from.Graph.EdgeName(nearest.Edge), syntax.LabelText(nearest.Labels))
	}
	return r
}
