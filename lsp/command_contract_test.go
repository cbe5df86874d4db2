package lsp_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/synthls/synthls/contract"
	"github.com/synthls/synthls/lsp/internal/lsptest"
)

// act runs the code action whose title starts so.
func (e saver) act(name, title string, result any) lsptest.Action {
	e.t.Helper()
	actions := e.Actions(name, "")
	i := slices.IndexFunc(actions, func(a lsptest.Action) bool { return strings.HasPrefix(a.Title, title) })
	if i < 0 {
		e.t.Fatalf("no action %q among %+v", title, actions)
	}
	e.must(e.Run(actions[i].Command, result))
	return actions[i]
}

func (e saver) shown() string {
	e.t.Helper()
	documents := lsptest.Received[struct{ URI uri.URI }](e.Editor, "window/showDocument")
	content, err := os.ReadFile(documents[len(documents)-1].URI.FsPath())
	e.must(err)
	return string(content)
}

func TestObligationsAreSettledByCodeActions(t *testing.T) {
	t.Parallel()
	e := startSaver(t, lsptest.Setup{})
	e.Open("main.go")
	e.save("main.go", "bad")
	e.save("a.txt", "new")
	e.awaitReadiness(func(r contract.Readiness) bool { return r.PendingObligations == 3 })
	e.says(e.Lenses("main.go"), "3 pending")

	e.act("main.go", "List obligations", nil)
	e.says(e.shown(), "ob-1  review      pending  main.go")
	e.act("main.go", "Show what validation would run", nil)
	e.says(e.shown(), "sh -c 'touch ran; grep good main.go'", "no surface covers", "[[surfaces]]")
	if _, err := os.Stat(e.Path("ran")); err == nil {
		t.Fatal("preflight ran a command")
	}

	var report contract.RerunReport
	e.act("main.go", "Run pending validations", &report)
	e.says(report.Validations, "failed")
	e.says(e.shown(), "exited with status 1")
	e.act("main.go", "Mark this file's change as reviewed", nil)
	e.act("a.txt", "Waive review ob-3", nil)
	e.owes()

	e.Write("main.go", "good")
	e.do("rerun", object{"again": true}, &report)
	e.says(report.Passed, "true")

	e.says(e.Execute("synthls.contract.review", ".", nil, nil), `"id" or "all"`)
	e.says(e.Execute("synthls.contract.waive", ".", object{"id": "ob-1"}, nil), "needs a reason")
}

func TestThePendingTicketDiagnosticAndItsQuickFix(t *testing.T) {
	t.Parallel()
	e := startSaver(t, lsptest.Setup{})
	e.Open("b.txt")
	e.save("main.go", "new")
	e.strand("a.txt")
	e.says(e.Pushed("b.txt", lsptest.Has("contract/pending-ticket")), ticketRefusal, "the editor save of a.txt")
	e.owes("review main.go", "validation go")
	e.says(e.Execute("synthls.contract.waive", ".", object{"id": "ob-1", "reason": "why"}, nil), ticketRefusal)

	e.says(e.act("b.txt", "Reconcile", nil).Kind, "quickfix")
	e.Pushed("b.txt", lsptest.None)
	e.awaitSaves(contract.SavesGuarded)
	e.owes("review main.go", "validation go", "review a.txt")
}

func TestAStorageFaultNeverStopsASave(t *testing.T) {
	t.Parallel()
	e := startSaver(t, lsptest.Setup{Config: ledgerMode})
	e.Open("main.go")
	e.admit("a.txt")
	e.must(os.Remove(filepath.Join(e.DataDirectory, "change-contracts", "ledger.db")))
	e.finish("a.txt", "its commit fails")
	e.awaitSaves(contract.SavesUnguarded)
	e.says(e.Pushed("main.go", lsptest.Has("contract/storage-fault")), "deleted")

	e.says(e.reserve("b.txt"), "true", "unguarded", "change contract snapshot write failed:")
	e.willSave("b.txt")
	e.willSave("b.txt")
	e.finish("b.txt", "unguarded")
	if messages := e.Messages(); len(messages) != 1 {
		t.Fatalf("the user was told %q", messages)
	}
	e.says(e.Execute("synthls.contract.reconcile", ".", nil, nil), "Start a New Ledger")

	e.act("main.go", "Set the ledger aside", nil)
	e.awaitSaves(contract.SavesGuarded)
	e.owes("review .", "unreserved_write b.txt")
	e.says(e.Read("a.txt")+e.Read("b.txt"), "its commit failsunguarded")
}

func TestAnUntrustedWorkspaceRunsNoSurface(t *testing.T) {
	t.Parallel()
	e := startSaver(t, lsptest.Setup{Initialize: object{"initializationOptions": object{"trusted": false}}})
	e.save("main.go", "new")
	e.owes("review main.go", "validation go")
	e.says(e.Execute("synthls.contract.rerun", ".", nil, nil), "trusted")
}

func TestTheCommandLineAndTheEditorSeeOneContract(t *testing.T) {
	t.Parallel()
	e := startSaver(t, lsptest.Setup{Config: ledgerMode})
	e.awaitSaves(contract.SavesGuarded)
	e.run(e.CLI("contract", "exec", "--", "sh", "-c", "echo new > a.txt; mkdir d; echo new > d/c.txt"))
	e.Watched(protocol.FileChangeTypeCreated, "a.txt", "d", "d/c.txt")
	e.awaitReadiness(func(r contract.Readiness) bool { return r.PendingObligations == 2 })
	e.owes("review a.txt", "review d/c.txt")

	_ = e.CLI("contract", "exec", "--", "sh", "-c", "kill -9 $PPID").Run() // which is how it ends
	e.awaitSaves(contract.SavesRefused)
	e.says(e.reserve("a.txt"), "false", ticketRefusal)
	e.run(e.CLI("contract", "reconcile"))
	e.awaitSaves(contract.SavesGuarded)
	e.admit("a.txt")
}
