package theory_test

import (
	"slices"
	"strings"
	"testing"

	concrete "github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/internal/random"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/syntax"
)

// oddAtoms have arguments that are missing, spare, of the wrong kind, or spelt in an unusual way.
const oddAtoms = `+signed_by("/m/a.id/") +signed_by("m/a.id") +signed_by(/d/s.text) +signed_by(/m/a.id, spare) +signed_by +any_signed("/m/")
	+any_signed(/) +all_signed(/) +threshold(0, /) +threshold(1, /) +threshold(-1, /m) +threshold(1.0, /m) +threshold("1", /m)
	+threshold("+1", /m) +threshold(01, /m) +threshold(/m, 1) +threshold(1, "m") +threshold(9999999999, /m) +threshold(/z.num, /m)
	+modifies(/) +post_to_path(/) +state_exists(/) +modifies("/d/") +modifies(d) +modifies("") +post_to_path("d/") +state_exists("z.num/")
	+sets("/z.num/", 1) +sets(/z.num, 1.0) +sets(/t.text, /t.text) +post_to(/z.num, 1) +sets(/z.num) +sets(/z.num, 1, 2)
	+sets_from(/z.num, "d/y.num") +posts_own_key("/m/a.id/") +posts_own_key(/t.text) +bool_true(/z.num) +bool_false("d/f.bool")
	+num_eq(/z.num, 3/2) +num_eq(/z.num, "2e0") +num_eq(/z.num, "1") +num_eq(/z.num, 01) +num_gt(1, /z.num) +num_lt(/t.text, 2)
	+num_lte(/z.num, /t.text) +num_lte(/z.num, "/z.num/") +num_gte(/z.num, /z.num) +num_lt("z.num", 2) +num_lt(/z.num, 2, 0)
	+amount_in_range(/z.num, 0) +amount_in_range(/z.num, a, 2) +text_eq(/z.num, "1") +text_eq(/t.text, /z.num) +text_eq(/t.text, "/t.text/")
	+text_contains(/t.text, "/t") +text_contains(/j.json, "a") +has_property(/j.json, "") +has_property(/t.text, "a")
	+keeps_product(/z.num, /z.num, 0.5) +keeps_product("z.num", /z.num) +keeps_product(/z.num, /z.num, /d/x.num) +keeps_product_per_share(/z.num, /z.num, /d/x.num)
	+POST(/z.num) +post +unheard_of(/z.num) +before(/z.datetime) +timestamp_valid +oracle_attests(/m/a.id, "sent") +sent_eq("gold", 1)`

// encounter is a random commit on random data, with every atom in the sign that it has there.
type encounter struct {
	random.Writer
	concrete.Commit
	data  *concrete.Data
	table *theory.Table
	met   []theory.Lit
}

func encounters(t *testing.T, count uint64, visit func(*encounter)) {
	table := theory.New(theory.Network)
	atoms := labels(t, "+"+strings.Join(slices.Concat(random.Atoms()...), " +")+" "+oddAtoms)
	lits := table.Literals(atoms)
	for seed := range count {
		e := &encounter{Writer: random.New(seed), data: &concrete.Data{}, table: table.Extend()}
		setup := e.Setup()
		e.data = e.data.After(&setup)
		e.Commit = e.Writer.Commit(3)
		for i, lit := range lits {
			if !e.Satisfies(atoms[i], e.data) {
				lit = lit.Not()
			}
			e.met = append(e.met, lit)
		}
		visit(e)
		if t.Failed() {
			t.Fatalf("seed %d: %+v after %+v", seed, e.Commit, setup.Body)
		}
	}
}

func (e *encounter) some(count int) (lits []theory.Lit) {
	for range count {
		lits = append(lits, e.met[e.IntN(len(e.met))])
	}
	return lits
}

func (e *encounter) labels(lits []theory.Lit) (labels []syntax.Label) {
	for _, lit := range lits {
		labels = append(labels, e.table.Label(lit))
	}
	return labels
}

