package reach

import (
	"fmt"
	"math"
	"path"
	"slices"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/syntax"
)

// findStolenKeys looks for groups that cannot give a signature which the contract asks for, and can come to. An edge's
// signature counts where a rule guards the model, and no rule asks for the same.
func (a *audit) findStolenKeys() {
	weaker, ruled := map[string][]headcount{}, map[lit]bool{}
	for i := range a.demands {
		d := &a.demands[i]
		for _, sig := range d.signatures {
			switch {
			case d.formula != nil && (!d.variable || a.standsForItsClass(d, sig)):
				ruled[sig] = true
				a.findStolenKey(d, sig, a.move(d), func() []headcount {
					key := fmt.Sprint(d.signatures)
					groups, known := weaker[key]
					if !known {
						groups = a.mayGainKeys(d.signatures)
					}
					if a.err == nil {
						weaker[key] = groups
					}
					return groups
				})
			case d.formula == nil && !ruled[sig] && a.isMethodGuarded("MODEL"):
				for _, move := range a.movesOf(d) {
					a.findStolenKey(d, sig, move, func() []headcount { return a.needKeysFor(sig, move) })
				}
			}
		}
	}
	// Where one key is simply open to overwriting, that is the plainer way to say it.
	overwritten := func(f Finding) bool {
		return f.Code == CodeEscalation && isKeyPath(f.About) && a.has(CodeKeyOverwrite, f.About)
	}
	a.findings = slices.DeleteFunc(slices.Clone(a.findings), overwritten)
}

func (a *audit) findStolenKey(d *demand, sig lit, move []syntax.Label, weaker func() []headcount) {
	about := a.atom(sig).path
	// A path has one escalation: that with the fewest signers, lest a milder one, once accepted, hide it.
	known := slices.IndexFunc(a.findings, func(f Finding) bool { return f.Code == CodeEscalation && f.About == about })
	lookBelow := func(signers int) {
		a.probe(CodeEscalation, about, d.site(sig), func() Answer { return a.escalation(d, sig, move, weaker(), signers) })
	}
	if known < 0 {
		lookBelow(math.MaxInt)
	} else if milder := a.findings[known]; milder.Signers > 1 && !a.rivals[sig] {
		a.rivals[sig] = true
		a.findings = slices.Delete(a.findings, known, known+1)
		lookBelow(milder.Signers)
		a.report(milder) // unless a worse one has taken its place
	}
	if !a.has(CodeReplaceableModel, about) {
		a.probe(CodeKeyOverwrite, about, d.site(sig), func() Answer { return a.overwrite(d, sig, move, weaker()) })
	}
}

// needKeysFor returns groups that lack an edge's signature, and that no other edge lets make its move.
func (a *audit) needKeysFor(sig lit, move []syntax.Label) []headcount {
	groups := a.mayGainKeys([]lit{sig})
	if groups == nil {
		return nil
	}
	aim := a.goal(move)
	return slices.DeleteFunc(slices.Concat(a.loners, groups), func(h headcount) bool {
		g := a.people.group(h)
		a.world = newWorld(a.stock, g)
		return a.can(sig) || a.allows(a.prove(g, a.unlicensed(noKey)), aim)
	})
}

// standsForItsClass reports whether one naming of a ban's variables is worth a look. Groups take the first keys of a
// class, so it is the last whose signature they lack. A signature that is written without variables is the same under all.
func (a *audit) standsForItsClass(d *demand, sig lit) bool {
	isLast := func(h holding) bool {
		return slices.ContainsFunc(a.people, func(class []commit.Key) bool { return class[len(class)-1] == h.key })
	}
	return d.subject(sig.Not()) == a.atom(sig).path || slices.ContainsFunc(a.stock.keysOf(a.atom(sig)), isLast)
}

// mayGainKeys is unableToSign, or nil if nobody can be the first to change those keys without giving one of the signatures.
// That spares a sound contract the look at each group.
func (a *audit) mayGainKeys(signatures []lit) []headcount {
	if len(signatures) == 1 && a.guardsItself(signatures[0]) && a.isSettled() {
		return nil
	}
	p := a.prove(a.everyone, means{gains: noKey})
	for _, sig := range signatures {
		if a.allows(p, a.goal(append(a.lacking(signatures), call("modifies", a.atom(sig).path)))) {
			return a.unableToSign(signatures)
		}
	}
	return nil
}

