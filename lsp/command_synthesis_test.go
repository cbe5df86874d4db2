package lsp_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/synthls/synthls/lsp/internal/lsptest"
	"github.com/synthls/synthls/synth/report"
)

const (
	colourSpec  = "colour.synth.json"
	colourFiles = `
-- colour.txt --
red
-- colour.synth.json --
{
  "schema": "bmo-change-synthesis/v1", "id": "colour", "contract_ref": "C-1", "policy": "minimax_then_total_then_change",
  "source_paths": ["colour.txt"], "mutation_paths": ["colour.txt"],
  "programs": [
    {"id": "b", "operations": [{"kind": "replace_text", "path": "colour.txt", "old": "red", "new": "blue"}]},
    {"id": "t", "operations": [{"kind": "replace_text", "path": "colour.txt", "old": "red", "new": "teal"}]},
    {"id": "g", "operations": [{"kind": "replace_text", "path": "colour.txt", "old": "red", "new": "green"}]}
  ],
  "candidates": [
    {"id": "blue", "programs": ["b"]},
    {"id": "teal", "programs": ["t"]},
    {"id": "green", "programs": ["g"]}
  ],
  "scenarios": [{"id": "baseline"}],
  "checks": [
    {"id": "not-red", "command": ["sh", "-c", "! grep red colour.txt"], "required": true},
    {"id": "not-green", "command": ["sh", "-c", "! grep green colour.txt"], "failure_loss": 2.5}
  ]
}
`
)

