package runner

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// XMLFiles are the times at which some XML files were written, by their paths.
type XMLFiles map[string]time.Time

// WatchXML returns a function that names the XML files written since, as far as list finds them. An older one is an old
// result, or a fixture.
func WatchXML(list func() XMLFiles) func() []string {
	before := list()
	return sync.OnceValue(func() []string {
		after := list()
		maps.DeleteFunc(after, func(path string, modified time.Time) bool { return before[path].Equal(modified) })
		return slices.Sorted(maps.Keys(after))
	})
}

// HoldsNoReports reports whether a folder with this name is one in which XML files are no test results.
func HoldsNoReports(name string) bool {
	return name == ".git" || name == "node_modules" || name == "site-packages"
}

// ListXML returns the XML files at or under some paths.
func ListXML(paths ...string) XMLFiles {
	found := XMLFiles{}
	for _, top := range paths {
		// A folder that cannot be listed holds no report that could be read.
		_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
			case entry.IsDir() && HoldsNoReports(entry.Name()):
				return fs.SkipDir
			case entry.Type().IsRegular() && strings.HasSuffix(path, ".xml"):
				if info, err := entry.Info(); err == nil {
					found[path] = info.ModTime()
				}
			}
			return nil
		})
	}
	return found
}

// writerOf tells by a report's folder which runner wrote it.
func writerOf(path string) string {
	folder := filepath.Dir(path)
	switch {
	case !strings.HasPrefix(filepath.Base(path), "TEST-"):
	case filepath.Base(folder) == "surefire-reports" || filepath.Base(folder) == "failsafe-reports":
		return "maven"
	case filepath.Base(filepath.Dir(folder)) == "test-results":
		return "gradle"
	}
	return "junit"
}

func readJUnitReports(s *source, l *Listener) {
	paths := slices.DeleteFunc(slices.Clone(l.options.WrittenXML()), func(path string) bool { return writerOf(path) != s.runner })
	s.readFiles(paths, func(report io.Reader) error { return readJUnit(s, report) })
}

type junitCase struct {
	Class    string      `xml:"classname,attr"`
	Name     string      `xml:"name,attr"`
	Status   string      `xml:"status,attr"`
	Failures []junitNote `xml:"failure"`
	Errors   []junitNote `xml:"error"`
	Skipped  *junitNote  `xml:"skipped"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// readJUnit reads one case at a time, so that memory does not grow with what tests printed. It passes over other XML.
func readJUnit(s *source, report io.Reader) error {
	decoder := xml.NewDecoder(report)
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	isJUnit, suite := false, ""
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) || err != nil && !isJUnit {
			return nil
		} else if err != nil {
			return err
		}
		element, _ := token.(xml.StartElement)
		switch name := element.Name.Local; {
		case name == "":
		case name == "testsuites" || name == "testsuite":
			isJUnit, s.recognised, suite = true, true, attribute(element, "name")
		case !isJUnit:
			return nil
		case name == "testcase":
			var test junitCase
			if err := decoder.DecodeElement(&test, &element); err != nil {
				return err
			}
			test.addTo(s, suite)
		default:
			if err := decoder.Skip(); err != nil {
				return err
			}
		}
	}
}

func attribute(element xml.StartElement, name string) string {
	for _, attribute := range element.Attr {
		if attribute.Name.Local == name {
			return attribute.Value
		}
	}
	return ""
}

func (c junitCase) addTo(s *source, suite string) {
	suite = cmp.Or(c.Class, suite)
	faults := slices.Concat(c.Failures, c.Errors)
	switch {
	case len(faults) > 0 && faults[0].Message == "collection failure": // pytest could not import a module
		s.unbuilt(strings.TrimPrefix(c.Class+"."+c.Name, "."), faults[0].Text)
	case len(faults) > 0 && (c.Name == "" || c.Name == c.Class || c.Name == "initializationError" || c.Name == "classMethod"):
		s.unfinished(suite, cmp.Or(faults[0].Text, faults[0].Message))
	case len(faults) > 0:
		s.add(suite, c.Name, Failed, cmp.Or(strings.TrimSpace(faults[0].Text), faults[0].Message))
	case c.Name == "": // pytest was stopped in the middle of a test
		s.unfinished(suite, "a test was interrupted")
	case c.Skipped != nil || c.Status == "notrun" || c.Status == "disabled":
		s.add(suite, c.Name, Skipped, "")
	default:
		s.add(suite, c.Name, Passed, "")
	}
}
