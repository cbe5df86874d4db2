package runner

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

var (
	tapPlan      = regexp.MustCompile(`^1\.\.(\d+)\s*(?:#.*)?$`)
	tapResult    = regexp.MustCompile(`^( *)(not )?ok(?: +(\d+))?(?: +-)?(?: ([^\t]*))?$`)
	tapDirective = regexp.MustCompile(`(?i)(?:^|\s)#\s*(skip|todo|time=)`)
)

// tapReader reads the Test Anything Protocol. Any program may print "ok", so only a plan shows that it is spoken.
type tapReader struct {
	*source
	planned, seen int
	current       *record
	inYAML        bool
}

func newTAPReader(s *source) lineReader { return &tapReader{source: s} }

func (t *tapReader) read(line string) bool {
	bare := strings.TrimSpace(line)
	t.inYAML = t.current != nil && strings.HasPrefix(line, " ") && (bare == "---" || t.inYAML && bare != "...") || t.inYAML && bare == ""
	if t.inYAML || strings.HasPrefix(bare, "#") {
		if t.current != nil && t.current.outcome == Failed {
			t.current.output.add(line)
		}
	} else if match := tapResult.FindStringSubmatch(line); match != nil {
		t.result(match[1] == "", match[2] == "", match[3], match[4])
	} else if match := tapPlan.FindStringSubmatch(line); match != nil {
		t.planned += number(match[1])
		t.recognised, t.current = true, nil
	} else if strings.HasPrefix(line, "Bail out!") {
		t.recognised = true
		t.unfinished("", line)
	}
	return false
}

func (t *tapReader) result(topLevel, ok bool, number, description string) {
	if topLevel {
		t.seen++
	}
	directive := ""
	if at := tapDirective.FindStringSubmatchIndex(description); at != nil {
		description, directive = description[:at[0]], strings.ToLower(description[at[2]:at[3]])
	}
	t.current = t.begin("", cmp.Or(strings.TrimSpace(description), number))
	switch {
	case directive == "skip", directive == "todo" && !ok:
		t.current.end(Skipped)
	case ok:
		t.current.end(Passed)
	}
}

func (t *tapReader) end() {
	if t.seen != t.planned && len(t.broken) == 0 {
		t.unfinished("", fmt.Sprintf("%d tests were planned, and %d ran", t.planned, t.seen))
	}
}
