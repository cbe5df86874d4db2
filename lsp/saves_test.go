package lsp_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"go.lsp.dev/protocol"

	"github.com/synthls/synthls/contract"
	"github.com/synthls/synthls/lsp/internal/lsptest"
)

// TestTheTableOfSaves has one case for each row of the table in docs/tickets.md, under each owner.
func TestTheTableOfSaves(t *testing.T) {
	t.Parallel()
	rows := map[string]func(e saver){
		"reserved, then saved": func(e saver) {
			e.OpenText("main.go", "the buffer is not observed")
			e.willSave("main.go")
			e.finish("main.go", "package changed")
			e.save("né w/file.txt", "new")
			e.owes("review main.go", "validation go", "review né w/file.txt")
			e.tickets()
			e.awaitReadiness(func(r contract.Readiness) bool { return r.Ready && r.PendingObligations == 3 })
		},
		"both reservation messages": func(e saver) {
			e.admit("a.txt")
			e.willSave("a.txt")
			e.tickets("[a.txt] pending=false")
			e.finish("a.txt", "new")
			e.tickets()
			e.owes("review a.txt")
		},
		"save all": func(e saver) {
			e.willSave("a.txt")
			e.willSave("b.txt")
			e.finish("b.txt", "new")
			e.tickets("[a.txt b.txt] pending=false")
			e.finish("a.txt", "new")
			e.tickets()
			e.owes("review a.txt", "review b.txt")
		},
		"abandoned with the disk unchanged": func(e saver) {
			e.admit("a.txt")
			e.admit("b.txt")
			e.finish("b.txt", "new")
			e.awaitReadiness(func(r contract.Readiness) bool { return r.Ready && r.PendingObligations == 1 })
			e.tickets()
			e.finish("a.txt", "by a slow formatter")
			e.owes("review b.txt", "review a.txt")
		},
		"written with no didSave, then a late one": func(e saver) {
			e.strand("a.txt")
			e.tickets("[a.txt] pending=true")
			e.Notify("textDocument/didSave", e.In("a.txt"))
			e.awaitSaves(contract.SavesGuarded)
			e.owes("review a.txt")
		},
		"refused, overridden, reconciled": func(e saver) {
			e.strand("a.txt")
			e.says(e.reserve("b.txt"), "false", ticketRefusal)
			e.willSave("a.txt")
			e.says(e.Messages(), ticketRefusal, "recorded as unreserved")
			e.finish("a.txt", "overridden")
			e.tickets("[a.txt] pending=true")
			e.owes("unreserved_write a.txt")
			e.do("reconcile", nil, nil)
			e.owes("unreserved_write a.txt", "review a.txt")
			e.says(e.Read("a.txt"), "overridden")
			e.admit("b.txt")
		},
		"no reservation": func(e saver) {
			e.finish("a.txt", "by an editor without willSave")
			e.Write("b.txt", "by another program")
			e.Watched(protocol.FileChangeTypeChanged, "a.txt", "b.txt")
			e.awaitReadiness(func(r contract.Readiness) bool { return r.PendingObligations == 2 })
			e.owes("unreserved_write a.txt", "unreserved_write b.txt")
			e.tickets()
		},
		"a burst": func(e saver) {
			var names []string
			for i := range 100 {
				names = append(names, fmt.Sprintf("generated/%d.txt", i))
				e.Write(names[i], "generated")
			}
			e.Watched(protocol.FileChangeTypeCreated, names...)
			e.owes("unreserved_write .")
		},
		"files that never count": func(e saver) {
			for _, name := range []string{".git/COMMIT_EDITMSG", "build/out.go", "../outside.txt"} {
				e.save(name, "new")
				e.Watched(protocol.FileChangeTypeChanged, name)
			}
			e.admit("untitled:one")
			e.willSave("untitled:one")
			e.Notify("textDocument/didSave", e.In("untitled:one"))
			e.owes()
		},
		"no byte changed": func(e saver) {
			// A person's file is older than one tick of the file system's clock.
			e.must(os.Chtimes(e.Path("a.txt"), time.Time{}, time.Now().Add(-time.Hour)))
			e.save("a.txt", e.Read("a.txt"))
			e.Watched(protocol.FileChangeTypeChanged, "a.txt")
			e.Notify("textDocument/didSave", e.In("a.txt"))
			e.owes()
		},
		"a server that wakes after the write": func(e saver) {
			e.Write("a.txt", "saved without waiting")
			e.willSave("a.txt")
			e.Notify("textDocument/didSave", e.In("a.txt"))
			e.owes("unreserved_write a.txt")
			e.tickets()
		},
		"created, renamed, deleted": func(e saver) {
			operate := func(operation string, file object, act func() error) {
				e.Request("workspace/will"+operation+"Files", object{"files": []object{file}}, nil)
				e.must(act())
				e.Notify("workspace/did"+operation+"Files", object{"files": []object{file}})
				e.tickets()
			}
			operate("Create", object{"uri": e.URI("old")}, func() error { return os.Mkdir(e.Path("old"), 0o755) })
			operate("Create", object{"uri": e.URI("old/c")}, func() error { return os.WriteFile(e.Path("old/c"), nil, 0o644) })
			operate("Rename", object{"oldUri": e.URI("old"), "newUri": e.URI("new")},
				func() error { return os.Rename(e.Path("old"), e.Path("new")) })
			operate("Delete", object{"uri": e.URI("main.go")}, func() error { return os.Remove(e.Path("main.go")) })
			e.Watched(protocol.FileChangeTypeDeleted, "old", "main.go")
			e.must(os.Remove(e.Path("a.txt")))
			e.Notify("workspace/didDeleteFiles", object{"files": []object{{"uri": e.URI("a.txt")}, {"uri": "%"}}})
			e.owes("review new/c", "review main.go", "validation go", "unreserved_write a.txt")
		},
	}
	for name, row := range rows {
		for mode, config := range map[string]string{"memory": "", "file": ledgerMode} {
			t.Run(name+"/"+mode, func(t *testing.T) {
				t.Parallel()
				row(startSaver(t, lsptest.Setup{Config: config}))
			})
		}
	}
}

