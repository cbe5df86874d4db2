package reach

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/syntax"
)

// The codes of the findings.
const (
	CodeKeyOverwrite     = "modality/key-overwrite"
	CodeReplaceableModel = "modality/replaceable-model"
	CodeModelOnlyGuard   = "modality/model-only-guard"
	CodeEscalation       = "modality/escalation"
	CodeOwnLimit         = "modality/own-limit"
	CodePathGuard        = "modality/path-guard"
	CodeFreeze           = "modality/freeze"
	CodeLockout          = "modality/lockout"
	CodeDuplicateKey     = "modality/duplicate-key"
	// CodeUndecided says that one of the others could be neither shown nor ruled out.
	CodeUndecided = "modality/search-undecided"
)

// IsCode reports whether a code is one of those.
func IsCode(code string) bool {
	return questions[code] != "" || code == CodeReplaceableModel || code == CodeUndecided
}

// Finding is a way in which a contract can be defeated, or is stuck.
type Finding struct {
	Code string
	// About is the path that it concerns, or for a freeze "".
	About   string
	Message string
	Site
	// Signers is, for an escalation, the real number.
	Signers int
	// Run shows it. That of a lockout ends in a commit that is refused, and may be empty.
	Run history.Run
	// Remedy closes it, if that takes no more than a rule and some labels.
	Remedy *Remedy
	// Unfinished says that nearly every contract has the fault until its last rule is written.
	Unfinished bool
}

// Site is a place in a rule, or else in today's model.
type Site struct {
	Formula *syntax.Formula // nil for the model
	Range   diag.Range
}

// mostOfACode bounds the findings of one code. Further ones appear as those are mended.
const mostOfACode = 8

// audit is a search for all findings.
type audit struct {
	*space
	spent     map[string]int // by code
	people    parties
	everyone  group
	loners    []headcount // a stranger, and one person of each class
	demands   []demand
	rivals    map[lit]bool // the signatures that have been tried against a known escalation
	findings  []Finding
	undecided []Finding
}

// Findings asks, for a stranger and for each smallest kind of group, whether they can get round what the contract asks of
// them. In a sketch it asks only for a stranger. A draft has only made-up keys and no values, so nothing is concluded from what its data lacks.
func (c *Contract) Findings(ctx context.Context, draft bool) []Finding {
	a := &audit{space: c.open(newMeter(ctx, probeBudget), nil), spent: map[string]int{}, rivals: map[lit]bool{}}
	if a.problem != nil {
		return []Finding{{Code: CodeUndecided, Site: a.modelSite(), Message: "no search for a defeat was made, as " + a.problem.Error()}}
	}
	a.ignoresDeletes = true // `modal` makes none, so nearly every contract leaves them open
	people := a.parties()
	a.demands = a.listDemands()
	if c.sketch { // whose edges seldom say what else a party's move may write
		a.suspect(nil)
	} else {
		a.suspect(people)
	}
	a.findStolenKeys()
	a.findStolenOracles()
	a.findFreeze()
	a.findModelOnlyGuards()
	a.findOwnLimits()
	a.findSlippedWrites()
	if !draft {
		a.suspect(people)
		a.findDuplicateKeys()
		a.findLockouts()
	}
	if c.doubt != "" {
		a.undecided = append(a.undecided, Finding{Code: CodeUndecided, Site: a.modelSite(), Message: "no defeat is ruled out, as " + c.doubt})
	}
	for _, note := range a.undecided {
		if !a.has(note.Code, note.About) {
			note.Code = CodeUndecided
			a.findings = append(a.findings, note)
		}
	}
	return a.findings
}

func (a *audit) modelSite() Site { return Site{Range: a.start.Model.Head()} }

func (a *audit) has(code, about string) bool {
	return slices.ContainsFunc(a.findings, func(f Finding) bool { return f.Code == code && f.About == about })
}

func (a *audit) count(code string) (count int) {
	for _, f := range a.findings {
		if f.Code == code {
			count++
		}
	}
	return count
}

