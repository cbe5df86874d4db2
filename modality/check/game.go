package check

import (
	"math"
	"slices"

	"github.com/synthls/synthls/modality/internal/core"
)

// A closed fixed point is solved as a parity game on pairs of a subformula and a state. The prover moves at | and <>,
// the refuter at & and []. A player who cannot move loses, and an endless play is the prover's if the outermost fixed
// point that it keeps passing is a gfp. A player is written as the truth value that it wants.
//
// Without alternation one attractor settles the game, in time linear in the model. With it, Zielonka's algorithm does.
type game struct {
	*evaluation
	cells []cell // the first is the fixed point itself
}

// cell is one subformula's share of the game.
type cell struct {
	owner         bool
	counts        []bool // of a modal node
	kids, parents []int32
	settled       [][]bool // the values of closed kids
	rank          int      // of a fixed point: the number of alternations above it

	// By state:
	winner  []bool
	status  []status
	pending []int32 // the moves that the owner has left to escape the current attractor; 0 until counted
}

type position struct{ node, state int32 }

type status uint8

const (
	inPlay    status = iota
	attracted        // by the attractor being computed
	setAside
)

const noRank = math.MaxInt

const bytesPerPosition = 14

func (e *evaluation) solve(root int) {
	g := &game{evaluation: e}
	g.addCell(root, root, 0, map[int]int32{})
	if e.err != nil {
		return
	}
	positions := len(g.cells) * e.size()
	g.queue = slices.Grow(g.queue[:0], positions)
	// Whoever loses the endless plays must force the game to end.
	hurried := e.nodes[root].Op == core.Lfp
	g.attractEnds(hurried)
	if !slices.ContainsFunc(g.cells, func(c cell) bool { return c.rank > 0 && c.rank != noRank }) {
		return
	}
	g.mark(g.queue, setAside)
	g.attractEnds(!hurried)
	g.mark(g.queue, setAside)
	if !e.allocate(8 * (positions - len(g.queue))) {
		return
	}
	rest := make([]position, 0, positions-len(g.queue))
	for node := range g.cells {
		for state, status := range g.cells[node].status {
			if status == inPlay {
				rest = append(rest, position{int32(node), int32(state)})
			}
		}
	}
	g.zielonka(rest, !hurried)
}

// addCell adds a node and its open descendants. Outer is the nearest fixed point around it, and rank is outer's.
func (g *game) addCell(index, outer, rank int, cellOf map[int]int32) int32 {
	node, n := &g.nodes[index], g.size()
	if node.Op == core.Var || !g.allocate(bytesPerPosition*n) {
		return cellOf[node.Binder]
	}
	id := int32(len(g.cells))
	c := cell{
		owner: isExistential(node.Op), counts: g.counts[index], rank: noRank,
		winner: filled(n, g.nodes[outer].Op == core.Gfp), status: make([]status, n),
	}
	if isBinder(node.Op) {
		if node.Op != g.nodes[outer].Op {
			rank++
		}
		outer, c.rank, cellOf[index] = index, rank, id
	}
	g.cells, g.values[index] = append(g.cells, c), c.winner
	for _, kid := range node.Kids {
		if !g.nodes[kid].Open {
			g.cells[id].settled = append(g.cells[id].settled, g.values[kid])
			continue
		}
		added := g.addCell(kid, outer, rank, cellOf)
		g.cells[id].kids = append(g.cells[id].kids, added)
		g.cells[added].parents = append(g.cells[added].parents, id)
	}
	return id
}

// attractEnds gives player every position from which it can force a win in finitely many moves.
func (g *game) attractEnds(player bool) {
	g.queue = g.queue[:0]
	for node := range g.cells {
		c := &g.cells[node]
		if c.owner == player {
			for _, values := range c.settled {
				for state, value := range values {
					if value == player && c.status[state] == inPlay {
						g.take(position{int32(node), int32(state)}, player)
					}
				}
			}
		} else if c.counts != nil && g.spend(len(g.out.arcs)) {
			for state := range int32(len(c.status)) {
				if !g.canMove(c, state) {
					g.take(position{int32(node), state}, player)
				}
			}
		}
	}
	g.attract(player)
}

