package runner

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/synthls/synthls/internal/base/text"
)

// A runner's output is a stranger's text, so all that is kept of it is bounded.
const (
	maxRecords       = 1_000_000
	maxName          = 500 // characters
	maxNames         = 128 << 20
	maxOutputPerTest = 4 << 10
	maxOutputKept    = 4 << 20
	maxReportFile    = 128 << 20
)

// results is what the sources of one command share.
type results struct {
	root                   string
	records, names, output int
	unusable               string
}

func (r *results) giveUp(cause error) { r.unusable = cmp.Or(r.unusable, cause.Error()) }

// admit reports whether there is room for one more record with these names.
func (r *results) admit(suite, name string) bool {
	r.records++
	r.names += len(suite) + len(name)
	switch {
	case r.records > maxRecords:
		r.giveUp(fmt.Errorf("the command reported more than %d results", maxRecords))
	case r.names > maxNames:
		r.giveUp(fmt.Errorf("the names of the command's tests take more than %d MiB", maxNames>>20))
	default:
		return true
	}
	return false
}

// clean bounds a name, and drops the project's folder from it, since that differs from one copy to the next.
func (r *results) clean(name string) string {
	if r.root != "" {
		name = strings.ReplaceAll(name, r.root+string(filepath.Separator), "")
		name = strings.ReplaceAll(name, filepath.ToSlash(r.root)+"/", "")
	}
	if len(name) > maxName {
		name = text.Excerpt(name, maxName)
	}
	// A name is cut from a line, which it must not keep in memory.
	return strings.Clone(strings.ToValidUTF8(name, "\uFFFD"))
}

// excerpt is the beginning of a text.
type excerpt struct {
	results *results
	kept    []byte
}

func (e *excerpt) add(line string) {
	room := min(maxOutputPerTest-len(e.kept), maxOutputKept-e.results.output)
	if room <= 0 || line == "" && len(e.kept) == 0 {
		return
	}
	line = line[:min(len(line), room-1)]
	e.kept = append(append(e.kept, line...), '\n')
	e.results.output += len(line) + 1
}

// take returns the text, and starts a new one. The text goes on counting against the limit.
func (e *excerpt) take() string {
	kept := strings.TrimRight(string(e.kept), "\n")
	e.kept = nil
	return strings.ToValidUTF8(withoutColour(kept), "\uFFFD")
}

func (e *excerpt) drop() {
	e.results.output -= len(e.kept)
	e.kept = nil
}

// record is a test whose result is being read.
type record struct {
	suite, name string
	outcome     Outcome
	output      excerpt
}

func (r *record) end(outcome Outcome) {
	r.outcome = outcome
	if outcome != Failed {
		r.output.drop()
	}
}

// source gathers the results of one row.
type source struct {
	*results
	runner     string
	recognised bool
	tests      []*record
	unnamed    []Count
	broken     []Broken
}

// begin records a test, which has failed until it ends otherwise.
func (s *source) begin(suite, name string) *record {
	test := &record{suite: s.clean(suite), name: s.clean(name), outcome: Failed, output: s.excerpt()}
	if s.admit(test.suite, test.name) {
		s.tests = append(s.tests, test)
	}
	return test
}

func (s *source) excerpt() excerpt { return excerpt{results: s.results} }

// add records a test whose result comes whole.
func (s *source) add(suite, name string, outcome Outcome, output string) {
	test := s.begin(suite, name)
	test.output.add(output)
	test.end(outcome)
}

func (s *source) count(suite string, passed, skipped int) {
	suite = s.clean(suite)
	if (passed > 0 || skipped > 0) && s.admit(suite, "") {
		s.unnamed = append(s.unnamed, Count{Runner: s.runner, Suite: suite, Passed: max(passed, 0), Skipped: max(skipped, 0)})
	}
}

func (s *source) unbuilt(suite, output string) { s.breaks(Broken{Suite: suite, Unbuilt: true}, output) }

func (s *source) unfinished(suite, output string) { s.breaks(Broken{Suite: suite}, output) }

func (s *source) breaks(broken Broken, output string) {
	kept := s.excerpt()
	kept.add(output)
	broken.Runner, broken.Suite, broken.Output = s.runner, s.clean(broken.Suite), kept.take()
	if s.admit(broken.Suite, "") {
		s.broken = append(s.broken, broken)
	}
}

func (s *source) addTo(report *Report) {
	if !s.recognised {
		return
	}
	report.Runners = append(report.Runners, s.runner)
	report.Tests = slices.Grow(report.Tests, len(s.tests))
	for _, test := range s.tests {
		id := ID{Runner: s.runner, Suite: test.suite, Name: test.name}
		report.Tests = append(report.Tests, Test{ID: id, Outcome: test.outcome, Output: test.output.take()})
	}
	report.Unnamed = append(report.Unnamed, s.unnamed...)
	report.Broken = append(report.Broken, s.broken...)
}

// readFiles reads report files. One that cannot be read makes the results unusable, since a failure may be missing.
func (s *source) readFiles(paths []string, read func(io.Reader) error) {
	for _, path := range paths {
		if err := readFile(path, read); err != nil {
			s.giveUp(fmt.Errorf("the %s report %s cannot be read: %s", s.runner, filepath.Base(path), s.clean(err.Error())))
		}
	}
}

func readFile(path string, read func(io.Reader) error) error {
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return err
	case !info.Mode().IsRegular(): // opening a pipe would never return
		return errors.New("it is not a regular file")
	case info.Size() > maxReportFile:
		return fmt.Errorf("it is larger than %d MiB", maxReportFile>>20)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return read(file)
}

// inScratch returns the files that a runner was asked to write. Each of its processes writes one.
func (s *source) inScratch(l *Listener) (paths []string) {
	entries, err := os.ReadDir(l.options.Scratch)
	if err != nil {
		s.giveUp(err)
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), s.runner+"-") {
			paths = append(paths, l.scratch(entry.Name()))
		}
	}
	return paths
}

// number reads digits that a pattern has matched. None, or too many, are zero.
func number(digits string) int {
	value, err := strconv.ParseInt(digits, 10, 32)
	if err != nil {
		return 0
	}
	return int(value)
}
