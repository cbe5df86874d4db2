package contracttext

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/synthls/synthls/contract"
	"github.com/synthls/synthls/contract/gate"
	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/lazy"
	"github.com/synthls/synthls/internal/base/shell"
)

// Gate writes the gate's answer about something: "commit" or "push". The first line of a refusal stands by itself, since
// a graphical client may show no other.
func Gate(w io.Writer, result gate.Result, what string) {
	if result.Passed {
		fmt.Fprintln(w, GateSummary(result))
		if len(result.Uncovered) > 0 {
			fmt.Fprintln(w, "no surface covers these paths, so nothing has validated them:")
			somePaths(w, result.Uncovered)
		}
		untested(w, result)
		return
	}
	fmt.Fprintf(w, "synthls refuses the %s: %s\n", what, headline(result, what))
	for _, blocker := range result.Owed {
		fmt.Fprintf(w, "  %s %s: %s\n", blocker.Kind, shell.Join([]string{blocker.Target}), oneLine(blocker.Explanation))
		for _, command := range blocker.Unapproved {
			fmt.Fprintln(w, "  |", shell.Join(command))
		}
		for _, line := range excerpt(blocker.Output) {
			fmt.Fprintln(w, "  |", line)
		}
		if blocker.Remedy.Action == gate.Review {
			fmt.Fprintln(w, "   ", gate.Remedy{Action: gate.Show, ID: blocker.ID}.Command(result.Flags))
		}
		fmt.Fprintln(w, "   ", blocker.Command)
	}
}

func untested(w io.Writer, result gate.Result) {
	if len(result.Untested) == 0 {
		return
	}
	var ids []string
	for _, id := range result.Untested {
		ids = append(ids, id[:12])
	}
	fmt.Fprintf(w, "no pass is known for %s below the tip: %s\n  %s\n", english.Count(len(ids), "commit"),
		english.And(english.Abridge(ids, 4)), gate.Remedy{Action: gate.Rerun, Commit: ids[0]}.Command(result.Flags))
}

// GateSummary is the gate's answer in one line that names no command.
func GateSummary(result gate.Result) string {
	if result.Passed {
		return "the gate passes: nothing is owed"
	}
	return "the gate refuses: " + english.Count(len(result.Owed), "thing") + " to settle"
}

// headline says what matters most, and the next step. A failure outranks a review, since mending it changes the text.
func headline(result gate.Result, what string) string {
	first := result.Owed[0]
	if i := slices.IndexFunc(result.Owed, func(b gate.Blocker) bool { return b.Failed }); i >= 0 && first.Remedy.Action == gate.Review {
		first = result.Owed[i]
	}
	switch {
	case first.Failed:
		return fmt.Sprintf("%s failed (%s); mend that and try again, or run `%s`", first.Target, failureIn(first), first.Command)
	case first.Remedy.Action == gate.Review && what == "push": // A bare review offers nothing that is committed.
		return fmt.Sprintf("%s; run `%s`", first.Explanation, gate.Remedy{Action: gate.Show, ID: first.ID}.Command(result.Flags))
	case first.Remedy.Action == gate.Review:
		subject := first.Target + " is"
		if first.Target == contract.WholeWorkspace {
			subject = "some changes are"
		}
		return fmt.Sprintf("%s not reviewed; run `%s`", oneLine(subject), gate.Remedy{Action: gate.Review}.Command(result.Flags))
	case first.Kind == string(contract.Validation):
		return fmt.Sprintf("%s: %s; run `%s`", first.Target, oneLine(first.Explanation), first.Command)
	}
	return fmt.Sprintf("%s; run `%s`", oneLine(first.Explanation), first.Command)
}

// blame matches a line that reports a failure, in the words of the usual compilers and test runners.
var blame = lazy.Regexp(`(?i)\b(fail(ed|ure|s)?|error|panic|not ok|assertion\w*)\b|Error\b|^\S+:\d+:`)

// failedTest matches a runner's own line about a test. It outranks blame, since passing tests may log errors too.
var failedTest = lazy.Regexp(`^\s*(?:--- FAIL: |FAIL: |not ok \d)`)

// firstFailure returns the index of the line at which to start reading, or -1.
func firstFailure(lines []string) int {
	if i := slices.IndexFunc(lines, failedTest().MatchString); i >= 0 {
		return i
	}
	return slices.IndexFunc(lines, blame().MatchString)
}

// failureIn picks the line of a validation's output that best says what went wrong.
func failureIn(blocker gate.Blocker) string {
	lines := slices.DeleteFunc(strings.Split(blocker.Output, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	if len(lines) == 0 {
		lines = []string{blocker.Verdict}
	}
	line := []rune(oneLine(lines[len(lines)-1]))
	if i := firstFailure(lines); i >= 0 {
		line = []rune(oneLine(lines[i]))
	}
	const limit = 160
	if len(line) > limit {
		line = append(line[:limit], '…')
	}
	return string(line)
}

// excerpt keeps the first lines that report a failure, and the end. --json has all of the output.
func excerpt(output string) []string {
	const part = 25
	if strings.TrimSpace(output) == "" {
		return nil
	}
	lines := strings.Split(strings.TrimRight(strings.ReplaceAll(output, "\r\n", "\n"), "\n"), "\n")
	if len(lines) <= 2*part {
		return lines
	}
	start := min(max(firstFailure(lines), 0), len(lines)-2*part)
	if start == len(lines)-2*part {
		return append([]string{"…"}, lines[start:]...)
	}
	return slices.Concat(lines[start:start+part], []string{"…"}, lines[len(lines)-part:])
}