func (g *game) canMove(modal *cell, state int32) bool {
	for _, a := range g.out.of(state) {
		if modal.counts[a.set] {
			return true
		}
	}
	return false
}

func (g *game) take(p position, player bool) {
	c := &g.cells[p.node]
	c.status[p.state], c.winner[p.state] = attracted, player
	g.queue = append(g.queue, p)
}

// attract extends the queue to every position from which player can force the play into it.
func (g *game) attract(player bool) {
	for i := 0; i < len(g.queue); i++ {
		p, steps := g.queue[i], 0
		for _, parent := range g.cells[p.node].parents {
			c := &g.cells[parent]
			steps++
			if c.counts == nil {
				if c.status[p.state] == inPlay && (c.owner == player || g.cornered(c, p.state)) {
					g.take(position{parent, p.state}, player)
				}
				continue
			}
			arcs := g.in.of(p.state)
			for _, a := range arcs {
				if c.status[a.state] == inPlay && c.counts[a.set] && (c.owner == player || g.cornered(c, a.state)) {
					g.take(position{parent, a.state}, player)
				}
			}
			steps += len(arcs)
		}
		if !g.spend(steps) {
			return
		}
	}
}

// cornered takes one move from the owner of a position, and reports whether that was its last.
func (g *game) cornered(c *cell, state int32) bool {
	if c.rank != noRank {
		return true // a fixed point has only the one move
	}
	if c.pending == nil { // the attracting player's own cells never need it
		c.pending = make([]int32, len(c.status))
	}
	if c.pending[state] == 0 {
		c.pending[state] = g.moves(c, state)
	}
	c.pending[state]--
	return c.pending[state] == 0
}

func (g *game) moves(c *cell, state int32) (moves int32) {
	for _, values := range c.settled {
		if values[state] == c.owner {
			return math.MaxInt32
		}
	}
	if c.counts == nil {
		for _, kid := range c.kids {
			if g.cells[kid].status[state] != setAside {
				moves++
			}
		}
		return moves
	}
	after := g.cells[c.kids[0]].status
	for _, a := range g.out.of(state) {
		if c.counts[a.set] && after[a.state] != setAside {
			moves++
		}
	}
	return moves
}

func (g *game) mark(positions []position, s status) {
	for _, p := range positions {
		g.cells[p.node].status[p.state] = s
	}
}

// zielonka solves a subgame in which everybody can always move. Favoured wins the plays that keep passing a fixed
// point of even rank. It reorders all, and leaves it in play.
func (g *game) zielonka(all []position, favoured bool) {
	for rest := all; len(rest) > 0 && g.spend(8*len(rest)); {
		top := noRank
		for _, p := range rest {
			top = min(top, g.cells[p.node].rank)
		}
		player := favoured == (top%2 == 0)
		inner := g.remove(rest, player, func(c *cell, _ int32) bool { return c.rank == top })
		g.zielonka(inner, favoured)
		g.mark(rest[len(inner):], inPlay)
		// What the opponent wins without those fixed points it wins in any case.
		lost := func(c *cell, state int32) bool { return c.winner[state] != player }
		if !slices.ContainsFunc(inner, func(p position) bool { return lost(&g.cells[p.node], p.state) }) {
			break
		}
		rest = g.remove(rest, !player, lost)
	}
	g.mark(all, inPlay)
}

// remove sets aside player's attractor to the target positions of a subgame, and returns the others, which it moves
// to the front.
func (g *game) remove(subgame []position, player bool, target func(*cell, int32) bool) []position {
	g.queue = g.queue[:0]
	for _, p := range subgame {
		c := &g.cells[p.node]
		if c.pending != nil {
			c.pending[p.state] = 0
		}
		if target(c, p.state) {
			g.take(p, player)
		}
	}
	g.attract(player)
	kept := 0
	for i, p := range subgame {
		if status := &g.cells[p.node].status[p.state]; *status == inPlay {
			subgame[kept], subgame[i] = p, subgame[kept]
			kept++
		} else {
			*status = setAside
		}
	}
	return subgame[:kept]
}
