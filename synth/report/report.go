// Package report is the record of a run: what each state showed, how the states rank, and the words for people.
package report

import (
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/synthls/synthls/internal/measure"
	"github.com/synthls/synthls/synth/capture"
	"github.com/synthls/synthls/synth/spec"
)

// What every report says about its own making.
const (
	Schema  = "synthls-synthesis-report/v1"
	Backend = "bmo-text-go-ast/v4"
)

// Origin says where a run's candidates came from.
type Origin string

// The origins, named as their commands are.
const (
	OriginRun     Origin = "run"
	OriginCompose Origin = "compose"
	OriginImport  Origin = "import-local"
	OriginCompare Origin = "compare"
)

// Disposition is how a run ended.
type Disposition string

// The dispositions.
const (
	CandidateReady  Disposition = "candidate_ready"  // one candidate won, and is retained as a proposal
	NoChange        Disposition = "no_change"        // the unchanged state won
	BoundedResidual Disposition = "bounded_residual" // nothing was selected; the reason says why
)

// Report is the record of one run.
type Report struct {
	Schema      string      `json:"schema"`
	Origin      Origin      `json:"origin"`
	Disposition Disposition `json:"disposition"`
	Reason      string      `json:"reason"`
	Selected    string      `json:"selected,omitempty"` // a candidate id, with CandidateReady only
	Tied        []string    `json:"tied,omitempty"`     // a candidate id for each state that shares first place
	ProposalID  string      `json:"proposal_id,omitempty"`
	ReportPath  string      `json:"report_path"`
	Backend     string      `json:"backend"`
	Policy      string      `json:"policy"`

	// These are for a comparison.
	Level      []string `json:"level,omitempty"`       // the candidates that only size put behind the winner
	Choices    []Choice `json:"choices,omitempty"`     // best first
	Picked     bool     `json:"picked,omitzero"`       // a person chose Selected
	PickedFrom string   `json:"picked_from,omitempty"` // the report of the comparison from which they chose
	Merge      string   `json:"merge,omitempty"`       // the command that merges Selected, if that is a ref
	Refs       []string `json:"refs,omitempty"`        // the candidates that are refs
	Setup      []string `json:"setup,omitempty"`

	SpecID       string `json:"spec_id"`
	ContractRef  string `json:"contract_ref"`
	SpecDigest   string `json:"spec_digest"` // of the composition, for OriginCompose
	SourceDigest string `json:"source_digest"`

	NarrowedTo string                  `json:"narrowed_to,omitempty"` // the only candidate that was measured
	Inputs     []spec.CompositionInput `json:"inputs,omitempty"`
	Producer   string                  `json:"producer,omitempty"` // a label; it proves and permits nothing
	RevisionOf string                  `json:"revision_of,omitempty"`
	TestsFrom  string                  `json:"tests_from,omitempty"` // the names of those whose tests ranked every state

	Isolation       Isolation `json:"isolation,omitempty"`        // absent if no check ran
	IsolationReason string    `json:"isolation_reason,omitempty"` // why it is off
	IsolationMeans  string    `json:"isolation_means,omitempty"`  // what kept checks from the real files, or else "canary"
	NotMeasured     []string  `json:"not_measured,omitempty"`     // the dependencies, which checks saw as they were

	Resources        Envelope               `json:"resources"`
	ConstraintSource *spec.ConstraintSource `json:"constraint_source,omitzero"`
	Scenarios        []string               `json:"scenarios"`
	Warnings         []string               `json:"warnings,omitempty"`
	Unknown          string                 `json:"unknown"` // what the run does not show

	Tests       *Tests         `json:"tests,omitzero"` // nil unless a check has per_test
	States      []State        `json:"states"`         // the unchanged state, then the others as declared
	SourcePaths []string       `json:"source_paths"`
	OraclePaths []string       `json:"oracle_paths"`
	TestPaths   []string       `json:"test_paths,omitempty"`
	Source      []capture.File `json:"source"` // the preimage: every captured file

	Links map[string]string `json:"links,omitzero"` // the rest of the preimage; nil in a report from before links were kept
}

