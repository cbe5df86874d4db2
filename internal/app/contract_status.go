package app

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/synthls/synthls/contract"
	"github.com/synthls/synthls/contract/history"
	"github.com/synthls/synthls/contract/ledger"
	"github.com/synthls/synthls/internal/base/tree"
)

// ContractStatus is the session's status, and how its contract is kept.
type ContractStatus struct {
	contract.Status
	Mode    string `json:"mode"` // "memory", "file" or "disabled"
	Kept    bool   `json:"kept"` // the contract outlives the process
	Guards  string `json:"guards"`
	CanInit bool   `json:"can_init"` // Init has something to do
	// Gated says whether git runs the gate before a commit: "yes", "no", or "" outside a repository.
	Gated string `json:"gated"`
	// PushesUngated says that in a repository git does not run it before a push.
	PushesUngated bool `json:"pushes_ungated,omitempty"`
	// StagedRevision changes whenever git's index does, or what the gate has recorded.
	StagedRevision string `json:"staged_revision,omitempty"`
	// SavedLedger is the session as a ledger in the data directory has it, when the mode leaves that ledger unused.
	SavedLedger *contract.Status `json:"saved_ledger,omitempty"`
	// Faulty says that something must be mended, as opposed to reconciled or waited for.
	Faulty bool `json:"-"`
}

// Which saves the editor plugins guard.
const (
	GuardsAll    = "all"    // the root has a .synthls.toml
	GuardsServed = "served" // only those of files that synthls serves
)

// ContractStatus reports the session as it was last observed. It never fails: a fault is part of the status.
func (a *App) ContractStatus() ContractStatus {
	owner, err := a.Contract()
	if err != nil {
		status := contract.Status{SessionID: a.SessionID, Tickets: []contract.OpenTicket{}}
		status.Ready, status.Saves = true, contract.SavesUnguarded
		status.Message = "the change contract is disabled, so writes are unguarded"
		return a.describeContract(status)
	}
	return a.describeContract(owner.Status())
}

// CurrentContractStatus compares the disk first, and is ready only if a write could be journaled too.
func (a *App) CurrentContractStatus(ctx context.Context) ContractStatus {
	var err error
	if owner, disabled := a.Contract(); disabled == nil {
		err = owner.Compare(ctx)
	}
	a.lookAtHooks(ctx)
	status := a.ContractStatus()
	if !status.Ready {
		return status
	}
	if err = errors.Join(err, a.Writer().Probe(ctx)); err != nil {
		status.Ready, status.Faulty, status.Message = false, true, err.Error()
	}
	return status
}

// WatchContract begins the session. It then reports the status, and again whenever readiness changes, until ctx ends.
func (a *App) WatchContract(ctx context.Context, report func(ContractStatus)) {
	owner, err := a.Contract()
	if err != nil {
		report(a.ContractStatus())
		return
	}
	_ = owner.Begin(ctx) // The status shows a storage fault, and the next command any other.
	a.FollowUpdate(ctx)
	a.lookAtHooks(ctx)
	var comparing sync.WaitGroup
	defer comparing.Wait()
	comparing.Go(func() { a.keepComparing(ctx, owner) })
	var last ContractStatus
	owner.Watch(ctx, func(status contract.Status, changed bool) {
		if changed || last.Gated != a.gated() || last.StagedRevision != a.stagedRevision() {
			last = a.describeContract(status)
			report(last)
		}
	})
}

// keepComparing finds what an editor's watcher misses. It rests for a hundred times as long as it works.
func (a *App) keepComparing(ctx context.Context, owner *contract.Owner) {
	const shortestPause = 3 * time.Second
	for pause := shortestPause; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		began := time.Now()
		_ = owner.Begin(ctx)
		pause = max(shortestPause, 100*time.Since(began))
		a.lookAtHooks(ctx)
	}
}

// lookAtHooks starts git, which a status cannot wait for, so the answer is kept.
func (a *App) lookAtHooks(ctx context.Context) {
	seen := &gitStatus{repository: a.repository(ctx)}
	if seen.repository != nil {
		commits, pushes := a.hooks(seen.repository).Gated(ctx)
		seen.gated = map[bool]string{true: "yes", false: "no"}[commits]
		seen.pushesUngated = !pushes
	}
	if ctx.Err() == nil {
		a.aftercare.git.Store(seen)
	}
}

type gitStatus struct {
	repository    *history.Repository
	gated         string
	pushesUngated bool
}

func (a *App) gated() string {
	if seen := a.aftercare.git.Load(); seen != nil {
		return seen.gated
	}
	return ""
}

func (a *App) stagedRevision() string {
	seen := a.aftercare.git.Load()
	if seen == nil || seen.repository == nil {
		return ""
	}
	index := tree.Tree{Root: seen.repository.Own}.StatHashes([]string{"index"})[0]
	return fmt.Sprintf("%x", uint64(index)+uint64(seen.repository.Revision()))
}

func (a *App) describeContract(status contract.Status) ContractStatus {
	config := a.Config()
	described := ContractStatus{Status: status, Mode: "memory", Guards: GuardsServed, Gated: a.gated(), StagedRevision: a.stagedRevision()}
	if seen := a.aftercare.git.Load(); seen != nil {
		described.PushesUngated = seen.pushesUngated
	}
	described.Faulty = !status.Ready && status.Saves == contract.SavesUnguarded
	described.CanInit = config.ContractEnabled && config.StoreMode != "memory" &&
		(!config.HasWorkspaceFile || !status.Active || !config.FileStore)
	if config.HasWorkspaceFile {
		described.Guards = GuardsAll
	}
	switch {
	case !config.ContractEnabled:
		described.Mode = "disabled"
	case config.FileStore:
		described.Mode, described.Kept = "file", true
		return described
	case config.StoreMode == "memory":
		described.Message += "; in memory mode the contract ends with the process"
	}
	if ledger.Exists(config.DataDirectory) {
		saved := a.newFileOwner(a.SessionID)
		defer saved.Close()
		described.SavedLedger = new(saved.Status())
		described.Message += fmt.Sprintf("; a saved ledger in %s is not in use (in file mode it says: %s)",
			ledger.Folder(config.DataDirectory), described.SavedLedger.Message)
	}
	return described
}
