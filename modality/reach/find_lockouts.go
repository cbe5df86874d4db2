package reach

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/syntax"
)

// lock is an edge or a move that not even all signers together can come to use, because of what a path holds.
type lock struct {
	demand  *demand
	culprit lit
	path    string
}

// findLockouts reports one lock at a time, and then takes its path to be mended, since one may be the cause of many.
func (a *audit) findLockouts() {
	a.probe(CodeLockout, "", a.modelSite(), func() Answer {
		w := a.everSeen()
		for _, key := range a.people.keys(a.people.everyone()) {
			a.reportPadded(key)
		}
		for a.count(CodeLockout) < mostOfACode {
			locks := a.locks(w)
			if a.err != nil || locks == nil {
				break
			}
			first := slices.MinFunc(locks, func(x, y lock) int { return a.remoteness(x, locks) - a.remoteness(y, locks) })
			if a.has(CodeLockout, first.path) {
				break
			}
			a.reportLock(first)
			a.release(w, first.path)
		}
		return ruledOut
	})
}

func (a *audit) reportPadded(key commit.Key) {
	name := a.stock.PathsOf(key)[0]
	if stored, _ := valueAt[string](a.stock.Data, name); isPadded(stored) && commit.PublicKey(strings.TrimSpace(stored)) != nil {
		a.report(Finding{Code: CodeLockout, About: name, Remedy: &Remedy{Path: name, Text: strings.TrimSpace(stored)},
			Site:    a.siteOf(func(sig *atom) bool { return sig.kind == signature && theory.Under(name, sig.path) }),
			Message: fmt.Sprintf("the key at %s has a line break or a space in it, so no signature matches it", name)})
	}
}

func isPadded(stored string) bool { return strings.TrimSpace(stored) != stored }

// mostRemembered bounds the past values of one path. One that has had more is taken to hold anything.
const mostRemembered = 64

// everSeen returns the world of all signers, in which a path may also hold whatever it has held before. So a phase that
// the contract has left behind is no lockout, and neither is something that may be written only once.
func (a *audit) everSeen() *world {
	w := newWorld(a.stock, a.everyone)
	steps := slices.DeleteFunc(slices.Clone(a.entries), func(e history.Entry) bool { return !e.TakesStep() })
	written := map[string]bool{}
	for i := 0; i < len(steps) && a.ctx.Err() == nil; i++ {
		for _, action := range steps[i].Body {
			name := theory.CleanPath(action.Path)
			if now, _ := valueAt[string](a.stock.Data, name); a.cellAt[name] == nil || isKeyPath(name) || isPadded(now) || w.mayBeAnything(name) {
				continue
			}
			w.add(name, only(action.Value))
			if !written[name] && i > 0 {
				w.add(name, only(nil))
			}
			written[name] = true
			w.at(name).any = len(w.at(name).some) > mostRemembered
		}
	}
	for _, at := range a.atoms {
		if _, present := a.stock.Get(at.path); present && at.class == predicate.Exists {
			w.add(at.path, &values{absent: true})
		}
	}
	return w
}

// release lets a path hold anything, and a folder any keys.
func (a *audit) release(w *world, name string) {
	w.add(name, &values{any: true, absent: true})
	for _, f := range a.folders {
		if theory.Under(name, f.path) {
			w.pack(f.path)
		}
	}
}

func (a *audit) locks(first *world) (locks []lock) {
	onModel := a.spread(first, means{sameModel: true})
	onAnyModel := sync.OnceValue(func() *proof { return a.spread(first, means{}) })
	isOpen := map[string]bool{} // by move
	for i := range a.demands {
		d := &a.demands[i]
		p, aim := onModel, a.goalOfEdge(d)
		if d.formula != nil {
			readsData := slices.ContainsFunc(d.lits, func(l lit) bool { return a.atom(l).kind == signature || a.atom(l).reads != nil })
			move := a.guardedMove(d)
			if d.variable || !readsData || isOpen[syntax.LabelText(move)] {
				continue
			}
			aim = a.goal(move)
			if a.allows(onModel, aim) || a.allows(onAnyModel(), aim) {
				isOpen[syntax.LabelText(move)] = true
				continue
			}
			p = onAnyModel()
		} else if aim == nil || a.allows(onModel, aim) {
			continue
		}
		if found, isData := a.blame(d, p, aim); isData {
			locks = append(locks, found)
		}
	}
	return locks
}

