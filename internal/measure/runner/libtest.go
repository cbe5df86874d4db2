package runner

import (
	"strings"

	"github.com/synthls/synthls/internal/base/lazy"
)

var (
	cargoTarget    = lazy.Regexp(`\s+(?:Running (?:unittests )?(\S+) \(.*[/\\](.+)-[0-9a-f]+(?:\.exe)?\)|(Doc-tests \S+))$`)
	cargoUnbuilt   = lazy.Regexp("^error: could not compile `(.+?)`")
	libtestStart   = lazy.Regexp(`^running \d+ tests?$`)
	libtestTest    = lazy.Regexp(`test (\S.*?)(?: - (?:should panic|compile|compile fail))? \.\.\. ?(.*)$`)
	libtestSummary = lazy.Regexp(`^test result: \w+\. (\d+) passed; \d+ failed; (\d+) ignored;`)
	// A documentation test is named by its line, which any edit above it changes.
	libtestLine = lazy.Regexp(` \(line \d+\)$`)
)

// libtestReader reads what Rust's test harness prints. Its formats for machines are not in stable Rust.
type libtestReader struct {
	*source
	suite    string
	compiler excerpt
	run      *libtestRun // nil between test programs
}

type libtestRun struct {
	tests map[string]*record
	// unclear are the tests whose result was pushed off their line by their own output.
	unclear         map[*record]bool
	passed, skipped int
	inFailures      bool
	current         *record
}

func newLibtestReader(s *source) lineReader { return &libtestReader{source: s, compiler: s.excerpt()} }

func (r *libtestReader) read(line string) bool {
	if r.run != nil {
		r.readResult(line)
		// A test that exits leaves no summary, and may leave its own line open.
		if r.run == nil || r.run.inFailures || !cargoTarget().MatchString(line) && !libtestStart().MatchString(line) {
			return r.run != nil
		}
		r.end()
	}
	if match := cargoTarget().FindStringSubmatch(line); match != nil {
		r.suite = strings.TrimSpace(match[2] + " " + strings.ReplaceAll(match[1], `\`, "/") + match[3])
	} else if libtestStart().MatchString(line) {
		r.recognised = true
		r.run = &libtestRun{tests: map[string]*record{}, unclear: map[*record]bool{}}
	} else if match := cargoUnbuilt().FindStringSubmatch(line); match != nil {
		r.recognised = r.recognised || strings.Contains(line, "test")
		r.unbuilt(match[1], r.compiler.take())
	} else if strings.HasPrefix(line, "error") || len(r.compiler.kept) > 0 {
		r.compiler.add(line)
	}
	return r.run != nil
}

func (r *libtestReader) readResult(line string) {
	run := r.run
	if match := libtestSummary().FindStringSubmatch(line); match != nil {
		for test := range run.unclear {
			test.end(Passed)
		}
		r.count(r.suite, number(match[1])-run.passed-len(run.unclear), number(match[2])-run.skipped)
		r.run = nil
		return
	}
	if line == "failures:" {
		run.inFailures, run.current = true, nil
		return
	}
	if run.inFailures {
		r.readFailure(line)
		return
	}
	match := libtestTest().FindStringSubmatch(line)
	if match == nil {
		return
	}
	switch test, result := r.test(match[1]), match[2]; {
	case result == "ok":
		run.passed++
		test.end(Passed)
	case strings.HasPrefix(result, "ignored"):
		run.skipped++
		test.end(Skipped)
	case result != "FAILED" && r.unusable == "":
		run.unclear[test] = true
	}
}

// readFailure reads the output of the tests that failed, and then the list of their names.
func (r *libtestReader) readFailure(line string) {
	run := r.run
	heading, isHeading := strings.CutPrefix(line, "---- ")
	name, isListed := strings.CutPrefix(line, "    ")
	switch {
	case isHeading && strings.HasSuffix(heading, " stdout ----"):
		run.current = r.test(strings.TrimSuffix(heading, " stdout ----"))
	case run.current != nil:
		run.current.output.add(line)
	case isListed:
		test := r.test(name)
		test.end(Failed)
		delete(run.unclear, test)
	}
}

func (r *libtestReader) test(name string) *record {
	test := r.run.tests[name]
	if test == nil {
		test = r.begin(r.suite, libtestLine().ReplaceAllString(name, ""))
		if r.unusable == "" {
			r.run.tests[r.clean(name)] = test
		}
	}
	return test
}

func (r *libtestReader) end() {
	if r.run != nil {
		r.unfinished(r.suite, "the test program ended before its summary")
		r.run = nil
	}
}
