//go:build unix

package lsp_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/synthls/synthls/contract"
	"github.com/synthls/synthls/lsp/internal/lsptest"
)

// lastSave is how far a client had got with the save during which its server was killed.
type lastSave struct {
	name               string
	admitted, reported bool
}

// saveUntilKilled returns the saves whose commit the server acknowledged, and the one that it did not.
func (e saver) saveUntilKilled(prefix string, after time.Duration) (acknowledged []string, last lastSave) {
	var alive sync.Mutex // lets a notification, which cannot report a dead server, go only to a live one
	killed := false
	time.AfterFunc(after, func() {
		alive.Lock()
		defer alive.Unlock()
		killed = e.Command.Process.Kill() == nil
	})
	defer e.Wait() //nolint:errcheck // it was killed
	for i := 0; ; i++ {
		last = lastSave{name: fmt.Sprint(prefix, "-", i)}
		var answer saveAdmission
		if e.Call("synthls/reserve", object{"uri": e.URI(last.name)}, &answer) != nil {
			return acknowledged, last
		}
		last.admitted = answer == saveAdmission{Admitted: true}
		e.Write(last.name, "saved")
		alive.Lock()
		last.reported = !killed
		if last.reported {
			e.Notify("textDocument/didSave", e.In(last.name))
		}
		alive.Unlock()
		var status contract.Status
		if e.Execute("synthls.contract.status", ".", object{"quiet": true}, &status) != nil {
			return acknowledged, last
		}
		if status.Ready && len(status.Tickets) == 0 {
			acknowledged = append(acknowledged, last.name)
		}
	}
}

// ledger reads the editor's ledger as another process does, and returns the targets of its obligations.
func (e saver) ledger() (contract.Status, map[string]bool) {
	e.t.Helper()
	root, err := filepath.EvalSymlinks(e.Root)
	e.must(err)
	owner := contract.NewFileOwner(e.DataDirectory, contract.Options{Root: root})
	defer owner.Close()
	status, targets := owner.Status(), map[string]bool{}
	if status.Saves == contract.SavesUnguarded {
		e.t.Fatal(status.Message)
	}
	list, _ := owner.Obligations() // there may be no contract yet
	for _, o := range list.Obligations {
		targets[o.Target] = true
	}
	return status, targets
}

func TestAServerKilledDuringSaves(t *testing.T) {
	t.Parallel()
	kills, random := 30, rand.New(rand.NewPCG(1, 2))
	if os.Getenv("SYNTHLS_SOAK") != "" {
		kills = 1000
	}
	setup := lsptest.Setup{Config: ledgerMode, Process: true}
	var committed []string
	var left []contract.OpenTicket
	outcomes := map[string]int{}
	for kill := range kills {
		if kill%10 == 0 { // so that some kills fall on the creation of a ledger
			setup.Root, setup.DataDirectory, committed, left = t.TempDir(), t.TempDir(), nil, nil
		}
		ok := t.Run(fmt.Sprint(kill), func(t *testing.T) {
			e := startSaver(t, setup)
			if got := e.status().Tickets; fmt.Sprint(got) != fmt.Sprint(left) {
				t.Fatalf("a restart turned the tickets %v into %v", left, got)
			}
			if len(left) > 0 {
				e.says(e.reserve("next"), "false", ticketRefusal)
				e.do("reconcile", nil, nil)
			}

			acknowledged, last := e.saveUntilKilled(fmt.Sprint(kill), time.Duration(random.Int64N(int64(60*time.Millisecond))))
			committed = append(committed, acknowledged...)
			status, recorded := e.ledger()
			// The server's lock can outlive it for a moment, as in a git that it had forked and not yet started.
			isHeld := func(ticket contract.OpenTicket) bool { return !ticket.Pending }
			for tries := 1000; tries > 0 && slices.ContainsFunc(status.Tickets, isHeld); tries-- {
				time.Sleep(10 * time.Millisecond)
				status, recorded = e.ledger()
			}
			if i := slices.IndexFunc(committed, func(name string) bool { return !recorded[name] }); i >= 0 {
				t.Fatalf("the acknowledged commit of %s is lost", committed[i])
			}
			left = status.Tickets
			pending := len(left) == 1 && left[0].Pending && slices.Contains(left[0].Paths, last.name)
			outcome := fmt.Sprintf("admitted=%v reported=%v pending=%v recorded=%v",
				last.admitted, last.reported, pending, recorded[last.name])
			if last.admitted && pending == recorded[last.name] || !last.reported && recorded[last.name] {
				t.Fatalf("a ticket vanished or committed itself: %s; %+v", outcome, status)
			}
			outcomes[outcome]++
			if last.admitted {
				committed = append(committed, last.name) // by now, or by the next reconcile
			}
		})
		if !ok {
			return
		}
	}
	t.Log(outcomes)
}

func TestTwoServersAndTheCommandLineOnOneLedger(t *testing.T) {
	t.Parallel()
	const saves, commands = 25, 5
	first := startSaver(t, lsptest.Setup{Config: ledgerMode, Process: true})
	second := startSaver(t, lsptest.Setup{Config: ledgerMode, Process: true, Root: first.Root, DataDirectory: first.DataDirectory})
	var group sync.WaitGroup
	var want []string
	for n, e := range []saver{first, second} {
		var names []string
		for i := range saves {
			names = append(names, fmt.Sprintf("editor%d/%d", n, i))
		}
		want = append(want, names...)
		group.Go(func() {
			for _, name := range names {
				if answer := e.reserve(name); !answer.Admitted {
					t.Error(answer.Message)
				}
				e.finish(name, "saved")
				e.status()
			}
		})
	}
	for i := range commands {
		name := fmt.Sprint("command", i)
		want = append(want, name)
		// On a starved machine the two editors can keep a ticket in flight for longer than a command waits.
		for {
			output, err := first.CLI("contract", "exec", "touch", name).CombinedOutput()
			if err == nil {
				break
			}
			first.says(string(output), "still in flight")
		}
	}
	group.Wait()

	status, recorded := first.ledger()
	if missing := slices.DeleteFunc(want, func(name string) bool { return recorded[name] }); len(missing) > 0 || !status.Ready {
		t.Fatalf("missing: %v; %s", missing, status.Message)
	}
	for _, e := range []saver{first, second} {
		e.awaitReadiness(func(r contract.Readiness) bool { return r == status.Readiness })
	}
}
