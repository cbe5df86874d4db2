package runner

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/synthls/synthls/internal/base/lazy"
)

var (
	tapPlan      = lazy.Regexp(`^1\.\.(\d+)\s*(?:#.*)?$`)
	tapResult    = lazy.Regexp(`^( *)(not )?ok(?: +(\d+))?(?: +-)?(?: ([^\t]*))?$`)
	tapDirective = lazy.Regexp(`(?i)(?:^|\s)#\s*(skip|todo|time=)`)
)

// tapReader reads the Test Anything Protocol. Any program may print "ok", so only a plan shows that it is spoken.
type tapReader struct {
	*source
	suite              string
	planned, seen      int
	current            *record
	inYAML             bool
	hasPlan, bailedOut bool
}

func newTAPReader(s *source) lineReader { return &tapReader{source: s} }

func (t *tapReader) read(line string) bool {
	bare := strings.TrimSpace(line)
	t.inYAML = t.current != nil && strings.HasPrefix(line, " ") && (bare == "---" || t.inYAML && bare != "...") || t.inYAML && bare == ""
	if t.inYAML || strings.HasPrefix(bare, "#") {
		if t.current != nil && t.current.outcome == Failed {
			t.current.output.add(line)
		}
	} else if match := tapResult().FindStringSubmatch(line); match != nil {
		t.result(match[1] == "", match[2] == "", match[3], match[4])
	} else if match := tapPlan().FindStringSubmatch(line); match != nil {
		t.planned += number(match[1])
		t.recognised, t.hasPlan, t.current = true, true, nil
	} else if strings.HasPrefix(line, "Bail out!") {
		t.recognised, t.bailedOut = true, true
		t.unfinished(t.suite, line)
	}
	return false
}

func (t *tapReader) result(topLevel, ok bool, number, description string) {
	if topLevel {
		t.seen++
	}
	directive := ""
	if at := tapDirective().FindStringSubmatchIndex(description); at != nil {
		description, directive = description[:at[0]], strings.ToLower(description[at[2]:at[3]])
	}
	t.current = t.begin(t.suite, cmp.Or(strings.TrimSpace(description), number))
	switch {
	case directive == "skip", directive == "todo" && !ok:
		t.current.end(Skipped)
	case ok:
		t.current.end(Passed)
	}
}

func (t *tapReader) end() {
	if t.seen != t.planned && !t.bailedOut {
		t.unfinished(t.suite, fmt.Sprintf("%d tests were planned, and %d ran", t.planned, t.seen))
	}
}

// askProve has Perl's harness, which prints only a summary, keep what each test file says under that file's name.
func askProve(l *Listener) error {
	l.options.Env = append(l.options.Env, "PERL_TEST_HARNESS_DUMP_TAP="+l.scratch("prove"))
	return nil
}

func readProveFiles(s *source, l *Listener) {
	folder := l.scratch("prove")
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error { // There is none unless the harness ran.
		if err != nil || entry.IsDir() {
			return err
		}
		s.recognised = true
		t := &tapReader{source: s, suite: filepath.ToSlash(strings.TrimPrefix(path, folder+string(filepath.Separator)))}
		if root := filepath.ToSlash(s.root); root != "" { // The harness drops the first slash of an absolute path.
			t.suite = strings.TrimPrefix(t.suite, strings.TrimPrefix(root, "/")+"/")
		}
		s.readFiles([]string{path}, t.readAll)
		return nil
	})
}

func (t *tapReader) readAll(file io.Reader) error {
	content, err := io.ReadAll(file)
	for line := range strings.Lines(string(content)) {
		t.read(strings.TrimRight(line[:min(len(line), maxLine)], "\r\n"))
	}
	switch {
	case t.hasPlan || t.bailedOut:
		t.end()
	case t.seen == 0:
		t.unbuilt(t.suite, "it ended before its first test")
	default:
		t.unfinished(t.suite, "it ended before its plan")
	}
	return err
}
