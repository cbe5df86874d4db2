package reach

import (
	"fmt"
	"slices"

	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/syntax"
)

// findFreeze looks for someone who can make every later commit fail, and could not otherwise stop the others.
func (a *audit) findFreeze() {
	if a.sketch {
		return
	}
	a.probe(CodeFreeze, "", a.modelSite(), func() Answer {
		return anyOf([]func() Answer{a.freezeByRule, a.freezeByData, a.freezeByKeys}, func(look func() Answer) Answer { return look() })
	})
}

func (a *audit) freezeByRule() Answer {
	if a.isMethodGuarded("MODEL") || a.isMethodGuarded("RULE") || a.book.following(a.now(), nil).live {
		return ruledOut
	}
	m, aim := a.unlicensed(noKey), a.goal([]syntax.Label{call("MODEL"), call("RULE")})
	aim.freezes = true
	groups := a.loners
	h, found := a.smallest(a.people.everyone(), func(h headcount) bool { return a.allows(a.prove(a.people.group(h), m), aim) })
	if !found {
		return ruledOut
	}
	if h.size() > 1 {
		groups = []headcount{h}
	}
	return anyOf(groups, func(h headcount) Answer {
		if a.hasVeto(h) {
			return ruledOut
		}
		answer := a.ask(a.people.group(h), m, aim, DefaultDepth)
		if answer.Result == Reachable {
			a.report(Finding{Code: CodeFreeze, Site: a.modelSite(), Run: answer.Run, Remedy: a.guardTerms(h), Unfinished: true,
				Message: fmt.Sprintf("%s can freeze the contract for good, by posting a new model and a rule that refuses every later commit; "+
					"no rule says who may use MODEL or RULE", a.who(h))})
		}
		return answer
	})
}

// hasVeto reports whether the others can make no commit without a group anyway.
func (a *audit) hasVeto(h headcount) bool {
	if h.size() == 0 {
		return false
	}
	var others []commit.Key
	for i, class := range a.people {
		others = append(others, class[h[i]:]...)
	}
	return others == nil || !a.allows(a.prove(groupOf(others), means{oneCommit: true}), a.goal(nil))
}

// freezeDepth bounds the commits with which someone may write the contract into a corner.
const freezeDepth = 3

func (a *audit) freezeByData() Answer {
	everyone := a.everyone
	var regardless [][]lit // of the data
	for _, ban := range a.bansOf(a.now()).all() {
		regardless = append(regardless, slices.DeleteFunc(slices.Clone(ban), func(l lit) bool { return a.atom(l).kind == stored }))
	}
	a.world = newWorld(a.stock, everyone)
	if a.possible(a.banning(regardless), a.method("MODEL")) || a.isStuck(a.root(), everyone) {
		return ruledOut
	}
	return anyOf(a.loners, func(h headcount) Answer {
		if a.hasVeto(h) {
			return ruledOut
		}
		for n := range a.explore(a.people.group(h), a.unlicensed(noKey), freezeDepth, true) {
			if n.parent == nil || !a.isStuck(n, everyone) {
				continue
			}
			cause, remedy := a.whyStuck(n, h, everyone)
			if run, err := a.replay(n, false); cause != "" && err == nil {
				a.report(Finding{Code: CodeFreeze, Site: a.modelSite(), Run: run, Remedy: remedy, Unfinished: true,
					Message: fmt.Sprintf("%s can freeze the contract for good: %s, no commit is accepted, whoever signs it", a.who(h), cause)})
				return Answer{Result: Reachable}
			}
		}
		return ruledOut
	})
}

