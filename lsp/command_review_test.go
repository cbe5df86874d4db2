package lsp_test

import (
	"errors"
	"os/exec"
	"slices"
	"testing"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/synthls/synthls/contract"
	"github.com/synthls/synthls/contract/gate"
	"github.com/synthls/synthls/internal/app"
	"github.com/synthls/synthls/lsp/internal/lsptest"
)

func TestAReviewIsShownAndSettledInTheEditor(t *testing.T) {
	t.Parallel()
	e := startSaver(t, lsptest.Setup{Config: ledgerMode})
	e.save("a.txt", "new\n")
	e.save("b.txt", "new\n")
	var diff contract.Diff
	e.must(e.Execute("synthls.contract.diff", "a.txt", object{"quiet": true}, &diff))
	if len(diff.Files) != 1 || diff.Files[0].Before != "one\n" || diff.Files[0].ChangedBy != "by the editor save" {
		t.Fatalf("%+v", diff)
	}

	// The counts stay, so only the revision tells a client that the review has a new ID.
	shown := e.status().Revision
	e.save("a.txt", "newer\n")
	e.awaitReadiness(func(r contract.Readiness) bool { return r.Revision > shown })
	refusal, _ := errors.AsType[*jsonrpc2.Error](e.Execute("synthls.contract.review", ".", object{"id": diff.ID}, nil))
	e.says(refusal, "earlier text", "ob-3")
	e.says(string(refusal.Data), `"outdated":true`, `"current_id":"ob-3"`)
	e.do("review", object{"id": "ob-3"}, nil)

	var result gate.Result
	e.do("gate", nil, &result)
	if result.Passed || len(result.Owed) != 1 || result.Owed[0].Target != "b.txt" {
		t.Errorf("%+v", result)
	}
}

func TestEachBlockerOfACommitHasAButtonThatSettlesIt(t *testing.T) {
	t.Parallel()
	e := startSaver(t, lsptest.Setup{Config: ledgerMode})
	sh := func(script string) { e.run(exec.Command("sh", "-ec", script)) }
	awaitStatus := func(holds func(app.ContractStatus) bool) (last app.ContractStatus) {
		e.Until("the status", func() bool {
			all := lsptest.Received[app.ContractStatus](e.Editor, "synthls/readiness")
			last = all[len(all)-1]
			return holds(last)
		})
		return last
	}
	sh("git init -q; git add -A; git -c user.name=t -c user.email=t@example.invalid commit -qm first")
	awaitStatus(func(s app.ContractStatus) bool { return s.Gated == "no" })
	e.must(e.Execute("synthls.init", ".", object{"hook": true}, nil))
	before := awaitStatus(func(s app.ContractStatus) bool { return s.Gated == "yes" })
	sh("echo good staged > main.go; git add main.go; echo good on disk > main.go")
	awaitStatus(func(s app.ContractStatus) bool { return s.StagedRevision != before.StagedRevision })

	type button struct {
		Command   string
		Arguments object
	}
	var listed struct {
		Passed bool
		Owed   []struct {
			Kind, ID     string
			Remedy, View button
		}
	}
	e.do("gate", object{"quiet": true}, &listed)
	var kinds []string
	for _, blocker := range listed.Owed {
		kinds = append(kinds, blocker.Kind)
		if blocker.Kind == gate.StagedText {
			var diff contract.Diff
			e.must(e.Execute(blocker.View.Command, ".", blocker.View.Arguments, &diff))
			e.says(diff.Diff, "+good staged")
		}
		e.must(e.Execute(blocker.Remedy.Command, ".", blocker.Remedy.Arguments, nil))
	}
	e.do("gate", object{"quiet": true}, &listed)
	if want := []string{"unreserved_write", "validation", "staged", "validation"}; !slices.Equal(kinds, want) || !listed.Passed {
		t.Errorf("listed %q, and then %+v", kinds, listed)
	}
}

func TestAStartingServerAndARunningOneCompareTheDisk(t *testing.T) {
	t.Parallel()
	e := startSaver(t, lsptest.Setup{Config: ledgerMode})
	e.Request("shutdown", nil, nil)
	e.must(e.Disconnect())
	e.Write("a.txt", "pulled")

	e = startSaver(t, lsptest.Setup{Root: e.Root, DataDirectory: e.DataDirectory})
	if first := lsptest.Received[contract.Readiness](e.Editor, "synthls/readiness")[0]; first.PendingObligations != 1 {
		t.Errorf("%+v", first)
	}
	e.Write("new/deep/c.txt", "no watcher reports this")
	e.awaitReadiness(func(r contract.Readiness) bool { return r.PendingObligations == 2 })
}

func TestInitInTheEditor(t *testing.T) {
	t.Parallel()
	e := startSaver(t, lsptest.Setup{Root: t.TempDir(), Files: "-- go.mod --\nmodule example\n", Config: ledgerMode})
	e.must(e.Execute("synthls.init", ".", nil, nil))
	e.Until("the status after init", func() bool {
		all := lsptest.Received[app.ContractStatus](e.Editor, "synthls/readiness")
		last := all[len(all)-1]
		return last.Kept && last.Guards == app.GuardsAll && !last.CanInit
	})
	e.Watched(protocol.FileChangeTypeCreated, ".synthls.toml")
	e.owes()
	e.save("a.go", "package a")
	e.owes("review a.go", "validation go")
}
