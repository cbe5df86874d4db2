package lsp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/synthls/synthls/contract"
	"github.com/synthls/synthls/contract/contracttext"
	"github.com/synthls/synthls/contract/gate"
	"github.com/synthls/synthls/internal/app"
	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/shell"
	"github.com/synthls/synthls/internal/workspace"
)

const (
	contractPrefix = "synthls.contract."
	initCommand    = "synthls.init"
)

// editorSteps are the titles that the plugins give the commands, and that their code actions begin with.
var editorSteps = contract.Steps{
	Reconcile: `the command "Reconcile"`, NewLedger: `the command "Start a New Ledger"`,
	Rerun: `"Run Pending Validations"`, RerunAgain: `"Run Failed Validations Again"`,
}

func (s *server) contractCommands() commandGroup {
	return commandGroup{offers: s.contractOffers, commands: map[string]command{
		contractPrefix + "status":      {readOnly: true, run: afterSaves(contractStatus)},
		contractPrefix + "obligations": {readOnly: true, run: afterSaves(contractObligations)},
		contractPrefix + "preflight":   {readOnly: true, run: afterSaves(contractPreflight)},
		contractPrefix + "diff":        {readOnly: true, run: afterSaves(contractDiff)},
		contractPrefix + "gate":        {readOnly: true, run: afterSaves(contractGate)},
		initCommand:                    {run: afterSaves(initWorkspace)},
		contractPrefix + "rerun":       {run: afterSaves(contractRerun)},
		contractPrefix + "review":      {run: afterSaves(contractReview)},
		contractPrefix + "waive":       {run: afterSaves(contractWaive)},
		contractPrefix + "reconcile":   {readOnly: true, run: afterSaves(contractReconcile)},
	}}
}

// outdatedReview is the data of the error for an ID whose text has changed since.
type outdatedReview struct {
	Outdated  bool   `json:"outdated"`
	CurrentID string `json:"current_id,omitempty"`
}