// isSettled reports whether the bans that bind now are all that ever will, and always will.
func (s *space) isSettled() bool {
	return s.now().triggers == nil && s.book.following(s.now(), nil) == s.now()
}

// unableToSign returns the largest groups that can give none of some signatures with today's keys.
func (a *audit) unableToSign(signatures []lit) (largest []headcount) {
	seen := map[string]bool{}
	var shrink func(h headcount)
	shrink = func(h headcount) {
		if seen[numbersKey(h)] || !a.spend(20+10*h.size()) {
			return
		}
		seen[numbersKey(h)] = true
		a.world = newWorld(a.stock, a.people.group(h))
		given := slices.IndexFunc(signatures, a.can)
		if given < 0 {
			largest = append(largest, h)
			return
		}
		for _, fewer := range a.without(h, a.atom(signatures[given])) {
			shrink(fewer)
		}
	}
	shrink(a.people.everyone())
	return largest
}

// without returns the ways to take people out of a group on the way to its losing a signature.
func (a *audit) without(h headcount, signature *atom) (ways []headcount) {
	counted := map[commit.Key]bool{}
	for _, holding := range a.stock.keysOf(signature) {
		counted[holding.key] = true
	}
	none, last := slices.Clone(h), 0
	for i, class := range a.people {
		if first := slices.IndexFunc(class[:h[i]], func(key commit.Key) bool { return counted[key] }); first >= 0 {
			fewer := slices.Clone(h)
			fewer[i]--
			ways = append(ways, fewer)
			none[i] = first
			last = i
		}
	}
	if signature.count == 1 {
		return []headcount{none}
	}
	if len(ways) == 1 && signature.count != allKeys {
		ways[0][last] = min(ways[0][last], none[last]+signature.count-1)
	}
	return ways
}

// fewestOf returns the smallest group, within any of some, that reaches a goal.
func (a *audit) fewestOf(groups []headcount, m means, aim *goal) (fewest headcount, best Answer) {
	best = ruledOut
	for _, within := range groups {
		switch h, answer, _ := a.fewest(a.people, within, m, aim); {
		case answer.Result == Reachable && (best.Result != Reachable || h.size() < fewest.size()):
			fewest, best = h, answer
		case answer.Result == Unknown && best.Result == Impossible:
			best = answer
		}
		if best.Result == Reachable && fewest.size() <= 1 {
			break
		}
	}
	return fewest, best
}

// escalation looks for a group that is smaller than the rules ask for, and than some number, and makes a ban's move all
// the same.
func (a *audit) escalation(d *demand, sig lit, labels []syntax.Label, weaker []headcount, below int) Answer {
	if len(weaker) == 0 {
		return ruledOut
	}
	asked := a.atom(sig).count
	if asked == allKeys {
		asked = a.stock.KeyCount(a.atom(sig).path)
	}
	move := a.goal(append(slices.Clip(labels), a.label(sig)))
	byRules, known := a.smallest(a.people.everyone(), func(h headcount) bool {
		a.world = newWorld(a.stock, a.people.group(h))
		return a.possible(a.bansOf(a.now()), move.cases[0]...)
	})
	most := asked
	if known && !d.variable { // a variable stands for any one of a class, and here for its last
		most = max(asked, byRules.size())
	}
	if most < 2 {
		return ruledOut
	}
	h, answer := a.fewestOf(weaker, means{attested: true}, move)
	outcome := "can make a commit"
	if deeds := a.deedsIn(labels); deeds != nil {
		outcome = "can " + english.And(deeds)
	}
	if answer.Result == Reachable && max(h.size(), 1) < most {
		asked = most
	} else { // the move may have to wait for others, but the keys need not
		move = &goal{signs: &sig}
		h, answer = a.fewestOf(weaker, means{attested: true}, move)
		outcome = "can come to meet " + a.atom(sig).label.Atom()
		if answer.Result == Reachable && max(h.size(), 1) >= asked {
			return ruledOut
		}
	}
	if answer.Result != Reachable {
		return answer
	}
	if h.size() >= below {
		return ruledOut
	}
	if postsModel(answer.Run) >= 0 {
		if plainer := a.ask(a.people.group(h), means{sameModel: true, attested: true}, move, DefaultDepth); plainer.Result == Reachable {
			answer = plainer
		}
	}
	if _, unguarded := a.keyWritten(answer.Run, sig); h.size() == 0 && unguarded {
		return ruledOut // a stranger's overwrite has a code of its own
	}
	how := "replacing the key at " + a.atom(sig).path
	if a.atom(sig).countsKeys() {
		how = "adding or replacing keys under " + a.atom(sig).path
	}
	a.report(Finding{
		Code: CodeEscalation, About: a.atom(sig).path, Site: d.site(sig), Run: answer.Run, Remedy: a.guardKeys(sig),
		Message: fmt.Sprintf("this asks for %d signers, but the real number is %d: %s %s, by first %s",
			asked, max(h.size(), 1), a.who(h), outcome, how),
		Signers: max(h.size(), 1), Unfinished: postsModel(answer.Run) >= 0,
	})
	return answer
}

