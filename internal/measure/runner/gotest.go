package runner

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/lazy"
)

// goMark is what `-test.v=test2json` puts before each line of the testing package's own, to tell it from what tests print.
const goMark = "\x16"

// askGo names the flags with their "test." prefix, which every go command but `go test` ignores.
func askGo(l *Listener) error {
	flags := "-test.v=test2json"
	var tests []string
	for _, name := range slices.Concat(l.selected("go test"), l.selected("go test -v")) {
		parent, _, _ := strings.Cut(name, "/")
		tests = append(tests, regexp.QuoteMeta(parent))
	}
	if len(tests) > 0 {
		flags += " -test.run=^(" + strings.Join(tests, "|") + ")$"
	}
	l.prepend("GOFLAGS", flags, " ")
	return nil
}

var (
	goOutcomes = map[string]Outcome{"pass": Passed, "fail": Failed, "skip": Skipped}
	goResult   = lazy.Regexp(`--- (PASS|FAIL|SKIP): (\S+) \(`)
	goSummary  = lazy.Regexp(`^\x16?(ok  |FAIL)\t(\S+)( \[(?:build|setup) failed\])?`)
)

// goReader reads `go test`. A command with its own -v or -json has no marks, and is taken for another runner, so that
// printed lines never stand in for marked ones.
type goReader struct {
	*source
	marked  bool
	text    goPackage // the one that is being printed, which is named only at its end
	inJSON  map[string]*goPackage
	outside excerpt // what was printed outside any test, such as a compiler's errors
}

type goPackage struct {
	tests   []*record
	byName  map[string]*record
	current *record
}

func newGoReader(s *source) lineReader {
	return &goReader{source: s, marked: true, outside: s.excerpt()}
}

func newVerboseGoReader(s *source) lineReader {
	return &goReader{source: s, outside: s.excerpt(), inJSON: map[string]*goPackage{}}
}

func (g *goReader) read(line string) bool {
	printed, own, hasMark := strings.Cut(line, goMark)
	busy := len(g.text.tests) > 0
	switch summary := goSummary().FindStringSubmatch(line); {
	case summary != nil && (busy || g.marked):
		g.close(&g.text, summary[2], summary[1] == "FAIL", summary[3] != "")
	case g.marked && hasMark:
		g.print(&g.text, printed)
		g.frame(own)
	case g.marked:
		g.print(&g.text, line)
	case !busy && strings.HasPrefix(line, `{"`):
		g.event(line)
	case !g.frame(line) && busy:
		g.print(&g.text, line)
	}
	return len(g.text.tests) > 0
}

func (g *goReader) print(p *goPackage, line string) {
	switch {
	case line == "":
	case p.current == nil:
		g.outside.add(line)
	case p.current.outcome == Failed:
		p.current.output.add(line)
	}
}

// frame reads one of the lines that begin, resume and end tests, and reports whether it was one.
func (g *goReader) frame(line string) bool {
	if rest, ok := strings.CutPrefix(line, "=== "); ok {
		action, name, _ := strings.Cut(rest, " ")
		name = strings.TrimSpace(name)
		if action == "RUN" {
			g.start(&g.text, name)
		}
		g.text.current = g.text.byName[g.clean(name)]
		return true
	}
	if match := goResult().FindStringSubmatch(line); match != nil {
		g.finish(&g.text, match[2], strings.ToLower(match[1]))
		return true
	}
	return line == "PASS" || line == "FAIL"
}

func (g *goReader) start(p *goPackage, name string) {
	g.recognised = true
	test := g.begin("", name)
	if g.unusable != "" {
		return
	}
	if p.byName == nil {
		p.byName = map[string]*record{}
	}
	p.tests, p.byName[test.name] = append(p.tests, test), test
}

func (g *goReader) finish(p *goPackage, name, action string) {
	p.current = p.byName[g.clean(name)] // a panic is printed after the failure
	if p.current != nil {
		p.current.end(goOutcomes[action])
	}
}

// close leaves the tests known by name, since a running test may itself have printed what looks like a package's end.
func (g *goReader) close(p *goPackage, name string, failed, unbuilt bool) {
	name = g.clean(name)
	for _, test := range p.tests {
		test.suite = name
	}
	explained := slices.ContainsFunc(p.tests, func(test *record) bool { return test.outcome == Failed })
	switch {
	case unbuilt:
		g.unbuilt(name, g.outside.take())
	case failed && !explained:
		g.unfinished(name, g.outside.take())
	}
	g.recognised = g.recognised || failed
	p.tests, p.current = nil, nil
}

// event reads a line of `go test -json`.
func (g *goReader) event(line string) {
	var event struct{ Action, Package, Test, Output, FailedBuild string }
	if json.Unmarshal([]byte(line), &event) != nil || event.Action == "" {
		return
	}
	p := g.inJSON[event.Package]
	if p == nil {
		if !g.admit(event.Package, "") {
			return
		}
		p = &goPackage{}
		g.inJSON[event.Package] = p
	}
	switch _, ends := goOutcomes[event.Action]; {
	case event.Action == "run":
		g.start(p, event.Test)
	case ends && event.Test != "":
		g.finish(p, event.Test, event.Action)
	case ends:
		g.close(p, event.Package, event.Action == "fail", event.FailedBuild != "")
	case !strings.HasPrefix(event.Output, "=== "):
		p.current = p.byName[g.clean(event.Test)]
		g.print(p, strings.TrimSuffix(event.Output, "\n"))
	}
}

func (*goReader) end() {}
