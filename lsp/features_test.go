package lsp_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/protocol"

	"github.com/synthls/synthls/lsp/internal/lsptest"
)

// The languages have their own tests. These check the translation, so there is an emoji before each position.
func startWithEmoji(t *testing.T, capabilities object) *lsptest.Editor {
	e := lsptest.Start(t, lsptest.Setup{Files: strings.NewReplacer("always", "/*😀*/ always", "open ->", "/*😀*/ open ->").Replace(signedPosts),
		Capabilities: capabilities})
	e.Open(ruleFile)
	e.Open(modelFile)
	return e
}

func TestQuickFixOfAMalformedFact(t *testing.T) {
	const name = "notes.md"
	e := lsptest.Start(t, lsptest.Setup{})
	e.OpenText(name, "# Notes\r\n- Source fact: +sets(/posts/😀/body\r\n")
	e.Pushed(name, lsptest.Has(malformedFact))
	fix := e.Actions(name, "Source")[0]
	e.Apply(name, fix.Edit.Changes[e.URI(name)])
	if fix.Kind != "quickfix" || e.Text(name) != "# Notes\r\n- Source fact: +sets(/posts/😀/body)\r\n" {
		t.Errorf("%+v gave %q", fix, e.Text(name))
	}
	e.Pushed(name, lsptest.None)
}

func TestAFixOnTheRuleEditsTheModel(t *testing.T) {
	e := startWithEmoji(t, nil)
	e.Replace(modelFile, " +signed_by(/users/reviewer.id)", "")
	e.Apply(modelFile, e.Actions(ruleFile, "reviewed")[0].Edit.Changes[e.URI(modelFile)])
	isAboutEmoji := func(d lsptest.Diagnostic) bool { return d.Code == "modality/refused" } // the validator refuses its comment
	if got := slices.DeleteFunc(e.Pull(ruleFile), isAboutEmoji); len(got) > 0 {
		t.Errorf("after the fix %s has %+v", e.Text(modelFile), got)
	}
}

func TestAFixForSeveralFindingsIsOfferedOnce(t *testing.T) {
	const formula = " {\n  formula { always([+PAY -signed_by(/users/a.id)] false) }\n}\n"
	e := lsptest.Start(t, lsptest.Setup{})
	e.OpenText("a.modality", "model M {\n  initial s\n  s --> s: +PAY\n}\nrule one"+formula+"rule two"+formula)
	fixes := slices.DeleteFunc(e.Actions("a.modality", "+PAY"), func(a lsptest.Action) bool { return a.Kind != "quickfix" })
	titles := map[string]bool{}
	for _, fix := range fixes {
		titles[fix.Title] = true
	}
	if len(fixes) < 2 || len(titles) != len(fixes) || fixes[0].Title != "Repair the model" {
		t.Errorf("fixes: %+v\nfindings: %+v", fixes, e.Pull("a.modality"))
	}
}

func TestSnippetsGoOnlyToClientsThatKnowThem(t *testing.T) {
	for _, snippets := range []bool{false, true} {
		e := startWithEmoji(t, object{"textDocument": object{"completion": object{"completionItem": object{"snippetSupport": snippets}}}})
		e.Replace(modelFile, "+POST", "+POST +any_sig")
		type item struct {
			Label    string
			TextEdit lsptest.Edit
		}
		var list struct{ Items []item }
		e.Request("textDocument/completion", e.At(modelFile, "any_sig‸"), &list)
		at := slices.IndexFunc(list.Items, func(i item) bool { return strings.Contains(i.Label, "any_signed") })
		if at < 0 {
			t.Fatalf("%+v", list)
		}
		if edit := list.Items[at].TextEdit; strings.Contains(edit.NewText, "$") != snippets || !strings.HasSuffix(e.Covered(modelFile, edit.Range), "any_sig") {
			t.Errorf("snippets %t: %+v", snippets, edit)
		}
	}
}

func TestHoverAndSignatureHelp(t *testing.T) {
	e := startWithEmoji(t, nil)
	var hover struct {
		Contents struct{ Kind, Value string }
		Range    protocol.Range
	}
	e.Request("textDocument/hover", e.At(ruleFile, "sig‸ned_by"), &hover)
	if hover.Contents.Kind != "markdown" || !strings.Contains(e.Covered(ruleFile, hover.Range), "signed_by") {
		t.Errorf("%+v", hover)
	}

	e.Replace(modelFile, "+POST", "+POST +sets(/a.text, b)")
	var help struct {
		ActiveParameter int
		Signatures      []struct {
			Label      string
			Parameters []struct{ Label [2]int }
		}
	}
	e.Request("textDocument/signatureHelp", e.At(modelFile, ", ‸b"), &help)
	active := help.Signatures[0].Parameters[help.ActiveParameter].Label
	if got := help.Signatures[0].Label[active[0]:active[1]]; !strings.Contains(got, "value") {
		t.Errorf("the active parameter is %q", got)
	}
}

