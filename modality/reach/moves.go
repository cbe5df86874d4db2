package reach

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/syntax"
)

// The statuses of a move.
const (
	MoveOpen    = "open"
	MoveBlocked = "blocked" // whoever signs
	MoveUnknown = "unknown"
)

// NextMove is one edge that leaves the contract's states, as the very next commit finds it.
type NextMove struct {
	// Move follows "they can", as "send at most 100 of usd" does.
	Move   string `json:"move"`
	From   string `json:"from"`
	To     string `json:"to"`
	Line   int    `json:"line"`
	Labels string `json:"labels"`
	Status string `json:"status"`
	// Message says to whom the move is open, by what it is blocked, or why that is unknown.
	Message string `json:"message"`
	// Signers are one smallest group that can make it.
	Signers []string `json:"signers"`
	// Commits has one that makes the move or, if it is blocked, perhaps one that tries to and is refused.
	Commits []TestCommit `json:"commits"`
}

// Verdict returns words such as "open to alice".
func (m NextMove) Verdict() string {
	return map[string]string{MoveOpen: "open to ", MoveBlocked: "blocked by ", MoveUnknown: "unknown: "}[m.Status] + m.Message
}

// Next lists the moves of the very next commit on today's model, in the model's order.
func (c *Contract) Next(ctx context.Context) ([]NextMove, error) {
	s := &census{space: c.open(newMeter(ctx, questionBudget), nil)}
	if s.problem != nil {
		return nil, s.problem
	}
	s.people = s.parties()
	var edges []int
	for _, state := range c.start.States {
		edges = slices.AppendSeq(edges, c.start.Graph.Leaving(state))
	}
	slices.Sort(edges)
	s.workLeft = questionBudget + len(edges)*probeBudget/10
	moves := []NextMove{}
	for _, edge := range edges {
		moves = append(moves, s.move(edge))
	}
	return moves, ctx.Err()
}

func (s *census) move(index int) NextMove {
	model := s.start.Model
	edge := &model.Edges[index]
	labels, m := model.LabelSets[edge.LabelSet], means{oneCommit: true, sameModel: true, attested: true}
	need := s.need(s.edgeGoal(index), m)
	move := NextMove{
		Move: text.Visible(s.purposeOf(labels)), From: model.States[edge.From.Index], To: model.States[edge.To.Index], Line: model.Line(edge),
		Labels: syntax.LabelText(labels), Status: MoveOpen, Message: need.Message, Signers: need.Signers, Commits: need.Commits,
	}
	switch need.Result {
	case Unknown:
		move.Status, move.Message = MoveUnknown, text.Visible(need.Reason)
	case Impossible:
		s.meter, s.world = newMeter(s.ctx, probeBudget), newWorld(s.stock, s.people.group(s.people.everyone()))
		obstacles, rest := s.obstacles(labels)
		move.Status, move.Message = MoveBlocked, "its labels, which no commit can meet together in today's data"
		if obstacles != nil {
			move.Message, move.Commits = text.Visible(strings.Join(obstacles, "; ")), s.attempt(rest, m)
		}
	case Reachable:
	}
	return move
}

// purposeOf says what the labels of an edge have a commit do.
func (s *space) purposeOf(labels []syntax.Label) string {
	switch deeds := s.deedsIn(labels); {
	case deeds != nil:
		return english.And(deeds)
	case slices.ContainsFunc(labels, func(label syntax.Label) bool { return label.Negative && s.read(label).isAction() }):
		return "do whatever the edge does not rule out"
	}
	return "do anything"
}

func (s *space) deedsIn(labels []syntax.Label) (deeds []string) {
	saysAmount := slices.ContainsFunc(labels, func(label syntax.Label) bool { return !label.Negative && s.read(label).kind == sent })
	for _, label := range labels {
		if slices.ContainsFunc(labels, func(other syntax.Label) bool { return isLowerLimit(other, label) }) {
			continue
		}
		if a := s.read(label); !label.Negative && (a.isAction() || a.kind == sent) && (label.Name.Text != "SEND" || !saysAmount) {
			deeds = append(deeds, s.deedOf(label))
		}
	}
	return deeds
}

// isLowerLimit reports whether two labels cap the same asset, and the first does so more tightly.
func isLowerLimit(a, b syntax.Label) bool {
	isCap := func(label syntax.Label) bool {
		return !label.Negative && label.Name.Text == "sent_lte" && len(label.Args) == 2 && number(label.Args[1].Text) != nil
	}
	return isCap(a) && isCap(b) && a.Args[0].Text == b.Args[0].Text && number(a.Args[1].Text).Cmp(number(b.Args[1].Text)) < 0
}

// obstacles words each label that no commit can meet in the solver's world, and returns the other labels too.
func (s *space) obstacles(labels []syntax.Label) (obstacles []string, rest []syntax.Label) {
	canBeMet := func(lits []lit) bool { return s.possible(nil, lits...) }
	for _, label := range labels {
		switch cases := s.ground([]syntax.Label{label}); {
		case slices.ContainsFunc(cases, canBeMet):
			rest = append(rest, label)
		case len(cases) == 1 && len(cases[0]) == 1:
			obstacles = append(obstacles, label.String()+s.storedFor(s.atom(cases[0][0])))
		default:
			obstacles = append(obstacles, label.String()+", under every name")
		}
	}
	return obstacles, rest
}

// storedFor returns words such as `, as /status.text holds "open"`.
func (s *space) storedFor(a *atom) string {
	var held []string
	if a.countsKeys() {
		held = append(held, fmt.Sprintf("%s holds %s", a.path, english.Count(s.stock.KeyCount(a.path), "key")))
	}
	for _, name := range a.reads {
		if value, present := s.stock.Get(name); present {
			held = append(held, name+" holds "+text.Excerpt(commit.Canonical(value), 60))
		} else {
			held = append(held, "nothing is stored at "+name)
		}
	}
	if held == nil {
		return ", which is true of no commit"
	}
	return ", as " + english.And(held)
}

// attempt returns a commit with some labels that the contract refuses, or none.
func (s *space) attempt(labels []syntax.Label, m means) []TestCommit {
	if c := s.commitAvoiding(nil, s.ground(labels), m); c != nil {
		run := s.play([]*node{{commit: c, depth: 1, state: s.start}}, "")
		if refusal := run.Refusal(); refusal != nil && refusal.Kind == history.NoEdge {
			return TestCommits(run)
		}
	}
	return []TestCommit{}
}
