package reach

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/syntax"
)

// Two versions of a contract differ if some run is accepted by only one of them. Such a run has a first commit on which
// they disagree. That commit falls into a gap: it takes an edge of one version and none of the other, or it comes with
// a new model and meets a ban of only one. A proof lists the gaps that it cannot rule out, and a search looks for a real
// run into each of those.

// Comparison is what one version of a contract accepts and another refuses. A list of examples is empty only if that is
// proved, or if Unknown says why not.
type Comparison struct {
	Allowed, Forbidden []Example
	Vetoes             []Veto
	Unknown            []string
}

// Example is a run that has been replayed on both versions, and that only one of them accepts.
type Example struct {
	Message string `json:"message"`
	// Commits suit a test of either version.
	Commits []TestCommit `json:"commits"`
	Steps   []Step       `json:"-"`
}

// version is one of the two that are compared.
type version int

const (
	earlier version = iota
	later
)

func (v version) other() version { return 1 - v }

// newly says what it means that only this version accepts a run.
func (v version) newly() string { return [...]string{"newly forbidden", "newly allowed"}[v] }

// comparer works in the space of the later version, to which it adds the labels of the earlier one.
type comparer struct {
	*space
	spaces [2]*space
	// earlierKey has, for a key that has taken another's place, the one that it replaced.
	earlierKey, laterKey map[commit.Key]commit.Key
	// shadows are those of all the paths that the earlier version reads, and at which the two differ.
	shadows []string
	views   map[string]*view
	anyone  group // has the keys of both
	// deeds are the actions that some label is about.
	deeds []lit
	// withModels says that a commit may post a model, which then judges it in place of the edges.
	withModels bool

	doubts   []gap
	shown    map[gapID]bool
	examples [2][]Example
	told     [2]map[string]bool
}

const (
	compareBudget = 4_000_000 // for each stage of a comparison
	mostExamples  = 50        // in each direction
	mostQuestions = 20
)

// Compare returns what a later version of a contract newly allows and forbids. Signers are compared by path, so a key
// that is merely replaced changes nothing here. A commit that posts a rule or a model is compared by who may make it and
// what it may do, and not by its text.
func Compare(ctx context.Context, before, after *Contract) Comparison {
	c := newComparer(ctx, before, after)
	if c.problem != nil {
		return Comparison{Unknown: []string{"what is newly allowed or forbidden, as " + c.problem.Error()}}
	}
	unknown := append(c.inexactRules(), c.rulesByName()...)
	if before.sketch != after.sketch {
		unknown = append(unknown, "what a new model may do, as only one of the two versions is a sketch")
	}
	err := c.listDoubts(false)
	c.search(noCommits)
	if err != nil || c.hasOpenDoubt() {
		if c.listDoubts(true) == nil {
			err = nil
		}
		c.search(plainCommits)
		c.search(anyCommits)
	}
	if err != nil {
		unknown = append(unknown, "whether more is newly allowed or forbidden than is listed, as "+err.Error())
	}
	unknown = append(unknown, c.openQuestions()...)
	found := Comparison{Allowed: c.examples[later], Forbidden: c.examples[earlier]}
	var open []string
	if found.Forbidden != nil {
		found.Vetoes, open = c.vetoes()
	}
	found.Unknown = slices.Concat(unknown, open)
	return found
}

func newComparer(ctx context.Context, before, after *Contract) *comparer {
	work := newMeter(ctx, compareBudget)
	old, s := before.open(work, nil), after.open(work, nil)
	c := &comparer{
		space: s, spaces: [2]*space{old, s}, views: map[string]*view{}, withModels: !before.sketch && !after.sketch,
		shown: map[gapID]bool{}, told: [2]map[string]bool{{}, {}},
	}
	if old.problem != nil {
		s.problem = old.problem
	}
	c.nameBoth()
	c.pairKeys()
	c.findShadows()
	for _, deed := range s.mentionedDeeds() {
		if name := deed.Name.Text; !slices.Contains([]string{"POST", "MODEL", "GENESIS"}, name) && theory.Placeholders(deed) == nil {
			c.deeds = append(c.deeds, s.literal(deed))
		}
	}
	for _, a := range s.atoms {
		a.wanted = [2]bool{true, true} // either sign may set the versions apart
	}
	s.deniesSignature = true
	c.viewOf(c.shadows)
	return c
}

