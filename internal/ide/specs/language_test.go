package specs

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/git"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/schema"
	"github.com/synthls/synthls/schema/jsondoc"
	"github.com/synthls/synthls/synth/spec"
)

func document(root, name, content string) feature.Document {
	w := &workspace.Workspace{FixedRoot: root}
	return feature.Document{File: &workspace.File{Path: filepath.Join(root, name), Text: content}, Snapshot: w.Snapshot()}
}

func freshSpec() string {
	content, _ := newSpec.render()
	return content
}

func TestWhichFilesAreServed(t *testing.T) {
	utf16 := "\xff\xfe" + strings.Join(strings.Split(freshSpec(), ""), "\x00") + "\x00"
	for _, c := range []struct {
		path, language, content string
		want                    *jsondoc.Format
	}{
		{"/a.synth.json", "", "", jsondoc.Spec},
		{"/A.JSON", "", freshSpec(), jsondoc.Spec},
		{"untitled:Untitled-1", "json", freshSpec(), jsondoc.Spec},
		{"/a.json", "", `{"schema": "bmo-change-synthesis/v9`, jsondoc.Spec},
		{"/a.json", "", utf16, jsondoc.Spec},
		{"/a.json", "", freshSpec() + strings.Repeat(" ", schema.MaxBytes), jsondoc.Spec},
		{"/a.synth.json", "", `{"scenarios": []}`, jsondoc.Evaluation},
		{"/a.synth.json", "", `{"schema": "bmo-change-composition/v1"}`, jsondoc.Composition},
		{"/a.txt", "", freshSpec(), nil},
		{"/a.json", "", `{"spec": ` + freshSpec() + `}`, nil},
		{"/a.json", "", `{"schema": "synthls-synthesis-report/v1"}`, nil},
	} {
		if got := FormatOf(&workspace.File{Path: c.path, LanguageID: c.language, Text: c.content}); got != c.want {
			t.Errorf("%s holding %.40q has the wrong format", c.path, c.content)
		}
	}
}

func TestTheSnippetIsAValidSpec(t *testing.T) {
	for before, offset := range map[string]int{"": 0, "sp": 2, "{}": 1, "{\n  \n}": 4} {
		offers := New().Complete(t.Context(), document(t.TempDir(), "a.synth.json", before), offset)
		if len(offers) == 0 || strings.Count(offers[0].Snippet, "${4:main.go}") != 2 {
			t.Fatalf("%q: got %v", before, offers)
		}
		if _, err := spec.Decode(text.Apply(before, []diag.Edit{{Range: offers[0].Replace, NewText: offers[0].Text}})); err != nil {
			t.Errorf("%q: %v", before, err)
		}
	}
}

func TestAContractIsOfferedItsSpecsDigest(t *testing.T) {
	root := t.TempDir()
	writeFile(t, filepath.Join(root, "a.json"), freshSpec())
	contract := `{"schema": "synthls-desired-state/v1", "synthesis_profile": {"spec_path": "a.json", "spec_digest": ""}}`
	offers := New().Complete(t.Context(), document(root, "c.json", contract), len(contract)-len(`"}}`))
	if pinned, _ := spec.Decode(freshSpec()); len(offers) != 1 || offers[0].Label != pinned.Digest() {
		t.Errorf("got %v", offers)
	}
}

func TestOutlineAndFolds(t *testing.T) {
	doc := document(t.TempDir(), "a.synth.json", freshSpec())
	var outline func([]feature.Symbol) string
	outline = func(symbols []feature.Symbol) string {
		var names []string
		for _, symbol := range symbols {
			names = append(names, symbol.Name)
			if symbol.Children != nil {
				names = append(names, "("+outline(symbol.Children)+")")
			}
		}
		return strings.Join(names, " ")
	}
	want := "schema id contract_ref policy source_paths mutation_paths programs (edit (replace_text)) " +
		"candidates (first) scenarios (baseline) checks (tests)"
	if got := outline(New().Symbols(t.Context(), doc)); got != want {
		t.Errorf("got %s", got)
	}
	var lines []int
	for _, fold := range New().Folds(t.Context(), doc) {
		lines = append(lines, doc.Lines().Index(fold.Range.Start), doc.Lines().Index(fold.Range.End))
	}
	if got := fmt.Sprint(lines); got != "[0 15 7 11 8 10 8 10]" {
		t.Errorf("folds span the lines %s", got)
	}
}

