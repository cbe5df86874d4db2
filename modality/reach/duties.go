package reach

import (
	"encoding/binary"
	"slices"

	"github.com/synthls/synthls/internal/base/sorted"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/internal/core"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/syntax"
)

// Every model, today's or a later one, must replay the whole log and satisfy every rule. So whatever the model, the
// commits after a rule are a path on which that rule's boxes hold. This file reads off the rules what that demands of
// the next commit. It passes over most of what diamonds ask, which only makes it demand less than the validator does.

// rule is a formula in the μ-calculus.
type rule struct {
	formula *syntax.Formula
	nodes   core.Formula
	table   *theory.Table
	duties  map[string]*duty
}

// clause says that one of some boxes or diamonds holds.
type clause struct{ boxes, diamonds []int }

// mostClauses bounds what one disjunction multiplies out to. A larger one is passed over.
const mostClauses = 64

// clauses returns a node in conjunctive normal form. Unfolding has the fixed points on the way to it.
func (r *rule) clauses(index int, unfolding []int) (all []clause) {
	switch node := &r.nodes[index]; node.Op {
	case core.False:
		return []clause{{}}
	case core.Box:
		return []clause{{boxes: []int{index}}}
	case core.Diamond:
		return []clause{{diamonds: []int{index}}}
	case core.And:
		for _, kid := range node.Kids {
			all = append(all, r.clauses(kid, unfolding)...)
		}
	case core.Or:
		return r.either(node.Kids, unfolding)
	case core.Gfp, core.Lfp:
		if !slices.Contains(unfolding, index) {
			return r.clauses(node.Kids[0], append(slices.Clip(unfolding), index))
		}
	case core.Var:
		return r.clauses(node.Binder, unfolding)
	case core.True, core.State, core.NotState:
	}
	return all
}

func (r *rule) either(kids, unfolding []int) []clause {
	product := []clause{{}}
	for _, kid := range kids {
		factor := r.clauses(kid, unfolding)
		if len(product)*len(factor) > mostClauses && len(kids) > 1 {
			return nil
		}
		var longer []clause
		for _, a := range product {
			for _, b := range factor {
				longer = append(longer, clause{slices.Concat(a.boxes, b.boxes), slices.Concat(a.diamonds, b.diamonds)})
			}
		}
		product = longer
	}
	return product
}

// duty is what a rule demands of the next commit: if that meets the labels, it is refused or brings further duties.
type duty struct {
	id     int
	rule   *rule
	boxes  []int // none for the duty that some commit stays possible
	labels []syntax.Label
	frames []*duty // bind wherever it does

	unfolded bool
	bans     bool
	next     []*duty
}

// rulebook has the duties of all rules.
type rulebook struct {
	count int
	sets  map[string]*duties
	// formulas has the rules that each commit posts, by its index.
	formulas map[int][]*syntax.Formula

	contract *Contract
	// choose, if set, returns what to read in the place of a formula that is posted at a path, or nil to leave it out.
	choose func(formula *syntax.Formula, path string) *syntax.Formula
}

func (c *Contract) newRulebook() *rulebook {
	return &rulebook{sets: map[string]*duties{}, formulas: map[int][]*syntax.Formula{}, contract: c}
}

func numbersKey(numbers []int) string {
	var key []byte
	for _, number := range numbers {
		key = binary.AppendUvarint(key, uint64(number))
	}
	return string(key)
}

// add returns the duties of a formula at the commit that posts it.
func (b *rulebook) add(formula *syntax.Formula) []*duty {
	r := &rule{formula: formula, table: theory.New(theory.Network), duties: map[string]*duty{}}
	nodes, obstacle := core.Lower(r.table, formula.Expr)
	if obstacle != nil {
		return nil
	}
	r.nodes = nodes
	first, _ := b.dutiesOf(r, r.clauses(nodes.Root(), nil))
	return first
}

func (b *rulebook) dutiesOf(r *rule, clauses []clause) (found []*duty, isFalse bool) {
	for _, c := range clauses {
		switch {
		case c.boxes == nil && c.diamonds == nil:
			return nil, true
		case c.boxes == nil || c.diamonds == nil:
			d := b.duty(r, sorted.Set(c.boxes))
			found = append(append(found, d), d.frames...)
		}
	}
	return found, false
}

// framesOf returns the bans that follow from a diamond right after a duty's boxes. The validator proves such a diamond only
// from what it knows of a key or a value, and it knows nothing of one that the commit may have written, whatever the model.
func (b *rulebook) framesOf(d *duty) (frames []*duty) {
	if b.contract.sketch || d.boxes == nil {
		return nil
	}
	table := d.rule.table
	for _, c := range d.rule.either(d.kids(), nil) {
		if c.boxes != nil || len(c.diamonds) != 1 {
			continue
		}
		for _, label := range d.rule.labelsOf(c.diamonds[0]) {
			l := table.Literal(label)
			doubt := table.Doubtful([]lit{l}, nil)
			if doubt == nil || !slices.Equal(table.Reads(l), []string{doubt.Unknown}) || theory.Placeholders(label) != nil {
				continue
			}
			write := call("modifies", doubt.Unknown)
			write.Range = label.Range
			frames = append(frames, &duty{
				id: b.count, rule: d.rule, boxes: d.boxes, labels: append(slices.Clip(d.labels), write), unfolded: true, bans: true,
			})
			b.count++
		}
	}
	return frames
}

// kids returns the nodes of which one must hold after a commit that meets the labels.
func (d *duty) kids() (kids []int) {
	for _, box := range d.boxes {
		kids = append(kids, d.rule.nodes[box].Kids[0])
	}
	return kids
}

