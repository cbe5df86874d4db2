package reach

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/syntax"
)

// twins are the two versions after the same commits.
type twins [2]*node

func (t twins) data() [2]*commit.Data { return [2]*commit.Data{t[earlier].data, t[later].data} }

func (t twins) duties() [2]*duties { return [2]*duties{t[earlier].duties, t[later].duties} }

// enterTwins makes their data the solver's world, and returns how the labels read there.
func (c *comparer) enterTwins(t twins) *view {
	v := c.viewOf(slices.DeleteFunc(slices.Clone(c.shadows), func(shadow string) bool { return !c.differs(shadow, t.data()) }))
	c.world = newWorld(c.merged(t.data()), c.anyone)
	return v
}

// approach says which commits a search makes on its way to a gap.
type approach int

const (
	noCommits    approach = iota
	plainCommits          // do no more than their edges ask for, and so get far
	anyCommits            // also change whatever data some label reads
)

// search looks for a run into each doubt, through commits that both versions accept.
func (c *comparer) search(by approach) {
	c.refill()
	queue, seen := []twins{{c.spaces[earlier].root(), c.root()}}, map[string]bool{}
	for ; len(queue) > 0 && c.err == nil && c.hasOpenDoubt(); queue = queue[1:] {
		t := queue[0]
		if t[later].depth == 0 {
			c.showGaps(t)
		}
		if by == noCommits || !c.hasOpenDoubt() {
			continue
		}
		for _, next := range c.commonSuccessors(t, by == anyCommits) {
			if fingerprint := c.fingerprintOfTwins(next); !seen[fingerprint] && c.err == nil && c.hasOpenDoubt() {
				seen[fingerprint], queue = true, append(queue, next)
				c.showGaps(next)
			}
		}
	}
}

func (c *comparer) fingerprintOfTwins(t twins) string {
	var written strings.Builder
	fmt.Fprint(&written, t[earlier].duties.id, c.fingerprint(t[later], c.anyone))
	if t[earlier].state != nil {
		fmt.Fprint(&written, t[earlier].state.States)
	}
	for _, shadow := range c.shadows {
		fmt.Fprint(&written, c.differs(shadow, t.data()))
		for _, n := range t {
			key, _ := n.data.Key(unshadowed(shadow))
			fmt.Fprint(&written, len(n.data.PathsOf(key)), ",")
		}
	}
	return written.String()
}

// commonGates returns ways for a commit to be accepted by both versions.
func (c *comparer) commonGates(v *view, t twins) (gates []gate) {
	replaced := gate{edge: anyModel, bans: c.ruleBans(v, t.duties())}
	if t[later].state == nil {
		return []gate{replaced}
	}
	own, others := c.exitsOf(v, later, t[later].state.States), c.exitsOf(v, earlier, t[earlier].state.States)
	for _, w := range own.ways {
		if !c.possible(nil, w.lits...) {
			continue
		}
		for _, other := range others.ways {
			if others.targets[w.key] != nil && other.key != w.key {
				continue
			}
			both := gate{edge: w.edge, lits: slices.Concat(w.lits, other.lits)}
			gates = append(gates, both)
			// The versions may part without a refusal, if the commit takes a further edge in only one of them.
			for _, bans := range [][][]lit{own.bans(func(x way) bool { return x.to != w.to }), others.bans(func(x way) bool { return x.to != other.to })} {
				c.spend(len(own.ways) + len(others.ways))
				if bans != nil {
					gates = append(gates, gate{edge: w.edge, lits: both.lits, bans: c.banning(bans)})
				}
			}
		}
	}
	if slices.ContainsFunc(c.doubts, func(g gap) bool { return g.edge == anyModel && !c.shown[g.id] }) {
		replaced.lits = []lit{c.method("MODEL")}
		gates = append(gates, replaced)
	}
	return gates
}

