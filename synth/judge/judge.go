// Package judge decides between candidates by the result of each test. It says which files to run the tests on and how
// often, and what the results mean. It starts no process and reads no file: a Lab does that.
package judge

import (
	"context"

	"github.com/synthls/synthls/internal/base/patch"
	"github.com/synthls/synthls/internal/measure/runner"
)

// Files replace those of the workspace, by path.
type Files = map[string]patch.Image

// Case is what there is to judge.
type Case struct {
	// Candidates starts with the unchanged state.
	Candidates []Candidate
	// TestsFrom are changes whose tests judge every candidate.
	TestsFrom []Candidate
	Layout    Layout
	// Checks is the number of commands that make one run: each check in each scenario.
	Checks int
	// CompareLosses orders two candidates by their losses alone, the better first.
	CompareLosses func(a, b *Result) int
}

// Candidate is a named change to the workspace.
type Candidate struct {
	Name    string
	Changes []patch.Change // sorted by path
	// Excluded is true of one that is measured and cannot win, as when it conflicts.
	Excluded bool
}

// Lab runs the checks, and remembers results between cases with the same workspace, checks and environment.
type Lab interface {
	// Run returns a run for each request. Unless it is told to run them alone, it may run several at once.
	Run(ctx context.Context, requests []Request, alone bool) ([]Run, error)
	// Recall returns a run that was made of the files with some digest, and how often it came out so.
	Recall(digest string) (run Run, times int)
	Remember(digest string, run Run, times int)
	Forget()
}

// Request asks for one run.
type Request struct {
	Candidate string
	Files     Files
	Digest    string // of the files
	Earlier   int    // how often these files have been run
	// Only, if not nil, has for each check the tests that matter. Running others too is harmless.
	Only [][]runner.ID
}

// Run is what the checks gave on one set of files.
type Run struct {
	Checks []CheckRun `json:"checks"`
	// Beside is true if other runs were under way, with which it may have collided.
	Beside bool `json:"beside,omitzero"`
}

// CheckRun is what one command gave.
type CheckRun struct {
	runner.Report
	ExitStatus *int `json:"exit_status,omitzero"`
	// Unknown says why the command gave no answer, and Cause is the Lab's code for that.
	Unknown  string `json:"unknown,omitempty"`
	Cause    string `json:"cause,omitempty"`
	TimedOut bool   `json:"timed_out,omitzero"`

	Output     string `json:"output"`
	Truncated  bool   `json:"truncated,omitzero"`
	DurationMS int64  `json:"duration_ms"`
}

// Verdict is the end of a case.
type Verdict struct {
	Results []*Result // one for each candidate, in order
	Best    int       // the index of the candidate that the repeats confirmed
	// Withheld says why the best candidate may not be selected, or is empty.
	Withheld string
	Warnings []string

	Runners        []string // none if the exit status was the only test
	FailEverywhere []Test
	Flaky          []Test // these both passed and failed without any candidate, so they count for nothing
	Telling        []Row
	Runs           int // how many were made, not counting those that were recalled
}

// Doubt names the kinds of ineligible candidate that a person may still pick.
type Doubt string

// The doubts.
const (
	ChangesTests Doubt = "changes tests" // it breaks or drops only tests that it edits
	Unverified   Doubt = "unverified"    // it passes, but that may not mean that the tests did
)

// Result is how one candidate did.
type Result struct {
	Index  int      // among the candidates
	Causes []string // why it is ineligible
	Doubt  Doubt
	// Unmeasured is true if a run gave no answer, so that the losses are not known.
	Unmeasured bool
	Losses     []int // for each check

	Fixes   []Test // these pass with it, and not without
	Breaks  []Test // these pass without it, and fail with it
	NotRun  []Test // these run without it, and are skipped or missing with it
	Failing []Test // its other failures
	// Lacks are the new tests of its rivals for which it took a loss.
	Lacks []Test

	// Code is its changes without those to tests. Proposal is all of them, with the tests of others that decided.
	Code, Proposal []patch.Change
	Bytes          int // of Code

	Measurements []Measurement
}

// Measurement is a candidate's first run with one set of tests.
type Measurement struct {
	Run
	Files     Files
	TestsFrom string // empty for the workspace's tests and for its own
	OwnTests  bool
	Times     int
	Recalled  bool // no run of it was made for this case
}

// Row is a test that told candidates apart.
type Row struct {
	Test
	From     string   // whose tests have it; empty for the workspace's
	Outcomes []string // for each candidate; empty where it was not tried
	Outputs  []string
}

// Decide runs the tests until the results allow a verdict. Beside an error, it returns what is known so far.
func Decide(ctx context.Context, c Case, lab Lab) (*Verdict, error) {
	j := newJudge(c, lab)
	for {
		verdict := j.assess()
		if len(j.wanted) == 0 {
			j.rememberRuns()
			return verdict, nil
		}
		if err := j.runWanted(ctx); err != nil {
			return j.assess(), err
		}
	}
}

// judge holds a case and the record of its runs. Every conclusion is drawn anew from that record after each round of runs.
type judge struct {
	Case
	record
	entries []*entry
	// common are the sets of tests that judge every candidate: the workspace's, or one for each of TestsFrom.
	common []*testSet
}

// entry is a candidate, ready to be combined with any set of tests.
type entry struct {
	Candidate
	code  []patch.Change
	own   *testSet
	bytes int
	// keepsNewTests is set if its build files name test files that it adds, so that it cannot be built without them.
	keepsNewTests bool
	histories     map[*testSet]*history
}

// testSet is the workspace's tests with somebody's changes to them.
type testSet struct {
	from    string
	changes []patch.Change
	digest  string
}

func newJudge(c Case, lab Lab) *judge {
	j := &judge{Case: c, record: record{lab: lab, naming: newNaming(), byDigest: map[string]*history{}}}
	for _, candidate := range c.Candidates {
		code, tests := c.Layout.Split(candidate.Changes)
		j.entries = append(j.entries, &entry{Candidate: candidate, code: code, own: newTestSet(candidate.Name, tests),
			bytes: patch.Size(code), histories: map[*testSet]*history{}})
	}
	j.workspaceTests().from = ""
	for _, source := range c.TestsFrom {
		_, tests := c.Layout.Split(source.Changes)
		if set := newTestSet(source.Name, tests); len(tests) > 0 && !j.isCommon(set) {
			j.common = append(j.common, set)
		}
	}
	if len(j.common) == 0 {
		j.common = []*testSet{j.workspaceTests()}
	}
	return j
}

func (j *judge) unchanged() *entry        { return j.entries[0] }
func (j *judge) workspaceTests() *testSet { return j.unchanged().own }
func (j *judge) baseline() *history       { return j.historyOf(j.unchanged(), j.workspaceTests()) }

// assess returns the verdict that the record supports, and notes the runs that are still wanted.
func (j *judge) assess() *Verdict {
	j.wanted, j.alone = nil, j.serial
	a := newAssessment(j)
	for _, step := range []func(){a.runEach, a.retryTimeouts, a.traceCollisions, a.alignNames, a.score, a.choose} {
		step()
		if len(j.wanted) > 0 {
			break
		}
	}
	return a.verdict()
}
