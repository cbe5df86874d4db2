package reach

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/syntax"
)

// space is a contract with its labels numbered and its path variables written out. It holds all that one call works
// out, and is not for concurrent use.
type space struct {
	*Contract
	*meter
	solver

	book  *rulebook
	past  []*duties // before each commit so far, and then now
	ahead []*duty   // those that bind now or may come to
	stock *stock    // the data at the start

	lists    [][]syntax.Label // of every edge, duty and goal
	table    *theory.Table
	atoms    []*atom
	byName   map[[2]string]lit
	assigns  map[string][]lit // by the path that they post to
	cells    []*cell
	cellAt   map[string]*cell
	folders  []*folder
	folderAt map[string]*folder

	// names are what a variable may stand for, and segments what a hole may.
	names, segments []string
	labelsLeft      int
	// problem is why nothing can be decided about the contract.
	problem error

	edges  [][][]lit // by label set: its labels under each naming
	cases  map[*duty][][]lit
	bans   map[*duties]banSet
	gates  map[place]*gates
	proofs map[proofKey]*proof
	usual  map[string]*usualRuns // by the name of a group
	groups map[string]group      // by their headcount
	sends  map[[3]string]sending
	minted map[commit.Key]bool
	// unchanged is today's model, once a run has needed its text.
	unchanged *draft
	// ignoresDeletes says that runs with a DELETE are left out, of proofs too.
	ignoresDeletes bool
	// deniesSignature says that it can help a commit to lack a signature.
	deniesSignature bool
	// guarded has the bans that are about each action. It is filled when first needed.
	guarded map[lit][][]lit
}

// open prepares a contract for questions, whose goals may name only the paths of its own labels and of some others.
func (c *Contract) open(work *meter, others []syntax.Label) *space {
	s := &space{
		Contract: c, meter: work, book: c.newRulebook(), stock: newStock(c.start.Data),
		table: theory.New(theory.Network), byName: map[[2]string]lit{}, assigns: map[string][]lit{},
		cellAt: map[string]*cell{}, folderAt: map[string]*folder{}, labelsLeft: mostLabels,
		cases: map[*duty][][]lit{}, bans: map[*duties]banSet{}, gates: map[place]*gates{},
		proofs: map[proofKey]*proof{}, usual: map[string]*usualRuns{}, groups: map[string]group{},
		sends: map[[3]string]sending{}, minted: map[commit.Key]bool{},
	}
	s.past = s.book.follow()
	binding := slices.Clone(s.now().all)
	for _, formula := range c.sketchRules {
		binding = append(binding, s.book.add(formula)...)
	}
	s.ahead = s.book.ahead(binding)
	if len(s.ahead) >= mostDuties {
		s.problem = errBudget
	}
	if c.start.Data.Uncertain {
		s.problem = errUncertain
	}
	s.lists = slices.Concat(c.start.Model.LabelSets, [][]syntax.Label{others})
	for _, d := range s.ahead {
		s.lists = append(s.lists, d.labels)
	}
	s.chooseNames(s.lists)
	for _, labels := range c.start.Model.LabelSets {
		s.edges = append(s.edges, s.want(s.ground(labels)))
	}
	s.want(s.ground(others))
	for _, d := range s.ahead {
		s.cases[d] = s.ground(d.labels)
		for _, lits := range s.cases[d] {
			for _, l := range lits {
				s.wantOne(l.Not())
			}
		}
	}
	return s
}

func (s *space) now() *duties { return s.past[len(s.past)-1] }

func (s *space) want(cases [][]lit) [][]lit {
	for _, lits := range cases {
		for _, l := range lits {
			s.wantOne(l)
		}
	}
	return cases
}

func (s *space) wantOne(l lit) {
	s.atom(l).wanted[l&1] = true
	s.deniesSignature = s.deniesSignature || l.Negative() && s.atom(l).kind == signature
}