func (c *comparer) commonSuccessors(t twins, withWishes bool) (found []twins) {
	v, m := c.enterTwins(t), means{attested: true}
	var wishes []wish
	if withWishes {
		wishes = slices.Concat(c.removals(t), c.wishes(true), c.deletions())
		wishes = slices.DeleteFunc(wishes, func(w wish) bool { return isShadow(w.about) })
	}
	extras := [][]lit{nil}
	for side, n := range t {
		for _, trigger := range n.duties.triggers {
			extras = append(extras, v.cases[side][trigger]...)
			for _, l := range v.cases[side][trigger][0] {
				if l.Negative() { // the plain commit meets that, and may have to miss it for a rule to let go
					extras = append(extras, []lit{l.Not()})
				}
			}
		}
	}
	for _, through := range c.commonGates(v, t) {
		if !c.possible(through.bans, through.lits...) {
			continue
		}
		attempt := func(lits []lit, writes []write) bool {
			made := c.commitThrough(through, lits, writes, m, false)
			if made == nil {
				return false
			}
			next := c.bothAfter(t, made, through.edge == anyModel)
			if next[earlier] == nil || next[later] == nil {
				return false
			}
			found = append(found, next)
			return true
		}
		for _, lits := range extras {
			attempt(lits, nil)
		}
		for _, w := range wishes {
			for _, writes := range c.waysThrough(through, w, m) {
				if attempt(nil, writes) {
					break
				}
			}
		}
	}
	return found
}

// removals asks to replace a key at each path that holds it in both versions, where one of them has it elsewhere too.
// Its holder then keeps a say in only that one. It also asks to be rid of all the keys that one version has in a folder,
// where the other has more.
func (c *comparer) removals(t twins) (wishes []wish) {
	for _, f := range c.folders {
		fewer := t[earlier].data
		if t[later].data.KeyCount(f.path) < fewer.KeyCount(f.path) {
			fewer = t[later].data
		}
		if !f.all || t[earlier].data.KeyCount(f.path) == t[later].data.KeyCount(f.path) || fewer.KeyCount(f.path) == 0 {
			continue
		}
		for _, value := range []any{[]any{}, deletion{}} {
			var writes []write
			for _, h := range newStock(fewer).keysUnder(f.path) {
				writes = append(writes, write{path: h.path, value: value})
			}
			wishes = append(wishes, wish{about: f.path, ways: [][]write{writes}})
		}
	}
	for _, shadow := range c.shadows {
		for _, n := range t {
			if key, isKey := n.data.Key(unshadowed(shadow)); isKey {
				for _, name := range slices.DeleteFunc(n.data.PathsOf(key), func(name string) bool { return name == unshadowed(shadow) }) {
					wishes = append(wishes, wish{about: name, ways: [][]write{{{path: name, value: newKey{}}}}})
				}
			}
		}
	}
	return wishes
}

// bothAfter has nil for a version that refuses the commit.
func (c *comparer) bothAfter(t twins, made *commit.Commit, replaces bool) (next twins) {
	made.Evidence = slices.DeleteFunc(made.Evidence, func(label syntax.Label) bool {
		return slices.ContainsFunc(label.Args, func(arg syntax.Arg) bool { return isShadow(arg.Text) })
	})
	for side, s := range c.spaces {
		next[side] = s.then(t[side], c.forVersion(version(side), *made), replaces)
	}
	return next
}

// showGaps looks for a next commit that falls into a gap.
func (c *comparer) showGaps(t twins) {
	doubted := map[gapID]bool{}
	for _, g := range c.doubts {
		if !c.shown[g.id] {
			doubted[gapID{accepts: g.id.accepts, edge: g.id.edge, duty: g.id.duty}] = true
		}
	}
	v := c.enterTwins(t)
	for _, accepts := range []version{later, earlier} {
		var made []*commit.Commit
		if t[later].state != nil {
			own, others := c.exitsOf(v, accepts, t[accepts].state.States), c.exitsOf(v, accepts.other(), t[accepts.other()].state.States)
			for _, taken := range own.ways {
				if doubted[gapID{accepts: accepts, edge: taken.edge}] {
					made = append(made, c.showEach(t, c.edgeGaps(accepts, taken, own, others))...)
				}
			}
		}
		if !c.withModels {
			continue
		}
		gaps := c.ruleGaps(v, accepts, t.duties(), t[later].state == nil)
		slices.SortStableFunc(gaps, func(a, b gap) int { return cmp.Compare(len(a.reasons), len(b.reasons)) })
		for _, g := range gaps {
			// An example that breaks the ban already would only be told again, with a new model thrown in.
			if slices.ContainsFunc(made, func(example *commit.Commit) bool { return c.meets(example, g.reasons, c.world.Data) }) {
				c.shown[g.id] = true
			}
			if doubted[g.id] {
				made = append(made, c.showEach(t, []gap{g})...)
			}
		}
	}
}

