package app

import (
	"context"
	"fmt"

	"github.com/synthls/synthls/contract"
)

// ContractStatus is the session's status, and how its contract is kept.
type ContractStatus struct {
	contract.Status
	Mode string `json:"mode"` // "memory", "file" or "disabled"
	// SavedLedger is the session as a ledger in the data directory has it, when the mode leaves that ledger unused.
	SavedLedger *contract.Status `json:"saved_ledger,omitempty"`
}

// ContractStatus reports the session. It never fails: a fault is part of the status.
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

// WatchContract reports the status now, and whenever readiness changes, until ctx ends.
func (a *App) WatchContract(ctx context.Context, report func(ContractStatus)) {
	owner, err := a.Contract()
	if err != nil {
		report(a.ContractStatus())
		return
	}
	owner.Watch(ctx, func(status contract.Status) { report(a.describeContract(status)) })
}

func (a *App) describeContract(status contract.Status) ContractStatus {
	config := a.Config()
	described := ContractStatus{Status: status, Mode: "memory"}
	switch {
	case !config.ContractEnabled:
		described.Mode = "disabled"
	case config.FileStore:
		described.Mode = "file"
		return described
	}
	if contract.HasLedger(config.DataDirectory) {
		saved := contract.NewFileOwner(config.DataDirectory, a.ownerOptions(a.SessionID))
		defer saved.Close()
		described.SavedLedger = new(saved.Status())
		described.Message += fmt.Sprintf("; a saved ledger in %s is not in use (in file mode it says: %s)",
			contract.LedgerFolder(config.DataDirectory), described.SavedLedger.Message)
	}
	return described
}
