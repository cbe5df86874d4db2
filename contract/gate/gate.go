// Package gate says whether a commit or a push may go ahead, and if not, what would settle each thing in its way.
//
// git commits the index and pushes commits, so those are what [Judge.Staged] and [Judge.Push] look at. [Judge.Disk] asks
// the contract about the working files.
package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/synthls/synthls/contract"
	"github.com/synthls/synthls/contract/history"
	"github.com/synthls/synthls/contract/surface"
	"github.com/synthls/synthls/internal/base/shell"
)

// A Result is the gate's answer.
type Result struct {
	Passed bool      `json:"passed"`
	Owed   []Blocker `json:"owed"`
	// Uncovered has the changed files that no surface covers, and that therefore nothing validates.
	Uncovered []string `json:"uncovered,omitempty"`
	// Untested has the commits below a pushed tip that are not known to pass, the newest first.
	Untested []string `json:"untested,omitempty"`
	// Flags lead a command to the contract that was judged.
	Flags []string `json:"-"`
}

// The kinds of blocker, besides those of obligation.
const (
	NoContract = "contract"
	Ticket     = "ticket"
	StagedText = "staged" // one that is not on disk, and is unreviewed or cannot be read
)

// A Blocker is one reason not to go ahead.
type Blocker struct {
	Kind        string `json:"kind"`
	ID          string `json:"id,omitempty"`
	Target      string `json:"target"`
	Explanation string `json:"explanation"`
	Command     string `json:"command"`          // the remedy, as it is typed
	Staged      bool   `json:"staged,omitempty"` // it is about what git has, and not about the disk
	Failed      bool   `json:"failed,omitempty"`
	Output      string `json:"output,omitempty"` // of a validation's commands
	// Unapproved has the commands that the gate will not run until the user has.
	Unapproved [][]string `json:"unapproved,omitempty"`

	Remedy  Remedy `json:"-"`
	Verdict string `json:"-"` // of a failure: which command exited, and how
}

// A Remedy is something that the user can do. Each front end has a command for it.
type Remedy struct {
	Action Action
	ID     string
	Reason string // of a waiver
	Again  bool   // run what has failed
	Staged bool   // run on the staged files
	Commit string // run on a commit's files
	Hook   bool   // install the hooks too
	// Git has the arguments of a git command that must come first. A command line is then that command alone.
	Git []string
}

// An Action is a kind of remedy, named as its command is.
type Action string

// The actions. Show settles nothing; it is how a review is read.
const (
	Init      Action = "init"
	Reconcile Action = "reconcile"
	AskAgain  Action = "gate"
	Show      Action = "diff"
	Review    Action = "review"
	Rerun     Action = "rerun"
	Waive     Action = "waive"
)

// Command returns the remedy as a command line, followed by the flags that lead it to the right contract.
func (r Remedy) Command(flags []string) string {
	if r.Git != nil {
		return shell.Join(append([]string{"git"}, r.Git...))
	}
	args := []string{"synthls", "contract", string(r.Action)}
	if r.Action == Init {
		args = []string{"synthls", "init"}
	}
	add := func(wanted bool, words ...string) {
		if wanted {
			args = append(args, words...)
		}
	}
	add(r.ID != "", r.ID)
	add(r.Reason != "", "--reason", r.Reason)
	add(r.Staged, "--staged")
	add(r.Commit != "", "--commit", r.Commit)
	add(r.Again, "--again")
	add(r.Hook, "--hook")
	return shell.Join(append(args, flags...))
}

// View returns what shows the subject of a blocker, if anything does.
func (b Blocker) View() (Remedy, bool) {
	return Remedy{Action: Show, ID: b.ID}, b.ID != "" && (b.Remedy.Action == Review || b.Failed)
}

// A Judge is the gate of one session.
type Judge struct {
	Owner         *contract.Owner
	Session       string
	DataDirectory string   // gets the private copies
	Index         string   // the index file of the commit under way, or "" for the usual one
	Flags         []string // for each blocker's Command
	// Surfaces returns those that a text of the workspace's configuration declares. Without one, it returns those in force.
	Surfaces func(config *string) ([]surface.Surface, error)
}

func (j Judge) result(owed []Blocker, uncovered []string) Result {
	for i := range owed {
		owed[i].Command = owed[i].Remedy.Command(j.Flags)
	}
	return Result{Passed: len(owed) == 0, Owed: append([]Blocker{}, owed...), Uncovered: uncovered, Flags: j.Flags}
}