func TestWorkPastTheKeystrokeBudgetIsDoneLater(t *testing.T) {
	root := t.TempDir()
	writeFile(t, filepath.Join(root, "main.go"), "package main")
	codes := func(findings []diag.Diagnostic) (list string) {
		for _, finding := range findings {
			list += finding.Code + " "
		}
		return list
	}
	doc := document(root, "a.synth.json", strings.Replace(freshSpec(), `["."]`, `[".", "gone"]`, 1))
	expect := func(want string) {
		t.Helper()
		if got := codes(New().Diagnostics(t.Context(), doc)) + "| " + codes(New().SlowDiagnostics(t.Context(), doc)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	expect("spec/missing-file spec/cannot-apply | ")
	for i := range usualBudget {
		writeFile(t, filepath.Join(root, "many", fmt.Sprint(i)), "")
	}
	expect("spec/cannot-apply | spec/missing-file ")
}

func TestEveryPrefixOfTheExamples(t *testing.T) {
	examples, _ := filepath.Glob("../../../examples/*/*.json")
	docs := []feature.Document{document(t.TempDir(), "new.synth.json", freshSpec())}
	for _, example := range examples {
		path, _ := filepath.Abs(example)
		content, err := workspace.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		docs = append(docs, document(filepath.Dir(path), "typed.synth.json", strings.TrimSpace(content)))
	}
	for _, whole := range docs {
		for end := range len(whole.Text) {
			doc := document(whole.Root(), "typed.synth.json", whole.Text[:end])
			if !diag.HasErrors(askEverything(t.Context(), t, doc, end)) {
				t.Fatalf("no error in %q", doc.Text)
			}
		}
	}
}

func FuzzFeatures(f *testing.F) {
	root := f.TempDir()
	writeFile(f, filepath.Join(root, "main.go"), "package main\n\nfunc f() string { return \"old text\" }\n")
	for offset := 0; offset < len(freshSpec()); offset += 37 {
		f.Add(freshSpec(), uint(offset))
	}
	f.Add(`{"checks":[{id:'a', "command" [`, uint(14))
	f.Fuzz(func(t *testing.T, content string, offset uint) {
		askEverything(t.Context(), t, document(root, "a.synth.json", content), int(offset%uint(len(content)+1)))
	})
}

// askEverything calls each feature, and checks that the answers are well placed.
func askEverything(ctx context.Context, t *testing.T, doc feature.Document, offset int) []diag.Diagnostic {
	language := New()
	for _, offer := range language.Complete(ctx, doc, offset) {
		if !offer.Replace.Touches(offset) || strings.ContainsAny(offer.Replace.In(doc.Text), "\r\n") {
			t.Fatalf("%q at %d: %s replaces %v", doc.Text, offset, offer.Label, offer.Replace)
		}
	}
	for _, symbol := range language.Symbols(ctx, doc) {
		if !strings.Contains(symbol.Range.In(doc.Text), symbol.NameRange.In(doc.Text)) {
			t.Fatalf("%q: the name of %v is outside it", doc.Text, symbol)
		}
	}
	language.Hover(ctx, doc, offset)
	language.Occurrences(ctx, doc, offset)
	language.Links(ctx, doc)
	language.Folds(ctx, doc)
	findings := append(language.Diagnostics(ctx, doc), language.SlowDiagnostics(ctx, doc)...)
	for _, finding := range findings {
		_ = finding.Range.In(doc.Text)
	}
	return findings
}

func TestWhatGitIgnoresIsLeftOutWithoutRunningWhatTheWorkspaceNames(t *testing.T) {
	root := t.TempDir()
	for name, content := range map[string]string{
		"main.go": "package main", ".gitignore": "ignored\n", "ignored": strings.Repeat("x", 2<<20), "taken": strings.Repeat("x", 2<<20),
	} {
		writeFile(t, filepath.Join(root, name), content)
	}
	for _, command := range [][]string{{"init"}, {"add", "main.go"}, {"config", "core.fsmonitor", "touch started"}} {
		if _, err := git.Run(t.Context(), root, command...); err != nil {
			t.Fatal(err)
		}
	}
	doc := document(root, "a.synth.json", freshSpec())
	findings := fmt.Sprint(New().Diagnostics(t.Context(), doc), New().SlowDiagnostics(t.Context(), doc))
	if _, err := os.Stat(filepath.Join(root, "started")); err == nil || !strings.Contains(findings, `"taken" has`) || strings.Contains(findings, "ignored") {
		t.Errorf("%s; the file monitor's trace: %v", findings, err)
	}
}
