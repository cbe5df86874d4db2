package lsp_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.lsp.dev/uri"

	"github.com/synthls/synthls/lsp/internal/lsptest"
)

const (
	timeoutSpec = "timeout.synth.json"
	timeoutConf = "service.conf"
)

// proposeTimeout runs the example's spec on the command line, which shares its store with the editor.
func proposeTimeout(t *testing.T, e *lsptest.Editor) string {
	t.Helper()
	var report struct {
		ProposalID string `json:"proposal_id"`
	}
	output, err := e.CLI("synthesize", "run", timeoutSpec).Output()
	if err != nil || json.Unmarshal(output, &report) != nil {
		t.Fatalf("run: %v\n%s", err, output)
	}
	return report.ProposalID
}

// proposalLenses checks that lenses and actions offer just the wanted steps, and returns their commands.
func proposalLenses(t *testing.T, e *lsptest.Editor, want ...string) map[string]lsptest.Command {
	t.Helper()
	commands := map[string]lsptest.Command{}
	var lenses, actions []string
	for _, lens := range e.Lenses(timeoutSpec) {
		if step, ok := strings.CutPrefix(lens.Command.Command, "synthls.proposal."); ok {
			lenses, commands[step] = append(lenses, step), lens.Command
		}
	}
	for _, action := range e.Actions(timeoutSpec, "schema") {
		if step, ok := strings.CutPrefix(action.Command.Command, "synthls.proposal."); ok {
			actions = append(actions, step)
		}
	}
	if !slices.Equal(lenses, want) || !slices.Equal(actions, want) {
		t.Fatalf("lenses %q and actions %q, want %q", lenses, actions, want)
	}
	return commands
}

func wantProposalError(t *testing.T, err error, part string) {
	t.Helper()
	if (err == nil) != (part == "") || err != nil && !strings.Contains(err.Error(), part) {
		t.Fatalf("error = %v, want %q", err, part)
	}
}

func TestProposalFromDiffToApply(t *testing.T) {
	e := lsptest.Start(t, lsptest.Setup{Example: "signed"})
	e.Open(timeoutSpec)
	proposalLenses(t, e)
	wantProposalError(t, e.Execute("synthls.proposal.accept", timeoutSpec, nil, nil), "has produced no proposal")
	older, id := proposeTimeout(t, e), proposeTimeout(t, e)

	offered := proposalLenses(t, e, "diff", "accept", "reject")
	var diff struct{ Diff string }
	wantProposalError(t, e.Run(offered["diff"], &diff), "")
	shown := lsptest.Received[struct{ URI string }](e, "window/showDocument")
	if len(shown) != 1 || !strings.HasSuffix(shown[0].URI, id+".diff") {
		t.Fatalf("shown = %v", shown)
	}
	if opened, err := os.ReadFile(uri.URI(shown[0].URI).FsPath()); err != nil || string(opened) != diff.Diff {
		t.Errorf("the opened diff is %q, %v", opened, err)
	}
	wantProposalError(t, e.Execute("synthls.proposal.apply", timeoutSpec, nil, nil), "must be accepted first")
	wantProposalError(t, e.Run(offered["accept"], nil), "")

	offered = proposalLenses(t, e, "diff", "apply", "reject")
	e.Open(timeoutConf)
	e.Replace(timeoutConf, "8080", "9090")
	wantProposalError(t, e.Run(offered["apply"], nil), "unsaved changes in service.conf")
	e.Replace(timeoutConf, "9090", "8080")
	wantProposalError(t, e.Run(offered["apply"], nil), "")
	if got := e.Read(timeoutConf); !strings.Contains(got, "timeout_seconds = 30") {
		t.Errorf("%s = %q", timeoutConf, got)
	}
	proposalLenses(t, e, "diff")
	var owed struct {
		Obligations []struct{ Kind, Target string }
	}
	wantProposalError(t, e.Execute("synthls.contract.obligations", ".", nil, &owed), "")
	if len(owed.Obligations) != 1 || owed.Obligations[0].Kind != "review" || owed.Obligations[0].Target != timeoutConf {
		t.Errorf("obligations = %v", owed)
	}

	var rejected struct{ ID, Status string }
	wantProposalError(t, e.Execute("synthls.proposal.reject", ".", lsptest.Object{"proposal_id": older}, &rejected), "")
	if rejected.ID != older || rejected.Status != "rejected" {
		t.Errorf("rejected = %v", rejected)
	}
}

func TestProposalCommandsThatOnlyReadMatchTheirTwinsAndNeedNoTrust(t *testing.T) {
	e := lsptest.Start(t, lsptest.Setup{Example: "signed", Initialize: lsptest.Object{
		"initializationOptions": lsptest.Object{"trusted": false, "show_results": false},
	}})
	e.Open(timeoutSpec)
	id := proposeTimeout(t, e)
	for _, twin := range [][]string{{"list"}, {"diff", id}} {
		var got, want any
		wantProposalError(t, e.Execute("synthls.proposal."+twin[0], timeoutSpec, nil, &got), "")
		output, err := e.CLI(slices.Concat([]string{"workstream", "proposals"}, twin, []string{"--json"})...).Output()
		if err != nil || json.Unmarshal(output, &want) != nil || !cmp.Equal(got, want) {
			t.Errorf("%s: %v\n%s", twin[0], err, cmp.Diff(want, got))
		}
	}
	if shown := lsptest.Received[any](e, "window/showDocument"); len(shown) > 0 {
		t.Errorf("shown = %v", shown)
	}
	proposalLenses(t, e, "diff")
	wantProposalError(t, e.Execute("synthls.proposal.accept", timeoutSpec, nil, nil), "trusted")
}

func TestApplySeesUnsavedTextOpenedThroughALink(t *testing.T) {
	e := lsptest.Start(t, lsptest.Setup{Example: "signed"})
	proposeTimeout(t, e)
	wantProposalError(t, e.Execute("synthls.proposal.accept", timeoutSpec, nil, nil), "")
	wantProposalError(t, os.Symlink(timeoutConf, filepath.Join(e.Root, "alias.conf")), "")
	e.OpenText("alias.conf", "typed, and not saved")
	wantProposalError(t, e.Execute("synthls.proposal.apply", timeoutSpec, nil, nil), "unsaved changes in service.conf")
}

func TestApplyFromTheEditorCanValidate(t *testing.T) {
	e := lsptest.Start(t, lsptest.Setup{Example: "signed", Files: `-- .synthls.toml --
[[surfaces]]
id = "service"
paths = ["*.conf"]
commands = [["sh", "outlasts.sh", "20"]]
`})
	proposeTimeout(t, e)
	wantProposalError(t, e.Execute("synthls.proposal.accept", timeoutSpec, nil, nil), "")
	var applied struct{ Rerun struct{ Passed bool } }
	wantProposalError(t, e.Execute("synthls.proposal.apply", timeoutSpec, lsptest.Object{"rerun": true}, &applied), "")
	if !applied.Rerun.Passed {
		t.Error("the validation did not pass")
	}
}
