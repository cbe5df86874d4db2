package analysis_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/modality/analysis"
	"github.com/synthls/synthls/modality/check"
)

// contractOf takes pairs of a name and a text.
func contractOf(files ...string) (contract analysis.Contract) {
	for pair := range slices.Chunk(files, 2) {
		folder, stem, _ := strings.Cut(pair[0], "/")
		file := analysis.Parse(analysis.Identity{Name: pair[0] + ".modality", Path: pair[0], Stem: stem, PostedAs: "/" + pair[0] + ".modality"}, pair[1])
		if folder == "model" {
			contract.ModelFiles = append(contract.ModelFiles, file)
		} else {
			contract.RuleFiles = append(contract.RuleFiles, file)
		}
	}
	return contract
}

func analyze(t testing.TB, earlier *analysis.Analysis, contract analysis.Contract) *analysis.Analysis {
	t.Helper()
	a, err := earlier.Update(t.Context(), contract, analysis.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func allFindings(t testing.TB, a *analysis.Analysis) (findings []diag.Diagnostic) {
	for _, file := range a.Files() {
		findings = append(findings, a.Findings(t.Context(), analysis.WhileTyping, file)...)
	}
	return findings
}

func ExampleAnalyze() {
	model := analysis.Parse(analysis.Identity{Name: "model/vault.modality", Stem: "vault"}, "model Vault { a -> a [+PAY] }")
	rules := analysis.Parse(analysis.Identity{Name: "rules/frozen.modality", Stem: "frozen"},
		"export default rule { formula { always([+PAY] false) } }")
	contract := analysis.Contract{RuleFiles: []*analysis.File{rules}, ModelFiles: []*analysis.File{model}}
	a, _ := analysis.Analyze(context.Background(), contract, analysis.Options{}) // it fails only if the context ends
	for _, v := range a.Verdicts {
		fmt.Println(v.Rule.Title, v.Verdict, "on", v.Model.Title())
	}
	// Output: frozen fails on Vault
}

func TestPairing(t *testing.T) {
	const rule = "rule r { formula { true } }"
	model := func(name string) string { return "model " + name + " { a -> a [+PAY] }" }
	for _, c := range []struct {
		want  string
		files []string
	}{
		{"Own X Default", []string{"rules/x", model("Own") + rule, "model/default", model("Default"), "model/x", model("X"), "model/y", model("Y")}},
		{"X", []string{"rules/deep/x", rule, "model/x", model("X"), "model/y", model("Y")}},
		{"Y", []string{"rules/x", rule, "model/y", model("Y")}},
		{"Own", []string{"rules/x", model("Own") + rule, "model/y", model("Y")}},
		{"Own", []string{"rules/x", model("Own") + "formula query { true }", "model/default", model("Default")}},
		{"error modality/no-model", []string{"rules/x", rule, "model/y", model("Y"), "model/z", model("Z")}},
		{"info modality/no-model", []string{"rules/x", rule}},
		{"error modality/undecided", []string{"rules/x", rule, "model/default", "// to do"}},
	} {
		a := analyze(t, nil, contractOf(c.files...))
		var got []string
		for _, v := range a.Verdicts {
			got = append(got, v.Model.Title())
		}
		for _, gap := range a.About(t.Context(), analysis.Coverage) {
			if gap.Code != "modality/unchecked" {
				got = append(got, gap.Severity.String(), gap.Code)
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%q: got %q, want %s", c.files, got, c.want)
		}
	}
}

// Rules and the model share a file, so every edit moves what comes after it.
func TestUpdateSaysWhatAFreshAnalysisSays(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	pieces := [][]string{
		{"", " ", "\n", "// note\n", "rule first { formula { [+PAY] false } }", "rule first { formula { [+PAY] } "},
		{"model M {\n a -> b [+OPEN]\n b -> b [+PAY]\n}", "model M {\n a -> b [+OPEN -PAY]\n b -> b [-PAY]\n}", "model M { a -> "},
		{"", "  ", "\n\n"},
		{"rule r { formula { always([+PAY] false) } }", "rule r { starting_at $PARENT formula { always([+OPEN] false) } }"},
		{"", " rule s { formula { eventually(nowhere) } formula { always(<+OPEN> true) } }"},
	}
	chosen := make([]string, len(pieces))
	var a *analysis.Analysis
	for range 500 {
		i := r.IntN(len(pieces))
		chosen[i] = pieces[i][r.IntN(len(pieces[i]))]
		contract := contractOf("rules/all", strings.Join(chosen, ""))
		a = analyze(t, a, contract)
		if diff := cmp.Diff(allFindings(t, analyze(t, nil, contract)), allFindings(t, a)); diff != "" {
			t.Fatalf("%q:\n%s", chosen, diff)
		}
	}
}

func TestUpdateKeepsTheGraphAndNothingCancelled(t *testing.T) {
	const model = "model M { a -> a [+PAY] }"
	first := analyze(t, nil, contractOf("rules/all", model+"rule r { formula { true } }"))
	edited := contractOf("rules/all", model+"rule r { formula { false } }")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if a, err := first.Update(cancelled, edited, analysis.Options{}); a != nil || err == nil {
		t.Fatalf("a cancelled analysis gave %v, %v", a, err)
	}
	second := analyze(t, first, edited)
	if v := second.Verdicts[0]; v.Verdict != check.Fails || second.Graph(v.Model) != first.Graph(first.Verdicts[0].Model) {
		t.Errorf("the verdict is %s, or the graph was built again", v.Verdict)
	}
	if analyze(t, second, edited) != second {
		t.Error("the same files were analysed again")
	}
}

func chain(states, rules int) analysis.Contract {
	var model, written strings.Builder
	for i := range states {
		fmt.Fprintf(&model, "s%d -> s%d [-PAY]\n", i, i+1)
	}
	for i := range rules {
		fmt.Fprintf(&written, "rule r%d { formula { always([+PAY -OK%[1]d] false) } }\n", i)
	}
	return contractOf("model/default", fmt.Sprintf("model M {\n%ss%d -> s0 }", &model, states), "rules/all", written.String())
}

func TestTracesAndFindingsAreBounded(t *testing.T) {
	a := analyze(t, nil, chain(300, 1200))
	steps := 0
	for _, v := range a.Verdicts {
		steps += len(v.Steps)
		if v.TraceLength() != 301 {
			t.Fatalf("%s has a trace of %d steps", v.Rule.Title, v.TraceLength())
		}
	}
	if first := a.Verdicts[0].Steps; len(first) != 100 || first[50].Number != 252 || steps != 21_000 {
		t.Errorf("the first trace shows %d steps, and all show %d", len(first), steps)
	}
	findings := a.Findings(t.Context(), analysis.WhileTyping, a.RuleFiles[0])
	if last := findings[len(findings)-1].Message; len(findings) != 1000 || !strings.Contains(last, "200 more") {
		t.Errorf("%d findings, ending in %q", len(findings), last)
	}
}

func TestTooLargeAContractIsRefused(t *testing.T) {
	a := analyze(t, nil, chain(10_000, 5000))
	if len(a.Verdicts) > 0 || !strings.Contains(a.TooLarge, "50005000, and the limit is 50000000") {
		t.Errorf("%d verdicts; %q", len(a.Verdicts), a.TooLarge)
	}
	for _, file := range a.Files() {
		if !diag.HasErrors(a.Findings(t.Context(), analysis.WhileTyping, file)) {
			t.Errorf("%s passes", file.Name)
		}
	}
}

// BenchmarkGrowth reports the cost of ten times the rules, and of ten times the edges, when every rule fails.
func BenchmarkGrowth(b *testing.B) {
	cost := func(contract analysis.Contract) float64 {
		start := time.Now()
		allFindings(b, analyze(b, nil, contract))
		return float64(time.Since(start))
	}
	base, rules, edges := chain(1000, 30), chain(1000, 300), chain(10_000, 30)
	var totals [3]float64
	for b.Loop() {
		totals = [3]float64{totals[0] + cost(base), totals[1] + cost(rules), totals[2] + cost(edges)}
	}
	b.ReportMetric(totals[1]/totals[0], "x/10x-rules")
	b.ReportMetric(totals[2]/totals[0], "x/10x-edges")
}
