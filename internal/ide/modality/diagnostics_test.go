package modality_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/internal/ide/modality"
	"github.com/synthls/synthls/internal/workspace"
)

// typed makes source the buffer of path, as a keystroke does.
func typed(space *workspace.Workspace, path, source string) feature.Document {
	file := &workspace.File{Path: path, Text: source}
	space.SetBuffer(file)
	return feature.Document{File: file, Snapshot: space.Snapshot()}
}

func TestVerdictsOnEveryPrefixOfTheExamples(t *testing.T) {
	examples, _ := filepath.Abs("../../../examples")
	paths, _ := filepath.Glob(filepath.Join(examples, "*", "*", "*.modality"))
	if len(paths) < 2 {
		t.Fatalf("found only %v", paths)
	}
	language := modality.New()
	for _, path := range paths {
		whole, err := workspace.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for end := range whole {
			prefix := whole[:end]
			doc := typed(&workspace.Workspace{}, path, prefix)
			findings := language.Diagnostics(t.Context(), doc)
			_, err := language.Format(t.Context(), doc)
			if open := strings.Count(prefix, "{") > strings.Count(prefix, "}"); open && (err == nil || !diag.HasErrors(findings)) {
				t.Fatalf("an open block goes unnoticed in %q", prefix)
			}
			for _, finding := range findings {
				if at := finding.Range; at.Start < 0 || at.End < at.Start || end < at.End {
					t.Fatalf("%+v lies outside %q", finding, prefix)
				}
			}
			if lenses, hints := language.Lenses(t.Context(), doc), language.Hints(t.Context(), doc); len(hints) > len(lenses) {
				t.Fatalf("%d hints but %d lenses in %q", len(hints), len(lenses), prefix)
			}
		}
	}
}

func TestBareSourceLineCostsOneError(t *testing.T) {
	for _, fact := range []string{"+sets(/posts/{post_id}/body)", "reviewers agree"} {
		source := "model M { a -> a [-POST] }\nrule quiet {\nSource fact: " + fact + "\nformula { always([+POST] false) } }"
		doc := typed(&workspace.Workspace{}, filepath.Join(t.TempDir(), "bare.modality"), source)
		findings := slices.DeleteFunc(modality.New().Diagnostics(t.Context(), doc),
			func(d diag.Diagnostic) bool { return d.Severity == diag.Hint })
		if len(findings) != 1 || findings[0].Range.In(source) != "Source fact: "+fact || len(findings[0].Fixes) != 1 {
			t.Errorf("findings = %+v", findings)
		}
		if hints := modality.New().Hints(t.Context(), doc); len(hints) != 1 || hints[0].Label != "✓ holds" {
			t.Errorf("hints = %+v", hints)
		}
	}
}

// BenchmarkKeystroke measures from a new text of 10,000 edges to its diagnostics, in 16 ms frames at the median.
func BenchmarkKeystroke(b *testing.B) {
	const states = 5000
	var model strings.Builder
	for i := range states {
		fmt.Fprintf(&model, "  s%d -> s%d [+POST +signed_by(/users/reviewer.id) -DONE]\n", i, (i+1)%states)
		fmt.Fprintf(&model, "  s%d -> s%d [-POST +signed_by(/users/u%d.id)]\n", i, (i+3)%states, i%50)
	}
	const rules = `rule reviewed { formula { always([+POST -signed_by(/users/reviewer.id)] false) } }
		rule live { formula { always(eventually(<+DONE> true)) } }`
	for _, c := range [][2]string{{"holds", ""}, {"fails", "s4000 -> s0 [+POST]"}} {
		b.Run(c[0], func(b *testing.B) {
			source := "model Large {\n" + model.String() + c[1] + "}\n" + rules
			space, path := &workspace.Workspace{}, filepath.Join(b.TempDir(), "large.modality")
			var times []time.Duration
			for b.Loop() {
				start := time.Now()
				findings := modality.New().Diagnostics(b.Context(), typed(space, path, source))
				times = append(times, time.Since(start))
				if diag.HasErrors(findings) != (c[1] != "") {
					b.Fatal(findings)
				}
			}
			slices.Sort(times)
			b.ReportMetric(float64(times[len(times)/2])/float64(16*time.Millisecond), "frames/keystroke")
		})
	}
}

// BenchmarkContract has 100 rules on a model of 10,000 edges, with both files open. It measures from an edit to the
// diagnostics of both.
func BenchmarkContract(b *testing.B) {
	const states = 5000
	var model, rules strings.Builder
	for i := range states {
		fmt.Fprintf(&model, "  s%d -> s%d [+PAY +signed_by(/users/reviewer.id) -DONE]\n", i, (i+1)%states)
		fmt.Fprintf(&model, "  s%d -> s%d [-PAY +signed_by(/users/u%d.id)]\n", i, (i+3)%states, i%50)
	}
	for i := range 50 {
		fmt.Fprintf(&rules, "rule safe%d { formula { always([+PAY +A%[1]d -signed_by(/users/reviewer.id)] false) } }\n", i)
		fmt.Fprintf(&rules, "rule live%d { formula { always(eventually(<+DONE +signed_by(/users/u%[1]d.id)> true)) } }\n", i)
	}
	folder := b.TempDir()
	modelPath, rulesPath := filepath.Join(folder, "model", "default.modality"), filepath.Join(folder, "rules", "all.modality")
	edit := func(space *workspace.Workspace, path, source string) time.Duration {
		start := time.Now()
		snapshot := typed(space, path, source).Snapshot
		for _, file := range snapshot.Buffers() {
			if findings := modality.New().Diagnostics(b.Context(), feature.Document{File: file, Snapshot: snapshot}); diag.HasErrors(findings) {
				b.Fatal(findings)
			}
		}
		return time.Since(start)
	}
	var first, ruleEdit, modelEdit time.Duration
	for b.Loop() {
		space := &workspace.Workspace{}
		typed(space, rulesPath, rules.String())
		first += edit(space, modelPath, "model Large {\n"+model.String()+"}")
		ruleEdit += edit(space, rulesPath, strings.Replace(rules.String(), "+A25", "+A25B", 1))
		modelEdit += edit(space, modelPath, "model Large {\n"+model.String()+"s1 -> s0 [-PAY] }")
	}
	b.ReportMetric(float64(ruleEdit)/float64(b.N)/float64(16*time.Millisecond), "frames/rule-edit")
	b.ReportMetric(float64(ruleEdit)/float64(first), "rule-edit/first")
	b.ReportMetric(float64(modelEdit)/float64(b.N)/float64(time.Millisecond), "ms/model-edit")
}
