package write

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/synthls/synthls/contract"
)

const childVariable = "MUTATE_TEST_CHILD"

// The steps of an apply, in order.
var steps = []string{
	"reserved", "journaled", "prepared a.txt", "prepared sub/b.txt", "prepared sub/café c.txt",
	"replaced a.txt", "replaced sub/b.txt", "replaced sub/café c.txt", "observed", "committed", "settled",
}

// mishaps are what can befall a child process at a step.
var mishaps = map[string]func(){"kill": func() {
	if self, _ := os.FindProcess(os.Getpid()); self.Kill() == nil {
		select {}
	}
}}

func TestMain(m *testing.M) {
	if os.Getenv(childVariable) == "" {
		os.Exit(m.Run())
	}
	dir, durable, action, fatalStep := os.Args[1], os.Args[2] == "true", os.Args[3], os.Args[4]
	w := start(dir, durable)
	w.step = func(name string) {
		if name == fatalStep {
			mishaps[os.Getenv(childVariable)]()
		}
	}
	var err error
	switch ctx := context.Background(); action {
	case "apply":
		_, err = w.Apply(ctx, theProposal())
	case "reshape":
		_, err = w.Apply(ctx, reshaping())
	case "respell":
		_, err = w.Apply(ctx, respelt())
	case "write":
		_, err = w.Write(ctx, request())
	case "accept":
		_, err = w.AcceptStaged(ctx, AllStaged)
	case "save":
		err = saveAsAnEditor(ctx, w)
	case "recover":
		_, err = w.Recover(ctx)
	}
	fmt.Println("survived:", err)
}

func saveAsAnEditor(ctx context.Context, w running) error {
	ticket, err := w.owner.Reserve(ctx, contract.Request{Source: "editor save", Paths: []string{"a.txt"}, Concurrent: true})
	if err != nil {
		return err
	}
	fmt.Println("reserved")
	return errors.Join(writeSynced(filepath.Join(w.Root, "a.txt"), newFiles["a.txt"]), ticket.Settle())
}

// kill runs an action in a child process, which is killed at a step.
func (f *fixture) kill(durable bool, action, step string) {
	f.Helper()
	child := exec.Command(os.Args[0], f.dir, fmt.Sprint(durable), action, step)
	child.Env = append(os.Environ(), childVariable+"=kill")
	if output, _ := child.CombinedOutput(); child.ProcessState.Success() || strings.Contains(string(output), "panic") {
		f.Fatalf("the child was not killed at %q: %s", step, output)
	}
}

func (f *fixture) recover() string {
	f.Helper()
	notes, err := f.Recover(f.Context())
	f.ok(err)
	return strings.Join(notes, "\n")
}

func TestTheKillTestsKnowEveryStep(t *testing.T) {
	f := newFixture(t, false)
	var seen []string
	f.step = func(name string) { seen = append(seen, name) }
	_, err := f.Apply(t.Context(), theProposal())
	f.ok(err)
	f.equal("steps", seen, steps)
}

func TestKilledApplyIsAllOrNothing(t *testing.T) {
	for _, durable := range []bool{false, true} {
		for i, step := range steps {
			t.Run(fmt.Sprintf("durable %t at %s", durable, step), func(t *testing.T) {
				t.Parallel()
				f := newFixture(t, durable)
				f.kill(durable, "apply", step)
				tickets := f.owner.Status().Tickets
				f.step = func(name string) {
					now := f.owner.Status().Tickets
					if durable && strings.HasPrefix(name, "replaced") {
						f.equal("the ticket of recovery", now[0].ID, tickets[0].ID)
					}
				}
				f.recover()
				f.equal("second recovery", f.recover(), "")

				if i >= slices.Index(steps, "replaced a.txt") {
					f.equal("files", f.files(), newFiles)
					f.equal("proposal", f.proposalStatus(), "applied")
					f.equal("ready", f.ready(), true)
					if durable {
						f.equal("review of a.txt", f.reviews()["a.txt"], "changed by the proposal apply")
					}
					return
				}
				f.equal("files", f.files(), oldFiles)
				f.equal("proposal", f.proposalStatus(), "accepted")
				f.equal("ready", f.ready(), true)
				f.step = func(string) {}
				_, err := f.Apply(t.Context(), theProposal())
				f.ok(err)
				f.equal("files after another apply", f.files(), newFiles)
			})
		}
	}
}

