package lsp_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/synthls/synthls/internal/app"
	"github.com/synthls/synthls/lsp/internal/lsptest"
	"github.com/synthls/synthls/synth/report"
)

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
	history := exec.Command("sh", "-ec", `git init -qb main; git config user.name t; git config user.email t@t; git add -A; git commit -qm base
		for colour in blue green; do git checkout -qb $colour main; echo $colour >colour.txt; git commit -qam "Paint it $colour"; done
		git checkout -q main; git branch merged`)
	history.Dir = e.Path(".")
	if output, err := history.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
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
