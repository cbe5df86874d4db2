package runner

import (
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/lazy"
)

// mavenReader notices a build that failed, of which Maven writes no report.
type mavenReader struct {
	*source
	compiler excerpt
}

func newMavenReader(s *source) lineReader { return &mavenReader{source: s, compiler: s.excerpt()} }

var mavenUnbuilt = lazy.Regexp(`^\[ERROR\] Failed to execute goal \S+:(?:testCompile|compile) .*?on project (\S+?):`)

func (m *mavenReader) read(line string) bool {
	if match := mavenUnbuilt().FindStringSubmatch(line); match != nil {
		m.recognised = true
		m.unbuilt(match[1], m.compiler.take())
	} else if strings.HasPrefix(line, "[ERROR] ") {
		m.compiler.add(line)
	}
	return false
}

func (*mavenReader) end() {}

var (
	gradleUnbuilt  = lazy.Regexp(`^Execution failed for task '((?::[^:']+)*:compile\w*)'`)
	gradleUpToDate = lazy.Regexp(`^> Task ((?::[\w-]+)*):(\w+) UP-TO-DATE$`)
)

// gradleReader notices a build that failed, and tests that Gradle did not run again because their inputs and their
// reports are as it left them.
type gradleReader struct {
	*source
	upToDate map[string]bool // folders of reports
}

func newGradleReader(s *source) lineReader {
	return &gradleReader{source: s, upToDate: map[string]bool{}}
}

func (g *gradleReader) read(line string) bool {
	if match := gradleUnbuilt().FindStringSubmatch(line); match != nil {
		g.recognised = true
		g.unbuilt(match[1], line)
	} else if match := gradleUpToDate().FindStringSubmatch(line); match != nil && g.admit(line, "") {
		g.upToDate[filepath.Join(g.root, strings.ReplaceAll(match[1], ":", "/"), "build", "test-results", match[2])] = true
	}
	return false
}

func (g *gradleReader) end() {
	reports := ListXML(slices.Collect(maps.Keys(g.upToDate))...)
	g.readFiles(slices.Sorted(maps.Keys(reports)), func(report io.Reader) error { return readJUnit(g.source, report) })
}
