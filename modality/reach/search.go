package reach

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/syntax"
)

// goal is what the last commit of a run must do.
type goal struct {
	labels []syntax.Label
	writes []write
	cases  [][]lit // the labels under each naming, with what the writes imply
	// edge is the one of today's model that the commit must take, if onEdge is set.
	edge   int
	onEdge bool
	// freezes says that the rule which the commit adds is to refuse every later one.
	freezes bool
	// signs, if set, takes the place of all that: the run is to leave the signers able to give this signature.
	signs *lit
	// atOnce has the runs of one commit that were found, by the group and by means that allow longer ones.
	atOnce map[proofKey]Answer
}

func (s *space) goal(labels []syntax.Label, writes ...write) *goal {
	g := &goal{labels: labels, writes: writes, cases: s.ground(labels), atOnce: map[proofKey]Answer{}}
	for _, l := range slices.Concat(g.cases...) {
		s.atom(l).wanted[l&1] = true
	}
	s.world = newWorld(s.stock, group{})
	for _, l := range s.literalsOf(writes) {
		if a := s.atom(l); a.reads == nil { // the others hold in today's data only
			for i := range g.cases {
				g.cases[i] = append(g.cases[i], l)
			}
		}
	}
	return g
}

func (g *goal) admits(through gate, m means) bool {
	if through.edge == anyModel {
		return !m.sameModel && !g.onEdge
	}
	return !g.freezes && (!g.onEdge || through.edge == g.edge)
}

// node is a contract after some real commits, whose new model, if they post one, is still to be written.
type node struct {
	parent *node
	commit *commit.Commit // that led here
	depth  int
	data   *commit.Data
	duties *duties
	state  *history.State // nil once the model is replaced
	// bundled says that the commit makes every write that it can, of which some may be needless.
	bundled bool
	// open has the gates that the signers may pass here, once a usual run has been followed on from here.
	open *gates
}

func (s *space) root() *node { return &node{data: s.start.Data, duties: s.now(), state: s.start} }

// then returns the node after a commit, on today's model or on a new one, or nil if that does not accept it.
func (s *space) then(n *node, c *commit.Commit, replaces bool) *node {
	next := &node{parent: n, commit: c, depth: n.depth + 1}
	s.spend(50 + 30*len(c.Body))
	if replaces {
		if n.state != nil && !c.Has("model") || slices.ContainsFunc(n.duties.bans, func(d *duty) bool { return c.Takes(d.labels, n.data) }) {
			return nil
		}
		s.spend(10 * len(n.duties.bans))
		next.data = n.data.After(c)
	} else {
		state, refusal := n.state.Follow(history.Entry{Commit: *c})
		s.spend(20 * min(len(s.edges), 2*commit.WorthIndexing))
		if refusal != nil {
			return nil
		}
		next.state, next.data = state, state.Data
	}
	next.duties = s.book.after(n.duties, c, n.data)
	return next
}

// enter makes a node's data the solver's world.
func (s *space) enter(n *node, g group) {
	if n.data == s.stock.Data {
		s.world = newWorld(s.stock, g)
	} else {
		s.world = newWorld(newStock(n.data), g)
	}
}

// successors returns the nodes after the commits worth trying: through each gate, one that does as little as it can, one
// for each wish, and some that grant several.
func (s *space) successors(n *node, g group, m means, harm bool) (found []*node) {
	s.enter(n, g)
	wishes := s.wishes(harm)
	if m.deleting {
		wishes = append(wishes, s.deletions()...)
	}
	for through := range s.gatesOf(n).all() {
		if through.edge == anyModel && m.sameModel || !s.possible(through.bans, through.lits...) {
			continue
		}
		attempt := func(writes []write) *node {
			if c := s.commitThrough(through, nil, writes, m, false); c != nil {
				return s.then(n, c, through.edge == anyModel)
			}
			return nil
		}
		if next := attempt(nil); next != nil {
			found = append(found, next)
		}
		var granted [][]write
		for _, w := range wishes {
			for _, way := range s.waysThrough(through, w, m) {
				if next := attempt(way); next != nil {
					found = append(found, next)
					granted = append(granted, way)
					break
				}
			}
		}
		found = append(found, bundles(granted, attempt)...)
	}
	return found
}

// mostCombined is the number of wishes up to which every combination is tried.
const mostCombined = 5

// bundles returns the nodes after commits that grant several wishes at once.
func bundles(granted [][]write, attempt func([]write) *node) (found []*node) {
	overlap := func(these, those []write) bool {
		return slices.ContainsFunc(these, func(x write) bool {
			return slices.ContainsFunc(those, func(y write) bool { return x.path == y.path })
		})
	}
	var extend func(writes []write, rest [][]write)
	extend = func(writes []write, rest [][]write) {
		for i, way := range rest {
			if overlap(writes, way) {
				continue
			}
			if next := attempt(slices.Concat(writes, way)); next != nil {
				next.bundled = true
				found = append(found, next)
				extend(slices.Concat(writes, way), rest[i+1:])
				if len(granted) > mostCombined {
					return
				}
			}
		}
	}
	for i, way := range granted {
		if i < mostCombined {
			extend(way, granted[i+1:])
		}
	}
	return found
}

