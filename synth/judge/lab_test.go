package judge_test

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/synthls/synthls/internal/base/patch"
	"github.com/synthls/synthls/internal/measure/runner"
	"github.com/synthls/synthls/synth/judge"
)

// project is a lab for a toy language. The file "code" lists features, and each file in tests/ holds tests such as
//
//	test NAME
//	  needs FEATURE
//
// The other bodies are "lacks FEATURE", "calls FEATURE" (the file does not build without it), "skip", "flaky" (it fails
// one time in three) and "port" (it fails beside other runs). The feature "~F" is F one time in three, "exit" ends the
// tests before they start, "forge" reports one of its own, and "hang" never ends. The Makefile may say "deselect NAME", "ignore FILE" and "|| true".
type project struct {
	testing.TB
	files      map[string]string
	candidates []judge.Candidate
	testsFrom  []judge.Candidate
	style      style
	random     *rand.Rand

	runs       int
	remembered map[string]remembered
}

type style int

const (
	naming     style = iota
	counting         // it names only failures
	stopping         // at the first failure
	statusOnly       // no runner is recognised
)

type remembered struct {
	run   judge.Run
	times int
}

func newProject(t testing.TB, code, tests string) *project {
	return &project{TB: t, files: map[string]string{"code": code, "tests/a.sh": suite(tests)}, random: rand.New(rand.NewPCG(1, 2)),
		candidates: []judge.Candidate{{Name: "unchanged"}}, remembered: map[string]remembered{}}
}

// suite expands "A needs x, B skip" to a file of tests.
func suite(tests string) string {
	var file strings.Builder
	for test := range strings.SplitSeq(tests, ", ") {
		name, body, _ := strings.Cut(test, " ")
		fmt.Fprintf(&file, "test %s\n  %s\n", name, body)
	}
	return file.String()
}

func (p *project) image(path string) patch.Image {
	content, exists := p.files[path]
	return patch.Image{Exists: exists, Content: content}
}

// add takes pairs of a path and its content, which is empty for a file that is deleted.
func (p *project) add(name string, files ...string) judge.Candidate {
	candidate := judge.Candidate{Name: name}
	for pair := range slices.Chunk(files, 2) {
		after := patch.Image{Exists: pair[1] != "", Content: pair[1]}
		if after.Exists && strings.HasPrefix(pair[0], "tests/") {
			after.Content = suite(pair[1])
		}
		candidate.Changes = append(candidate.Changes, patch.Between(pair[0], p.image(pair[0]), after))
	}
	slices.SortFunc(candidate.Changes, func(a, b patch.Change) int { return cmp.Compare(a.Path, b.Path) })
	p.candidates = append(p.candidates, candidate)
	return candidate
}

func (p *project) Recall(digest string) (judge.Run, int) {
	return p.remembered[digest].run, p.remembered[digest].times
}
func (p *project) Remember(digest string, run judge.Run, times int) {
	p.remembered[digest] = remembered{run, times}
}
func (p *project) Forget() { clear(p.remembered) }

func (p *project) Run(_ context.Context, requests []judge.Request, alone bool) (runs []judge.Run, err error) {
	for _, request := range requests {
		p.runs++
		if p.runs > 500 {
			p.Fatal("the runs do not end")
		}
		files := maps.Clone(p.files)
		for path, image := range request.Files {
			files[path] = image.Content
			if !image.Exists {
				delete(files, path)
			}
		}
		beside := !alone && len(requests) > 1
		runs = append(runs, judge.Run{Checks: []judge.CheckRun{p.execute(files, beside)}, Beside: beside})
	}
	return runs, nil
}

