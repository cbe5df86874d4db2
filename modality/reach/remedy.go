package reach

import (
	"path"
	"slices"
	"strings"

	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/syntax"
)

// Remedy is a change that closes a finding: a new rule with the labels that the model then needs, or else a value.
type Remedy struct {
	// Formula is the text of the rule's formula.
	Formula string
	// Labels are those to add, by the index of their edge in today's model.
	Labels map[int][]syntax.Label

	// Path is to hold Text.
	Path, Text string
}

// remedy returns a rule with some bans, and the labels that make today's model satisfy it. An edge that is meant for a
// ban's move gets the signature, and any other is kept from the move. It returns nil if the model would then no longer
// replay the log or satisfy its rules.
func (a *audit) remedy(bans ...[]syntax.Label) *Remedy {
	model, graph := a.start.Model, a.start.Graph
	r := &Remedy{Labels: map[int][]syntax.Label{}}
	reachable := graph.ReachableFrom(a.start.States)
	var boxes []string
	for _, ban := range bans {
		boxes = append(boxes, "["+syntax.LabelText(ban)+"] false")
		for _, edge := range graph.Allowing(reachable, ban) {
			own := model.LabelSets[model.Edges[edge].LabelSet]
			isOpen := func(label syntax.Label) bool { return !implies(own, label) }
			open := slices.IndexFunc(ban, isOpen)
			if open < 0 {
				return nil
			}
			r.Labels[edge] = append(r.Labels[edge], not(ban[open]))
		}
	}
	r.Formula = "always(" + strings.Join(boxes, " & ") + ")"
	if !a.sketch && !a.keepsItsRules(r) {
		return nil
	}
	return r
}

func implies(labels []syntax.Label, label syntax.Label) bool {
	table := theory.New(theory.Network)
	return table.Entails(table.Literals(labels), table.Literal(label)) || !label.Negative && classOf(label).Writes() &&
		slices.ContainsFunc(labels, func(l syntax.Label) bool {
			return !l.Negative && classOf(l).Writes() && theory.Under(subjectOf(l), subjectOf(label))
		})
}

func (a *audit) keepsItsRules(r *Remedy) bool {
	file, _ := syntax.Parse(a.todayWith(func(edge int) []syntax.Label { return r.Labels[edge] }).String())
	added, _ := syntax.Parse("rule added { formula { " + r.Formula + " } }")
	if len(file.Models) != 1 || len(added.Formulas) != 1 {
		return false
	}
	graph := check.NewGraph(file.Models[0], check.Network)
	for edge := range file.Models[0].Edges {
		if !graph.Live(edge) {
			return false
		}
	}
	end, refusal := history.Replay(a.ctx, file.Models[0], graph, a.entries)
	if refusal != nil || !graph.Bind(end.Place()).Holds(a.ctx, added.Formulas[0]) {
		return false
	}
	for _, arrival := range end.Arrivals() {
		binding := graph.Bind(arrival.Place)
		for _, formula := range a.book.formulas[arrival.Index] {
			if !binding.Holds(a.ctx, formula) {
				return false
			}
		}
	}
	return true
}

// guardTerms returns the rule that keeps a group from posting models and rules.
func (a *audit) guardTerms(against headcount) *Remedy {
	governor, found := a.governor(against)
	if !found {
		return nil
	}
	return a.remedy([]syntax.Label{call("MODEL"), not(governor)}, []syntax.Label{call("RULE"), not(governor)})
}

// governor returns the signature that the contract seems to trust most, of those that a group cannot give: the one that
// guards its keys, or else the highest count, or else that of all the keys in a folder.
func (a *audit) governor(against headcount) (signature syntax.Label, found bool) {
	best := -1
	offer := func(sig lit, rank int) {
		a.world = newWorld(a.stock, a.everyone)
		if rank <= best || !a.can(sig) {
			return
		}
		a.world = newWorld(a.stock, a.people.group(against))
		if !a.can(sig) {
			signature = a.label(sig)
			best = rank
		}
	}
	for _, d := range a.demands {
		guardsKeys := d.formula != nil && len(d.signatures) == 1 &&
			slices.ContainsFunc(d.lits, func(l lit) bool { return isDeed(l, a.atom(l)) && a.coversKeys(a.atom(l)) })
		for _, sig := range d.signatures {
			at := a.atom(sig)
			rank := at.count
			if at.count == allKeys {
				rank = mostNewKeys
			}
			if guardsKeys {
				rank += 2 * mostNewKeys
			}
			if at.count != 1 || guardsKeys || len(a.people) == 1 && len(a.people[0]) == 1 {
				offer(sig, rank+1)
				continue
			}
			folder := at.path
			if !at.countsKeys() {
				folder = path.Dir(folder)
			}
			offer(sig, 0)
			if folder != "/" && a.stock.KeyCount(folder) > 1 {
				offer(a.literal(call("all_signed", folder)), 1)
			}
		}
	}
	return signature, best >= 0
}
