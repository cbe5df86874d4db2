package runner

import (
	"strings"

	"github.com/synthls/synthls/internal/base/lazy"
)

func askCTest(l *Listener) error {
	l.options.Env = append(l.options.Env, "CTEST_OUTPUT_ON_FAILURE=1")
	return nil
}

var (
	// CTest names most signals between the dots and the stars, as in "....Subprocess aborted***Exception:".
	ctestResult  = lazy.Regexp(`^\s*(\d+)/\d+ Test\s+#\d+: (.+?) (?:\.*\s+Passed|(?:\.+[^.*]*)?\*\*\*(.+?))\s+[\d.]+ sec$`)
	ctestStart   = lazy.Regexp(`^\s+Start\s+\d+: `)
	ctestSummary = lazy.Regexp(`^\d+% tests passed|^No tests were found`)
)

// ctestReader reads CTest's progress. CTest keeps the output of a test that passes to itself.
type ctestReader struct {
	*source
	busy    bool
	current *record
}

func newCTestReader(s *source) lineReader { return &ctestReader{source: s} }

func (c *ctestReader) read(line string) bool {
	if !c.busy {
		c.busy = strings.HasPrefix(line, "Test project ")
		c.recognised = c.recognised || c.busy
		return c.busy
	}
	switch match := ctestResult().FindStringSubmatch(line); {
	case match != nil:
		c.current = c.begin("", match[2])
		c.current.end(ctestOutcome(match[3]))
	case ctestSummary().MatchString(line):
		c.busy, c.current = false, nil
	case ctestStart().MatchString(line):
		c.current = nil
	case c.current != nil && c.current.outcome == Failed:
		c.current.output.add(line)
	}
	return c.busy
}

// ctestOutcome takes "Not Run" for a failure, as CTest does: it is said of a program that was not built.
func ctestOutcome(complaint string) Outcome {
	switch complaint {
	case "":
		return Passed
	case "Skipped", "Not Run (Disabled)":
		return Skipped
	}
	return Failed
}

func (c *ctestReader) end() {
	if c.busy {
		c.unfinished("", "CTest ended before its summary")
	}
}