func TestNavigationAndRenameCrossPairedFiles(t *testing.T) {
	e := startWithEmoji(t, object{"workspace": object{"workspaceEdit": object{"documentChanges": true}}})
	var places []protocol.Location
	e.Request("textDocument/definition", e.At(modelFile, "-> ‸open"), &places)
	if len(places) != 1 || e.Covered(modelFile, places[0].Range) != "open" {
		t.Errorf("definition: %+v", places)
	}

	params := e.At(ruleFile, "PO‸ST")
	params["context"], params["newName"] = object{"includeDeclaration": true}, "PUBLISH"
	e.Request("textDocument/references", params, &places)
	if len(places) != 2 {
		t.Errorf("references: %+v", places)
	}
	e.Request("textDocument/documentHighlight", params, &places)
	if len(places) != 1 {
		t.Errorf("highlights: %+v", places)
	}

	wantCode(t, e.Call("textDocument/rename", params, nil), -32803) // POST has a meaning that PUBLISH would lack
	e.Replace(ruleFile, "POST", "SHARE")
	e.Replace(modelFile, "POST", "SHARE")
	var renamed struct {
		DocumentChanges []struct {
			TextDocument lsptest.Published
			Edits        []lsptest.Edit
		}
	}
	e.Request("textDocument/rename", params, &renamed)
	for _, change := range renamed.DocumentChanges {
		if change.TextDocument.Version != 2 {
			t.Errorf("the edit is for %+v", change.TextDocument)
		}
		e.Apply(change.TextDocument.URI, change.Edits)
	}
	if both := e.Text(ruleFile) + e.Text(modelFile); strings.Count(both, "[+PUBLISH ") != 2 {
		t.Errorf("after the rename:\n%s", both)
	}
}

func TestSymbolsFoldsAndTokens(t *testing.T) {
	e := startWithEmoji(t, nil)
	var symbols []struct {
		Name     string
		Location protocol.Location
	}
	e.Request("textDocument/documentSymbol", e.In(modelFile), &symbols)
	if symbols[0].Name != "Posts" {
		t.Errorf("outline: %+v", symbols)
	}
	e.Close(ruleFile)
	e.Request("workspace/symbol", object{"query": "RvwD"}, &symbols)
	if len(symbols) != 1 || string(symbols[0].Location.URI) != e.URI(ruleFile) {
		t.Errorf("workspace symbols: %+v", symbols)
	}

	var folds []struct{ StartLine, EndLine int }
	e.Request("textDocument/foldingRange", e.In(modelFile), &folds)
	if fmt.Sprint(folds) != "[{0 2}]" {
		t.Errorf("folds: %v", folds)
	}

	var tokens struct{ Data []uint32 }
	e.Request("textDocument/semanticTokens/full", e.In(modelFile), &tokens)
	var coloured []string
	var at protocol.Position
	for token := range slices.Chunk(tokens.Data, 5) {
		if token[0] > 0 {
			at.Character = 0
		}
		at = protocol.Position{Line: at.Line + token[0], Character: at.Character + token[1]}
		coloured = append(coloured, e.Covered(modelFile, protocol.Range{Start: at, End: protocol.Position{Line: at.Line, Character: at.Character + token[2]}}))
	}
	if !slices.Contains(coloured, "Posts") || !slices.Contains(coloured, "signed_by") {
		t.Errorf("tokens: %q", coloured)
	}
}

func TestVerdictsAppearAsLensesAndHints(t *testing.T) {
	e := startWithEmoji(t, nil)
	params := e.In(ruleFile)
	params["range"] = protocol.Range{End: protocol.Position{Line: 99}}
	var hints []struct{ Label string }
	e.Request("textDocument/inlayHint", params, &hints)
	if lenses := e.Lenses(ruleFile); !strings.Contains(fmt.Sprint(lenses), "holds") || !strings.Contains(fmt.Sprint(hints), "holds") {
		t.Errorf("lenses %+v, hints %+v", lenses, hints)
	}
}

func TestFormattingKeepsCRLFAndLeavesBrokenTextAlone(t *testing.T) {
	e := lsptest.Start(t, lsptest.Setup{})
	for before, after := range map[string]string{
		"model M {\r\n/*😀*/\r\na->b\r\n}": "model M {\r\n  /*😀*/\r\n  a -> b\r\n}\r\n",
		"model   M { a ->":                "model   M { a ->",
	} {
		e.OpenText("a.modality", before)
		var edits []lsptest.Edit
		e.Request("textDocument/formatting", e.In("a.modality"), &edits)
		e.Apply("a.modality", edits)
		if e.Text("a.modality") != after {
			t.Errorf("got %q, want %q", e.Text("a.modality"), after)
		}
	}
	if said := e.Messages(); len(said) != 1 || !strings.Contains(said[0], "a.modality: cannot format a text with a syntax error: 1:") {
		t.Errorf("the user was told %q", said)
	}
}
