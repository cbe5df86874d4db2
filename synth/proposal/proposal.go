// Package proposal keeps what a synthesis run selected, and takes it through review to the workspace.
//
// Selecting, accepting and applying are three separate acts. None of them says that the parent goal is met.
package proposal

import (
	"fmt"
	"slices"

	"github.com/synthls/synthls/synth/report"
)

// Status is where a proposal stands.
type Status string

// The statuses.
const (
	ReadyForHuman Status = "ready_for_human"
	Accepted      Status = "accepted"
	Applied       Status = "applied"
	Rejected      Status = "rejected"
	Superseded    Status = "superseded"
	Held          Status = "held"       // an import that did not qualify, kept for inspection
	Conflicted    Status = "conflicted" // an apply began and did not end cleanly
)

// reachedFrom lists, for each status that a person can ask for, the statuses that lead to it.
var reachedFrom = map[Status][]Status{
	Accepted:   {ReadyForHuman},
	Applied:    {Accepted},
	Rejected:   {ReadyForHuman, Accepted, Held},
	Superseded: {ReadyForHuman, Accepted, Held, Rejected},
}

// CanBecome reports whether a proposal with this status may be given the next one.
func (s Status) CanBecome(next Status) bool { return slices.Contains(reachedFrom[next], s) }

// Proposal describes a retained change. Only its Status ever changes.
type Proposal struct {
	ID     string `json:"id"`
	Status Status `json:"status"`
	// ValidationStatus is the run's disposition. No later check relabels it.
	ValidationStatus report.Disposition `json:"validation_status"`
	Summary          string             `json:"summary"`
	Paths            []string           `json:"paths"`

	SpecID      string        `json:"spec_id"`
	SpecPath    string        `json:"spec_path"`
	ContractRef string        `json:"contract_ref"`
	Selected    string        `json:"selected"`
	SessionID   string        `json:"session_id"`
	Origin      report.Origin `json:"origin"`
	Producer    string        `json:"producer,omitempty"`
	RevisionOf  string        `json:"revision_of,omitempty"`
	ReportPath  string        `json:"report_path"`
	CreatedAt   string        `json:"created_at"`
}

// Event is one step of a proposal's life.
type Event struct {
	// Kind is "selected" for the event that creates a qualified proposal, and otherwise the new status.
	Kind   string `json:"kind"`
	Status Status `json:"status"`
	At     string `json:"at"`
	Detail string `json:"detail,omitempty"`
	Digests
}

// Digests bind a proposal to what was measured. Only its first event has them.
type Digests struct {
	Spec      string `json:"spec_digest,omitempty"`
	Source    string `json:"source_digest,omitempty"`
	Candidate string `json:"candidate_digest,omitempty"`
	Report    string `json:"report_digest,omitempty"`
	Diff      string `json:"diff_digest,omitempty"`
	// Dependencies is empty if the run had none, or was made by a release that did not record them.
	Dependencies string `json:"dependencies_digest,omitempty"`
}

// Artifact names one of the texts that a proposal keeps: "spec", "report", "diff" or "dependencies".
type Artifact struct {
	Name  string `json:"name"`
	Bytes int    `json:"bytes"`
}

// History is a proposal with all that has happened to it.
type History struct {
	Proposal
	Digests
	Artifacts []Artifact `json:"artifacts"`
	Events    []Event    `json:"events"`
}

// refusal explains why a proposal cannot be given a status, and what to do instead.
func refusal(p Proposal, next Status) error {
	if p.Status == next {
		return fmt.Errorf("proposal %s is already %s", p.ID, next)
	}
	advice := map[Status]string{
		ReadyForHuman: "it must be accepted first",
		Applied:       "its files have been written",
		Rejected:      "run the spec again for a new proposal",
		Superseded:    "a later revision has taken its place",
		Held:          "it did not qualify; correct the worker's files and import them again",
		Conflicted:    "inspect it with `synthls workstream proposals get " + p.ID + "`, then run the spec again",
	}[p.Status]
	return fmt.Errorf("proposal %s is %s and cannot be %s: %s", p.ID, p.Status, next, advice)
}