func (b *rulebook) duty(r *rule, boxes []int) *duty {
	key := numbersKey(boxes)
	if r.duties[key] == nil {
		d := &duty{id: b.count, rule: r, boxes: boxes, unfolded: len(boxes) == 0}
		for _, box := range boxes {
			d.labels = append(d.labels, r.labelsOf(box)...)
		}
		r.duties[key] = d
		b.count++
		d.frames = b.framesOf(d)
	}
	return r.duties[key]
}

// labelsOf returns the labels of a box or a diamond with the places where they are written.
func (r *rule) labelsOf(box int) (labels []syntax.Label) {
	node := &r.nodes[box]
	for _, lit := range node.Labels {
		label := r.table.Label(lit)
		isSame := func(written syntax.Label) bool { return r.table.Literal(written).Atom() == lit.Atom() }
		if i := slices.IndexFunc(node.Source.Labels, isSame); i >= 0 {
			label.Range = node.Source.Labels[i].Range
		}
		labels = append(labels, label)
	}
	return labels
}

func (b *rulebook) unfold(d *duty) {
	if d.unfolded {
		return
	}
	d.next, d.bans = b.dutiesOf(d.rule, d.rule.either(d.kids(), nil))
	d.unfolded = true
}

// duties is all that the rules demand at one point of a run.
type duties struct {
	id  int
	all []*duty
	// bans refuse a commit that meets their labels, and triggers then bind the commits after it to more.
	bans, triggers []*duty
	// byName are the triggers with path variables. What they bring binds some names only, and is passed over.
	byName []*duty
	// carried are the duties that follow any commit.
	carried []*duty
	// live says that some rule demands that a further commit be possible.
	live bool

	quiet *duties // after a commit that meets no trigger
}

func (b *rulebook) set(members []*duty) *duties {
	members = slices.Compact(slices.SortedFunc(slices.Values(members), func(x, y *duty) int { return x.id - y.id }))
	ids := make([]int, len(members))
	for i, d := range members {
		ids[i] = d.id
	}
	key := numbersKey(ids)
	if known := b.sets[key]; known != nil {
		return known
	}
	set := &duties{id: len(b.sets), all: members}
	for _, d := range members {
		b.unfold(d)
		switch {
		case d.bans:
			set.bans = append(set.bans, d)
		case len(d.boxes) == 0:
			set.live = true
		case len(d.labels) == 0:
			set.carried = append(set.carried, d.next...)
		case d.next != nil && theory.Variables(d.labels) == nil:
			set.triggers = append(set.triggers, d)
		case d.next != nil:
			set.byName = append(set.byName, d)
		}
	}
	b.sets[key] = set
	return set
}

// following returns the duties after a commit that meets some of the triggers.
func (b *rulebook) following(now *duties, met []*duty) *duties {
	if len(met) == 0 {
		if now.quiet == nil {
			now.quiet = b.set(now.carried)
		}
		return now.quiet
	}
	next := slices.Clone(now.carried)
	for _, trigger := range met {
		next = append(next, trigger.next...)
	}
	return b.set(next)
}

// after returns the duties after a real commit. A label that a log leaves open does not count as met.
func (b *rulebook) after(now *duties, c *commit.Commit, data *commit.Data) *duties {
	if !c.TakesStep() {
		return now
	}
	var met []*duty
	for _, trigger := range now.triggers {
		if !slices.ContainsFunc(trigger.labels, func(label syntax.Label) bool { return c.Satisfies(theory.Opposite(label), data) }) {
			met = append(met, trigger)
		}
	}
	return b.following(now, met)
}

// follow returns the duties before each commit of the contract, and after the last.
func (b *rulebook) follow() []*duties {
	entries, arrivals := b.contract.entries, b.contract.start.Arrivals()
	now, data := b.set(nil), &commit.Data{}
	before := make([]*duties, 0, len(entries)+1)
	for i := range entries {
		before = append(before, now)
		c := &entries[i].Commit
		switch {
		case len(arrivals) > 0 && arrivals[0].Index == i:
			now = b.set(slices.Concat(b.after(now, c, data).all, b.posted(i, entries[i])))
			data, arrivals = arrivals[0].Data, arrivals[1:]
		case now.quiet != now || now.triggers != nil: // else nothing changes until the next rule
			now = b.after(now, c, data)
			data = data.After(c)
		}
	}
	return append(before, now)
}

func (b *rulebook) posted(index int, entry history.Entry) (added []*duty) {
	for _, action := range entry.Body {
		content, isText := action.Value.(string)
		if !isText || !action.Is("rule") {
			continue
		}
		file := b.contract.start.Parsed(content)
		for _, formula := range file.Formulas {
			if check.IsQuery(file, formula) {
				continue
			}
			if b.choose != nil {
				formula = b.choose(formula, action.Path)
			}
			if formula != nil {
				b.formulas[index] = append(b.formulas[index], formula)
				added = append(added, b.add(formula)...)
			}
		}
	}
	return added
}

// mostDuties bounds the duties that are listed for the rules, as nested disjunctions may have very many.
const mostDuties = 100_000

// ahead returns the duties that bind now or may come to.
func (b *rulebook) ahead(now []*duty) []*duty {
	found, seen := slices.Clone(now), map[*duty]bool{}
	for _, d := range now {
		seen[d] = true
	}
	for i := 0; i < len(found) && len(found) < mostDuties; i++ {
		b.unfold(found[i])
		for _, next := range found[i].next {
			if !seen[next] {
				seen[next] = true
				found = append(found, next)
			}
		}
	}
	return found
}