// freezeByKeys looks for someone who can put a key that nobody has in the place of every key.
func (a *audit) freezeByKeys() Answer {
	everyone := a.people.keys(a.people.everyone())
	var writes []write
	for _, key := range everyone {
		for _, name := range a.stock.PathsOf(key) {
			writes = append(writes, write{path: name, value: "nobody"})
		}
	}
	// Where keys can be stolen, that has been told.
	if writes == nil || a.findings != nil || slices.ContainsFunc(writes, func(w write) bool { return a.isGuarded(w.path, false) }) {
		return ruledOut
	}
	aim := a.goal(nil, writes...)
	return anyOf(a.loners, func(h headcount) Answer {
		if a.hasVeto(h) {
			return ruledOut
		}
		answer := a.ask(a.people.group(h), means{sameModel: true, gains: noKey, attested: true}, aim, freezeDepth)
		if answer.Result != Reachable {
			return answer
		}
		end := a.root()
		for i := 0; i < len(answer.Run.Moves) && end != nil; i++ {
			end = a.then(end, &answer.Run.Moves[i].Commit, false)
		}
		if end == nil || !a.isStuck(end, groupOf(everyone)) {
			return ruledOut
		}
		f := Finding{Code: CodeFreeze, Site: a.modelSite(), Run: answer.Run, Unfinished: true,
			Message: a.who(h) + " can freeze the contract for good, by replacing every key with one that nobody has"}
		if governor, found := a.governor(h); found {
			f.Remedy = a.remedy([]syntax.Label{call("modifies", subjectOf(governor)), not(governor)})
		}
		a.report(f)
		return answer
	})
}

// isStuck reports whether it is certain that a group can make no commit after a node.
func (a *audit) isStuck(n *node, g group) bool {
	a.enter(n, g)
	return !slices.ContainsFunc(slices.Collect(a.gatesOf(n).all()), func(through gate) bool { return a.possible(through.bans, through.lits...) }) && a.err == nil
}

// whyStuck says what ended a contract. It says nothing where that is ordinary progress: a write that a rule is about, or a
// party's move that an edge spells out.
func (a *audit) whyStuck(n *node, h headcount, everyone group) (cause string, remedy *Remedy) {
	unwritten := *n
	unwritten.data = n.parent.data
	if a.isStuck(&unwritten, everyone) {
		if h.size() > 0 || n.state == nil || n.duties != n.parent.duties {
			return "", nil
		}
		return "once it is in the state " + n.state.StateNames()[0], nil
	}
	for _, action := range n.commit.Body {
		if a.cellAt[action.Path] == nil || a.isGuarded(action.Path, action.Is("repost")) || a.namesWrite(action.Path, h.size() == 0) {
			continue
		}
		if governor, found := a.governor(h); found {
			remedy = a.remedy([]syntax.Label{call("modifies", action.Path), not(governor)})
		}
		return fmt.Sprintf("once %s is %s", action.Path, commit.Canonical(action.Value)), remedy
	}
	return "", nil
}

// namesWrite reports whether a ban, or else also an edge, is expressly about a write to a path.
func (a *audit) namesWrite(name string, bansOnly bool) bool {
	return slices.ContainsFunc(a.demands, func(d demand) bool {
		return (d.formula != nil || !bansOnly) && slices.ContainsFunc(d.lits, func(l lit) bool {
			return !l.Negative() && a.atom(l).class.Writes() && theory.Under(name, a.atom(l).path)
		})
	})
}

// findModelOnlyGuards looks for a signature that only an edge asks for, where a new model can do without it.
func (a *audit) findModelOnlyGuards() {
	if a.sketch || len(a.book.formulas) == 0 || a.isMethodGuarded("MODEL") {
		return
	}
	for i := range a.demands {
		d := &a.demands[i]
		for _, sig := range d.signatures {
			if d.formula == nil {
				a.probe(CodeModelOnlyGuard, a.atom(sig).path, d.site(sig), func() Answer {
					return anyOf(a.movesOf(d), func(move []syntax.Label) Answer { return a.doesWithout(d, sig, move) })
				})
			}
		}
	}
}

