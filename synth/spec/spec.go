// Package spec defines a change-synthesis request: its fields, the rules between them, its digest and the files it
// captures. It reads a workspace only through an fs.FS and runs nothing.
package spec

import (
	"path"
	"strings"

	"github.com/synthls/synthls/synth/spec/specrules"
)

// The values that every request carries.
const (
	Schema            = "bmo-change-synthesis/v1"
	CompositionSchema = "bmo-change-composition/v1"
	Policy            = "minimax_then_total_then_change"
)

// Unchanged names the state in which no program has run. No candidate may take this id.
const Unchanged = specrules.Unchanged

// The bounds that no request and no resource profile may pass.
const (
	MaxSourceBytes         = specrules.MaxSourceBytes         // 16 MiB
	MaxFileBytes           = specrules.MaxFileBytes           // 1 MiB
	MaxCandidates          = specrules.MaxCandidates          // 32
	MaxCheckTimeoutSeconds = specrules.MaxCheckTimeoutSeconds // 120
	MaxRunTimeoutSeconds   = 3600
)

// Spec is a request. An evaluation is a Spec without Programs and Candidates. Once decoded, every path in it is
// clean, slash-separated and relative to the workspace root.
type Spec struct {
	Schema      string `json:"schema"`
	ID          string `json:"id"`
	ContractRef string `json:"contract_ref"`
	Policy      string `json:"policy"`

	SourcePaths   []string `json:"source_paths"`           // files, folders and globs
	MutationPaths []string `json:"mutation_paths"`         // files; in an evaluation, also folders and globs
	OraclePaths   []string `json:"oracle_paths,omitempty"` // like the next three: files, folders and globs

	TestPaths       []string `json:"test_paths,omitempty"`
	ExcludePaths    []string `json:"exclude_paths,omitempty"`
	DependencyPaths []string `json:"dependency_paths,omitzero"` // nil if absent, which differs from empty

	Programs    []Program    `json:"programs,omitempty"`
	Candidates  []Candidate  `json:"candidates,omitempty"`
	Scenarios   []Scenario   `json:"scenarios"`
	Checks      []Check      `json:"checks,omitempty"`
	Constraints *Constraints `json:"constraints,omitzero"`
	Validators  []Validator  `json:"validators,omitempty"`
	Limits      Limits       `json:"limits,omitzero"`
}

// IsEvaluation reports whether the request's candidates come from elsewhere.
func (s *Spec) IsEvaluation() bool { return len(s.Programs) == 0 }

// Program is a named list of operations, made in order.
type Program struct {
	ID         string      `json:"id"`
	Operations []Operation `json:"operations"`
}

// Candidate is a named sequence of programs.
type Candidate struct {
	ID       string   `json:"id"`
	Programs []string `json:"programs"`
}

// Operations returns the operations of a candidate's programs, in the order in which they are made.
func (s *Spec) Operations(candidate Candidate) []Operation {
	programs := make(map[string][]Operation, len(s.Programs))
	for _, program := range s.Programs {
		programs[program.ID] = program.Operations
	}
	var operations []Operation
	for _, id := range candidate.Programs {
		operations = append(operations, programs[id]...)
	}
	return operations
}

// Scenario is a situation in which every check runs.
type Scenario struct {
	ID     string            `json:"id"`
	Inputs map[string]string `json:"inputs,omitempty"` // the content that replaces a captured file, by path
	Env    map[string]string `json:"env,omitempty"`
}

// Check is a command that measures a state: by its exit status, or with PerTest by the result of each test.
type Check struct {
	ID             string   `json:"id"`
	Command        []string `json:"command"`
	Required       bool     `json:"required,omitzero"`
	PerTest        bool     `json:"per_test,omitzero"`
	FailureLoss    Loss     `json:"failure_loss,omitzero"`
	TimeoutSeconds int      `json:"timeout_seconds,omitzero"` // zero if absent
}

// Words returns the words of the command as clean paths, those of a shell's command line included. Some may name files.
func (c Check) Words() (words []string) {
	for word := range strings.FieldsFuncSeq(strings.Join(c.Command, " "), func(c rune) bool { return strings.ContainsRune(" ;&|\n", c) }) {
		words = append(words, path.Clean(word))
	}
	return words
}

// Constraints are hard conditions on a state, taken from a versioned source.
type Constraints struct {
	Source          ConstraintSource `json:"source"`
	MaxChangedPaths *int             `json:"max_changed_paths,omitzero"` // nil if absent; zero allows no change
	MaxChangedBytes *int             `json:"max_changed_bytes,omitzero"`
	MustContain     []TextRule       `json:"must_contain,omitempty"`
	MustNotContain  []TextRule       `json:"must_not_contain,omitempty"`
}

// ConstraintSource says where constraints come from.
type ConstraintSource struct {
	ID      string `json:"id"`
	Version string `json:"version"`
}

// TextRule names a text to look for in one captured file.
type TextRule struct {
	Path string `json:"path"`
	Text string `json:"text"`
}

// ValidatorKind says what a validator examines.
type ValidatorKind string

// The kinds of validator.
const (
	GoParse    ValidatorKind = "go_parse"
	GoFormat   ValidatorKind = "go_format"
	JSON       ValidatorKind = "json"
	JSONSchema ValidatorKind = "json_schema"
	Modality   ValidatorKind = "modality"
)

// Validator examines a state's files in process.
type Validator struct {
	ID               string        `json:"id"`
	Kind             ValidatorKind `json:"kind"`
	Paths            []string      `json:"paths"` // files, folders and globs; see Covers
	Blocking         bool          `json:"blocking,omitzero"`
	RequiredCoverage bool          `json:"required_coverage,omitzero"`
	SchemaPath       string        `json:"schema_path,omitzero"` // json_schema: a captured file that cannot change
	RulePaths        []string      `json:"rule_paths,omitempty"` // modality: captured files that cannot change
}

// Limits are a request's own bounds. A zero field was absent, so the resource profile's ceiling applies.
type Limits struct {
	MaxSourceBytes      int `json:"max_source_bytes,omitzero"`
	MaxFileBytes        int `json:"max_file_bytes,omitzero"`
	MaxCandidates       int `json:"max_candidates,omitzero"`
	CheckTimeoutSeconds int `json:"check_timeout_seconds,omitzero"`
	RunTimeoutSeconds   int `json:"run_timeout_seconds,omitzero"`
}

// Composition asks for files of accepted proposals to be qualified together.
type Composition struct {
	Schema     string             `json:"schema"`
	ID         string             `json:"id"`
	Inputs     []CompositionInput `json:"inputs"`
	Evaluation Spec               `json:"evaluation"`
}

// CompositionInput selects files of one proposal.
type CompositionInput struct {
	ProposalID string   `json:"proposal_id"`
	Paths      []string `json:"paths"`
}