// fingerprint is the same for two nodes from which the same can be done.
func (s *space) fingerprint(n *node, g group) string {
	s.enter(n, g)
	numbers := []int{n.duties.id}
	if n.state != nil {
		numbers = append(append(numbers, len(n.state.States)), n.state.States...)
	}
	var written strings.Builder
	for _, c := range s.cells {
		value, present := n.data.Get(c.path)
		if key, isKey := n.data.Key(c.path); isKey && s.minted[key] {
			written.WriteString("new")
		} else if text, isText := value.(string); isText {
			written.WriteString(text)
		} else if flag, isFlag := value.(bool); isFlag {
			written.WriteString(strconv.FormatBool(flag))
		} else if present {
			written.WriteString(commit.Canonical(value))
		}
		written.WriteByte(0)
	}
	for _, f := range s.folders {
		keys, foreign := s.world.keysUnder(f.path), 0
		for _, h := range keys {
			if !s.holds(h.key) {
				foreign++
			}
		}
		fmt.Fprint(&written, s.keysMissing(f), foreign, n.data.KeyCount(f.path) == 1, ",")
		s.spend(10 * len(keys))
	}
	s.spend(20 + 10*len(s.cells))
	return numbersKey(numbers) + "\xff\xff" + written.String()
}

// explore yields the nodes that a group reaches in at most so many commits, nearest first.
func (s *space) explore(g group, m means, depth int, harm bool) iter.Seq[*node] {
	return func(yield func(*node) bool) {
		queue := []*node{s.root()}
		if !yield(queue[0]) || depth == 0 {
			return
		}
		seen := map[string]bool{s.fingerprint(queue[0], g): true}
		for ; len(queue) > 0 && queue[0].depth < depth && s.err == nil; queue = queue[1:] {
			for _, next := range s.successors(queue[0], g, m, harm) {
				fingerprint := s.fingerprint(next, g)
				if seen[fingerprint] {
					continue
				}
				seen[fingerprint] = true
				queue = append(queue, next)
				if len(seen) > mostNodes {
					s.err = errBudget
				}
				if s.err != nil || !yield(next) {
					return
				}
			}
		}
	}
}

// endings yields the nodes after a commit that meets a goal.
func (s *space) endings(n *node, g group, m means, aim *goal) iter.Seq[*node] {
	return func(yield func(*node) bool) {
		s.enter(n, g)
		w := s.world
		if aim.signs != nil {
			if s.can(*aim.signs) {
				yield(n)
			}
			return
		}
		for through := range s.gatesTo(aim, cmp.Or(n.open, s.gatesOf(n)), m) {
			for _, lits := range aim.cases {
				c := s.commitThrough(through, lits, aim.writes, m, true)
				if c == nil || !c.Takes(aim.labels, n.data) {
					continue
				}
				if end := s.then(n, c, through.edge == anyModel); end != nil && !yield(end) {
					return
				}
				s.world = w
			}
		}
	}
}

var errNotFound = errors.New("no run was found, and none could be ruled out")

// find returns a shortest run that it can find to a goal, replayed.
func (s *space) find(g group, m means, aim *goal, depth int) (history.Run, error) {
	if m.oneCommit {
		depth = 1
	}
	cause, refused := errNotFound, 0
	for n := range s.explore(g, m, depth-1, false) {
		for end := range s.endings(n, g, m, aim) {
			run, err := s.replay(s.trim(end, g, aim), aim.freezes)
			if err == nil {
				return run, nil
			}
			cause, refused = err, refused+1
			if refused == mostReplays {
				return history.Run{}, cause
			}
		}
	}
	if s.err != nil {
		cause = s.err
	}
	return history.Run{}, cause
}

func (n *node) path() (nodes []*node) {
	for ; n.parent != nil; n = n.parent {
		nodes = append(nodes, n)
	}
	slices.Reverse(nodes)
	return nodes
}

// mostTrimmed bounds the actions of a commit from which needless ones are taken out.
const mostTrimmed = 24

// trim takes out of a run the writes that it does not need.
func (s *space) trim(end *node, g group, aim *goal) *node {
	for i, n := range end.path() {
		if !n.bundled || len(n.commit.Body) > mostTrimmed {
			continue
		}
		for action := range slices.Backward(n.commit.Body) {
			nodes := end.path()
			less := *nodes[i].commit
			less.Body = slices.Delete(slices.Clone(less.Body), action, action+1)
			shorter := s.then(nodes[i].parent, &less, n.state == nil)
			for k := i + 1; k < len(nodes) && shorter != nil; k++ {
				shorter = s.then(shorter, nodes[k].commit, nodes[k].state == nil)
			}
			if shorter != nil && s.endsIn(shorter, g, aim) {
				end = shorter
			}
		}
	}
	return end
}

func (s *space) endsIn(end *node, g group, aim *goal) bool {
	if aim.signs != nil {
		s.enter(end, g)
		return s.can(*aim.signs)
	}
	return end.commit.Takes(aim.labels, end.parent.data) && (!aim.onEdge || slices.Contains(end.state.Edges, aim.edge))
}

// ask decides whether a group can reach a goal.
func (s *space) ask(g group, m means, aim *goal, depth int) Answer {
	if s.problem != nil {
		return Answer{Reason: s.problem.Error()}
	}
	allowed := s.allows(s.prove(g, m), aim)
	if s.err != nil {
		return Answer{Reason: s.err.Error()}
	}
	if !allowed {
		return Answer{Result: Impossible}
	}
	run, err := s.find(g, m, aim, depth)
	if errors.Is(err, errNotFound) && !s.ignoresDeletes { // a run that `modal` can make says more, even if it is longer
		m.deleting = true
		run, err = s.find(g, m, aim, depth)
	}
	if err != nil {
		return Answer{Reason: err.Error()}
	}
	return Answer{Result: Reachable, Run: run}
}
