// Package contracttext writes the results of the contract commands for people, alike in a terminal and an editor.
package contracttext

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/synthls/synthls/contract"
	"github.com/synthls/synthls/internal/base/shell"
)

// pathsShown is the most paths that a summary lists; --json has them all.
const pathsShown = 20

// Status writes readiness, and the open tickets.
func Status(w io.Writer, status contract.Status, mode string) {
	fmt.Fprintf(w, "%s\nsession: %s\nmode: %s\n", status.Message, status.SessionID, mode)
	for _, ticket := range status.Tickets {
		state := "in flight"
		if ticket.Pending {
			state = "pending"
		}
		fmt.Fprintf(w, "%s, %s: %s\n", ticket.ID, state, ticket.Source)
		somePaths(w, ticket.Paths)
	}
	if status.UnknownEffects > 0 {
		fmt.Fprintln(w, "commands run, with unknown effects outside the workspace:", status.UnknownEffects)
	}
}

// Obligations writes a table, or the given line if there is nothing in it.
func Obligations(w io.Writer, list contract.ObligationList, ifEmpty string) {
	if len(list.Obligations) == 0 {
		fmt.Fprintln(w, ifEmpty)
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, o := range list.Obligations {
		explanation := oneLine(o.Explanation)
		if o.ReplacedBy != "" {
			explanation += "; replaced by " + o.ReplacedBy
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", o.ID, o.Kind, o.Status, shell.Join([]string{o.Target}), explanation)
	}
	table.Flush()
	for _, o := range list.Unseen {
		subject := shell.Join([]string{o.Target})
		if o.Target == contract.WholeWorkspace {
			subject = "some of its files"
		}
		fmt.Fprintf(w, "%s is left, as %s had changed unseen; read it with `synthls contract diff %[1]s`\n", o.ID, subject)
	}
	if list.Warning != "" {
		fmt.Fprintln(w, list.Warning)
	}
}

// Reviewed writes what a person has just reviewed. Whether a change had a ticket is of no concern by then.
func Reviewed(w io.Writer, list contract.ObligationList) {
	list.Obligations = slices.Clone(list.Obligations)
	for i := range list.Obligations {
		list.Obligations[i].Kind = contract.Review
	}
	Obligations(w, list, "nothing to review")
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// Diff writes what a review is of: a line on each file, and then a diff that `git apply` reads.
func Diff(diff contract.Diff) string {
	if diff.Output != "" {
		return diff.Output
	}
	var text strings.Builder
	if len(diff.IDs) > 0 {
		fmt.Fprintln(&text, "# To review:", strings.Join(diff.IDs, " "))
	} else if len(diff.Files) == 0 {
		return "no review is pending\n"
	}
	for _, note := range diff.Notes {
		fmt.Fprintln(&text, "#", oneLine(note))
	}
	for _, file := range diff.Files {
		fmt.Fprintln(&text, "#", oneLine(file.Summary))
	}
	return text.String() + diff.Diff
}

// Preflight writes the paths, and the commands as they could be typed.
func Preflight(w io.Writer, report contract.Preflight) {
	if report.Warning != "" {
		fmt.Fprintln(w, report.Warning)
	}
	if len(report.Paths)+len(report.Surfaces) == 0 {
		if report.Warning == "" {
			fmt.Fprintln(w, "no changed path is waiting for review or validation")
		}
		return
	}
	fmt.Fprintln(w, "paths:")
	for _, path := range report.Paths {
		fmt.Fprintln(w, " ", shell.Join([]string{path}))
	}
	for _, surface := range report.Surfaces {
		fmt.Fprintf(w, "surface %s (%s):\n", surface.ID, surface.Status)
		for _, command := range surface.Commands {
			fmt.Fprintln(w, " ", shell.Join(command))
		}
	}
	coverage(w, report.Coverage)
}

// Rerun writes each validation, with the output of those that did not pass.
func Rerun(w io.Writer, report contract.RerunReport) {
	if len(report.Validations) == 0 {
		fmt.Fprintln(w, "no validation is pending")
	}
	for _, attempt := range report.Validations {
		explanation := attempt.Explanation
		if attempt.Status == contract.Satisfied && !attempt.Ran {
			explanation += ", earlier, on the same files"
		}
		fmt.Fprintf(w, "%s %s: %s\n", strings.TrimSpace(attempt.ID+" "+attempt.Target), attempt.Status, explanation)
		if attempt.Status != contract.Satisfied {
			for line := range strings.Lines(attempt.Output) {
				fmt.Fprintln(w, " ", strings.TrimRight(line, "\r\n"))
			}
		}
	}
	for _, command := range report.Approved {
		fmt.Fprintln(w, "the gate may now run:", shell.Join(command))
	}
	coverage(w, report.Coverage)
}

func coverage(w io.Writer, c contract.Coverage) {
	if len(c.Uncovered) > 0 {
		fmt.Fprintln(w, "no surface covers these paths, so nothing validates them:")
		somePaths(w, c.Uncovered)
	}
	if c.Suggestion != "" {
		fmt.Fprintf(w, "add a surface to .synthls.toml, with your own command:\n\n%s", c.Suggestion)
	}
}

// Reconciled writes what reconciling did; newLedger says whether one was asked for.
func Reconciled(w io.Writer, done contract.Reconciliation, newLedger bool) {
	switch {
	case done.SetAside != "":
		fmt.Fprintf(w, "%s; review the whole workspace\n", done.SetAside)
	case newLedger:
		fmt.Fprintln(w, "the ledger is sound, and was kept")
	case len(done.Committed) == 0:
		fmt.Fprintln(w, "no ticket was pending")
	}
	for _, ticket := range done.Committed {
		doubt := ""
		if ticket.Uncertain {
			doubt = "; its effect is uncertain, so review it"
		}
		fmt.Fprintf(w, "reconciled %s: %s%s\n", ticket.ID, ticket.Source, doubt)
		somePaths(w, ticket.Paths)
	}
}

// Executed writes what a command was seen to change.
func Executed(w io.Writer, changed []string) {
	fmt.Fprintf(w, "files changed: %d; effects outside the workspace are unknown\n", len(changed))
	somePaths(w, changed)
}

func somePaths(w io.Writer, paths []string) {
	for _, path := range paths[:min(len(paths), pathsShown)] {
		fmt.Fprintln(w, " ", shell.Join([]string{path}))
	}
	if len(paths) > pathsShown {
		fmt.Fprintf(w, "  and %d more\n", len(paths)-pathsShown)
	}
}

// RerunSummary is a rerun in one line.
func RerunSummary(report contract.RerunReport) string {
	var outcomes []string
	for _, attempt := range report.Validations {
		outcomes = append(outcomes, fmt.Sprintf("%s %s", attempt.Target, attempt.Status))
	}
	summary := "No validation is pending"
	if len(outcomes) > 0 {
		summary = "Validation: " + strings.Join(outcomes, ", ")
	}
	if len(report.Uncovered) > 0 {
		summary += fmt.Sprintf("; changed paths that no surface covers: %d", len(report.Uncovered))
	}
	return summary
}

// ReconciledSummary is a reconciliation, and the status message that it left, in one line.
func ReconciledSummary(done contract.Reconciliation, status string) string {
	var parts []string
	if done.SetAside != "" {
		parts = append(parts, done.SetAside)
	}
	for _, ticket := range done.Committed {
		parts = append(parts, "reconciled the "+ticket.Source)
	}
	return strings.Join(append(parts, status), "; ")
}