// keyWritten returns a run's write of a key that a signature looks at, and whether no rule is about that write.
func (a *audit) keyWritten(run history.Run, sig lit) (written commit.Action, unguarded bool) {
	for _, move := range run.Moves {
		for _, action := range move.Body {
			if isKeyPath(action.Path) && a.feeds(action.Path, sig) && (action.Is("post") || action.Is("repost")) {
				written = action
				if !a.isGuarded(action.Path, action.Is("repost")) {
					return written, true
				}
			}
		}
	}
	return written, false
}

// feeds reports whether a signature reads a path, or one to which an edge or a rule lets that be copied.
func (a *audit) feeds(name string, sig lit) bool {
	return theory.Under(name, a.atom(sig).path) || slices.Contains(a.sourcesOf(a.atom(sig).path), name)
}

func (s *space) sourcesOf(name string) (sources []string) {
	for _, l := range s.assigns[name] {
		sources = append(sources, s.atom(l).reads...)
	}
	return sources
}

// overwrite looks for a group that can put its own key where a signature reads it, with no rule's leave.
func (a *audit) overwrite(d *demand, sig lit, move []syntax.Label, weaker []headcount) Answer {
	about := a.atom(sig).path
	if len(weaker) == 0 || a.isGuarded(about, false) && a.isGuarded(about, true) && a.sourcesOf(about) == nil {
		return ruledOut
	}
	if a.has(CodeEscalation, about) && a.atom(sig).countsKeys() {
		weaker = a.loners[:1:1] // any insider's way in has been told
	}
	m := a.unlicensed(unguardedKey)
	ways := []means{{sameModel: true, gains: unguardedKey, attested: true}}
	if !m.sameModel && a.count(CodeReplaceableModel) == 0 { // one rule ends them all
		ways = append(ways, m)
	}
	return anyOf(ways, func(m means) Answer {
		h, answer := a.fewestOf(weaker, m, &goal{signs: &sig})
		if answer.Result != Reachable {
			return answer
		}
		if used := a.ask(a.people.group(h), m, a.goal(append(slices.Clip(move), a.label(sig))), DefaultDepth); used.Result == Reachable {
			answer = used
		}
		written, unguarded := a.keyWritten(answer.Run, sig)
		if !unguarded {
			return ruledOut
		}
		f := Finding{Code: CodeKeyOverwrite, About: about, Site: d.site(sig), Run: answer.Run, Remedy: a.guardKeys(sig)}
		f.Message = fmt.Sprintf("%s can %s their own key at %s, and then give this signature", a.who(h), written.Method, written.Path)
		if !m.sameModel {
			f.Code, f.Unfinished = CodeReplaceableModel, true
			f.Message = fmt.Sprintf("a new model judges its own commit, and no rule stops %s from posting one that lets them %s their own key at %s",
				a.who(h), written.Method, written.Path)
			f.Remedy = a.guardTerms(h)
		}
		a.report(f)
		return answer
	})
}

