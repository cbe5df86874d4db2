package sat

// order picks decisions: the variable most active in recent conflicts, with the sign that it last had.
// Among equals the oldest variable comes first, which lets an encoding suggest where to begin.
type order struct {
	activity  []float64 // by variable
	phase     []Lit     // by variable
	position  []int32   // by variable: its index in heap, or absent
	heap      []int32
	increment float64
}

const (
	absent      = -1
	decayFactor = 0.95
	maxActivity = 1e100
)

func (o *order) add(phase Lit) {
	o.activity = append(o.activity, 0)
	o.phase = append(o.phase, phase)
	o.position = append(o.position, absent)
	o.release(phase)
}

// release makes the variable of l a candidate again.
func (o *order) release(l Lit) {
	v := l.variable()
	o.phase[v] = l
	if o.position[v] == absent {
		o.heap = append(o.heap, v)
		o.raise(v, len(o.heap)-1)
	}
}

// next returns the literal to decide, or noLit when every variable has a value.
func (o *order) next(values []truth) Lit {
	for len(o.heap) > 0 {
		top, last := o.heap[0], o.heap[len(o.heap)-1]
		o.heap = o.heap[:len(o.heap)-1]
		o.position[top] = absent
		if last != top {
			o.sink(last)
		}
		if l := o.phase[top]; values[l] == unassigned {
			return l
		}
	}
	return noLit
}

func (o *order) bump(v int32) {
	o.activity[v] += o.increment
	if o.position[v] != absent {
		o.raise(v, int(o.position[v]))
	}
}

// decay makes earlier conflicts count for less, by making later ones count for more.
func (o *order) decay() {
	o.increment /= decayFactor
	if o.increment > maxActivity {
		o.increment /= maxActivity
		for v := range o.activity {
			o.activity[v] /= maxActivity
		}
	}
}

func (o *order) before(a, b int32) bool {
	return o.activity[a] > o.activity[b] || o.activity[a] == o.activity[b] && a < b
}

func (o *order) place(v int32, at int) { o.heap[at], o.position[v] = v, int32(at) }

// raise puts v at its place on the way from the index at to the root.
func (o *order) raise(v int32, at int) {
	for at > 0 && o.before(v, o.heap[(at-1)/2]) {
		o.place(o.heap[(at-1)/2], at)
		at = (at - 1) / 2
	}
	o.place(v, at)
}

// sink puts v at its place below the vacant root.
func (o *order) sink(v int32) {
	at := 0
	for child := 1; child < len(o.heap); child = 2*at + 1 {
		if child+1 < len(o.heap) && o.before(o.heap[child+1], o.heap[child]) {
			child++
		}
		if !o.before(o.heap[child], v) {
			break
		}
		o.place(o.heap[child], at)
		at = child
	}
	o.place(v, at)
}

// guide is the caller's order of decisions. Every other restart follows it instead of the variables' activity, and
// both keep what the other has learnt.
type guide struct {
	decisions []Lit
	done      int // so many are known to have a value
	followed  bool
}

// guidedConflicts is when the guide is given up: it leads to a model soon or not at all, and slows a refutation.
const guidedConflicts = 3_000

// Suggest adds l to the decisions that the solver tries in order. That changes no answer, only how soon it comes.
func (s *Solver) Suggest(l Lit) {
	if s.values[l] == unassigned {
		s.guide.decisions = append(s.guide.decisions, l)
	}
}

// nextDecision returns noLit when every variable has a value.
func (s *Solver) nextDecision() Lit {
	for g := &s.guide; g.followed && g.done < len(g.decisions); g.done++ {
		if l := g.decisions[g.done]; s.values[l] == unassigned {
			return l
		}
	}
	return s.order.next(s.values)
}
