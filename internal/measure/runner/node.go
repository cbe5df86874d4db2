package runner

import (
	_ "embed"
	"encoding/json"
	"io"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed hooks/preload.cjs
var nodeHook []byte

// askNode has every Node.js process load a hook, because Jest and Vitest take no flags from the environment.
func askNode(l *Listener) error {
	path := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(l.scratch("preload.cjs"))
	l.prepend("NODE_OPTIONS", `--require "`+path+`"`, " ")
	return l.install("preload.cjs", nodeHook, "jest", "vitest", "mocha")
}

// jestReport is what Jest writes for --json, and Vitest's json reporter after it.
type jestReport struct {
	TestResults []struct {
		Name, Status, Message string
		AssertionResults      []jestTest
	}
}

type jestTest struct {
	FullName, Status string
	FailureMessages  []string
}

func (t jestTest) outcome() Outcome {
	switch t.Status {
	case "passed":
		return Passed
	case "failed":
		return Failed
	}
	return Skipped
}

func readJestReports(s *source, l *Listener) {
	s.readFiles(s.inScratch(l), func(file io.Reader) error {
		var report jestReport
		if err := json.NewDecoder(file).Decode(&report); err != nil {
			return err
		}
		s.recognised = true
		for _, result := range report.TestResults {
			suite := filepath.ToSlash(s.clean(result.Name))
			for _, test := range result.AssertionResults {
				s.add(suite, strings.TrimSpace(test.FullName), test.outcome(), strings.Join(test.FailureMessages, "\n"))
			}
			explained := slices.ContainsFunc(result.AssertionResults, func(t jestTest) bool { return t.outcome() == Failed })
			switch {
			case result.Status != "failed" || explained:
			case len(result.AssertionResults) == 0:
				s.unbuilt(suite, result.Message)
			default:
				s.unfinished(suite, result.Message)
			}
		}
		return nil
	})
}
