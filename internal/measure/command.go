// Package measure runs a command on a set of files and returns what happened.
//
// The result is meant to be the one that the user would get by putting those files in the workspace and running the
// command by hand. Where that cannot be vouched for, the outcome is unknown and the result says why.
package measure

// Outcome is what a command showed.
type Outcome string

// The outcomes. Unknown is never counted as either of the others.
const (
	Passed  Outcome = "passed"
	Failed  Outcome = "failed"
	Unknown Outcome = "unknown"
)

// Cause says why an outcome is Unknown.
type Cause string

// The causes. Reports store these names.
const (
	StartFailure     Cause = "start_failure"
	Timeout          Cause = "timeout"
	Canceled         Cause = "canceled"
	Killed           Cause = "killed"            // by a signal from elsewhere, so the command never gave its answer
	InputsChanged    Cause = "inputs_changed"    // it changed the files that it was to judge
	Isolated         Cause = "isolation"         // it needed something that its isolation keeps from it
	WorkspaceChanged Cause = "workspace_changed" // a real file changed while nothing kept the command from it
)
