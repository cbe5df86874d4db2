package runner

import (
	_ "embed"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/synthls/synthls/internal/base/lazy"
)

//go:embed hooks/sitecustomize.py
var pythonHook []byte

func askPython(l *Listener) error {
	l.prepend("PYTHONPATH", l.options.Scratch, string(os.PathListSeparator))
	return l.install("sitecustomize.py", pythonHook, "unittest")
}

var pythonName = lazy.Regexp(`^\w+`)

// askPytest names the report after a variable that the hook sets, so that one pytest does not overwrite another's.
func askPytest(l *Listener) error {
	// pytest splits the variable as a POSIX shell would, on Windows too.
	report := strings.ReplaceAll(filepath.ToSlash(l.scratch("pytest-${SYNTHLS_PROCESS}.xml")), "'", `'\''`)
	options := "'--junitxml=" + report + "'"
	var functions []string
	for _, name := range l.selected("pytest") {
		functions = append(functions, pythonName().FindString(name))
	}
	expression := strings.Join(functions, " or ")
	if selectable(functions) {
		options += " -k '" + expression + "'"
	}
	l.prepend("PYTEST_ADDOPTS", options, " ")
	return nil
}

func selectable(functions []string) bool {
	for _, function := range functions {
		if !strings.HasPrefix(function, "test") {
			return false
		}
	}
	return len(functions) > 0
}

func readPytestReports(s *source, l *Listener) {
	s.readFiles(s.inScratch(l), func(report io.Reader) error { return readJUnit(s, report) })
}

var (
	pytestFailure = lazy.Regexp(`^(FAILED|ERROR) (\S+\.py)(?:::(.+?))?(?: - (.*))?$`)
	pytestSummary = lazy.Regexp(`^(?:=+ )?((?:\d+ (?:passed|failed|skipped|deselected|xfailed|xpassed|warnings?|errors?|subtests \w+)(?:, )?)+|no tests ran) in [\d.]+s`)
	pytestCount   = lazy.Regexp(`(\d+) (\w+)`)
)

// pytestReader reads the summary that pytest prints, which names the failures and counts the rest.
type pytestReader struct{ *source }

func newPytestReader(s *source) lineReader { return pytestReader{s} }

func (p pytestReader) read(line string) bool {
	if match := pytestFailure().FindStringSubmatch(line); match != nil {
		if match[3] == "" {
			p.unbuilt(match[2], match[4])
		} else {
			p.add(match[2], match[3], Failed, match[4])
		}
	}
	if match := pytestSummary().FindStringSubmatch(line); match != nil {
		counts := map[string]int{}
		for _, count := range pytestCount().FindAllStringSubmatch(match[1], -1) {
			counts[count[2]] = number(count[1])
		}
		p.recognised = true
		p.count("", counts["passed"]+counts["xpassed"], counts["skipped"]+counts["xfailed"])
		if counts["failed"] > len(p.tests) {
			p.unfinished("", line)
		}
	}
	return false
}

func (pytestReader) end() {}

var (
	unittestFailure = lazy.Regexp(`^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\S+) \(([\w.]+)\)`)
	unittestTotal   = lazy.Regexp(`^Ran (\d+) tests? in [\d.]+s$`)
	unittestSkips   = lazy.Regexp(`(?:skipped|expected failures)=(\d+)`)
)

// unittestReader reads what unittest prints, which names the failures and counts the rest.
type unittestReader struct {
	*source
	failed  map[[2]string]*record // in this run; a test is listed once for each subtest that failed
	current *record
	total   int
	ended   bool // the next line with text is the verdict
	unread  int  // modules that did not load, which unittest counts as tests
}

func newUnittestReader(s *source) lineReader {
	return &unittestReader{source: s, failed: map[[2]string]*record{}}
}

func (u *unittestReader) read(line string) bool {
	if match := unittestFailure().FindStringSubmatch(line); match != nil {
		u.failure(strings.TrimSuffix(match[2], "."+match[1]), match[1])
	} else if match := unittestTotal().FindStringSubmatch(line); match != nil {
		u.total, u.ended, u.current = number(match[1]), true, nil
	} else if u.ended && line != "" {
		u.verdict(line)
	} else if u.current != nil && strings.Trim(line, "-=") != "" {
		u.current.output.add(line)
	}
	return false
}

func (u *unittestReader) failure(suite, name string) {
	u.current = nil
	switch key := [2]string{suite, name}; {
	case suite == "unittest.loader._FailedTest":
		u.unread++
		u.unbuilt(name, "")
	case strings.HasPrefix(name, "setUp") || strings.HasPrefix(name, "tearDown"):
		u.unfinished(suite, name+" failed")
	case u.failed[key] == nil && u.unusable == "":
		u.current = u.begin(suite, name)
		u.failed[[2]string{u.current.suite, u.current.name}] = u.current
	}
}

func (u *unittestReader) verdict(line string) {
	skipped := 0
	for _, count := range unittestSkips().FindAllStringSubmatch(line, -1) {
		skipped += number(count[1])
	}
	u.recognised = true
	u.count("", u.total-len(u.failed)-u.unread-skipped, skipped)
	u.ended, u.unread = false, 0
	clear(u.failed)
}

func (*unittestReader) end() {}
