package witness

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/syntax"
)

// patient is a budget that no test reaches, however slow the machine.
const patient = time.Hour

func parse(t testing.TB, text string) *syntax.File {
	t.Helper()
	file, findings := syntax.Parse(text)
	if len(findings) > 0 {
		t.Fatalf("%s in:\n%s", findings[0].Message, text)
	}
	return file
}

// rulesOf names the formulas r1, r2, and so on.
func rulesOf(t testing.TB, formulas ...string) []*syntax.Formula {
	t.Helper()
	var text strings.Builder
	for i, formula := range formulas {
		fmt.Fprintf(&text, "rule r%d { formula { %s } }\n", i+1, formula)
	}
	return parse(t, text.String()).Formulas
}

func problemOf(t *testing.T, rules []*syntax.Formula) *problem {
	t.Helper()
	p := newProblem(check.Standard)
	for _, rule := range rules {
		if err := p.add(rule); err != nil {
			t.Fatal(err)
		}
	}
	return p
}

func searchWithin(t testing.TB, maxStates int, rules []*syntax.Formula) *Result {
	t.Helper()
	result, err := Search(t.Context(), rules, Options{MaxStates: maxStates, Budget: patient})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func names(formulas []*syntax.Formula) string {
	var list []string
	for _, formula := range formulas {
		list = append(list, formula.Title())
	}
	return strings.Join(list, " ")
}

func corpusFile(t testing.TB, name string) string {
	t.Helper()
	corpus := os.Getenv("SYNTHLS_CORPUS")
	if corpus == "" {
		t.Skip("SYNTHLS_CORPUS is not set")
	}
	text, err := os.ReadFile(filepath.Join(corpus, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// counter returns rules whose smallest witness counts through 2^width states. A bit is set where its move is possible.
func counter(width int) []string {
	rules := []string{"always(<> true)"}
	carry := "true"
	for i := range width {
		set, unset := fmt.Sprintf("<+BIT%d> true", i), fmt.Sprintf("[+BIT%d] false", i)
		flips := fmt.Sprintf("(%[1]s & [] %[2]s | %[2]s & [] %[1]s)", set, unset)
		stays := fmt.Sprintf("(%[1]s & [] %[1]s | %[2]s & [] %[2]s)", set, unset)
		rules = append(rules, fmt.Sprintf("%s & always((%s) & %s | !(%[2]s) & %[4]s)", unset, carry, flips, stays))
		carry += " & " + set
	}
	return rules
}

// pipeline returns rules that force so many different steps in a row, and so as many states.
func pipeline(steps int) []string {
	rules := []string{"[<+STEP0>] true"}
	for i := 1; i < steps; i++ {
		var alone []string
		for earlier := range i {
			alone = append(alone, fmt.Sprintf("[+STEP%d +STEP%d] false", earlier, i))
		}
		rules = append(rules, fmt.Sprintf("always([+STEP%d] [<+STEP%d>] true & %s)", i-1, i, strings.Join(alone, " & ")))
	}
	return rules
}

// signatures returns rules that give each of so many moves a signer.
func signatures(moves int) []string {
	rules := make([]string, moves)
	for i := range rules {
		rules[i] = fmt.Sprintf("always([+MOVE%d -signed_by(/users/u%[1]d.id)] false)", i)
	}
	return rules
}

// pigeons returns rules that need more different successors than there are states. Refuting them takes for ever.
func pigeons(count int) []string {
	var rules []string
	for i := range count {
		parts := []string{fmt.Sprintf("<+P%d> true", i)}
		for other := range i {
			parts = append(parts, fmt.Sprintf("[+P%d] false", other))
		}
		rules = append(rules, "eventually("+strings.Join(parts, " & ")+")")
	}
	return rules
}

// recurring is a conflict that no comparison of subformulas reveals, among rules that have no part in it.
var recurring = []string{
	"always([+POST -signed_by(/clerk.id)] false)",
	"gfp(X, lfp(Y, <+PAY +SHIP> X | <> Y))",
	"eventually(<+REFUND> true) & always(eventually(<+AUDIT> true))",
	"lfp(X, gfp(Y, [+PAY] X & [-PAY] Y))",
	"always(<+REFUND> true -> next(<+POST> true))",
}