func TestAnOrdinaryDayNeitherBlocksNorNags(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	e := startSaver(t, lsptest.Setup{Root: root, DataDirectory: filepath.Join(root, "data"), Files: guardedProject, Config: ledgerMode})
	git := func(args ...string) {
		e.run(exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.invalid"}, args...)...))
	}
	echo := func() {
		e.Watched(protocol.FileChangeTypeChanged, "a.txt", "b.txt", "main.go", ".git/index", "data/change-contracts/ledger.db")
	}
	git("init", "-q", "-b", "first")
	git("add", "a.txt", "b.txt", "main.go")
	git("commit", "-qm", "first")
	git("checkout", "-qb", "second")

	e.Open("main.go")
	for i := range 20 {
		e.Splice("main.go", 0, 0, fmt.Sprintln("// autosave", i))
		e.Save("main.go")
		e.Watched(protocol.FileChangeTypeChanged, "main.go")
	}
	e.admit("a.txt")
	e.admit("b.txt")
	e.Write("a.txt", "before its formatter")
	e.finish("a.txt", "formatted")
	e.finish("b.txt", "saved with it")
	echo()
	e.owes("review main.go", "validation go", "review a.txt", "review b.txt")

	git("commit", "-qam", "second")
	git("checkout", "-q", "first")
	echo()
	e.owes("validation go") // The files are back at the texts that they began with.
	e.do("rerun", nil, nil)
	e.must(os.Remove(e.Path("ran")))
	git("checkout", "-q", "second")
	echo()
	e.owes("validation go") // Committed text is owed no review.

	for _, readiness := range lsptest.Received[contract.Readiness](e.Editor, "synthls/readiness") {
		if !readiness.Ready {
			t.Error(readiness.Message)
		}
	}
	if _, err := os.Stat(e.Path("ran")); err == nil || len(e.Messages())+len(e.Pull("main.go")) > 0 {
		t.Errorf("ran a surface: %v; messages: %q; diagnostics: %v", err == nil, e.Messages(), e.Pull("main.go"))
	}
}

func TestAnEditorThatGuardsOnlyServedFiles(t *testing.T) {
	t.Parallel()
	e := startSaver(t, lsptest.Setup{
		Root: t.TempDir(), Initialize: object{"initializationOptions": object{"guards_served_only": true}},
	})
	for _, name := range []string{"main.go", "notes.txt", "package.json", "rules/a.modality"} {
		e.Write(name, "new")
		e.Watched(protocol.FileChangeTypeChanged, name)
	}
	e.finish("other.go", "new")
	e.owes("unreserved_write rules/a.modality", "validation synthls-check")

	e.finish(".synthls.toml", "")
	e.Watched(protocol.FileChangeTypeChanged, "main.go")
	e.owes("unreserved_write rules/a.modality", "validation synthls-check",
		"unreserved_write .synthls.toml", "unreserved_write main.go")
}

func TestAWatchersEchoOfTheServersOwnWriteIsPassedOver(t *testing.T) {
	t.Parallel()
	e := startSaver(t, lsptest.Setup{Files: unmodelled})
	writeBundle(t, e.Editor, ruleFile)
	e.Watched(protocol.FileChangeTypeCreated, "model", modelFile, "review", bundleFile)
	e.Watched(protocol.FileChangeTypeDeleted, "review/.synthls-spare.tmp")
	e.owes("review "+modelFile, "review "+bundleFile, "validation synthls-check")
}

func TestASaveJustBeforeExitIsCommitted(t *testing.T) {
	t.Parallel()
	e := startSaver(t, lsptest.Setup{Config: ledgerMode})
	e.save("a.txt", "new")
	e.admit("b.txt")
	e.must(e.Exit())

	e = startSaver(t, lsptest.Setup{Root: e.Root, DataDirectory: e.DataDirectory, Config: ledgerMode})
	e.tickets()
	e.owes("review a.txt")
}

func TestSavesBehindASymbolicLink(t *testing.T) {
	t.Parallel()
	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(t.TempDir(), link); err != nil {
		t.Skip(err)
	}
	if err := os.Symlink("a.txt", filepath.Join(link, "alias.txt")); err != nil {
		t.Fatal(err)
	}
	e := startSaver(t, lsptest.Setup{Root: link, Files: guardedProject})
	e.save("alias.txt", "through the link")
	e.Watched(protocol.FileChangeTypeChanged, "a.txt")
	e.owes("review a.txt")
	lsptest.Await(e.Editor, "synthls/readiness", func(r struct{ Root string }) bool { return r.Root == e.URI(".") })
}

func TestWithTheContractDisabledSavesAreUnguarded(t *testing.T) {
	t.Parallel()
	e := startSaver(t, lsptest.Setup{Config: "[options]\nchange_contract_enabled = false\n"})
	e.awaitSaves(contract.SavesUnguarded)
	e.save("a.txt", "new")
	e.Watched(protocol.FileChangeTypeChanged, "a.txt")
	e.says(e.status().Message, "unguarded")
	e.says(e.Execute("synthls.contract.obligations", ".", nil, nil), "no active change contract for this session")
}

func TestAnActiveServerKeepsItsMode(t *testing.T) {
	t.Parallel()
	e := startSaver(t, lsptest.Setup{Config: ledgerMode})
	e.save("a.txt", "new")
	const memoryMode = "[options]\nchange_contract_store_mode = 'memory'"
	e.must(os.WriteFile(e.ConfigFile, []byte(memoryMode), 0o600))
	e.owes("review a.txt")
	e.says(e.Messages(), "cannot change while synthls is active")

	e = startSaver(t, lsptest.Setup{Root: e.Root, DataDirectory: e.DataDirectory, Config: memoryMode})
	e.says(e.status().Message, "ends with the process", "a saved ledger", "1 pending obligation")

	// With no mode chosen, a server joins the ledger that it finds.
	startSaver(t, lsptest.Setup{Root: e.Root, DataDirectory: e.DataDirectory}).owes("review a.txt")
}

func TestAnUntrustedWorkspaceIsNotLockedOut(t *testing.T) {
	t.Parallel()
	e := startSaver(t, lsptest.Setup{Initialize: object{"initializationOptions": object{"trusted": false}}})
	e.strand("b.txt")
	e.do("reconcile", nil, nil)
	e.admit("b.txt")
	e.owes("review b.txt")
}

// A client may kill the server as soon as shutdown has been answered.
func TestShutdownRecordsWhatWasReported(t *testing.T) {
	t.Parallel()
	first := startSaver(t, lsptest.Setup{Config: ledgerMode})
	second := startSaver(t, lsptest.Setup{Root: first.Root, DataDirectory: first.DataDirectory, Config: ledgerMode})
	second.owes()
	first.Write("a.txt", "by another program")
	first.Watched(protocol.FileChangeTypeChanged, "a.txt")
	first.Request("shutdown", nil, nil)
	second.owes("unreserved_write a.txt")
}

func TestSavesOfAClientThatSendsOnlyRootPath(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	e := startSaver(t, lsptest.Setup{Root: root, Initialize: object{"rootUri": nil, "rootPath": root}})
	e.save("a.txt", "new")
	e.owes("review a.txt")
}