// goalOfEdge returns nil for the edge that the first commit took, which found no data at all.
func (a *audit) goalOfEdge(d *demand) *goal {
	first := slices.IndexFunc(a.entries, func(e history.Entry) bool { return e.TakesStep() })
	if d.formula != nil || first >= 0 && a.entries[first].Takes(d.written, &commit.Data{}) {
		return nil
	}
	return a.edgeGoal(d.edge)
}

func (a *audit) guardedMove(d *demand) []syntax.Label {
	if d.signatures != nil {
		return a.move(d)
	}
	return a.labels(d.lits, isDeed)
}

// blame finds a label of a demand whose data stands in the way: with all such data mended, the goal would be reached.
func (a *audit) blame(d *demand, p *proof, aim *goal) (found lock, isData bool) {
	var suspects []lock
	for _, l := range d.lits {
		if at := a.atom(l); at.countsKeys() {
			suspects = append(suspects, lock{d, l, at.path})
		}
		for _, name := range slices.Backward(a.atom(l).reads) {
			suspects = append(suspects, lock{d, l, name})
		}
	}
	reachedWith := func(mended []lock) bool {
		freer := newProof(p.means)
		freer.places = p.places
		for at, w := range p.worlds {
			freer.worlds[at] = newWorld(w.stock, w.group)
			freer.worlds[at].join(w)
			for _, l := range mended {
				a.release(freer.worlds[at], l.path)
			}
		}
		a.spend(50 * len(p.worlds))
		return a.allows(freer, aim)
	}
	if !reachedWith(suspects) {
		return found, false
	}
	for len(suspects) > 1 && reachedWith(suspects[1:]) {
		suspects = suspects[1:]
	}
	return suspects[0], true
}

// remoteness is least for the lock that is most likely the cause of the others.
func (a *audit) remoteness(l lock, all []lock) int {
	at := a.atom(l.culprit)
	switch {
	case a.nearMiss(l) != "":
		return 0
	case at.kind == signature:
		return 1
	}
	for _, other := range all {
		for _, write := range other.demand.lits {
			w := a.atom(write)
			if write.Negative() || !w.class.Writes() || !theory.Under(l.path, w.path) {
				continue
			}
			if w.class != predicate.Sets || at.class != predicate.TextEquals || w.label.Args[1].Text == at.label.Args[1].Text {
				return 3
			}
		}
	}
	return 2
}

// nearMiss returns the text that a lock asks for, if what is stored differs from it only by white space.
func (a *audit) nearMiss(l lock) string {
	held, _ := valueAt[string](a.stock.Data, l.path)
	meant := strings.TrimSpace(held)
	if !isPadded(held) || a.atom(l.culprit).kind != stored || !a.meets(&commit.Commit{}, []lit{l.demand.asks(l.culprit)}, a.stock.With(l.path, meant)) {
		return ""
	}
	return meant
}

func (a *audit) reportLock(l lock) {
	f := Finding{Code: CodeLockout, About: l.path, Site: l.demand.site(l.culprit)}
	value, present := a.stock.Get(l.path)
	var cause string
	switch at := a.atom(l.culprit); {
	case at.countsKeys():
		cause = fmt.Sprintf("%s holds %s", l.path, english.Count(a.stock.KeyCount(l.path), "key"))
	case !present:
		cause = "nothing is stored at " + l.path
	default:
		cause = fmt.Sprintf("%s holds %s", l.path, text.Excerpt(commit.Canonical(value), 60))
	}
	if meant := a.nearMiss(l); meant != "" {
		cause, f.Remedy = cause+", which is not "+commit.Canonical(meant), &Remedy{Path: l.path, Text: meant}
	}
	move, what := a.move(l.demand), "this edge can never be taken"
	if l.demand.formula != nil {
		move = a.guardedMove(l.demand)
		what = "no commit can ever be made"
		if move != nil {
			what = "no commit can ever meet " + syntax.LabelText(move)
		}
	}
	f.Message = fmt.Sprintf("%s, whoever signs: %s, and no commit can change that to meet %s", what, cause, a.label(l.demand.asks(l.culprit)))
	a.world = newWorld(a.stock, group{})
	if c := a.commitThrough(gate{}, a.ground(move)[0], nil, means{attested: true}, true); c != nil && !c.Has("model") {
		c.Signers = a.people.keys(a.people.everyone())
		if run := history.Play(a.ctx, a.start, history.Entry{Commit: *c, Name: "the commit"}); run.Refusal() != nil && run.Refusal().Kind != history.Undecided {
			f.Run = run
		}
	}
	a.report(f)
}
