package witness

import (
	"context"
	"slices"

	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/syntax"
)

// This file fits a witness for a real contract. The search knows which labels the validator takes to be possible, but not
// what else it asks: so these steps may fail, and then nothing is claimed.

// letEachSign gives every signer whom the rules would accept for a move an edge of their own for it.
func (m *model) letEachSign(ctx context.Context) {
	for i := 0; i < len(m.edges) && len(m.edges) < mostEdgesToWiden; i++ {
		for _, signer := range slices.Clone(m.edges[i].labels) {
			for _, other := range m.alternativesTo(signer) {
				m.addTwin(ctx, m.edges[i], signer, other)
			}
		}
	}
}

const mostEdgesToWiden = 200

// alternativesTo returns the signatures that some rule takes in place of one: it forbids only the lack of them all.
func (p *problem) alternativesTo(signer theory.Lit) (others []theory.Lit) {
	isSignature := func(lit theory.Lit) bool { return theory.IsSignature(p.table.Label(lit).Name.Text) }
	for _, guard := range p.guards {
		if signer.Negative() || !isSignature(signer) || !slices.Contains(guard, signer.Not()) {
			continue
		}
		for _, lit := range guard {
			if lit.Negative() && lit != signer.Not() && isSignature(lit) && !slices.Contains(others, lit.Not()) {
				others = append(others, lit.Not())
			}
		}
	}
	return others
}

func (m *model) addTwin(ctx context.Context, e *edge, signer, other theory.Lit) {
	swapped := map[theory.Lit]theory.Lit{signer: other, other.Not(): signer.Not()}
	labels := slices.Clone(e.labels)
	for i, label := range labels {
		if twin, changes := swapped[label]; changes {
			labels[i] = twin
		}
	}
	covered := slices.ContainsFunc(m.edges, func(known *edge) bool {
		return known.from == e.from && !slices.ContainsFunc(known.labels, func(label theory.Lit) bool { return !slices.Contains(labels, label) })
	})
	if !covered && !e.has(other) && m.table.Consistent(labels) {
		m.addWhereAllowed(ctx, e.from, e.to, slices.DeleteFunc(slices.Clone(e.purpose), func(l theory.Lit) bool { return !slices.Contains(labels, l) }), labels)
	}
}

// addWhereAllowed adds an edge to the preferred target, or else to any that keeps the rules, and returns it or nil.
func (m *model) addWhereAllowed(ctx context.Context, from, preferred int, purpose, labels []theory.Lit) *edge {
	reachable := m.reachable()
	for to := range largestSize + 1 {
		to--
		if to < 0 {
			to = preferred
		} else if to == preferred || !reachable.has(to) {
			continue
		}
		m.addEdge(from, to, purpose, labels)
		if len(m.satisfied(ctx)) == len(m.rules) {
			return m.edges[len(m.edges)-1]
		}
		m.edges = m.edges[:len(m.edges)-1]
	}
	return nil
}

// firstRule returns the index of the first commit that adds a rule. The witness proper begins after it.
func firstRule(past []history.Entry) int {
	return slices.IndexFunc(past, func(entry history.Entry) bool { return entry.Has("rule") })
}

// admitPast adds an edge for each commit after the first rule that takes none, as far as the rules allow.
func (m *model) admitPast(ctx context.Context, past []history.Entry) {
	data, state := &commit.Data{}, 0
	for i := range past {
		c := &past[i].Commit
		if i > firstRule(past) && ctx.Err() == nil {
			takes := func(e *edge) bool { return e.from == state && c.Takes(m.labelsOf(e.labels), data) }
			if taken := slices.IndexFunc(m.edges, takes); taken >= 0 {
				state = m.edges[taken].to
			} else if added := m.addEdgeFor(ctx, state, c, data); added != nil {
				state = added.to
			}
		}
		data = data.After(&past[i].Commit)
	}
}

func (m *model) addEdgeFor(ctx context.Context, from int, c *commit.Commit, data *commit.Data) *edge {
	var labels []theory.Lit
	for atom := range m.table.Len() {
		for _, lit := range []theory.Lit{theory.Positive(atom), theory.Positive(atom).Not()} {
			if more := append(slices.Clip(labels), lit); m.table.Consistent(more) && c.Takes(m.labelsOf(more), data) {
				labels = more
			}
		}
	}
	added := m.addWhereAllowed(ctx, from, from, nil, labels)
	for _, label := range labels {
		if added == nil {
			break
		}
		m.dropLabel(added, label)
		if len(m.satisfied(ctx)) < len(m.rules) {
			m.addLabel(added, label)
		}
	}
	return added
}

func (p *problem) labelsOf(lits []theory.Lit) []syntax.Label {
	labels := make([]syntax.Label, len(lits))
	for i, lit := range lits {
		labels[i] = p.table.Label(lit)
	}
	return labels
}

// frames returns, for an edge, the labels that let the validator keep track of every path that the witness reads.
func (m *model) frames(e *edge) (frames []syntax.Label) {
	table, seen := m.table.Extend(), map[string]bool{}
	for _, other := range m.edges {
		for _, label := range other.labels {
			for _, path := range table.Reads(label) {
				frame := notModifying(path)
				if !seen[path] && !table.Frames(e.labels, path) && table.Compatible(e.labels, []theory.Lit{table.Literal(frame)}) {
					frames, seen[path] = append(frames, frame), true
				}
			}
		}
	}
	return frames
}

// opening returns the edges that lead to the witness proper, at q1: one that any first commit can take or, if the
// contract had commits before its first rule, a loop for those.
func opening(past []history.Entry) string {
	before := past[:max(firstRule(past), 0)]
	if slices.ContainsFunc(before, func(entry history.Entry) bool { return entry.TakesStep() }) {
		return "    q0 --> q0: -RULE\n    q0 --> q1: +RULE\n"
	}
	return "    q0 --> q1\n"
}
