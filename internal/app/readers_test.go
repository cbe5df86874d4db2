package app

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/synthls/synthls/internal/ide"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/internal/ide/modality"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/syntax"
)

func pick[T any](r *rand.Rand, items ...T) T { return items[r.IntN(len(items))] }

func randomLabels(r *rand.Rand) string {
	return pick(r, "+", "-") + pick(r, "PAY", "SHIP") + pick(r, "", " +OK", " -OK")
}

func randomRules(r *rand.Rand) (model string, rules []string) {
	model = "model M {\n  initial q0\n  q0 -> q1 [+OPEN -PAY]\n"
	for range 1 + r.IntN(4) {
		model += fmt.Sprintf("  q%d -> q%d [%s]\n", r.IntN(2), r.IntN(3), randomLabels(r))
	}
	for i := range 1 + r.IntN(5) {
		formula := pick(r, "always([%s] false)", "eventually(<%s> true)", "always([%s] [+PAY] false)", "<%s> nowhere")
		rules = append(rules, fmt.Sprintf("rule r%d { formula { "+formula+" } }\n", i, randomLabels(r)))
	}
	return model + "}\n", rules
}

// scatter deals rules among files and folders, in any of the spellings that make up a contract.
func scatter(r *rand.Rand, model string, rules []string) (files map[string]string, modelName string) {
	modelName = pick(r, "model/", "Models/") + pick(r, "default", "vault", "a") + pick(r, ".modality", ".MODALITY")
	files = map[string]string{modelName: model}
	folder := pick(r, "rules/", "Rules/")
	for _, rule := range rules {
		files[folder+pick(r, "", "", "deep/", "deep/er/", "model/")+pick(r, "a", "b", "vault")+pick(r, ".modality", ".Modality")] += rule
	}
	return files, modelName
}

// verdicts maps the names of rules to "holds", "fails" or "undecided".
type verdicts map[string]string

// from notes each match of a pattern whose groups are a rule and its verdict.
func (v verdicts) from(pattern, text string) verdicts {
	for _, found := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		v[found[1]] = found[2]
	}
	return v
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestAllReadersAgreeHoweverRulesAreFiled(t *testing.T) {
	const complaint = `(r\d) (?:is )?(fails|undecided) on model`
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 11))
		model, rules := randomRules(r)
		whole, _ := syntax.Parse(model + strings.Join(rules, ""))
		want, allHold := verdicts{}, verdicts{}
		for _, result := range check.Model(t.Context(), whole.Models[0], whole.Formulas, check.Standard, check.Options{}) {
			want[result.Formula.Title()], allHold[result.Formula.Title()] = result.Verdict.String(), "holds"
		}

		files, modelName := scatter(r, model, rules)
		a := must(Open(t.TempDir(), Options{DataDirectory: t.TempDir()}))
		for name, content := range files {
			must(0, os.MkdirAll(filepath.Dir(a.Absolute(name)), 0o755))
			must(0, os.WriteFile(a.Absolute(name), []byte(content), 0o644))
		}
		got := map[string]verdicts{"editor": {}, "model check": {}}

		for name := range files {
			snapshot := a.savedFiles()
			doc := feature.Document{File: must(snapshot.File(a.Absolute(name))), Snapshot: snapshot}
			for _, lens := range modality.New().Lenses(t.Context(), doc) {
				got["editor"].from(`^(r\d) . (\w+) on `, lens.Range.In(doc.Text)+" "+lens.Title)
			}
		}
		got["check"] = maps.Clone(allHold).from(complaint, fmt.Sprint(must(ide.Check(t.Context(), a.savedFiles(), []string{a.Root}))))
		for _, result := range must(a.CheckModel(t.Context(), ReviewRequest{Snapshot: a.savedFiles()}, a.Root, "")).Results {
			got["model check"][result.Rule] = result.Verdict.String()
		}
		must(a.ReviewBundle(t.Context(), BundleRequest{Path: a.Absolute(modelName), Whole: true, Snapshot: a.savedFiles}))
		got["bundle"] = verdicts{}.from("(?m)^- `(r\\d)` \\**(?:is )?(\\w+)", must(workspace.ReadFile(a.Absolute("review/contract.md"))))

		for reader, verdicts := range got {
			if !maps.Equal(verdicts, want) {
				t.Errorf("seed %d: the %s says %v, want %v, of %q", seed, reader, verdicts, want, files)
			}
		}
		must(0, a.Close())
	}
}
