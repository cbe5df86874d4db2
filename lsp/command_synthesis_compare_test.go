package lsp_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/synthls/synthls/internal/app"
	"github.com/synthls/synthls/lsp/internal/lsptest"
	"github.com/synthls/synthls/synth/report"
)

func paintBranches(t *testing.T, e *lsptest.Editor) {
	history := exec.Command("sh", "-ec", `git init -qb main; git config user.name t; git config user.email t@t; git add -A; git commit -qm base
		for colour in blue green; do git checkout -qb $colour main; echo $colour >colour.txt; git commit -qam "Paint it $colour"; done
		git checkout -q main; git branch merged`)
	history.Dir = e.Path(".")
	if output, err := history.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}

func TestBranchesAreComparedFromAnyFileAndAnotherIsPicked(t *testing.T) {
	e := lsptest.Start(t, lsptest.Setup{Files: `
-- colour.txt --
red
-- test_colour.py --
import unittest
class Colour(unittest.TestCase):
    def test_painted(self): self.assertNotIn("red", open("colour.txt").read())
`})
	paintBranches(t, e)
	var list app.RefList
	if err := e.Execute("synthls.refs", ".", nil, &list); err != nil || !strings.Contains(list.CommandLine, "unittest") {
		t.Fatalf("%+v, %v", list, err)
	}
	var compared, picked report.Report
	arguments := lsptest.Object{"refs": []string{"green", "blue"}, "quiet": true}
	if err := e.Execute("synthls.compare", "colour.txt", arguments, &compared); err == nil || !strings.Contains(err.Error(), "nothing was run") {
		t.Errorf("with no command: %v", err)
	}
	arguments = lsptest.Object{"refs": []string{"green", "blue"}, "command_line": list.CommandLine, "timeout_seconds": 120}
	if err := e.Execute("synthls.compare", "colour.txt", arguments, &compared); err != nil || compared.Selected != "blue" {
		t.Fatalf("%s, %v", compared.Reason, err)
	}
	if page := shownFile(t, e); !strings.Contains(page, "| `green` | level |") || !strings.Contains(page, "AssertionError") {
		t.Error(page)
	}
	if err := e.Execute("synthls.pick", ".", lsptest.Object{"candidate": "green", "report_path": compared.ReportPath}, &picked); err != nil {
		t.Fatal(err)
	}
	for _, command := range []string{"synthls.proposal.accept", "synthls.proposal.apply"} {
		if err := e.Execute(command, ".", lsptest.Object{"proposal_id": picked.ProposalID}, new(any)); err != nil {
			t.Fatal(err)
		}
	}
	if colour, err := os.ReadFile(e.Path("colour.txt")); string(colour) != "green\n" {
		t.Errorf("%q, %v", colour, err)
	}
}

func TestAnEvaluationComparesBranches(t *testing.T) {
	e := lsptest.Start(t, lsptest.Setup{Files: `
-- colour.txt --
red
-- colour.synth.json --
{
  "schema": "bmo-change-synthesis/v1", "id": "colour", "contract_ref": "C-1", "policy": "minimax_then_total_then_change",
  "source_paths": ["colour.txt"], "mutation_paths": ["colour.txt"], "scenarios": [{"id": "baseline"}],
  "checks": [{"id": "blue", "command": ["grep", "blue", "colour.txt"], "required": true}]
}
`})
	paintBranches(t, e)
	e.Open(colourSpec)
	command := lensTitled(t, e, "Compare branches").Command.Command

	var list app.RefList
	if err := e.Execute("synthls.refs", colourSpec, nil, &list); err != nil || len(list.Refs) != 2 ||
		list.Refs[0].Subject != "Paint it "+list.Refs[0].Name {
		t.Errorf("%+v, %v", list, err)
	}
	var result report.Report
	if err := e.Execute(command, colourSpec, lsptest.Object{"refs": []string{"green", "blue"}}, &result); err != nil || result.Selected != "blue" {
		t.Errorf("%s, %v", result.Reason, err)
	}
	if page := shownFile(t, e); !strings.Contains(page, "| `blue` | **won**") {
		t.Error(page)
	}
	lensTitled(t, e, "Accept proposal")
}

func TestTheEditorMarksWhatTheProfileWouldRefuse(t *testing.T) {
	e := lsptest.Start(t, lsptest.Setup{Files: colourFiles + "-- .synthls.toml --\n[options.synthesis_resources]\nmax_candidates = 2\n"})
	e.Open(colourSpec)
	e.Pushed(colourSpec, lsptest.Has("spec/ceiling"))
}
