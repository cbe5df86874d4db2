package lsp

import (
	"context"
	"slices"

	"go.lsp.dev/uri"

	"github.com/synthls/synthls/contract"
	"github.com/synthls/synthls/internal/app"
	"github.com/synthls/synthls/internal/base/diag"
)

// readiness is what synthls/readiness carries and synthls.contract.status returns.
type readiness struct {
	app.ContractStatus
	Root uri.URI `json:"root"`
}

// watchContract announces each change of a root's readiness. Other goroutines may already be using the root.
func (s *server) watchContract(r *root) {
	ctx, stop := context.WithCancel(s.lifetime)
	r.stopWatching.Store(&stop)
	s.daemon(func() {
		r.app.WatchContract(ctx, func(status app.ContractStatus) { s.announceReadiness(r, status) })
	})
}

func (s *server) announceReadiness(r *root, status app.ContractStatus) {
	last := r.saves.status.Swap(&status)
	if last == nil {
		defer close(r.saves.begun)
	}
	if encoded, err := plainJSON(readiness{status, uri.File(r.path)}); err == nil {
		s.notify("synthls/readiness", encoded)
	}
	if !status.Ready || last != nil && !last.Ready {
		s.republish()
	}
	if last != nil || status.PendingObligations > 0 || !status.Ready {
		s.refresh(lensesView)
	}
}

// blocksSaves reports whether a status needs the user. A command that is merely running does not.
func blocksSaves(status *app.ContractStatus) bool {
	return !status.Ready && status.Saves != contract.SavesGuarded
}

// contractOf returns the root that holds a document, if one does, and its status.
func (s *server) contractOf(doc *document) (*root, *app.ContractStatus) {
	r := innermost(s.openRoots(), doc.Path)
	if r == nil { // The first request may have overtaken the opening of the root.
		s.byRoot([]string{doc.Path})
		r = innermost(s.openRoots(), doc.Path)
		if r == nil {
			return nil, nil
		}
	}
	status := r.saves.status.Load()
	if status == nil || !status.Ready { // Typing costs no look at the ledger, but a block must not outlive its cause.
		status = new(r.app.ContractStatus())
	}
	return r, status
}

// contractDiagnostics is called at every push and pull.
func (s *server) contractDiagnostics(doc *document) []diag.Diagnostic {
	if _, status := s.contractOf(doc); status != nil && blocksSaves(status) {
		return []diag.Diagnostic{blockedDiagnostic(doc, status)}
	}
	return nil
}

func blockedDiagnostic(doc *document, status *app.ContractStatus) diag.Diagnostic {
	code := "contract/storage-fault"
	if status.Saves == contract.SavesRefused ||
		slices.ContainsFunc(status.Tickets, func(ticket contract.OpenTicket) bool { return ticket.Pending }) {
		code = "contract/pending-ticket"
	}
	return diag.New(diag.Warning, code, doc.Lines().Range(0), "%s", status.Message)
}
