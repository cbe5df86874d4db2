package sat

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	gophersat "github.com/crillab/gophersat/solver"
)

const unlimited = 1 << 30

// cnf is a formula in DIMACS numbering: variables count from 1, and a negative number is a negation.
type cnf [][]int

func lit(number int) Lit {
	if number < 0 {
		return Lit(-2 * number).Not()
	}
	return Lit(2 * number)
}

func lits(numbers []int) []Lit {
	var converted []Lit
	for _, number := range numbers {
		converted = append(converted, lit(number))
	}
	return converted
}

func load(variables int, formula cnf) *Solver {
	s := New()
	for range variables {
		s.NewVar()
	}
	for _, clause := range formula {
		s.AddClause(lits(clause)...)
	}
	return s
}

func randomClause(random *rand.Rand, variables, length int) []int {
	clause := random.Perm(variables)[:length]
	for i := range clause {
		clause[i] = (clause[i] + 1) * (1 - 2*random.IntN(2))
	}
	return clause
}

func randomCNF(random *rand.Rand, variables, clauses int) cnf {
	formula := make(cnf, clauses)
	for i := range formula {
		formula[i] = randomClause(random, variables, 3)
	}
	return formula
}

// pigeons says that each of holes+1 pigeons has a hole to itself, which takes exponentially many conflicts to refute.
func pigeons(holes int) (variables int, formula cnf) {
	for pigeon := range holes + 1 {
		var somewhere []int
		for hole := 1; hole <= holes; hole++ {
			somewhere = append(somewhere, pigeon*holes+hole)
			for other := range pigeon {
				formula = append(formula, []int{-(pigeon*holes + hole), -(other*holes + hole)})
			}
		}
		formula = append(formula, somewhere)
	}
	return holes * (holes + 1), formula
}

func oracle(formula cnf, units []int) Status {
	var own cnf // gophersat reorders what it is given
	for _, clause := range formula {
		own = append(own, slices.Clone(clause))
	}
	for _, unit := range units {
		own = append(own, []int{unit})
	}
	if gophersat.New(gophersat.ParseSlice(own)).Solve() == gophersat.Sat {
		return Satisfiable
	}
	return Unsatisfiable
}

// verify checks the answer against gophersat, and the model or the failed assumptions against the formula.
func verify(t *testing.T, s *Solver, formula cnf, assumptions []int) Status {
	t.Helper()
	got := s.Solve(t.Context(), unlimited, lits(assumptions)...)
	if want := oracle(formula, assumptions); got != want {
		t.Fatalf("status %d, want %d, for %v assuming %v", got, want, formula, assumptions)
	}
	if got == Unsatisfiable {
		core := slices.DeleteFunc(slices.Clone(assumptions), func(a int) bool { return !s.Failed(lit(a)) })
		if oracle(formula, core) != Unsatisfiable {
			t.Fatalf("the failed assumptions %v of %v do not refute %v", core, assumptions, formula)
		}
		return got
	}
	for _, clause := range slices.Concat(formula, slices.Collect(slices.Chunk(assumptions, 1))) {
		if !slices.ContainsFunc(lits(clause), s.Value) {
			t.Fatalf("the model falsifies %v of %v assuming %v", clause, formula, assumptions)
		}
	}
	return got
}

func TestAgreesWithGophersatWhileClausesAndAssumptionsChange(t *testing.T) {
	answers := map[Status]int{}
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 1))
		variables := 5 + random.IntN(40)
		formula := randomCNF(random, variables, 3*variables)
		s := load(variables, formula)
		for _, suggestion := range randomClause(random, variables, random.IntN(variables)) {
			s.Suggest(lit(suggestion))
		}
		for range 8 {
			answers[verify(t, s, formula, randomClause(random, variables, random.IntN(5)))]++
			clause := randomClause(random, variables, 1+random.IntN(4))
			formula = append(formula, clause)
			s.AddClause(lits(clause)...)
		}
	}
	if answers[Satisfiable] < 500 || answers[Unsatisfiable] < 500 {
		t.Errorf("the generator is lopsided: %v", answers)
	}
}

