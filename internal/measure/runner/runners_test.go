//go:build unix

package runner_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/synthls/synthls/internal/measure/runner"
)

// TestRealRunners runs the real programs. Each file of testdata is a project, after a comment that says what it needs
// and then gives commands, each with the report that it must yield. Text after a colon must be part of the output.
func TestRealRunners(t *testing.T) {
	projects, _ := filepath.Glob("testdata/*.txtar")
	if len(projects) != 13 {
		t.Fatalf("found the projects %q", projects)
	}
	for _, project := range projects {
		t.Run(strings.TrimSuffix(filepath.Base(project), ".txtar"), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(project)
			if err != nil {
				t.Fatal(err)
			}
			paragraphs := strings.Split(strings.TrimSpace(string(archive.Comment)), "\n\n")
			require(t, strings.Fields(paragraphs[0])[1:])
			root := unpack(t, archive)
			var known []runner.Test
			for _, paragraph := range paragraphs[1:] {
				known = append(known, runParagraph(t, root, paragraph, known).Tests...)
			}
		})
	}
}

func require(t *testing.T, needs []string) {
	t.Helper()
	for _, need := range needs {
		_, err := exec.LookPath(need)
		if filepath.IsAbs(need) {
			_, err = os.Stat(need)
		}
		if err != nil && os.Getenv("CI") != "" {
			t.Fatal(err)
		} else if err != nil {
			t.Skip(err)
		}
	}
}

func unpack(t *testing.T, archive *txtar.Archive) string {
	t.Helper()
	files, err := txtar.FS(archive)
	if err != nil {
		t.Fatal(err)
	}
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err == nil {
		err = os.CopyFS(root, files)
	}
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func runParagraph(t *testing.T, root, paragraph string, known []runner.Test) runner.Report {
	t.Helper()
	preamble, rest, _ := strings.Cut(paragraph, "$ ")
	command, want, _ := strings.Cut(rest, "\n")
	var only []runner.ID
	if _, name, selects := strings.Cut("\n"+preamble, "\nonly "); selects {
		index := slices.IndexFunc(known, func(test runner.Test) bool { return test.Name == strings.TrimSpace(name) })
		if index < 0 {
			t.Fatalf("no earlier command ran %s", name)
		}
		only = append(only, known[index].ID)
	}
	scratch := filepath.Join(t.TempDir(), `a "user's" folder`)
	if err := os.Mkdir(scratch, 0o700); err != nil {
		t.Fatal(err)
	}
	written := runner.WatchXML(func() runner.XMLFiles { return runner.ListXML(root) })
	listener, err := runner.Listen(runner.Options{Root: root, WrittenXML: written, Scratch: scratch, Env: os.Environ(), Only: only})
	if err != nil {
		t.Fatal(err)
	}
	shell := exec.CommandContext(t.Context(), "sh", "-c", command)
	shell.Dir, shell.Env = root, listener.Env()
	output, failure := shell.CombinedOutput()
	if _, err := listener.Write(output); err != nil {
		t.Fatal(err)
	}
	report := listener.Report()
	got := describe(report)
	if !slices.EqualFunc(got, slices.Collect(strings.Lines(want)), matches) || want == "" && failure != nil {
		t.Errorf("$ %s\ngot:\n%s\nwant:\n%s\noutput:\n%s", command, strings.Join(got, "\n"), want, output)
	}
	return report
}

func matches(got, want string) bool {
	gotHead, gotText, _ := strings.Cut(got, ": ")
	wantHead, wantText, _ := strings.Cut(strings.TrimSpace(want), ": ")
	return gotHead == wantHead && strings.Contains(gotText, wantText)
}

func describe(report runner.Report) (lines []string) {
	add := func(head, text string) { lines = append(lines, strings.Join(strings.Fields(head), " ")+": "+text) }
	for _, test := range report.Tests {
		add(fmt.Sprint(test.Runner, " ", test.Outcome, " ", test.Suite, " ", test.Name), test.Output)
	}
	for _, count := range report.Unnamed {
		add(count.Runner+" counted "+count.Suite, fmt.Sprintf("%d passed, %d skipped", count.Passed, count.Skipped))
	}
	for _, broken := range report.Broken {
		add(broken.Runner+map[bool]string{true: " unbuilt ", false: " unfinished "}[broken.Unbuilt]+broken.Suite, broken.Output)
	}
	if len(lines) == 0 && len(report.Runners) > 0 {
		add(strings.Join(report.Runners, " "), "")
	}
	if report.Unusable != "" {
		add("unusable", report.Unusable)
	}
	return lines
}