// State is one distinct result of the candidates, and what was observed of it. Candidates that cannot be made each
// have a State of their own, without a digest.
type State struct {
	Candidates []string `json:"candidates"`
	Digest     string   `json:"digest"`
	Eligible   bool     `json:"eligible"`
	Causes     []string `json:"causes,omitempty"` // why it is not eligible
	Result     Place    `json:"result,omitempty"` // in a comparison
	// Doubt is set if the only causes are of a kind that a person may overrule or resolve.
	Doubt     Place       `json:"doubt,omitempty"`
	Conflicts []string    `json:"conflicts,omitempty"` // it was measured with these files as the workspace has them
	Tests     *StateTests `json:"tests,omitzero"`

	// The coordinates, in order of weight. Losses count observed failures only, so they are whole only if Complete.
	WorstLoss    spec.Loss `json:"worst_loss"`
	TotalLoss    spec.Loss `json:"total_loss"`
	ChangedPaths []string  `json:"changed_paths"`
	ChangedBytes int       `json:"changed_bytes"`
	Complete     bool      `json:"complete"` // every check passed or failed in every scenario

	ChangedTests []string `json:"changed_tests,omitempty"` // its changes under test_paths, which no coordinate counts

	Dominates   []string             `json:"dominates"` // candidates that it beats in one coordinate and trails in none
	Losses      map[string]spec.Loss `json:"scenario_losses"`
	Validations []Validation         `json:"validations,omitempty"`
	Evidence    []Evidence           `json:"evidence"` // by scenario, then by check; then that of its own tests
}

// Paths returns, sorted, every file that the state changes.
func (s *State) Paths() []string {
	paths := append(append([]string{}, s.ChangedPaths...), s.ChangedTests...)
	slices.Sort(paths)
	return slices.Compact(paths) // a Rust file can hold both
}

// Outcome is what a check or a validator showed.
type Outcome = measure.Outcome

// The outcomes. Unknown is never counted as either of the others.
const (
	Passed  = measure.Passed
	Failed  = measure.Failed
	Unknown = measure.Unknown
)

// Cause says why evidence is Unknown.
type Cause = measure.Cause

// The causes that arise from judging a check. Package measure has those that arise from running one.
const (
	Flaky     Cause = "flaky"     // it both passed and failed on the same files
	Unnoticed Cause = "unnoticed" // no check reacted when a changed file was corrupted

	UnusableResults Cause = "unusable_results" // the runner's report of its tests was malformed or too large
)

// Isolation says whether checks ran in namespaces.
type Isolation string

// The kinds of isolation.
const (
	Namespaces   Isolation = "namespaces" // a check sees its copy at the workspace's own path
	NoNamespaces Isolation = "off"        // its copy lies elsewhere
)

// Evidence is one check of one state in one scenario.
type Evidence struct {
	Scenario   string    `json:"scenario"`
	Check      string    `json:"check"`
	Required   bool      `json:"required,omitzero"`
	Outcome    Outcome   `json:"outcome"`
	Cause      Cause     `json:"cause,omitempty"`
	Detail     string    `json:"detail,omitempty"`     // the cause in words
	ExitStatus *int      `json:"exit_status,omitzero"` // nil if the checker did not exit by itself
	Loss       spec.Loss `json:"loss,omitzero"`
	DurationMS int64     `json:"duration_ms"`
	Output     string    `json:"output"`
	Truncated  bool      `json:"output_truncated,omitzero"`
	Runs       int       `json:"runs,omitzero"`       // how often it was measured; the rest is of the last time
	Remeasured bool      `json:"remeasured,omitzero"` // more than once
	OwnTests   bool      `json:"own_tests,omitzero"`  // with the state's own tests, not those that rank every state
	PerTest    bool      `json:"per_test,omitzero"`   // the state is judged by its tests, and not by this outcome
	TestsFrom  string    `json:"tests_from,omitempty"`
	Reused     bool      `json:"reused,omitzero"` // it was measured by an earlier comparison
}

// Validation is one validator's examination of one state.
type Validation struct {
	Validator string   `json:"validator"`
	Outcome   Outcome  `json:"outcome"`
	Examined  int      `json:"examined"` // files
	Findings  []string `json:"findings,omitempty"`
}

// JSON returns the report as it is stored and printed.
func (r *Report) JSON() []byte {
	encoded, err := json.Marshal(r, json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.WithIndent("  "))
	if err != nil {
		panic(err) // every value of these types has an encoding
	}
	return append(encoded, '\n')
}

// Ceilings are the most that one request may ask for. They permit nothing by themselves.
type Ceilings struct {
	MaxSourceBytes      int `json:"max_source_bytes"`
	MaxCandidates       int `json:"max_candidates"`
	MaxCheckRuns        int `json:"max_check_runs"` // states × scenarios × checks
	CheckTimeoutSeconds int `json:"check_timeout_seconds"`
	RunTimeoutSeconds   int `json:"run_timeout_seconds"`
	MaxParallelChecks   int `json:"max_parallel_checks"`
}

// Envelope is a profile's ceilings with the overrides made.
type Envelope struct {
	Profile string `json:"profile"`
	Ceilings
	AblationDigest string `json:"ablation_digest"` // of the ceilings alone: equal digests mean comparable runs
}
