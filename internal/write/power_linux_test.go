package write

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/synthls/synthls/contract"
)

// cutPower runs an action in a child process, and then calls check on what a power cut would have left just before
// each of its syncs, and at its end. acknowledged is what the child had printed by then.
func (f *fixture) cutPower(action string, check func(acknowledged string)) {
	type cut struct {
		*durableDisk
		acknowledged string
	}
	output, err := os.Create(filepath.Join(f.TempDir(), "output"))
	f.ok(err)
	defer output.Close()
	var cuts []cut
	live := newDisk(f.T, f.dir)
	note := func() {
		printed, err := os.ReadFile(output.Name())
		f.ok(err)
		cuts = append(cuts, cut{live.cut(f.dir, false), string(printed)}, cut{live.cut(f.dir, true), string(printed)})
	}
	child := exec.Command(os.Args[0], f.dir, "true", action, "")
	child.Env, child.Stdout = append(os.Environ(), childVariable+"=none"), output
	f.ok(traceSyncs(child, func(path string) {
		note()
		live.sync(path)
	}))
	note()
	f.contains(cuts[len(cuts)-1].acknowledged, "survived: <nil>")
	if len(cuts) < 10 {
		f.Fatalf("only %d cuts were made", len(cuts))
	}
	for _, cut := range cuts {
		f.ok(f.owner.Close())
		cut.restore(f.dir)
		f.restart(true)
		check(cut.acknowledged)
	}
}

func (f *fixture) reconcile() {
	if _, err := f.owner.Reconcile(false); !errors.Is(err, contract.ErrNoContract) {
		f.ok(err)
	}
	f.equal("ready", f.ready(), true)
}

func TestAPowerCutDuringASaveLosesNothingAcknowledged(t *testing.T) {
	f := newFixture(t, true)
	f.cutPower("save", func(acknowledged string) {
		status := f.owner.Status()
		if strings.Contains(acknowledged, "survived") {
			f.equal("tickets and reviews", []int{len(status.Tickets), len(f.reviews())}, []int{0, 1})
		} else if strings.Contains(acknowledged, "reserved") {
			f.equal("tickets or reviews", len(status.Tickets)+len(f.reviews()), 1)
		}
		f.reconcile()
		if f.files()["a.txt"] == oldFiles["a.txt"] {
			f.equal("reviews", len(f.reviews()), 0)
			return
		}
		diff, err := f.owner.Diff(t.Context(), "", "")
		f.ok(err)
		f.equal("the earlier text", diff.Files[0].Before, oldFiles["a.txt"])
	})
}

func TestAPowerCutDuringAnApplyLeavesAllOrNothing(t *testing.T) {
	for _, action := range []string{"apply", "reshape"} {
		t.Run(action, func(t *testing.T) {
			f := newFixture(t, true)
			changes := theProposal().Changes
			if action == "reshape" {
				changes = reshaping().Changes
				f.put("gone/d.txt", "secret")
			}
			before, after := f.files(), f.files()
			for _, change := range changes {
				after[change.Path] = change.After
				if change.Deleted {
					delete(after, change.Path)
				}
			}
			f.cutPower(action, func(acknowledged string) {
				notes := f.recover()
				f.equal("ready", f.ready(), true)
				got := fmt.Sprint(f.files(), f.proposalStatus(), len(f.reviews()))
				if got != fmt.Sprint(after, "applied", len(changes)) &&
					(strings.Contains(acknowledged, "survived") || got != fmt.Sprint(before, "accepted", 0)) {
					t.Fatalf("%s\n%s", got, notes)
				}
			})
		})
	}
}