func TestAgreesWithGophersatAfterForgettingClauses(t *testing.T) {
	forgot := 0
	for seed := range uint64(20) {
		formula := randomCNF(rand.New(rand.NewPCG(seed, 2)), 110, 469)
		s := load(110, formula)
		s.clauses.limit = 10
		verify(t, s, formula, nil)
		if s.clauses.limit > 10 {
			forgot++
		}
	}
	if forgot < 10 {
		t.Errorf("only %d of the solvers forgot clauses", forgot)
	}
}

func TestDegenerateClauses(t *testing.T) {
	x := lit(1)
	for name, test := range map[string]struct {
		clauses     [][]Lit
		assumptions []Lit
		want        Status
	}{
		"no clause":           {nil, nil, Satisfiable},
		"empty clause":        {[][]Lit{{}}, nil, Unsatisfiable},
		"false":               {[][]Lit{{False}}, nil, Unsatisfiable},
		"true":                {[][]Lit{{True, x}}, []Lit{x.Not(), True}, Satisfiable},
		"tautology":           {[][]Lit{{x, x.Not()}}, []Lit{x}, Satisfiable},
		"repeated literal":    {[][]Lit{{x, x, False}}, []Lit{x.Not()}, Unsatisfiable},
		"opposed assumptions": {nil, []Lit{x, x, x.Not()}, Unsatisfiable},
	} {
		s := load(1, nil)
		for _, clause := range test.clauses {
			s.AddClause(clause...)
		}
		if got := s.Solve(t.Context(), unlimited, test.assumptions...); got != test.want {
			t.Errorf("%s: status %d, want %d", name, got, test.want)
		}
	}
}

func TestUnneededAssumptionIsNotBlamed(t *testing.T) {
	s := load(4, cnf{{-1, 2}, {-2, -3}})
	if s.Solve(t.Context(), unlimited, lit(4), lit(1), lit(3)) != Unsatisfiable {
		t.Fatal("not refuted")
	}
	if s.Failed(lit(4)) || !s.Failed(lit(1)) || !s.Failed(lit(3)) {
		t.Errorf("failed assumptions: %v", s.failed)
	}
}

func TestSpentBudgetIsUnknownAndWorkResumes(t *testing.T) {
	s := load(pigeons(6))
	calls := 1
	for ; s.Solve(t.Context(), 50) == Unknown; calls++ {
		if s.conflicts > 60*calls {
			t.Fatalf("%d conflicts after %d budgets of 50", s.conflicts, calls)
		}
	}
	if calls < 3 || s.Solve(t.Context(), 1) != Unsatisfiable {
		t.Errorf("want a refutation after several calls, got %d calls", calls)
	}
}

// cancelAfter is a context that ends once the solver has met some number of conflicts.
type cancelAfter struct {
	context.Context
	solver    *Solver
	conflicts int
}

func (c cancelAfter) Err() error {
	if c.solver.conflicts >= c.conflicts {
		return context.Canceled
	}
	return nil
}

func TestCancellationIsNoticedWithinAFewConflicts(t *testing.T) {
	s := load(pigeons(14))
	if got := s.Solve(cancelAfter{t.Context(), s, 2500}, unlimited); got != Unknown || s.conflicts > 2600 {
		t.Errorf("status %d after %d conflicts", got, s.conflicts)
	}
}

func TestSolversSideBySideTakeTheSameSteps(t *testing.T) {
	formula := randomCNF(rand.New(rand.NewPCG(7, 3)), 150, 600)
	solvers := make([]*Solver, 4)
	var group sync.WaitGroup
	for i := range solvers {
		solvers[i] = load(150, formula)
		group.Go(func() { solvers[i].Solve(t.Context(), unlimited) })
	}
	group.Wait()
	for _, s := range solvers {
		if s.model == nil || !slices.Equal(s.model, solvers[0].model) || s.conflicts != solvers[0].conflicts {
			t.Fatal("the solvers disagree")
		}
	}
}