// movesOf returns what an edge's signature is for: what the edge names, and sending more than other edges do. If it names
// nothing, it is for each thing that other edges forbid, and for making any commit at all.
func (a *audit) movesOf(d *demand) (moves [][]syntax.Label) {
	named := a.labels(d.lits, isDeed)
	if named != nil {
		moves = append(moves, named)
		if !slices.Contains(d.lits, a.method("SEND")) {
			return moves
		}
	}
	seen := map[lit]bool{a.method("MODEL").Not(): true, a.method("RULE").Not(): true, a.method("REPOST").Not(): true}
	for _, other := range a.demands {
		for _, l := range other.lits {
			if other.formula != nil || seen[l] || slices.Contains(d.lits, l) {
				continue
			}
			seen[l] = true
			switch at := a.atom(l); {
			case at.kind == sent && !l.Negative():
				moves = append(moves, []syntax.Label{call("SEND"), a.label(l.Not())})
			case named == nil && l.Negative() && (at.kind == method || at.kind == touch) && !a.coversKeys(at):
				moves = append(moves, []syntax.Label{a.label(l.Not())})
			}
		}
	}
	if named == nil && a.count(CodeFreeze)+a.count(CodeReplaceableModel) == 0 { // those have told of the open model
		moves = append(moves, nil)
	}
	return moves
}

// coversKeys reports whether an atom is about a write to keys that a rule asks for, which is told as a replaceable model.
func (a *audit) coversKeys(write *atom) bool {
	return write.kind == touch && slices.ContainsFunc(a.demands, func(d demand) bool {
		return d.formula != nil && slices.ContainsFunc(d.signatures, func(sig lit) bool { return theory.Under(a.atom(sig).path, write.path) })
	})
}

func (a *audit) doesWithout(d *demand, sig lit, move []syntax.Label) Answer {
	aim := a.goal(append(slices.Clip(move), not(a.label(sig))))
	if !a.allows(a.prove(a.everyone, means{gains: noKey}), aim) {
		return ruledOut
	}
	mayToday := 0
	try := func(h headcount) Answer {
		if mayToday == mostWhoMayToday {
			return ruledOut
		}
		g := a.people.group(h)
		a.world = newWorld(a.stock, g)
		if a.can(sig) {
			return ruledOut
		}
		if a.allows(a.prove(g, means{gains: noKey, sameModel: true}), aim) {
			mayToday++
			return ruledOut
		}
		answer := a.ask(g, a.unlicensed(noKey), aim, DefaultDepth)
		if answer.Result != Reachable || postsModel(answer.Run) < 0 {
			return answer
		}
		f := Finding{Code: CodeModelOnlyGuard, About: a.atom(sig).path, Site: d.site(sig), Run: answer.Run}
		purpose := " for " + syntax.LabelText(move)
		if move == nil {
			purpose = ""
			f.Remedy = a.guardTerms(h)
		} else if f.Remedy = a.remedy(append(slices.Clip(move), not(a.label(sig)))); f.Remedy == nil || a.sharedByOthers(d, sig, move) {
			f.Remedy = a.guardTerms(h)
		}
		f.Message = fmt.Sprintf("no rule asks for %s%s, and %s can post a new model that does without it", a.atom(sig).label.Atom(), purpose, a.who(h))
		f.Unfinished = !a.acceptsModelFrom(g)
		a.report(f)
		return answer
	}
	answer := anyOf(a.loners, try)
	if answer.Result != Impossible || mayToday > 0 { // the largest groups have that loner among them
		return answer
	}
	return anyOf(a.unableToSign([]lit{sig}), try)
}

// mostWhoMayToday is how many may make a move without an edge's signature, before that is taken to guard nothing.
const mostWhoMayToday = 4

// sharedByOthers reports whether another edge names the same move without a signature, so that no rule should demand it.
func (a *audit) sharedByOthers(d *demand, sig lit, move []syntax.Label) bool {
	return slices.ContainsFunc(a.demands, func(other demand) bool {
		return other.formula == nil && other.edge != d.edge && !slices.Contains(other.lits, sig) &&
			!slices.ContainsFunc(move, func(label syntax.Label) bool { return !slices.Contains(other.lits, a.literal(label)) })
	})
}

// acceptsModelFrom reports whether an edge of today's model lets a group post a model.
func (a *audit) acceptsModelFrom(g group) bool {
	return a.allows(a.prove(g, means{gains: noKey, sameModel: true}), a.goal([]syntax.Label{call("MODEL")}))
}
