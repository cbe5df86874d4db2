// Package runner gets a result for each test out of a command, with no set-up by the user. It asks the usual test
// runners for their results through the environment, so that it does not matter whether make or npm starts them.
package runner

// Outcome is what became of one test.
type Outcome string

// The outcomes. A test that began and never ended has failed.
const (
	Passed  Outcome = "passed"
	Failed  Outcome = "failed"
	Skipped Outcome = "skipped"
)

// ID tells a test from the others of its run, and is the same in the next run. Its texts are a stranger's: valid UTF-8
// of bounded length, and nothing more.
type ID struct {
	Runner string `json:"runner"`
	// Suite is the package, file or class that holds the test. It may be empty.
	Suite string `json:"suite,omitempty"`
	Name  string `json:"name"`
	// Repeat counts the earlier tests of the run that have the same suite and name.
	Repeat int `json:"repeat,omitempty"`
}

// Test is the result of one test.
type Test struct {
	ID
	Outcome Outcome `json:"outcome"`
	// Output is kept only for a failure, and may be cut short.
	Output string `json:"output,omitempty"`
}

// Count is the tests of one suite that a runner counted and did not name. Runners always name their failures.
type Count struct {
	Runner  string `json:"runner"`
	Suite   string `json:"suite,omitempty"`
	Passed  int    `json:"passed"`
	Skipped int    `json:"skipped"`
}

// Broken is a suite that did not build, load or finish, or that failed outside its tests.
type Broken struct {
	Runner string `json:"runner"`
	Suite  string `json:"suite,omitempty"`
	// Unbuilt is set if none of the suite could run, as after a compiler's error or a failed import.
	Unbuilt bool   `json:"unbuilt,omitempty"`
	Output  string `json:"output,omitempty"`
}

// Report is what the runners of one command said.
type Report struct {
	// Runners is empty if none was recognised. Then the command's exit status is all that is known.
	Runners []string `json:"runners,omitempty"`
	Tests   []Test   `json:"tests,omitempty"`
	Unnamed []Count  `json:"unnamed,omitempty"`
	Broken  []Broken `json:"broken,omitempty"`
	// Unusable says why results are missing that the runner may have had, as when its report was malformed.
	Unusable string `json:"unusable,omitempty"`
}
