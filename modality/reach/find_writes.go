package reach

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/syntax"
)

// isLimit reports whether a literal holds someone back by way of a stored value: a bound, a payee, or a switch that a rule
// waives for others. Any other test of the data is likely to be about a phase.
func (a *audit) isLimit(d *demand, l lit) bool {
	switch at := a.atom(l); at.class {
	case predicate.Comparison:
		return predicate.Of(at.label.Name.Text).Order != predicate.Equal
	case predicate.Flag:
		isOff := !a.meets(&commit.Commit{}, []lit{d.asks(l)}, a.stock.Data)
		return isOff && d.formula != nil && d.signatures != nil && !a.namesWrite(at.path, false)
	default:
		return at.class == predicate.InRange || at.kind == sent && at.reads != nil
	}
}

// findOwnLimits looks for limits that do not hold back those whom they are for.
func (a *audit) findOwnLimits() {
	demands := slices.Concat(a.demands, a.namedEdges())
	for i := range demands {
		d := &demands[i]
		for _, l := range d.lits {
			if !a.isLimit(d, l) || d.variable && !a.readsStored(a.atom(l)) {
				continue
			}
			for _, name := range a.atom(l).reads {
				a.probe(CodeOwnLimit, name, d.site(l), func() Answer {
					if a.boundsItsOwnWrite(d, l, name) {
						return a.staleLimit(d, l, name)
					}
					return a.raisedLimit(d, l, name)
				})
			}
		}
	}
}

func (a *audit) readsStored(at *atom) bool {
	return slices.ContainsFunc(at.reads, func(name string) bool {
		_, present := a.stock.Get(name)
		return present
	})
}

func (a *audit) boundsItsOwnWrite(d *demand, limit lit, name string) bool {
	spelt := slices.ContainsFunc(d.lits, func(l lit) bool { return a.atom(l).kind == assign && a.atom(l).path == name && !d.asks(l).Negative() })
	return a.atom(limit).path == name && a.atom(limit).class != predicate.Flag && !spelt && slices.ContainsFunc(d.lits, func(l lit) bool {
		return !l.Negative() && a.atom(l).kind == touch && theory.Under(name, a.atom(l).path)
	})
}

// within returns the labels of a commit that gets past a demand by meeting a limit.
func (a *audit) within(d *demand, limit lit) []syntax.Label {
	return append(a.labels(d.lits, func(l lit, _ *atom) bool { return l != limit }), a.label(d.asks(limit)))
}

// meansFor allows a new model only against a rule. That an edge gives way to one is another finding.
func (a *audit) meansFor(d *demand) means {
	m := a.unlicensed(noKey)
	m.sameModel = m.sameModel || d.formula == nil
	return m
}

// fewestFor is fewestOf, and prefers a run on today's model.
func (a *audit) fewestFor(groups []headcount, m means, aim *goal) (headcount, Answer) {
	today := m
	today.sameModel = true
	h, answer := a.fewestOf(groups, today, aim)
	if answer.Result == Reachable || m.sameModel {
		return h, answer
	}
	return a.fewestOf(groups, m, aim)
}

// staleLimit looks for a commit that meets a limit on a number and posts one beyond it.
func (a *audit) staleLimit(d *demand, limit lit, name string) Answer {
	a.world = newWorld(a.stock, group{})
	values := a.candidates(a.cellAt[name], []lit{limit})
	beyond := slices.IndexFunc(values, func(value any) bool {
		_, isNumber := value.(json.Number)
		return isNumber && !a.meets(&commit.Commit{}, []lit{d.asks(limit)}, a.stock.With(name, value))
	})
	if beyond < 0 {
		return ruledOut
	}
	aim := a.goal(a.within(d, limit), write{path: name, value: values[beyond]})
	h, answer := a.fewestFor([]headcount{a.people.everyone()}, a.meansFor(d), aim)
	if answer.Result == Reachable {
		a.report(Finding{Code: CodeOwnLimit, About: name, Site: d.site(limit), Run: answer.Run, Unfinished: postsModel(answer.Run) >= 0,
			Message: fmt.Sprintf("%s reads the value from before the commit, so it does not bound what the commit writes: %s can post %s at %s",
				a.atom(limit).label.Name.Text, a.who(h), values[beyond], name)})
	}
	return answer
}

// raisedLimit looks for someone who writes the number that limits them, and then makes the move.
func (a *audit) raisedLimit(d *demand, limit lit, name string) Answer {
	at := a.atom(limit)
	if a.isGuarded(name, false) && a.isGuarded(name, true) || d.formula == nil && at.path == name && a.namesWrite(name, false) {
		return ruledOut
	}
	m := a.meansFor(d)
	m.limit = name
	groups := slices.Clone(a.loners)
	if d.formula != nil && d.signatures != nil {
		groups = a.unableToSign(d.signatures)
	} else if d.formula == nil { // one whom another edge lets go beyond the limit is not limited
		unlimited := a.goal(append(a.labels(d.lits, isDeed), a.label(limit.Not())))
		groups = slices.DeleteFunc(groups, func(h headcount) bool { return a.allows(a.prove(a.people.group(h), m), unlimited) })
	}
	h, answer := a.fewestFor(groups, m, a.goal(append(a.within(d, limit), a.changed(at, name)...)))
	if answer.Result != Reachable {
		return answer
	}
	f := Finding{Code: CodeOwnLimit, About: name, Site: d.site(limit), Run: answer.Run, Unfinished: postsModel(answer.Run) >= 0,
		Message: fmt.Sprintf("%s can write %s, the very value that limits them here", a.who(h), name)}
	if d.formula != nil && d.signatures != nil {
		f.Remedy = a.remedy(append([]syntax.Label{call("modifies", name)}, a.lacking(d.signatures)...))
	} else if governor, found := a.governor(h); found {
		f.Remedy = a.remedy([]syntax.Label{call("modifies", name), not(governor)})
	}
	a.report(f)
	return answer
}