// showEach returns the last commits of the examples that it finds for some gaps.
func (c *comparer) showEach(t twins, gaps []gap) (made []*commit.Commit) {
	for _, g := range gaps {
		if !c.shown[g.id] && len(c.examples[g.id.accepts]) < mostExamples {
			examples := c.showGap(t, g)
			c.shown[g.id], made = examples != nil, append(made, examples...)
		}
	}
	return made
}

// showGap adds an example of a gap. An edge allows what it does not mention, so it adds one too for each further thing
// that such a commit can do, and that the other version does not let its signers do anyway.
func (c *comparer) showGap(t twins, g gap) (shown []*commit.Commit) {
	show := func(made *commit.Commit) {
		if made != nil && c.addExample(t, g, made) {
			shown = append(shown, made)
		}
	}
	// A commit that is at fault in no other way says most about its reason.
	usual := slices.DeleteFunc(slices.Clone(g.missing), func(l lit) bool { return l == g.reasons[0].Not() })
	build := func(lits ...lit) *commit.Commit {
		made := c.commitThrough(g.gate, slices.Concat(lits, usual), nil, means{attested: true}, true)
		if made == nil && len(usual) > 0 {
			made = c.commitThrough(g.gate, lits, nil, means{attested: true}, true)
		}
		return made
	}
	plain := build()
	switch {
	case plain == nil:
		return nil
	case len(plain.Body) > 0:
		show(plain)
	default:
		show(build(c.method("POST"))) // it says more to a reader than an empty commit
	}
	for _, deed := range c.deeds {
		if g.edge == anyModel || c.meets(plain, []lit{deed}, c.world.Data) {
			continue
		}
		if made := build(deed); made != nil && !c.addsNothingNew(t, g.id.accepts.other(), plain, made) {
			show(made)
		}
	}
	if shown == nil {
		show(plain)
	}
	return shown
}

// addsNothingNew reports whether a version accepts what one commit does beyond another, alone or with one more action.
func (c *comparer) addsNothingNew(t twins, v version, plain, more *commit.Commit) bool {
	further := slices.DeleteFunc(slices.Clone(more.Body), func(a commit.Action) bool {
		return slices.ContainsFunc(plain.Body, func(b commit.Action) bool { return a.Method == b.Method && a.Path == b.Path })
	})
	accepts := func(with ...commit.Action) bool {
		part := *more
		part.Body = slices.Concat(further, with)
		return c.spaces[v].then(t[v], c.forVersion(v, part), false) != nil
	}
	return accepts() || slices.ContainsFunc(plain.Body, func(a commit.Action) bool { return accepts(a) })
}

// addExample reports whether the run that ends in a commit is accepted by only one version.
func (c *comparer) addExample(t twins, g gap, last *commit.Commit) bool {
	accepts := g.id.accepts
	ends := c.bothAfter(t, last, g.edge == anyModel)
	if ends[accepts] == nil || ends[accepts.other()] != nil {
		return false
	}
	g.reasons = c.withMissingSignatures(g, last)
	message := c.tell(t, g, last)
	if c.told[accepts][message] {
		return true
	}
	run, err := c.spaces[accepts].replay(ends[accepts], false)
	if err != nil || !c.refusedBy(accepts.other(), run) {
		return false
	}
	c.told[accepts][message] = true
	if earlierCommits := len(run.Moves) - 1; earlierCommits > 0 {
		message += ", after " + english.Count(earlierCommits, "other commit")
	}
	c.examples[accepts] = append(c.examples[accepts], Example{OneLine(message), c.commitsForBoth(t, accepts, run), Steps(run)})
	return true
}

// commitsForBoth names a signer by a path only where that means the same signer in both versions.
func (c *comparer) commitsForBoth(t twins, accepts version, run history.Run) []TestCommit {
	commits := TestCommits(run)
	for i, move := range slices.Backward(run.Moves) {
		commits[i].SignedBy, commits[i].Signers = nil, nil
		for _, key := range move.Signers {
			paths := t[accepts].data.PathsOf(key)
			if same := slices.IndexFunc(paths, func(name string) bool { return !c.differs(shadowKeys+name, t.data()) }); same >= 0 {
				commits[i].SignedBy = append(commits[i].SignedBy, paths[same])
			} else {
				commits[i].Signers = append(commits[i].Signers, string(key))
			}
		}
		slices.Sort(commits[i].SignedBy)
		t = twins{t[earlier].parent, t[later].parent}
	}
	return commits
}