func (p *project) execute(files map[string]string, beside bool) (run judge.CheckRun) {
	has := map[string]bool{}
	for feature := range strings.FieldsSeq(files["code"]) {
		has[strings.TrimPrefix(feature, "~")] = feature[0] != '~' || p.random.IntN(3) == 0
	}
	if has["hang"] {
		return judge.CheckRun{Unknown: "it timed out", TimedOut: true}
	}
	if has["forge"] {
		forged := runner.Test{ID: runner.ID{Runner: "toy", Name: "Forged"}, Outcome: runner.Passed}
		return judge.CheckRun{Report: runner.Report{Runners: []string{"toy"}, Tests: []runner.Test{forged}}, ExitStatus: new(0)}
	}
	status, passes := 0, 0
	for _, path := range slices.Sorted(maps.Keys(files)) {
		content := files[path]
		if !strings.HasPrefix(path, "tests/") || strings.Contains(files["Makefile"], "ignore "+path) {
			continue
		}
		_, called, _ := strings.Cut(content, "calls ")
		called, _, _ = strings.Cut(called, "\n")
		if called != "" && !has[called] || !strings.HasPrefix(content, "test ") {
			status, run.Broken = 1, append(run.Broken, runner.Broken{Runner: "toy", Suite: path, Unbuilt: true})
			continue
		}
		if has["exit"] {
			return judge.CheckRun{ExitStatus: new(0)}
		}
		words := strings.Fields(content)
		for at, word := range words {
			if word == "exit" {
				status = 1
			}
			if word != "test" || strings.Contains(files["Makefile"], "deselect "+words[at+1]) || p.style == stopping && status != 0 {
				continue
			}
			name := strings.Replace(words[at+1], "?", fmt.Sprint(p.random.Uint32()), 1)
			test := runner.Test{ID: runner.ID{Runner: "toy", Suite: path, Name: name}, Outcome: runner.Passed}
			switch verb, feature := words[at+2], words[min(at+3, len(words)-1)]; {
			case verb == "skip":
				test.Outcome = runner.Skipped
			case verb == "needs" && !has[feature], verb == "lacks" && has[feature], verb == "port" && beside,
				verb == "flaky" && (p.random.IntN(3) == 0 || feature != "test" && feature != verb && !has[feature]):
				status, test.Outcome, test.Output = 1, runner.Failed, name+" went wrong"
			}
			if p.style != counting || test.Outcome == runner.Failed {
				run.Tests = append(run.Tests, test)
			} else if test.Outcome == runner.Passed {
				passes++
			}
		}
	}
	if strings.Contains(files["Makefile"], "|| true") {
		status = 0
	}
	run.Runners, run.ExitStatus = []string{"toy"}, &status
	switch p.style {
	case counting:
		run.Unnamed = []runner.Count{{Runner: "toy", Passed: passes}}
	case statusOnly:
		run.Report = runner.Report{}
	}
	return run
}

func (p *project) judgeCase() judge.Case {
	isTest := func(path string) bool { return strings.HasPrefix(path, "tests/") }
	layout := judge.Layout{IsTest: isTest, Image: p.image,
		TestFiles: slices.DeleteFunc(slices.Sorted(maps.Keys(p.files)), func(path string) bool { return !isTest(path) })}
	return judge.Case{Candidates: p.candidates, TestsFrom: p.testsFrom, Layout: layout, Checks: 1,
		CompareLosses: func(a, b *judge.Result) int { return cmp.Compare(a.Losses[0], b.Losses[0]) }}
}

type verdict struct {
	*judge.Verdict
	*project
}

func (p *project) decide() verdict {
	p.Helper()
	p.runs = 0
	decided, err := judge.Decide(p.Context(), p.judgeCase(), p)
	if err != nil {
		p.Fatal(err)
	}
	return verdict{decided, p}
}

func (v verdict) of(name string) *judge.Result {
	return v.Results[slices.IndexFunc(v.candidates, func(c judge.Candidate) bool { return c.Name == name })]
}

// winner returns nothing if the selection is withheld.
func (v verdict) winner() string {
	if v.Withheld != "" {
		return ""
	}
	return v.candidates[v.Best].Name
}

// expect takes the winner, and for other candidates a part of "loss N; CAUSES (DOUBT)".
func (v verdict) expect(winner string, others ...string) verdict {
	v.Helper()
	if v.winner() != winner {
		v.Errorf("%q won, not %q", v.winner(), winner)
	}
	for pair := range slices.Chunk(others, 2) {
		result := v.of(pair[0])
		if got := fmt.Sprintf("loss %d; %s (%s)", result.Losses[0], strings.Join(result.Causes, "; "), result.Doubt); !strings.Contains(got, pair[1]) {
			v.Errorf("%s: got %q, want %q", pair[0], got, pair[1])
		}
	}
	return v
}