// changed returns labels that are true only once the value that a limit reads is no longer today's.
func (a *audit) changed(limit *atom, name string) []syntax.Label {
	old, present := a.stock.Read(name)
	switch {
	case limit.class == predicate.Flag:
		return nil // it is off today
	case !present:
		return []syntax.Label{call("state_exists", name)}
	case limit.kind == sent:
		return []syntax.Label{not(call(limit.label.Name.Text, limit.label.Args[0].Text, fmt.Sprint(old)))}
	}
	return []syntax.Label{not(call("num_eq", name, fmt.Sprint(old)))}
}

func valueAt[T any](data *commit.Data, name string) (T, bool) {
	value, _ := data.Get(name)
	typed, ok := value.(T)
	return typed, ok
}

// findSlippedWrites looks for writes that get past a label about posts: as a repost, or after another post to the same path.
func (a *audit) findSlippedWrites() {
	if a.sketch {
		return
	}
	for i := range a.demands {
		d := &a.demands[i]
		for _, l := range d.lits {
			if at := a.atom(l); at.class.Posts() && at.kind != never && (!d.variable || a.cellAt[at.path] != nil || at.kind == touch) {
				a.probe(CodePathGuard, d.subject(l), d.site(l), func() Answer {
					return anyOf(a.slips(d, l), func(s slip) Answer { return a.slipsPast(d, l, s) })
				})
			}
		}
	}
}

// slip is a commit that does what a label is meant to keep from happening.
type slip struct {
	labels []syntax.Label
	write  write
}

func (a *audit) slips(d *demand, guard lit) (slips []slip) {
	at := a.atom(guard)
	others := a.labels(d.lits, func(_ lit, other *atom) bool {
		return !other.class.Posts() || other.path != at.path || d.formula == nil
	})
	b := builder{space: a.space, isLast: true}
	a.world = newWorld(a.stock, group{})
	switch mustPost := !d.asks(guard).Negative(); {
	case mustPost && at.kind == assign: // the repost then overwrites what was posted
		if value, found := a.unlisted(at.path); found && (d.formula != nil || a.cellAt[at.path] != nil) {
			slips = append(slips, slip{others, write{at.path, value, true}})
		}
	case mustPost || d.formula == nil:
	case at.class == predicate.Sets:
		value, _ := at.valueSet()
		slips = append(slips, slip{others, write{at.path, value, true}}, slip{append(slices.Clip(others), not(at.label)), write{at.path, value, false}})
	case at.kind == touch:
		name, value := b.somethingUnder(at.path)
		slips = append(slips, slip{others, write{name, value, true}})
	}
	return slices.DeleteFunc(slips, func(s slip) bool { return s.write.repost && a.isMethodGuarded("REPOST") })
}

// unlisted returns a value for a path that no label spells out.
func (a *audit) unlisted(name string) (any, bool) {
	for _, value := range []any{someValue(name), otherValue(name, someValue(name))} {
		post := &commit.Commit{Body: []commit.Action{{Method: "post", Path: name, Value: value}}}
		if !slices.ContainsFunc(a.assigns[name], func(l lit) bool { return value != any(newKey{}) && a.meets(post, []lit{l}, a.stock.Data) }) {
			return value, true
		}
	}
	return nil, false
}

func (a *audit) slipsPast(d *demand, guard lit, s slip) Answer {
	m, name := a.meansFor(d), s.write.path
	h, answer := a.fewestFor([]headcount{a.people.everyone()}, m, a.goal(s.labels, s.write))
	if answer.Result != Reachable {
		return answer
	}
	if d.formula == nil && a.allows(a.prove(a.people.group(h), m), a.goal(nil, write{path: name, value: s.write.value})) {
		return ruledOut // they may post that value anyway
	}
	f := Finding{Code: CodePathGuard, About: d.subject(guard), Site: d.site(guard), Run: answer.Run, Unfinished: postsModel(answer.Run) >= 0}
	predicateName := a.atom(guard).label.Name.Text
	if s.write.repost {
		f.Message = fmt.Sprintf("%s sees only posts, so %s can get past it with a repost to %s; forbid that with -REPOST", predicateName, a.who(h), name)
		f.Remedy = a.remedy([]syntax.Label{call("REPOST")})
	} else {
		f.Message = fmt.Sprintf("%s is false of a commit that posts two values to %s, though the last one stays, so %s can get past it; "+
			"forbid every write there that is not one of the known values", predicateName, name, a.who(h))
		listed := a.labels(a.assigns[name], func(_ lit, at *atom) bool { return at.class == predicate.Sets })
		ban := []syntax.Label{call("modifies", name)}
		for _, label := range listed {
			ban = append(ban, not(label))
		}
		f.Remedy = a.remedy(ban)
	}
	a.report(f)
	return answer
}