// nameBoth writes the variables of both versions out over the same names.
func (c *comparer) nameBoth() {
	old := c.spaces[earlier]
	var oldPaths []syntax.Label
	for _, name := range old.start.Data.Paths() {
		if _, present := c.start.Data.Get(name); !present {
			oldPaths = append(oldPaths, call("state_exists", name))
		}
	}
	c.lists = slices.Concat(c.lists, old.lists, [][]syntax.Label{oldPaths})
	c.chooseNames(c.lists)
	if c.names != nil {
		c.putPartiesFirst()
		for i, labels := range c.start.Model.LabelSets {
			c.edges[i] = c.ground(labels)
		}
		for _, d := range c.ahead {
			c.cases[d] = c.ground(d.labels)
		}
	}
	for i, labels := range old.start.Model.LabelSets {
		old.edges[i] = c.ground(labels)
	}
	for _, d := range old.ahead {
		old.cases[d] = c.ground(d.labels)
	}
}

// putPartiesFirst orders the names so that an example is told of real parties where it can be.
func (c *comparer) putPartiesFirst() {
	rank := map[string]int{}
	for _, name := range c.stock.Paths() {
		if isKeyPath(name) {
			rank[theory.Stem(path.Base(name))] = -1
		}
	}
	for _, names := range [][]string{c.names, c.segments} {
		slices.SortStableFunc(names, func(a, b string) int { return rank[a] - rank[b] })
	}
}

// refill gives the next stage a budget of its own.
func (c *comparer) refill() {
	c.meter = newMeter(c.ctx, compareBudget)
	c.spaces[earlier].meter = c.meter
}

func (c *comparer) hasOpenDoubt() bool {
	return slices.ContainsFunc(c.doubts, func(g gap) bool { return !c.shown[g.id] && len(c.examples[g.id.accepts]) < mostExamples })
}

// openQuestions says what each doubt is about for which no run was found.
func (c *comparer) openQuestions() (questions []string) {
	for _, g := range c.doubts {
		accepts := g.id.accepts
		var question string
		switch {
		case c.shown[g.id]:
			continue
		case len(c.examples[accepts]) >= mostExamples:
			question = fmt.Sprintf("what else is %s, as the list stops at %d", accepts.newly(), mostExamples)
		case g.id.duty != nil:
			question = fmt.Sprintf("whether, under a new model, a commit with %s is %s", syntax.LabelText(g.id.duty.labels), accepts.newly())
		default:
			question = fmt.Sprintf("whether some commit on %s of the %s model is %s",
				c.spaces[accepts].start.Graph.EdgeName(g.id.edge), [...]string{"earlier", "later"}[accepts], accepts.newly())
		}
		question = text.Visible(question)
		if !slices.Contains(questions, question) {
			questions = append(questions, question)
		}
	}
	if more := len(questions) - mostQuestions; more > 0 {
		questions = append(questions[:mostQuestions], fmt.Sprintf("%d more such questions", more))
	}
	return questions
}

// forVersion returns a commit of the search as one of the versions is to judge it.
func (c *comparer) forVersion(v version, made commit.Commit) *commit.Commit {
	if v == earlier {
		made.Signers = renamed(made.Signers, c.earlierKey)
	}
	return &made
}

func renamed(keys []commit.Key, names map[commit.Key]commit.Key) []commit.Key {
	keys = slices.Clone(keys)
	for i, key := range keys {
		if other, found := names[key]; found {
			keys[i] = other
		}
	}
	return keys
}

// refusedBy plays on one version a run that the other has accepted, and reports whether it is known to refuse that.
func (c *comparer) refusedBy(v version, accepted history.Run) bool {
	run := history.Run{From: c.spaces[v].start}
	for _, move := range accepted.Moves {
		move.Signers = renamed(move.Signers, [...]map[commit.Key]commit.Key{c.earlierKey, c.laterKey}[v])
		run = run.Then(c.ctx, move.Entry)
	}
	return run.Refusal() != nil && run.Refusal().Kind != history.Undecided
}
