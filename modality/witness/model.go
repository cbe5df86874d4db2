package witness

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/syntax"
)

// model is a small transition system that starts at state 0.
type model struct {
	*problem
	edges []*edge
}

type edge struct {
	of       *problem
	from, to int
	purpose  []theory.Lit // the labels of the diamond that it was made for
	labels   []theory.Lit // sorted and consistent
	clashes  []int32      // by guard: how many of the labels exclude it
}

func (e *edge) has(label theory.Lit) bool {
	_, found := slices.BinarySearch(e.labels, label)
	return found
}

func (e *edge) countsFor(guard int) bool {
	return e.clashes[guard] == 0 && (!e.of.crowded() || e.of.table.Compatible(e.labels, e.of.guards[guard]))
}

func (m *model) addEdge(from, to int, purpose, labels []theory.Lit) {
	e := &edge{of: m.problem, from: from, to: to, purpose: purpose, clashes: make([]int32, len(m.guards))}
	for _, label := range slices.Concat(labels, purpose) {
		m.addLabel(e, label)
	}
	m.edges = append(m.edges, e)
}

func (m *model) addLabel(e *edge, label theory.Lit) {
	if at, found := slices.BinarySearch(e.labels, label); !found {
		e.labels = slices.Insert(e.labels, at, label)
		for _, guard := range m.excludedBy(label) {
			e.clashes[guard]++
		}
	}
}

// dropLabel returns the guards for which the edge has come to count.
func (m *model) dropLabel(e *edge, label theory.Lit) (opened []int) {
	at, _ := slices.BinarySearch(e.labels, label)
	e.labels = slices.Delete(e.labels, at, at+1)
	for _, guard := range m.excludedBy(label) {
		e.clashes[guard]--
		if e.countsFor(guard) {
			opened = append(opened, guard)
		}
	}
	return opened
}

// stateSet has a bit for each state.
type stateSet uint64

const everyState = ^stateSet(0)

func (s stateSet) has(state int) bool { return s&(1<<state) != 0 }

func (s stateSet) count() int { return bits.OnesCount64(uint64(s)) }

func (m *model) reachable() stateSet {
	reached := stateSet(1)
	for before := stateSet(0); before != reached; {
		before = reached
		for _, e := range m.edges {
			if reached.has(e.from) {
				reached |= 1 << e.to
			}
		}
	}
	return reached
}

func (m *model) hasDeadEnd() bool {
	stuck := m.reachable()
	for _, e := range m.edges {
		stuck &^= 1 << e.from
	}
	return stuck != 0
}

func (m *model) grants(w wish) bool {
	if w.preference == noDeadEnds {
		return !m.hasDeadEnd()
	}
	return slices.ContainsFunc(m.edges, func(e *edge) bool { return slices.Contains(e.purpose, w.move) })
}

// text prints the model with its states numbered breadth first, and on each edge first the move that it is for.
// An opening, which may be empty, has the edges from q0 to the model proper.
func (m *model) text(name, opening string, framed bool) string {
	first := min(len(opening), 1)
	var out strings.Builder
	out.WriteString("model " + name + " {\n  initial q0\n  part flow {\n" + opening)
	order := []int{0}
	for from := 0; from < len(order); from++ {
		for _, e := range m.edges {
			if e.from != order[from] {
				continue
			}
			if !slices.Contains(order, e.to) {
				order = append(order, e.to)
			}
			labels := m.orderedLabels(e)
			if framed {
				labels = append(labels, m.frames(e)...)
			}
			line := fmt.Sprintf("    q%d --> q%d: %s", first+from, first+slices.Index(order, e.to), syntax.LabelText(labels))
			out.WriteString(strings.TrimSuffix(line, ": ") + "\n")
		}
	}
	out.WriteString("  }\n}\n")
	return out.String()
}

func (m *model) orderedLabels(e *edge) []syntax.Label {
	place := func(label theory.Lit) int {
		switch {
		case label.Negative():
			return 2
		case slices.Contains(e.purpose, label):
			return 0
		}
		return 1
	}
	return m.labelsOf(slices.SortedFunc(slices.Values(e.labels), func(a, b theory.Lit) int {
		return cmp.Or(place(a)-place(b), cmp.Compare(a, b))
	}))
}