// afterSaves makes a command see every write that the client reported before it.
func afterSaves[T any](run func(context.Context, *call) (T, error)) func(context.Context, *call) (any, error) {
	return func(ctx context.Context, c *call) (any, error) {
		select {
		case <-c.root.saves.begun:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		c.boundaryOf(c.root).Flush(ctx)
		result, err := run(ctx, c)
		if outdated, ok := errors.AsType[contract.OutdatedError](err); ok {
			return outdatedReview{true, outdated.CurrentID}, err
		} else if err != nil {
			return nil, err
		}
		return result, nil
	}
}

func contractStatus(ctx context.Context, c *call) (readiness, error) {
	status := c.root.app.CurrentContractStatus(ctx)
	c.tell(severityOf(status.Ready), status.Message)
	return readiness{status, uri.File(c.root.path)}, nil
}

func contractObligations(ctx context.Context, c *call) (contract.ObligationList, error) {
	list, err := c.root.app.Obligations(ctx)
	if err == nil {
		status := c.root.app.ContractStatus()
		c.showContractText(ctx, "obligations.txt", status.Ready, status.Message,
			func(w io.Writer) { contracttext.Obligations(w, list, "no obligations") })
	}
	return list, err
}

func contractPreflight(ctx context.Context, c *call) (contract.Preflight, error) {
	report, err := c.root.app.Preflight(ctx)
	if err == nil {
		summary := fmt.Sprintf("Changed paths: %d; surfaces to validate: %d; nothing was run",
			len(report.Paths), len(report.Surfaces))
		c.showContractText(ctx, "preflight.txt", true, summary, func(w io.Writer) { contracttext.Preflight(w, report) })
	}
	return report, err
}

// contractDiff shows the call's own file if that is owed a review, and otherwise all that is.
func contractDiff(ctx context.Context, c *call) (diff contract.Diff, err error) {
	if _, inRoot := c.root.app.Relative(c.path); c.ID == "" && inRoot {
		diff, err = c.root.app.DiffReviews(ctx, "", c.path, c.Staged)
	}
	if len(diff.Files) == 0 {
		diff, err = c.root.app.DiffReviews(ctx, c.ID, "", c.Staged)
	}
	switch show := func(w io.Writer) { fmt.Fprint(w, contracttext.Diff(diff)) }; {
	case err != nil:
	case diff.Output != "":
		c.showContractText(ctx, "output.txt", true, "The output of "+diff.ID+".", show)
	case len(diff.IDs)+len(diff.Files) == 0:
		c.tell(protocol.MessageTypeInfo, "No review is pending")
	case c.editor.wantsDiffs:
		c.showContractText(ctx, "review.diff", true, "Changed since last reviewed: "+english.Count(len(diff.Files), "file"), show)
	}
	return diff, err
}

// gateResult is the gate's, with each remedy as a command.
type gateResult struct {
	gate.Result
	Owed []blocker `json:"owed"`
}

type blocker struct {
	gate.Blocker
	Remedy step  `json:"remedy"`
	View   *step `json:"view,omitempty"`
}

// A step is a command for a button. The client adds the uri to its arguments.
type step struct {
	Title     string        `json:"title"`
	Command   string        `json:"command"`
	Arguments stepArguments `json:"arguments"`
}

type stepArguments struct {
	ID     string `json:"id,omitempty"`
	Reason string `json:"reason,omitempty"`
	Again  bool   `json:"again,omitempty"`
	Staged bool   `json:"staged,omitempty"`
}

var stepTitles = map[gate.Action]string{
	gate.Init: "Set up this workspace", gate.Reconcile: "Reconcile", gate.AskAgain: "Check again", gate.Show: "Show",
	gate.Review: "Mark as reviewed", gate.Rerun: "Run validations", gate.Waive: "Waive",
}

func stepOf(remedy gate.Remedy) step {
	s := step{stepTitles[remedy.Action], contractPrefix + string(remedy.Action), stepArguments{remedy.ID, remedy.Reason, remedy.Again, remedy.Staged}}
	if remedy.Action == gate.Init {
		s.Command = initCommand
	}
	return s
}

func contractGate(ctx context.Context, c *call) (gateResult, error) {
	result, err := c.root.app.AskGate(ctx, app.GateRequest{Staged: c.Staged})
	switch summary := contracttext.GateSummary(result); {
	case err != nil:
	case result.Passed:
		c.tell(protocol.MessageTypeInfo, summary)
	default:
		c.showContractText(ctx, "gate.txt", false, summary, func(w io.Writer) { contracttext.Gate(w, result, "commit") })
	}
	withSteps := gateResult{result, []blocker{}}
	for _, owed := range result.Owed {
		listed := blocker{Blocker: owed, Remedy: stepOf(owed.Remedy)}
		if view, ok := owed.View(); ok {
			listed.View = new(stepOf(view))
		}
		withSteps.Owed = append(withSteps.Owed, listed)
	}
	return withSteps, err
}

func initWorkspace(ctx context.Context, c *call) (app.Initialized, error) {
	done, err := c.root.app.Init(ctx, c.Hook)
	c.diskChanged(c.root.clientPath(workspace.ConfigName))
	if err == nil {
		c.tell(severityOf(done.AllHooks || !c.Hook), strings.Join(done.Steps, " "))
	}
	return done, err
}

// beginValidations shows progress, and returns what names each validation command in it.
func (c *call) beginValidations(ctx context.Context) func(command []string) {
	c.beginProgress(ctx, "Running validations")
	return func(command []string) { c.reportProgress(shell.Brief(command), 0, 0) }
}

func contractRerun(ctx context.Context, c *call) (report contract.RerunReport, err error) {
	options := contract.RerunOptions{Only: c.ID, Again: c.Again, Progress: c.beginValidations(ctx)}
	if c.Staged {
		report, err = c.root.app.RerunCommit(ctx, "", options)
	} else {
		report, err = c.root.app.Rerun(ctx, options)
	}
	switch summary := contracttext.RerunSummary(report); {
	case err != nil:
	case report.Passed && len(report.Uncovered) == 0:
		c.tell(protocol.MessageTypeInfo, summary)
	default:
		c.showContractText(ctx, "rerun.txt", report.Passed, summary, func(w io.Writer) { contracttext.Rerun(w, report) })
	}
	return report, err
}

func contractReview(ctx context.Context, c *call) (list contract.ObligationList, err error) {
	if c.All == (c.ID != "") {
		return contract.ObligationList{}, invalidParams(`%sreview takes either "id" or "all": true`, contractPrefix)
	}
	if c.All {
		list, err = c.root.app.ReviewAll(ctx)
	} else {
		list, err = c.root.app.Review(ctx, c.ID)
	}
	if err == nil {
		message := fmt.Sprintf("Marked as reviewed: %d", len(list.Obligations))
		if len(list.Unseen) > 0 {
			message += fmt.Sprintf("; left, as they had changed unseen: %d", len(list.Unseen))
		}
		c.tell(severityOf(len(list.Unseen) == 0), message)
	}
	return list, err
}

func contractWaive(ctx context.Context, c *call) (contract.ObligationList, error) {
	list, err := c.root.app.Waive(ctx, c.ID, c.Reason)
	if err == nil {
		c.tell(protocol.MessageTypeInfo, "Waived "+c.ID)
	}
	return list, err
}

// contractReconcile works without trust too, since a pending ticket refuses saves there as anywhere.
func contractReconcile(ctx context.Context, c *call) (done app.Reconciled, err error) {
	if c.editor.trusted {
		done, err = c.root.app.Reconcile(ctx, c.NewLedger)
	} else {
		done, err = c.root.app.ReconcileLedger(c.NewLedger)
	}
	if err == nil {
		c.boundaryOf(c.root).Flush(ctx) // Saves that went through during a storage fault can be recorded now.
		done.ContractStatus = c.root.app.ContractStatus()
		for _, note := range done.Notes {
			c.tell(protocol.MessageTypeWarning, note)
		}
		c.tell(severityOf(done.Ready), contracttext.ReconciledSummary(done.Reconciliation, done.Message))
	}
	return done, err
}

// showContractText opens a result as text. If that cannot be written, as on a full disk, the summary must do.
func (c *call) showContractText(ctx context.Context, name string, well bool, summary string, write func(io.Writer)) {
	if c.Quiet {
		return
	}
	var text strings.Builder
	write(&text)
	if path, err := c.root.app.KeepView("contract-"+name, text.String()); err == nil {
		c.showResult(ctx, path, severityOf(well), summary)
	} else {
		c.tell(severityOf(well), summary)
	}
}

func severityOf(well bool) protocol.MessageType {
	if well {
		return protocol.MessageTypeInfo
	}
	return protocol.MessageTypeWarning
}

// contractOffers has a lens only for what needs attention: a block, or else the count of what is owed.
func (s *server) contractOffers(_ context.Context, doc *document) (offers []offer) {
	r, status := s.contractOf(doc)
	if status == nil || status.Mode == "disabled" {
		return nil
	}
	add := func(name, title string, args arguments) *offer {
		offers = append(offers, offer{title: title, command: contractPrefix + name, arguments: args, noLens: true})
		return &offers[len(offers)-1]
	}
	reconcile := add("reconcile", "Reconcile the change contract", arguments{})
	if blocksSaves(status) {
		reconcile.fixes, reconcile.noLens = new(blockedDiagnostic(doc, status)), false
	}
	if status.NeedsNewLedger {
		add("reconcile", "Set the ledger aside and start a new one", arguments{NewLedger: true}).fixes = offers[0].fixes
	}
	add("status", "Show the change contract's status", arguments{})
	list := add("obligations", "List obligations", arguments{})
	if status.Ready && status.PendingObligations > 0 {
		list.title, list.noLens = fmt.Sprintf("List obligations (%d pending)", status.PendingObligations), false
	}
	if status.PendingObligations > 0 {
		add("diff", "Show what is owed a review", arguments{})
	}
	add("preflight", "Show what validation would run", arguments{})
	add("rerun", "Run pending validations", arguments{})
	if status.FailedValidations > 0 {
		add("rerun", "Run failed validations again", arguments{Again: true})
	}
	if status.PendingObligations > 0 {
		for _, owed := range r.app.PendingFor(doc.Path) {
			what := strings.ReplaceAll(string(owed.Kind), "_", " ") + " " + owed.ID
			add("review", "Mark this file's change as reviewed ("+what+")", arguments{ID: owed.ID})
			add("waive", `Waive `+what+` as "needs no review"`, arguments{ID: owed.ID, Reason: "needs no review"})
		}
	}
	add("review", "Mark all changes as reviewed", arguments{All: true})
	if status.CanInit {
		offers = append(offers, offer{title: "Set up this workspace, and guard all its files", command: initCommand, noLens: true})
	}
	return offers
}