// facts returns what the validator knows of the data, for the paths that the atoms read.
func (e *encounter) facts() (facts []theory.Lit) {
	for _, lit := range e.met {
		for _, path := range e.table.Mentions(lit) {
			value, present := e.data.Read(path)
			if fact, known := e.table.Stored(path, value, present); known {
				facts = append(facts, fact)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(facts)))
}

func TestLabelsThatACommitMeetsAreNeverImpossible(t *testing.T) {
	signsSeen := map[theory.Lit]bool{}
	encounters(t, 1500, func(e *encounter) {
		for _, lit := range e.met {
			signsSeen[lit] = true
		}
		for _, lits := range [][]theory.Lit{e.met, slices.Concat(e.met, e.facts()), e.some(4), e.some(30)} {
			if !e.table.Consistent(lits) {
				t.Errorf("called impossible: %s", syntax.LabelText(e.labels(e.table.Clash(lits))))
			} else if half := len(lits) / 2; !e.table.Compatible(lits[:half], lits[half:]) {
				t.Errorf("called incompatible: %s", syntax.LabelText(e.labels(lits)))
			}
		}
	})
	table := theory.New(theory.Network)
	for _, lit := range table.Literals(labels(t, "+"+strings.Join(slices.Concat(random.Atoms()...), " +"))) {
		for _, lit := range []theory.Lit{lit, lit.Not()} {
			if name := table.Label(lit).Name.Text; !signsSeen[lit] && table.Consistent([]theory.Lit{lit}) && name != "MODEL" && name != "RULE" {
				t.Errorf("no commit met %s", table.Label(lit))
			}
		}
	}
}

func TestLabelsThatACommitMeetsHaveNoObstacle(t *testing.T) {
	encounters(t, 1000, func(e *encounter) {
		labels := e.labels(e.some(40))
		if obstacle := concrete.Obstacle(labels, e.data); obstacle != nil {
			t.Errorf("%s is said to be in the way of %s", obstacle, syntax.LabelText(labels))
		}
		unsigned := concrete.Commit{Body: e.Body, Unsigned: true}
		if missed, _ := unsigned.Misses(labels, e.data); missed != nil {
			t.Errorf("before it is signed, the commit is said to miss %s", syntax.LabelText(missed))
		}
	})
}

func TestTheFactsAboutLabelsSayAllThatTheOthersDo(t *testing.T) {
	clashes := 0
	encounters(t, 1000, func(e *encounter) {
		all := e.facts()
		facts := e.table.NewFactSpace(all).Of(all)
		for range 20 {
			labels := e.some(3)
			labels[0], labels[1] = labels[0].Not(), labels[1].Not()
			want := e.table.Consistent(slices.Concat(labels, all))
			if got := e.table.Consistent(e.table.About(labels, facts, labels)); got != want {
				t.Errorf("%s can be true: %t, but with all the facts: %t", syntax.LabelText(e.labels(labels)), got, want)
			} else if !want && e.table.Consistent(labels) {
				clashes++
			}
		}
	})
	if clashes < 1000 {
		t.Errorf("only %d clashes came from facts", clashes)
	}
}

func TestCarriedFactsAreTrueAfterTheCommit(t *testing.T) {
	carried := 0
	encounters(t, 1000, func(e *encounter) {
		before, carriers := e.facts(), e.table.Carriers(e.met)
		space := e.table.NewFactSpace(slices.Concat(before, e.table.Gives(e.met)))
		facts := space.After(space.Of(before), carriers).Lits()
		e.data = e.data.After(&e.Commit)
		after := e.facts()
		for _, fact := range facts {
			carried++
			if !slices.Contains(after, fact) && !e.Satisfies(e.table.Label(fact), e.data) {
				t.Errorf("%s is carried, and false", e.table.Label(fact))
			}
		}
	})
	if carried < 10_000 {
		t.Errorf("only %d facts were carried", carried)
	}
}