// chooseNames finds the names that variables range over: those of the labels, those of the data that a variable reads,
// and new ones. A new name stands for every name that occurs nowhere. There are enough of them to name the variables of
// a commit and, apart from those, the variables of a later one.
func (s *space) chooseNames(lists [][]syntax.Label) {
	most := 0
	for _, labels := range lists {
		most = max(most, len(theory.Variables(labels)))
	}
	if most == 0 {
		return
	}
	segments, suffixes := map[string]bool{}, map[string]bool{"": true}
	for _, label := range slices.Concat(lists...) {
		for _, arg := range label.Args {
			s.collectSegments(label, theory.Segments(arg.Text), segments)
		}
		for _, p := range theory.Placeholders(label) {
			suffixes[p.Suffix] = true
		}
	}
	names := map[string]bool{}
	for segment := range segments {
		names[theory.Stem(segment)] = true
	}
	delete(names, "")
	s.names = slices.Sorted(maps.Keys(names))
	for i := 1; len(s.names) < len(names)+2*most; i++ {
		if name := newName(i); !names[name] {
			s.names = append(s.names, name)
		}
	}
	// A run reads best under a name that is someone's, or else a new one.
	isFolder := func(name string) int {
		if segments[name] {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(s.names, func(a, b string) int { return isFolder(a) - isFolder(b) })
	for _, name := range s.names {
		for suffix := range suffixes {
			segments[name+suffix] = true
		}
	}
	s.segments = slices.Sorted(maps.Keys(segments))
}

func newName(number int) string { return fmt.Sprint("new", number) }

func isPlaceholder(segment string) bool {
	return strings.HasPrefix(strings.TrimPrefix(segment, "!"), "$")
}

func (s *space) collectSegments(label syntax.Label, pattern []string, segments map[string]bool) {
	for _, segment := range pattern {
		if !isPlaceholder(segment) {
			segments[segment] = true
		}
	}
	first := slices.IndexFunc(pattern, isPlaceholder)
	if first < 0 || classOf(label).Writes() && len(label.Args) == 1 { // where a commit writes does not depend on the data
		return
	}
	paths := s.start.Data.Paths()
	prefix := "/" + strings.Join(pattern[:first], "/")
	for _, name := range paths {
		if !strings.HasPrefix(name, prefix) {
			continue
		}
		for i, segment := range theory.Segments(name) {
			if i < len(pattern) && isPlaceholder(pattern[i]) {
				segments[segment] = true
			}
		}
	}
}

// ground returns the literals of some labels under each naming of their variables.
func (s *space) ground(labels []syntax.Label) (cases [][]lit) {
	variables := theory.Variables(labels)
	if variables == nil {
		lits := make([]lit, len(labels))
		for i, label := range labels {
			lits[i] = s.literal(label)
		}
		return [][]lit{lits}
	}
	writers := make([]func(theory.Names, []lit) []lit, len(labels))
	for i, label := range labels {
		writers[i] = s.writerOf(label)
	}
	theory.Assignments(variables, func(string) []string { return s.names }, theory.Names{}, func(naming theory.Names) bool {
		var lits []lit
		for _, write := range writers {
			lits = write(naming, lits)
		}
		cases = append(cases, lits)
		s.labelsLeft -= len(lits)
		if s.labelsLeft < 0 {
			s.problem = errTooLarge
		} else if s.ctx.Err() != nil {
			s.problem = errCancelled
		}
		return s.problem == nil
	})
	return cases
}

// writerOf returns a function that appends the literals which a label stands for under a naming.
func (s *space) writerOf(label syntax.Label) func(theory.Names, []lit) []lit {
	segments := func(theory.Placeholder) []string { return s.segments }
	placeholders := theory.Placeholders(label)
	if len(placeholders) != 1 || !placeholders[0].Hole {
		return func(naming theory.Names, lits []lit) []lit {
			theory.Instances(label, naming, segments, func(instance syntax.Label) bool {
				lits = append(lits, s.literal(instance))
				return len(lits) <= s.labelsLeft
			})
			return lits
		}
	}
	// Each naming leaves out one name of the same long list, so that is written out once.
	hole := placeholders[0]
	var fillings []lit
	var stems []string
	for _, segment := range s.segments {
		theory.Instances(label, theory.Names{}, func(theory.Placeholder) []string { return []string{segment} }, func(instance syntax.Label) bool {
			fillings, stems = append(fillings, s.literal(instance)), append(stems, theory.Stem(segment))
			return true
		})
	}
	return func(naming theory.Names, lits []lit) []lit {
		name := naming[hole.Variable]
		lits = slices.Grow(lits, len(fillings))
		for i, l := range fillings {
			if stems[i] != name {
				lits = append(lits, l)
			}
		}
		return lits
	}
}
