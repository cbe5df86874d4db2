package runner

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/lazy"
)

const (
	maxOutput = 1 << 30
	maxLine   = 64 << 10 // the rest of a longer line is dropped
)

var errEndless = fmt.Errorf("the command printed more than %d GiB", maxOutput>>30)

// Options describe the command that is about to run.
type Options struct {
	// Root is the folder of the project, as the command sees it.
	Root string
	// WrittenXML, which comes from [WatchXML], names the XML files that the command has written in the project.
	WrittenXML func() []string
	// Scratch is an empty folder that the command can read and write at the same path.
	Scratch string
	Env     []string
	// Only asks for just these tests. A runner that cannot select them runs more.
	Only []ID
}

// Listener collects the results of one command. Run the command with its Env, write all that the command prints to it
// in order, and then take its Report.
type Listener struct {
	options Options
	results results
	sources []*source // one for each row
	readers []lineReader
	busy    lineReader
	line    []byte
	printed int64
}

// Listen asks every known runner for its results.
func Listen(options Options) (*Listener, error) {
	options.Env = slices.Clone(options.Env)
	l := &Listener{options: options, results: results{root: options.Root}}
	for _, row := range rows {
		source := &source{runner: row.runner, results: &l.results}
		l.sources = append(l.sources, source)
		if row.printed != nil {
			l.readers = append(l.readers, row.printed(source))
		}
		if row.ask == nil {
			continue
		}
		if err := row.ask(l); err != nil {
			return nil, fmt.Errorf("asking %s for its results: %w", row.runner, err)
		}
	}
	return l, nil
}

// Env returns the command's environment. Of two values for one name, the later one holds.
func (l *Listener) Env() []string { return l.options.Env }

func (l *Listener) getenv(name string) string {
	for _, variable := range slices.Backward(l.options.Env) {
		if value, ok := strings.CutPrefix(variable, name+"="); ok {
			return value
		}
	}
	return ""
}

// prepend puts an item before those that a variable already lists, so that the user's own flags have the last word.
func (l *Listener) prepend(name, item, separator string) {
	if present := l.getenv(name); present != "" {
		item += separator + present
	}
	l.options.Env = append(l.options.Env, name+"="+item)
}

func (l *Listener) scratch(name string) string { return filepath.Join(l.options.Scratch, name) }

// install writes a hook, and for each runner that it serves the list of tests to select.
func (l *Listener) install(name string, hook []byte, runners ...string) error {
	for _, runner := range runners {
		if err := os.WriteFile(l.scratch(runner+".only"), []byte(strings.Join(l.selected(runner), "\n")), 0o644); err != nil {
			return err
		}
	}
	return os.WriteFile(l.scratch(name), hook, 0o644)
}

// selected returns the names of one runner's tests among those that were asked for.
func (l *Listener) selected(runner string) (names []string) {
	for _, id := range l.options.Only {
		if id.Runner == runner {
			names = append(names, id.Name)
		}
	}
	return names
}

// Write takes the command's output. It fails once there is too much of it, which breaks the command's pipe.
func (l *Listener) Write(chunk []byte) (int, error) {
	l.printed += int64(len(chunk))
	if l.printed > maxOutput {
		l.results.giveUp(errEndless)
		return 0, errEndless
	}
	for part := range bytes.Lines(chunk) {
		l.line = append(l.line, part[:min(len(part), maxLine-len(l.line))]...)
		if part[len(part)-1] == '\n' {
			l.endLine()
		}
	}
	return len(chunk), nil
}

var colour = lazy.Regexp(`\x1b(\[[0-9;]*[A-Za-z]|\(B)`)

func withoutColour(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return colour().ReplaceAllString(text, "")
}

func (l *Listener) endLine() {
	line := withoutColour(string(bytes.TrimRight(l.line, "\r\n")))
	l.line = l.line[:0]
	if l.busy != nil {
		if !l.busy.read(line) {
			l.busy = nil
		}
		return
	}
	for _, reader := range l.readers {
		if reader.read(line) {
			l.busy = reader
			return
		}
	}
}

// Report returns the results. Call it once, after the command has ended.
func (l *Listener) Report() Report {
	l.endLine()
	for _, reader := range l.readers {
		reader.end()
	}
	var report Report
	recognised := func(runner string) bool { return slices.Contains(report.Runners, runner) }
	for i, row := range rows {
		if slices.ContainsFunc(row.yieldsTo, recognised) {
			continue
		}
		source := l.sources[i]
		if row.written != nil {
			row.written(source, l)
		}
		source.addTo(&report)
	}
	numberRepeats(report.Tests)
	report.Unusable = l.results.unusable
	return report
}

// numberRepeats sorts tests, which runners that work in parallel list in any order, and tells namesakes apart.
func numberRepeats(tests []Test) {
	for i := range tests {
		tests[i].Repeat = i // keeps namesakes in their order, at less cost than a stable sort
	}
	slices.SortFunc(tests, func(a, b Test) int {
		if a.Runner != b.Runner || a.Suite != b.Suite {
			return cmp.Or(strings.Compare(a.Runner, b.Runner), strings.Compare(a.Suite, b.Suite))
		}
		return cmp.Or(strings.Compare(a.Name, b.Name), a.Repeat-b.Repeat)
	})
	for i := range tests {
		tests[i].Repeat = 0
		if i > 0 && tests[i-1].Runner == tests[i].Runner && tests[i-1].Suite == tests[i].Suite && tests[i-1].Name == tests[i].Name {
			tests[i].Repeat = tests[i-1].Repeat + 1
		}
	}
}
