package main

import (
	"cmp"
	"fmt"
	"io"

	"github.com/synthls/synthls/synth/admission"
)

func printSigners(w io.Writer, owners, verifiers admission.Keys) {
	for _, fingerprint := range owners.Fingerprints() {
		fmt.Fprintln(w, "contract signer", fingerprint)
	}
	for _, fingerprint := range verifiers.Fingerprints() {
		fmt.Fprintln(w, "evidence signer", fingerprint)
	}
}

func describeReceipt(r admission.Receipt) string {
	return fmt.Sprintf("%s: %s for source digest %s, signed by %s", r.Obligation, r.Result, r.SourceDigest, r.Signer)
}

func describeRepair(r admission.Repair) string {
	switch {
	case r.Applied:
		return fmt.Sprintf("%s: %q is applied, as %s", r.Disposition, r.Selected, r.ProposalID)
	case r.ProposalID != "":
		return fmt.Sprintf("%s: %q is kept as %s", r.Disposition, r.Selected, r.ProposalID)
	}
	return fmt.Sprintf("%s: %s", r.Disposition, r.Reason)
}

func describeDigest(digest string) string {
	return cmp.Or(digest, "none, as the contract's source cannot be read; decide-coordinator-outcome says why")
}

func printRepair(w io.Writer, repair admission.Repair) {
	fmt.Fprintf(w, "%s\nReport: %s\nSource digest: %s\n", describeRepair(repair), repair.ReportPath,
		describeDigest(repair.SourceDigest))
	fmt.Fprintf(w, "This does not accept the objective of %s; only signed evidence can.\n", repair.Root)
}

func printDecision(w io.Writer, decision admission.Decision) {
	if decision.Accepted {
		fmt.Fprintf(w, "%s is accepted for source digest %s\n", decision.Root, decision.SourceDigest)
		return
	}
	fmt.Fprintf(w, "%s is not accepted:\n", decision.Root)
	for _, residual := range decision.Residuals {
		fmt.Fprintf(w, "  %s (%s): %s\n", cmp.Or(residual.Obligation, "the contract"), residual.Reason, residual.Detail)
	}
}

func printRootRecord(w io.Writer, record admission.Record) {
	fmt.Fprintf(w, "%s: %s\nSigned by %s, with grant hash %s\nSource digest: %s\n", record.ID,
		tableCell(record.Contract.Objective), record.Signer, record.GrantHash,
		describeDigest(record.SourceDigest))
	for _, repair := range record.Repairs {
		fmt.Fprintf(w, "Repair at %s: %s\n", repair.At, describeRepair(repair))
	}
	for _, receipt := range record.Evidence {
		fmt.Fprintln(w, "Evidence for", describeReceipt(receipt))
	}
	if n := len(record.Decisions); n > 0 {
		fmt.Fprintf(w, "Last decision, at %s: ", record.Decisions[n-1].DecidedAt)
		printDecision(w, record.Decisions[n-1])
	}
}