// probe looks for one finding, unless that is known already, within a budget of its own. Look returns an answer of which
// only an unknown result matters here.
func (a *audit) probe(code, about string, at Site, look func() Answer) {
	if a.has(code, about) || a.count(code) == mostOfACode || a.ctx.Err() != nil {
		return
	}
	budget := min(probeBudget, codeBudget-a.spent[code])
	a.meter = newMeter(a.ctx, budget)
	answer := Answer{Reason: errBudget.Error()}
	if budget > 0 {
		answer = look()
	}
	a.spent[code] += budget - a.left
	if a.err != nil && answer.Result != Reachable {
		answer = Answer{Reason: a.err.Error()}
	}
	if answer.Result == Unknown && !slices.ContainsFunc(a.undecided, func(f Finding) bool { return f.Code == code }) {
		a.undecided = append(a.undecided, Finding{Code: code, About: about, Site: at,
			Message: fmt.Sprintf("it is not decided whether %s: %s", fmt.Sprintf(questions[code], text.Visible(about)), answer.Reason)})
	}
}

var questions = map[string]string{
	CodeKeyOverwrite:   "someone can put a key of their own at %s",
	CodeModelOnlyGuard: "a new model can do without the signature of %s",
	CodeEscalation:     "fewer signers than this asks for can come to sign for %s",
	CodeOwnLimit:       "the limit at %s can be got round",
	CodePathGuard:      "a write to %s can get past this",
	CodeFreeze:         "someone can freeze the contract%s",
	CodeLockout:        "every edge and move can be used%s",
	CodeDuplicateKey:   "the key at %s counts twice",
}

var ruledOut = Answer{Result: Impossible}

func (a *audit) report(f Finding) {
	if !a.has(f.Code, f.About) {
		f.Message = text.Visible(f.Message)
		a.findings = append(a.findings, f)
	}
}

// anyOf returns the first answer that is reachable, or else one that is unknown, or else that all are impossible.
func anyOf[T any](items []T, ask func(T) Answer) Answer {
	result := ruledOut
	for _, item := range items {
		switch answer := ask(item); answer.Result {
		case Reachable:
			return answer
		case Unknown:
			result = answer
		case Impossible:
		}
	}
	return result
}

// suspect sets the people whom the next probes are about.
func (a *audit) suspect(people parties) {
	a.people = people
	a.everyone = people.group(people.everyone())
	a.loners = slices.AppendSeq([]headcount{make(headcount, len(people))}, people.everyone().subgroups(1))
}

// who names a group, as the subject of a sentence.
func (a *audit) who(h headcount) string {
	names := shortNames(a.pathsOf(a.people.keys(h)), a.stock.Data)
	switch len(names) {
	case 0:
		return "a stranger"
	case 1:
		return names[0] + " alone"
	}
	return english.And(english.Abridge(names, mostNamed))
}

// unlicensed is the means of a run that profits from nothing which a rule lets its signers do.
func (a *audit) unlicensed(keys gains) means {
	return means{sameModel: a.isMethodGuarded("MODEL"), gains: keys, attested: true}
}

// demand is what a ban or an edge asks of a commit, under one naming of its variables.
type demand struct {
	formula *syntax.Formula // nil for an edge
	edge    int
	// lits are those of the ban, or of the edge. Written has the label that each stands for, if there are no holes.
	lits    []lit
	written []syntax.Label
	// signatures are those of which a ban asks for one, or of which an edge asks for all.
	signatures []lit
	variable   bool
}

// asks returns the literal that a commit must meet to get past a ban's literal, or to take an edge.
func (d *demand) asks(l lit) lit {
	if d.formula != nil {
		return l.Not()
	}
	return l
}

func (d *demand) site(l lit) Site {
	i := slices.IndexFunc(d.lits, func(other lit) bool { return other.Atom() == l.Atom() })
	return Site{d.formula, d.written[max(i, 0)].Range}
}

// subject returns the path of one of its literals as that is written, with any variables.
func (d *demand) subject(l lit) string { return subjectOf(d.written[slices.Index(d.lits, l)]) }

