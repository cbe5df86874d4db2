package theory_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/syntax"
)

// commit is a concrete commit on a concrete state, against which predicates are evaluated from their definitions.
type commit struct {
	actions []action
	stored  map[string]string
	keys    map[string]bool // the stored keys, and whether each signed
}

type action struct{ method, path, value string }

var (
	dataPaths = []string{"/a", "/a/x", "/a/y", "/ax"}
	keyPaths  = []string{"/d/x.id", "/d/y.id", "/d/e/z.id", "/dx.id"}
	values    = []string{"true", "false", "0", "1", "1.5", "2", "3"}
)

func pick[T any](random *rand.Rand, items ...T) T { return items[random.IntN(len(items))] }

func randomCommit(random *rand.Rand) commit {
	c := commit{stored: map[string]string{}, keys: map[string]bool{}}
	for range random.IntN(4) {
		c.actions = append(c.actions,
			action{pick(random, "POST", "POST", "REPOST"), pick(random, dataPaths...), pick(random, "1", "2")})
	}
	for range 3 {
		c.stored[pick(random, dataPaths...)] = pick(random, values...)
		c.keys[pick(random, keyPaths...)] = pick(random, true, false)
	}
	return c
}

func within(path, folder string) bool {
	return path == folder || strings.HasPrefix(path, strings.TrimSuffix(folder, "/")+"/")
}

func (c commit) value(arg syntax.Arg) (string, bool) {
	if arg.Kind != syntax.PathArg {
		return arg.Text, true
	}
	value, exists := c.stored[arg.Text]
	return value, exists
}

func (c commit) satisfies(label syntax.Label) bool {
	args := label.Args
	some := func(test func(action) bool) bool { return slices.ContainsFunc(c.actions, test) }
	switch name := label.Name.Text; name {
	case "POST":
		return some(func(a action) bool { return a.method == name })
	case "modifies", "post_to_path":
		return some(func(a action) bool { return within(a.path, args[0].Text) && (name == "modifies" || a.method == "POST") })
	case "sets":
		value, exists := c.value(args[1])
		posts := func(a action) bool { return a.method == "POST" && a.path == args[0].Text }
		return exists && some(posts) && !some(func(a action) bool { return posts(a) && a.value != value })
	case "text_eq":
		stored, exists := c.value(args[0])
		other, otherExists := c.value(args[1])
		return exists && otherExists && stored == other
	case "bool_true", "bool_false":
		return "bool_"+c.stored[args[0].Text] == name
	case "signed_by":
		return c.keys[args[0].Text]
	case "any_signed", "all_signed", "threshold":
		return c.signed(name, args)
	}
	return c.compares(label)
}

func (c commit) signed(name string, args []syntax.Arg) bool {
	signed, stored := 0, 0
	for path, did := range c.keys {
		if within(path, args[len(args)-1].Text) {
			stored++
			if did {
				signed++
			}
		}
	}
	needed, _ := strconv.Atoi(args[0].Text)
	return signed >= map[string]int{"any_signed": 1, "all_signed": max(stored, 1), "threshold": needed}[name]
}

func (c commit) compares(label syntax.Label) bool {
	var n []float64
	for _, arg := range label.Args {
		value, _ := c.value(arg)
		number, err := strconv.ParseFloat(value, 64)
		if err != nil {
			return false
		}
		n = append(n, number)
	}
	return map[string]bool{
		"num_eq": n[0] == n[1], "num_gt": n[0] > n[1], "num_gte": n[0] >= n[1], "num_lt": n[0] < n[1],
		"num_lte": n[0] <= n[1], "amount_in_range": n[1] <= n[0] && n[0] <= n[len(n)-1],
	}[label.Name.Text]
}

func vocabulary(t *testing.T) *theory.Table {
	table := theory.New(theory.Standard)
	add := func(template string, fillers ...string) {
		for _, filler := range fillers {
			table.Literals(labels(t, strings.ReplaceAll(template, "?", filler)))
		}
	}
	add("+POST +modifies(/) +amount_in_range(/a, ?)", "1, 2", "2, 1", "1, /ax")
	add(`+modifies(?) +post_to_path(?) +sets(?, 1) +sets(?, "2") +sets(?, /ax)`, dataPaths...)
	add("+text_eq(?, 1) +text_eq(?, 2) +text_eq(?, /ax) +bool_true(?) +bool_false(?)", dataPaths...)
	add("+num_?(/a, 1) +num_?(/a, 2) +num_?(/a, /ax) +num_?(/ax, 1)", "eq", "gt", "gte", "lt", "lte")
	add("+signed_by(?)", keyPaths...)
	add("+any_signed(?) +all_signed(?) +threshold(0, ?) +threshold(2, ?)", "/", "/d", "/d/", "/d/e")
	return table
}

func TestEveryClauseHoldsOfConcreteCommits(t *testing.T) {
	table, random := vocabulary(t), rand.New(rand.NewPCG(1, 1))
	clauses := table.Clauses()
	needed := make([][2]bool, len(clauses)) // whether each half was ever false
	for range 3000 {
		c := randomCommit(random)
		isTrue := make([]bool, 2*table.Len())
		for atom := range table.Len() {
			lit := theory.Positive(atom)
			isTrue[lit] = c.satisfies(table.Label(lit))
			isTrue[lit.Not()] = !isTrue[lit]
		}
		for i, clause := range clauses {
			if !isTrue[clause[0]] && !isTrue[clause[1]] {
				t.Fatalf("%+v has neither %s nor %s", c, table.Label(clause[0]), table.Label(clause[1]))
			}
			needed[i][0], needed[i][1] = needed[i][0] || !isTrue[clause[0]], needed[i][1] || !isTrue[clause[1]]
		}
	}
	exercised := len(slices.DeleteFunc(needed, func(halves [2]bool) bool { return !halves[0] || !halves[1] }))
	if exercised < 150 {
		t.Errorf("the commits put only %d of %d clauses to the test", exercised, len(clauses))
	}
}

// Checking labels in pairs is complete only if no conflict needs a third literal to be seen.
func TestClausesAreClosedUnderResolution(t *testing.T) {
	table := vocabulary(t)
	clauses := table.Clauses()
	for _, clause := range clauses {
		clauses = append(clauses, [2]theory.Lit{clause[1], clause[0]})
	}
	for _, first := range clauses {
		for _, second := range clauses {
			a, b := first[0].Not(), second[1].Not()
			if first[1] == second[0].Not() && table.Consistent([]theory.Lit{a, b}) {
				t.Fatalf("%s and %s conflict only by way of %s", table.Label(a), table.Label(b), table.Label(first[1]))
			}
		}
	}
}