func TestKilledRecoveryIsRecovered(t *testing.T) {
	for _, durable := range []bool{false, true} {
		for _, step := range []string{"prepared sub/b.txt", "replaced sub/b.txt", "observed", "committed"} {
			t.Run(fmt.Sprintf("durable %t at %s", durable, step), func(t *testing.T) {
				t.Parallel()
				f := newFixture(t, durable)
				f.kill(durable, "apply", "replaced a.txt")
				f.kill(durable, "recover", step)
				f.recover()
				f.equal("files", f.files(), newFiles)
				f.equal("proposal", f.proposalStatus(), "applied")
				f.equal("ready", f.ready(), true)
			})
		}
	}
}

func TestFileEditedAfterAKillIsNeverOverwritten(t *testing.T) {
	for _, step := range []string{"journaled", "replaced a.txt", "replaced sub/b.txt", "observed"} {
		for _, edited := range ordered {
			t.Run(edited+" at "+step, func(t *testing.T) {
				t.Parallel()
				f := newFixture(t, true)
				f.kill(true, "apply", step)
				f.put(edited, "mine")
				want := files{}
				for _, path := range ordered {
					want[path] = f.files()[path]
				}
				f.contains(f.recover(), "conflicted", edited+": edited in the meantime")
				f.equal("files", f.files(), want)
				f.contains(f.proposalStatus(), "conflicted", edited)
				f.equal("ready", f.ready(), false)

				_, err := f.owner.Reconcile(false)
				f.ok(err)
				f.equal("second recovery", f.recover(), "")
				f.equal("files", f.files(), want)
				f.equal("ready", f.ready(), true)
			})
		}
	}
}

func TestRestartFinishesADirectWriteButDoesNotCommitIt(t *testing.T) {
	f := newFixture(t, true)
	f.kill(true, "write", "replaced a.txt")
	f.contains(f.recover(), "synthls contract reconcile")
	f.equal("files", f.files(), newFiles)
	f.equal("ready", f.ready(), false)
	done, err := f.owner.Reconcile(false)
	f.ok(err)
	f.equal("uncertain", done.Committed[0].Uncertain, false)
}

func TestRecoveryAfterReconcileTakesANewTicket(t *testing.T) {
	f := newFixture(t, true)
	f.kill(true, "apply", "replaced a.txt")
	_, err := f.owner.Reconcile(false)
	f.ok(err)
	f.recover()
	f.equal("files", f.files(), newFiles)
	f.equal("reviews", len(f.reviews()), 3)
}

func TestNextWriteFinishesAnInterruptedOne(t *testing.T) {
	f := newFixture(t, false)
	f.kill(false, "apply", "replaced a.txt")
	result, err := f.Write(t.Context(), Request{Files: []File{{Path: "sub/b.txt", Content: "later"}}})
	f.ok(err)
	f.equal("notes", result.Notes(), []string{"The interrupted apply of p1 has been completed"})
	f.equal("files", f.files(), files{"a.txt": "new a\n", "sub/b.txt": "later", "sub/café c.txt": newFiles["sub/café c.txt"]})
}

func TestJournalOfAnotherRootIsLeftAlone(t *testing.T) {
	f := newFixture(t, false)
	f.kill(false, "apply", "replaced a.txt")
	twin := filepath.Join(f.dir, "twin")
	f.ok(os.CopyFS(twin, os.DirFS(f.Root)))
	f.Root = twin
	f.equal("notes", f.recover(), "")
	f.equal("sub/b.txt", f.files()["sub/b.txt"], oldFiles["sub/b.txt"])
}

func TestARefusedWriteLeavesNoClaimAndEndsNoOtherTicket(t *testing.T) {
	f := newFixture(t, true)
	f.leavePending()
	_, err := f.Write(t.Context(), request())
	f.refused(err, "change contract mutation admission:")
	f.ok(f.peek(t.Context(), func(j journal) error {
		claims, err := j.claims(t.Context())
		f.equal("claims", len(claims), 0)
		return err
	}))
	f.equal("tickets", len(f.owner.Status().Tickets), 1)
}

func TestAClaimedNameIsOneTickets(t *testing.T) {
	f := newFixture(t, false)
	named := contract.Request{ID: "ticket-a", Source: "test write", Paths: ordered, Concurrent: true}
	first, err := f.owner.Reserve(t.Context(), named)
	f.ok(err)
	_, err = f.owner.Reserve(t.Context(), named)
	f.refused(err, "ticket-a is already open")
	f.ok(first.Retire())
}