// listDemands returns the bans, and then the edges that the contract may still come to.
func (a *audit) listDemands() (demands []demand) {
	add := func(d demand) {
		for _, l := range d.lits {
			if asked := d.asks(l); a.atom(l).kind == signature && !asked.Negative() {
				d.signatures = append(d.signatures, asked)
			}
		}
		d.variable = theory.Variables(d.written) != nil
		if len(d.lits) > 0 && len(d.lits) == len(d.written) {
			demands = append(demands, d)
		}
	}
	for _, d := range a.ahead {
		for _, lits := range a.cases[d] {
			if d.bans {
				add(demand{formula: d.rule.formula, lits: lits, written: d.labels})
			}
		}
	}
	// A finding is best told of the money.
	sends := func(d demand) bool { return slices.Contains(d.lits, a.method("SEND")) }
	demands = slices.Concat(slices.DeleteFunc(slices.Clone(demands), func(d demand) bool { return !sends(d) }), slices.DeleteFunc(demands, sends))
	for edge, labels := range a.edgesAhead() {
		if theory.Variables(labels) == nil {
			add(demand{edge: edge, lits: a.edges[a.start.Model.Edges[edge].LabelSet][0], written: labels})
		}
	}
	return demands
}

// edgesAhead yields one edge for each list of labels that the contract may still come to.
func (a *audit) edgesAhead() iter.Seq2[int, []syntax.Label] {
	return func(yield func(int, []syntax.Label) bool) {
		model, seen := a.start.Model, map[int32]bool{}
		reachable := a.start.Graph.ReachableFrom(a.start.States)
		for i := range model.Edges {
			if edge := &model.Edges[i]; reachable[edge.From.Index] && a.start.Graph.Live(i) && !seen[edge.LabelSet] {
				seen[edge.LabelSet] = true
				if !yield(i, model.Labels(edge)) {
					return
				}
			}
		}
	}
}

// namedEdges returns what the edges with variables and a test of some value ask under each naming, apart from their holes.
func (a *audit) namedEdges() (demands []demand) {
	hasHole := func(label syntax.Label) bool {
		return slices.ContainsFunc(theory.Placeholders(label), func(p theory.Placeholder) bool { return p.Hole })
	}
	for edge, labels := range a.edgesAhead() {
		readsValue := func(label syntax.Label) bool {
			return !classOf(label).Writes() && !classOf(label).IsSignature() && len(label.Args) > 0
		}
		if theory.Variables(labels) == nil || !slices.ContainsFunc(labels, readsValue) {
			continue
		}
		written := slices.DeleteFunc(slices.Clone(labels), hasHole)
		for _, lits := range a.ground(written) {
			demands = append(demands, demand{edge: edge, lits: lits, written: written, variable: true})
		}
	}
	return demands
}

// labels returns the labels of the literals that pass a test.
func (s *space) labels(lits []lit, keep func(l lit, a *atom) bool) (labels []syntax.Label) {
	for _, l := range lits {
		if keep(l, s.atom(l)) {
			labels = append(labels, s.label(l))
		}
	}
	return labels
}

func (s *space) label(l lit) syntax.Label { return s.table.Label(l) }

// lacking returns the labels of a commit that has none of some signatures.
func (s *space) lacking(signatures []lit) (labels []syntax.Label) {
	for _, sig := range signatures {
		labels = append(labels, s.label(sig.Not()))
	}
	return labels
}

// move returns what a demand is about: its labels on what a commit does.
func (s *space) move(d *demand) []syntax.Label {
	return s.labels(d.lits, func(_ lit, a *atom) bool { return a.kind != signature && a.kind != stored })
}

func isDeed(l lit, a *atom) bool { return !l.Negative() && a.isAction() }

// siteOf returns the first label that passes a test, or else the model's name.
func (a *audit) siteOf(matches func(*atom) bool) Site {
	for _, d := range a.demands {
		if i := slices.IndexFunc(d.lits, func(l lit) bool { return matches(a.atom(l)) }); i >= 0 {
			return d.site(d.lits[i])
		}
	}
	return a.modelSite()
}

// postsModel returns the first commit of a run that does, or -1.
func postsModel(run history.Run) int {
	return slices.IndexFunc(run.Moves, func(m history.Move) bool { return m.Has("model") })
}

// DraftKeys returns the paths at which a contract that has no keys yet should be given some: each that its labels name,
// and in each folder enough for its thresholds, and at least two.
func DraftKeys(lists [][]syntax.Label) []string {
	lists = slices.Clip(lists)
	for _, label := range slices.Concat(lists...) {
		if class := classOf(label); (class == predicate.AnySigned || class == predicate.AllSigned) && len(label.Args) > 0 {
			lists = append(lists, []syntax.Label{call("threshold", "2", label.Args[0].Text)})
		}
	}
	return commit.AssumeKeys(lists).Paths()
}