// findStolenOracles looks for someone who needs an oracle's attestation, and can put a key of their own in the oracle's place.
func (a *audit) findStolenOracles() {
	for i := range a.demands {
		d := &a.demands[i]
		for _, l := range d.lits {
			at := a.atom(l)
			if at.class != predicate.Attests || d.asks(l).Negative() || len(at.label.Args) < 3 || a.sketch {
				continue
			}
			if name := at.label.Args[0].Text; commit.IsOracle(name) && !a.isGuarded(name, false) {
				a.probe(CodeKeyOverwrite, name, d.site(l), func() Answer { return a.stolenOracle(d, l, name) })
			}
		}
	}
}

func (a *audit) stolenOracle(d *demand, attests lit, name string) Answer {
	m := means{sameModel: true, gains: unguardedKey, attested: true}
	unattested := a.goal(append(a.labels(d.lits, isDeed), not(a.atom(attests).label)))
	overwrites := a.goal(nil, write{path: name, value: newKey{}})
	oracle, _ := a.stock.Key(name)
	return anyOf(a.loners, func(h headcount) Answer {
		g := a.people.group(h)
		if g.keys[oracle] || a.allows(a.prove(g, m), unattested) {
			return ruledOut
		}
		answer := a.ask(g, m, overwrites, DefaultDepth)
		if answer.Result != Reachable {
			return answer
		}
		f := Finding{Code: CodeKeyOverwrite, About: name, Site: d.site(attests), Run: answer.Run,
			Message: fmt.Sprintf("%s can post their own key at %s, and then attest this themselves", a.who(h), name)}
		if governor, found := a.governor(h); found {
			f.Remedy = a.remedy([]syntax.Label{call("modifies", name), not(governor)})
		}
		a.report(f)
		return answer
	})
}

func (a *audit) guardKeys(sig lit) *Remedy {
	return a.remedy([]syntax.Label{call("modifies", a.atom(sig).path), not(a.label(sig))})
}

// findDuplicateKeys looks for one key at two paths that the contract takes for two people. To be a member of a group and
// also to have a role of one's own is ordinary, unless one commit needs both.
func (a *audit) findDuplicateKeys() {
	for _, key := range a.people.keys(a.people.everyone()) {
		paths := a.stock.PathsOf(key)
		for i := 1; i < len(paths); i++ {
			first, second := paths[0], paths[i]
			folder := slices.IndexFunc(a.folders, func(f *folder) bool {
				return (f.all || f.most > 1) && path.Dir(first) == path.Dir(second) && theory.Under(first, f.path)
			})
			consequence := "so one person counts as two"
			if !a.areTwoRoles(first, second) {
				if folder < 0 {
					continue
				}
				consequence = fmt.Sprintf("so what look like two people are one, and %s has only %s",
					a.folders[folder].path, english.Count(a.stock.KeyCount(a.folders[folder].path), "key"))
			}
			at := a.siteOf(func(sig *atom) bool { return sig.kind == signature && theory.Under(second, sig.path) })
			a.probe(CodeDuplicateKey, second, at, func() Answer {
				both := a.goal([]syntax.Label{call("signed_by", first), call("signed_by", second)})
				shown := a.ask(groupOf([]commit.Key{key}), means{gains: noKey, sameModel: true, attested: true}, both, DefaultDepth)
				a.report(Finding{Code: CodeDuplicateKey, About: second, Site: at, Run: shown.Run,
					Message: fmt.Sprintf("%s and %s hold the same key, %s", first, second, consequence)})
				return Answer{Result: Reachable}
			})
		}
	}
}

// areTwoRoles reports whether labels name both of two paths, or one edge asks for a signature from each.
func (a *audit) areTwoRoles(first, second string) bool {
	asks := func(d *demand, name, other string, byName bool) bool {
		return slices.ContainsFunc(d.signatures, func(sig lit) bool {
			at := a.atom(sig)
			return theory.Under(name, at.path) && !theory.Under(other, at.path) && (!byName || !at.countsKeys())
		})
	}
	named := [2]bool{}
	for i := range a.demands {
		d := &a.demands[i]
		if d.formula == nil && asks(d, first, second, false) && asks(d, second, first, false) {
			return true
		}
		named[0], named[1] = named[0] || asks(d, first, second, true), named[1] || asks(d, second, first, true)
	}
	return named[0] && named[1]
}