var noContract = Blocker{Kind: NoContract, Target: contract.WholeWorkspace, Explanation: contract.Unknown, Remedy: Remedy{Action: Init}}

func writeBlockers(writes []contract.Write) (owed []Blocker) {
	for _, write := range writes {
		blocker := Blocker{Kind: Ticket, ID: write.ID, Target: write.Target, Explanation: write.Explanation, Remedy: Remedy{Action: AskAgain}}
		if write.Pending {
			blocker.Remedy.Action = Reconcile
		}
		owed = append(owed, blocker)
	}
	return owed
}

// Disk compares the disk, and lists all that the contract has open. Since git commits the index, it adds what is owed
// for a staged text that the disk no longer has. It runs nothing.
func (j Judge) Disk(ctx context.Context) (Result, error) {
	type opened struct {
		commit *commit
		err    error
	}
	opening := make(chan opened, 1)
	go func() {
		c, err := j.openStaged(ctx, false)
		opening <- opened{c, err}
	}()
	open, err := j.Owner.Owed(ctx)
	staged := <-opening
	if errors.Is(staged.err, errNoRepository) {
		staged.err = nil
	}
	if err = cmp.Or(err, staged.err); err != nil {
		return Result{}, err
	}
	owed := writeBlockers(open.Writes)
	if !open.Active {
		return j.result(append(owed, noContract), nil), nil
	}
	owed = append(owed, obligationBlockers(open)...)
	if staged.commit == nil {
		return j.result(owed, nil), nil
	}
	beyond, err := staged.commit.beyondDisk(ctx, open)
	return j.result(append(owed, beyond...), open.Uncovered), err
}

// obligationBlockers lists the reviews, and then the validations, with those of surfaces declared after the change.
func obligationBlockers(open contract.Owed) (owed []Blocker) {
	plans := slices.Clone(open.Plans)
	var validations []Blocker
	for _, o := range open.Obligations {
		blocker := Blocker{Kind: string(o.Kind), ID: o.ID, Target: o.Target, Explanation: o.Explanation, Remedy: Remedy{Action: Review, ID: o.ID}}
		if o.Kind != contract.Validation {
			owed = append(owed, blocker)
			continue
		}
		if i := slices.IndexFunc(plans, func(plan contract.SurfacePlan) bool { return plan.ID == o.Target }); i < 0 {
			blocker.Remedy = Remedy{Action: Waive, ID: o.ID, Reason: "its surface is no longer configured"}
		} else {
			plans = slices.Delete(plans, i, i+1)
			blocker.Failed = o.Status == contract.Failed
			blocker.Remedy = Remedy{Action: Rerun, Again: blocker.Failed}
		}
		if blocker.Failed {
			blocker.Explanation, blocker.Verdict, blocker.Output = "failed: "+o.Explanation, o.Explanation, open.Outputs[o.Target]
		}
		validations = append(validations, blocker)
	}
	for _, plan := range plans {
		validations = append(validations,
			Blocker{Kind: string(contract.Validation), Target: plan.ID, Explanation: contract.NotValidated(plan.Paths), Remedy: Remedy{Action: Rerun}})
	}
	return append(owed, validations...)
}

// commonBlockers returns what stops any commit or push, whatever it holds. It reads only the ledger's last step, unless the
// session has yet to begin, as in a new worktree.
func (j Judge) commonBlockers(ctx context.Context) (owed []Blocker, active bool, err error) {
	writes, active, err := j.Owner.Writes()
	if err == nil && !active {
		if err = j.Owner.Compare(ctx); err == nil {
			writes, active, err = j.Owner.Writes()
		}
	}
	// A write that is still under way cannot reach what git already has.
	owed = writeBlockers(slices.DeleteFunc(writes, func(write contract.Write) bool { return !write.Pending }))
	if !active {
		owed = append(owed, noContract)
	}
	return owed, active, err
}

// admit refuses a review or a run for the reasons that the contract would.
func (j Judge) admit(ctx context.Context) error {
	owed, active, err := j.commonBlockers(ctx)
	switch {
	case err != nil || len(owed) == 0:
		return err
	case !active && len(owed) == 1:
		return contract.ErrNoContract
	}
	return errors.New(j.Owner.Status().Message)
}

var errNoRepository = errors.New("only a git repository has staged files and commits, and this workspace is in none")

func (j Judge) repository(ctx context.Context) (*history.Repository, error) {
	repository, err := j.Owner.Repository(ctx)
	if err == nil && repository == nil {
		return nil, errNoRepository
	}
	return repository, err
}

func short(commit string) string { return fmt.Sprintf("%.12s", commit) }