func shownFile(t *testing.T, e *lsptest.Editor) string {
	shown := lsptest.Await(e, "window/showDocument", func(struct{ URI string }) bool { return true })
	content, err := os.ReadFile(strings.TrimPrefix(shown.URI, "file://"))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func lensTitled(t *testing.T, e *lsptest.Editor, title string) lsptest.Lens {
	t.Helper()
	lenses := e.Lenses(colourSpec)
	index := slices.IndexFunc(lenses, func(lens lsptest.Lens) bool { return lens.Command.Title == title })
	if index < 0 {
		t.Fatalf("no lens says %q: %+v", title, lenses)
	}
	return lenses[index]
}

func TestInspectReadsTheBufferAndMatchesTheCommandLine(t *testing.T) {
	e := lsptest.Start(t, lsptest.Setup{Files: colourFiles})
	e.Open(colourSpec)
	e.Replace(colourSpec, "C-1", "C-2")
	var got, printed, opened lsptest.Object
	if err := e.Run(lensTitled(t, e, "Inspect spec").Command, &got); err != nil {
		t.Fatal(err)
	}
	e.Save(colourSpec)
	output, err := e.CLI("synthesize", "inspect", e.Path(colourSpec)).Output()
	if err != nil || json.Unmarshal(output, &printed) != nil || json.Unmarshal([]byte(shownFile(t, e)), &opened) != nil {
		t.Fatalf("%v: %s", err, output)
	}
	if diff := cmp.Diff(printed, got) + cmp.Diff(printed, opened); diff != "" {
		t.Error(diff)
	}

	e.Replace(colourSpec, `"policy"`, `"polcy"`)
	for _, command := range []string{"synthls.inspect", "synthls.run"} {
		if err := e.Execute(command, colourSpec, nil, nil); err == nil || !strings.Contains(err.Error(), "polcy") {
			t.Errorf("%s on an invalid spec: %v", command, err)
		}
	}
}

func TestRunShowsOutcomesAndOffersToBreakATie(t *testing.T) {
	e := lsptest.Start(t, lsptest.Setup{Files: colourFiles})
	e.Open(colourSpec)
	e.Open("colour.txt")
	e.Replace("colour.txt", "red", "unsaved")
	var result report.Report
	if err := e.Run(lensTitled(t, e, "Run synthesis").Command, &result); err != nil || len(result.Tied) != 2 {
		t.Fatal(err, result)
	}
	if page := shownFile(t, e); !strings.Contains(page, "| `green` | lost | 2.5 (`not-green` failed) |") {
		t.Error(page)
	}
	if !strings.Contains(strings.Join(e.Messages(), "\n"), "colour.txt has unsaved changes") {
		t.Errorf("messages: %q", e.Messages())
	}
	lsptest.Await(e, "$/progress", func(p struct{ Value struct{ Percentage int } }) bool { return p.Value.Percentage == 100 })

	for title, at := range map[string]string{
		"green lost: worst-case loss 2.5, total loss 2.5, changed paths 1, changed bytes 10": `"green"`,
		"blue tied: worst-case loss 0, total loss 0, changed paths 1, changed bytes 9":       `"blue"`,
		`unchanged ineligible: required check "not-red" failed in scenario "baseline"`:       `"candidates"`,
		"Run only teal": `teal"`, // one column after the outcome, which is to come first
	} {
		if got := e.Covered(colourSpec, lensTitled(t, e, title).Range); got != at {
			t.Errorf("%q stands at %s", title, got)
		}
	}

	if err := e.Run(lensTitled(t, e, "Run only teal").Command, &result); err != nil || result.Selected != "teal" || result.NarrowedTo != "teal" {
		t.Fatal(err, result)
	}
	e.Replace(colourSpec, "2.5", "3")
	lensTitled(t, e, "teal won: worst-case loss 0, total loss 0, changed paths 1, changed bytes 9 (before the spec was edited)")
	if e.Read("colour.txt") != "red\n" {
		t.Error("a run changed the workspace")
	}
	e.Replace(colourSpec, `"failure_loss": 3`, `"failure_loss": 2.5`)
	e.Write("colour.txt", "dark red\n")
	lensTitled(t, e, "teal won: worst-case loss 0, total loss 0, changed paths 1, changed bytes 9 (before colour.txt was last written)")
	e.Write("colour.txt", "red\n")
	lensTitled(t, e, "teal won: worst-case loss 0, total loss 0, changed paths 1, changed bytes 9")
}

func TestOutcomesOutliveTheServerAndComeFromAnyRun(t *testing.T) {
	const tied = "teal tied: worst-case loss 0, total loss 0, changed paths 1, changed bytes 9"
	first := lsptest.Start(t, lsptest.Setup{Files: colourFiles})
	if err := errors.Join(first.Execute("synthls.run", colourSpec, nil, nil), first.Exit()); err != nil {
		t.Fatal(err)
	}
	e := lsptest.Start(t, lsptest.Setup{Root: first.Root, DataDirectory: first.DataDirectory})
	e.Open(colourSpec)
	e.Replace(colourSpec, `"id": "colour"`, `"id":"colour"`) // the same spec
	lensTitled(t, e, tied)
	lensTitled(t, e, "Run only teal")

	if output, err := e.CLI("synthesize", "run", colourSpec, "--candidate", "teal").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	lensTitled(t, e, strings.Replace(tied, "tied", "won", 1))
}

func TestRunCanBeCanceledAndDoesNotHoldUpTyping(t *testing.T) {
	e := lsptest.Start(t, lsptest.Setup{Files: strings.Replace(colourFiles, "! grep red colour.txt", "sleep 600", 1)})
	e.Open(colourSpec)
	params := lsptest.Object{"command": "synthls.run", "arguments": []any{lsptest.Object{"uri": e.URI(colourSpec)}}, "workDoneToken": "run"}
	ended := make(chan error)
	go func() { ended <- e.Call("workspace/executeCommand", params, nil) }()
	lsptest.Await(e, "$/progress", func(p struct{ Value struct{ Kind string } }) bool { return p.Value.Kind == "report" })

	e.Replace(colourSpec, "C-1", "C-2")
	e.Pushed(colourSpec, nil)
	e.Notify("window/workDoneProgress/cancel", lsptest.Object{"token": "run"})
	if err := <-ended; err == nil || !strings.Contains(err.Error(), "synthesis retained at ") {
		t.Errorf("the run ended with %v", err)
	}
	if reports, _ := filepath.Glob(filepath.Join(e.DataDirectory, "change-synthesis/*/report.json")); len(reports) != 1 {
		t.Errorf("reports: %v", reports)
	}
}

func TestTheOutcomeIsToldAfterProgressHasEnded(t *testing.T) {
	e := lsptest.Start(t, lsptest.Setup{Files: colourFiles})
	if err := e.Execute("synthls.run", colourSpec, nil, nil); err != nil {
		t.Fatal(err)
	}
	if order := e.Order("$/progress", "window/showMessage"); len(order) < 2 || order[len(order)-1] != "window/showMessage" {
		t.Errorf("order: %v", order)
	}
}

func TestOnlyASpecIsOfferedARun(t *testing.T) {
	e := lsptest.Start(t, lsptest.Setup{Files: colourFiles})
	for name, want := range map[string]bool{colourSpec: true, "colour.txt": false} {
		e.Open(name)
		offered := slices.ContainsFunc(e.Actions(name, "red"), func(a lsptest.Action) bool { return a.Command.Command == "synthls.run" })
		if offered != want {
			t.Errorf("%s: offered is %t", name, offered)
		}
	}
}
