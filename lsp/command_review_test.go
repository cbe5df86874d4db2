package lsp_test

import (
	"testing"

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
	e.says(e.Execute("synthls.contract.review", ".", object{"id": diff.ID}, nil), "earlier text", "ob-3")
	e.do("review", object{"id": "ob-3"}, nil)

	var clearance gate.Result
	if e.do("gate", nil, &clearance); clearance.Passed || len(clearance.Owed) != 1 || clearance.Owed[0].Target != "b.txt" {
		t.Errorf("%+v", clearance)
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
