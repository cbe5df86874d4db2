//go:build unix

package run_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/synthls/synthls/internal/base/patch"
	"github.com/synthls/synthls/synth/branch"
	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/run"
	"github.com/synthls/synthls/synth/spec"
)

// history is a fixture in a repository. The tests are the scripts in tests/, and pass while "a" says "old" or "new".
type history struct{ *fixture }

func newHistory(t *testing.T) history {
	t.Parallel()
	h := history{newFixture(t, map[string]string{
		"a": "old\n\n\n\n\n\nend\n", "gone/b": "b\n", "tests/one": "grep -qE 'old|new' a\n", "oracle": "", "picture": "\x00",
	})}
	h.spec["mutation_paths"], h.spec["test_paths"], h.spec["oracle_paths"] = []string{"."}, []string{"tests"}, []string{"oracle"}
	h.require("tests", "for test in tests/*; do sh $test || exit 1; done")
	h.sh("git init -qb main && save")
	return h
}

// sh runs a script in the root, where "on NAME SCRIPT" makes a branch and "save" commits.
func (h history) sh(script string) string {
	h.Helper()
	cmd := exec.Command("sh", "-ec", `save() { git add -A; git commit -qm work; }
		on() { git checkout -qb "$1"; eval "$2"; save; git checkout -q main; }
		edit() { sed "$1" "$2" >edited; mv edited "$2"; }
		`+script)
	cmd.Dir, cmd.Env = h.Root, append(os.Environ(), "GIT_CONFIG_GLOBAL=/dev/null",
		"GIT_AUTHOR_NAME=t", "GIT_AUTHOR_EMAIL=t@t", "GIT_COMMITTER_NAME=t", "GIT_COMMITTER_EMAIL=t@t")
	output, err := cmd.CombinedOutput()
	if err != nil {
		h.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

func refs(names ...string) (sources []branch.Source) {
	for _, name := range names {
		sources = append(sources, branch.Source{Kind: branch.Ref, Name: name})
	}
	return sources
}

func (h history) compare(testsFrom string, sources ...branch.Source) *report.Report {
	h.Helper()
	result, err := h.Compare(h.Context(), "", h.decode(spec.DecodeEvaluation), run.Comparison{Sources: sources, TestsFrom: strings.Fields(testsFrom)})
	must(h, err)
	return result
}

func TestEveryStateIsRankedByTheSameTests(t *testing.T) {
	h := newHistory(t)
	h.sh(`on right 'edit s/old/new/ a; echo "grep -q new a" >tests/two'
		on wrong 'edit s/old/older/ a'
		on weakens 'edit s/old/o/ a; echo true >tests/one'
		on fails-its-own 'edit s/old/new/ a; echo false >tests/own'
		on only-tests 'echo true >tests/one'
		on conflicts 'edit s/end/finish/ a'
		edit s/end/close/ a; save`)
	all := refs("right", "wrong", "weakens", "fails-its-own", "only-tests", "conflicts")
	if result := h.compare("", all...); result.Disposition != report.NoChange || !strings.Contains(result.Reason, "--tests-from") {
		t.Errorf("%s: %s", result.Disposition, result.Reason)
	}

	result := h.compare("right", all...)
	h.expectCauses(result, map[string]string{
		spec.Unchanged: "failed in scenario", "right": "", "wrong": "failed in scenario", "weakens": "failed in scenario",
		"fails-its-own": "failed with its own tests", "only-tests": "changes only tests", "conflicts": "conflicts with the workspace in a",
	})
	want := []patch.Change{
		{Path: "a", Before: "old\n\n\n\n\n\nclose\n", After: "new\n\n\n\n\n\nclose\n"},
		{Path: "tests/two", After: "grep -q new a\n", Created: true, NewMode: patch.Plain},
	}
	if winner := h.state(result, "right"); !slices.Equal(h.kept[0].Changes, want) || len(winner.ChangedPaths) != 1 || winner.ChangedBytes != 8 {
		t.Errorf("kept %+v of %+v", h.kept[0].Changes, winner)
	}
}

func TestACandidateMustPassTheTestsThatItWouldBeAppliedWith(t *testing.T) {
	h := newHistory(t)
	h.sh(`on rewrites 'edit s/old/fresh/ a; echo "grep -q fr a" >tests/one'; on bare 'edit s/old/fr/ a'`)
	h.expectCauses(h.compare("rewrites", refs("rewrites", "bare")...), map[string]string{"rewrites": "", "bare": "failed with its own tests"})
}

func TestAWorktreeThatGitCannotOpenIsNoPlainCopy(t *testing.T) {
	h := newHistory(t)
	worker := filepath.Join(t.TempDir(), "worker")
	h.sh("git worktree add -q " + worker + "; rm -r .git/worktrees; echo newer >c; save")
	_, err := h.Compare(t.Context(), "", h.decode(spec.DecodeEvaluation), run.Comparison{Sources: []branch.Source{{Kind: branch.Worker, Name: worker}}})
	expectError(t, err, "git cannot open the repository at", "not a git repository")
}

func TestACandidateIsCheckedOutAsAMergeWould(t *testing.T) {
	h := newHistory(t)
	h.sh(`on attributes 'echo "*.bat text eol=crlf" >.gitattributes; echo hi >run.bat'; on sparse 'rm gone/b; edit s/old/new/ a'
		git sparse-checkout set tests`)
	h.require("crlf", `test $(wc -c <run.bat) = 4`)
	h.expectCauses(h.compare("", refs("attributes", "sparse")...), map[string]string{"attributes": "", "sparse": "gone/b, which the sparse checkout leaves out"})
}

func TestAPatchMayBeMadeFromTheCheckoutOfASubfolder(t *testing.T) {
	h := newHistory(t)
	outside := t.TempDir()
	h.sh(`echo '*.txt text eol=crlf' >.gitattributes; mkdir sub; echo below >sub/a; printf 'x\r\n' >sub/c.txt; save
		on edit 'echo new >sub/a'; on add 'echo new >sub/b'; on top 'echo new >a'; git diff main top >` + outside + `/top
		cd sub; for name in edit add; do git diff --relative main $name >` + outside + `/$name; done`)
	writeFiles(t, outside, map[string]string{"crlf": "--- a/c.txt\n+++ b/c.txt\n@@ -1 +1 @@\n-x\r\n+new\r\n"})
	reader := &branch.Reader{Root: filepath.Join(h.Root, "sub")}
	defer reader.Close()
	for name, want := range map[string][2]string{"edit": {"a", "new\n"}, "add": {"b", "new\n"}, "crlf": {"c.txt", "new\r\n"}, "top": {"../a", ""}} {
		change, err := reader.Read(t.Context(), branch.Source{Kind: branch.Patch, Name: filepath.Join(outside, name)}, branch.Selection{})
		must(t, err)
		if !slices.Equal(change.Paths(), want[:1]) || change.Files[want[0]].Content != want[1] {
			t.Errorf("%s: %+v", name, change)
		}
	}
}

func TestWhatACandidateMayChange(t *testing.T) {
	h := newHistory(t)
	h.sh(`on renames 'git mv gone/b "é ü"; chmod +x a'
		on binary 'printf "\0\0" >picture'
		on deletes-binary 'rm picture'
		on link 'ln -s a link'
		on oracle 'echo lax >oracle'
		on swap 'rm -r gone; echo file >gone'
		on ignored 'echo theirs >.env'
		git checkout -qb submodule; git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),module; git commit -qm m; git checkout -q main
		echo .env >.git/info/exclude; echo mine >.env`)
	h.require("shape", `test -x a -a -f "é ü" -a ! -e gone`)
	h.expectCauses(h.compare("", refs("renames", "binary", "deletes-binary", "link", "oracle", "swap", "ignored", "submodule")...), map[string]string{
		"renames": "", "binary": "failed", "deletes-binary": "failed", "link": "symbolic link",
		"oracle": "being an oracle", "swap": "gone to turn from", "ignored": "git ignores it", "submodule": "which is a submodule",
	})
}

func TestPatchesAndWorktreesKeepNewerWorkAndTouchNothing(t *testing.T) {
	h := newHistory(t)
	outside := t.TempDir()
	h.sh(`on fix 'edit s/old/new/ a'; git diff main fix >` + outside + `/fix.diff; git worktree add -q ` + outside + `/worker -b worker
		(cd ` + outside + `/worker; edit s/old/new/ a)
		git mv a renamed; save; git mv renamed a; save
		git update-index --assume-unchanged a; edit s/end/uncommitted/ a; echo staged >c; git add c
		for hook in post-index-change reference-transaction post-checkout; do
			mkdir -p .git/hooks; printf '#!/bin/sh\ntouch .git/hooked\n' >.git/hooks/$hook; chmod +x .git/hooks/$hook; done`)
	h.require("fixed", "grep -q new a")
	const everything = "find . -type f -exec cksum {} + | sort"
	before := h.sh(everything)
	report := h.compare("", append(refs("fix"), branch.Source{Kind: branch.Patch, Name: outside + "/fix.diff"},
		branch.Source{Kind: branch.Worker, Name: outside + "/worker"})...)
	if len(report.States) != 2 || h.kept[0].Changes[0].After != "new\n\n\n\n\n\nuncommitted\n" {
		t.Errorf("%s", report.JSON())
	}
	if after := h.sh(everything); after != before {
		t.Errorf("the repository was\n%s\nand is\n%s", before, after)
	}
}

func TestAMergeFollowsRenamesAndLineEndings(t *testing.T) {
	h := newHistory(t)
	h.sh(`seq 20 >list; save; on fix 'edit s/^5/five/ list'
		git mv list moved; echo 'moved text eol=crlf' >.gitattributes; save; rm moved; git checkout -q moved`)
	h.require("fixed", "grep -q five moved")
	h.compare("", refs("fix")...)
	h.sh("git merge -q --no-edit fix")
	if changes := h.kept[0].Changes; len(changes) != 1 || changes[0].After != h.read("moved") || !strings.Contains(changes[0].After, "five\r\n") {
		t.Errorf("kept %+v", changes)
	}
}

func TestAPatchNeedsNoRepository(t *testing.T) {
	f := newFixture(t, nil)
	f.require("changed", "grep -q new a")
	diff := filepath.Join(t.TempDir(), "fix.diff")
	must(t, os.WriteFile(diff, []byte("--- a/a\n+++ b/a\n@@ -1 +1 @@\n-old\n+new\n"), 0o644))
	if report := (history{f}).compare("", branch.Source{Kind: branch.Patch, Name: diff}); report.Selected != diff {
		t.Errorf("%s", report.JSON())
	}
}

func TestBadCandidatesAreRefusedWithoutATrace(t *testing.T) {
	h := newHistory(t)
	outside := t.TempDir()
	h.sh(`on fix 'edit s/old/new/ a'`)
	for message, sources := range map[string][]branch.Source{
		`unknown ref "fixx"; did you mean "fix"?`: refs("fixx"),
		`unknown ref "--all"`:                     refs("--all"),
		"main is named twice":                     refs("main", "main"),
		"nothing to compare":                      nil,
		"the patch cannot be read":                {{Kind: branch.Patch, Name: outside + "/absent"}},
		"the worker directory cannot be read":     {{Kind: branch.Worker, Name: outside + "/absent"}},
	} {
		report, err := h.Compare(t.Context(), "", h.decode(spec.DecodeEvaluation), run.Comparison{Sources: sources})
		expectError(t, err, "comparison refused: ", message)
		if report != nil || h.glob("*") != nil {
			t.Errorf("%s: left %v", message, h.glob("*"))
		}
	}
}

func TestACandidateThatCannotBeMadeStopsNoOther(t *testing.T) {
	h := newHistory(t)
	stale := filepath.Join(t.TempDir(), "stale.diff")
	must(t, os.WriteFile(stale, []byte("--- a/a\n+++ b/a\n@@ -1 +1 @@\n-other\n+new\n"), 0o644))
	h.sh(`on early 'edit s/old/new/ a'; echo more >more; save; git rev-parse main >.git/shallow; on fix 'edit s/old/new/ a'`)
	h.require("fixed", "grep -q new a")
	h.expectCauses(h.compare("", append(refs("fix", "early", "main"), branch.Source{Kind: branch.Patch, Name: stale})...), map[string]string{
		"fix": "", "early": "no merge base in this shallow clone", "main": "no change that the workspace lacks", stale: "does not apply",
	})
}

// tap makes the test scripts a suite with a result for each test.
const tap = `n=0; for test in tests/*; do n=$((n+1)); sh $test && echo "ok $n - $test" || echo "not ok $n - $test"; done; echo 1..$n`

func TestChecksOfBothKindsRankTogetherInEveryScenario(t *testing.T) {
	h := newHistory(t)
	h.sh(`echo 'grep -q "new$MORE" a' >tests/bug; save
		on right 'edit s/old/newer/ a'; on half 'edit s/old/new/ a'; on untidy 'edit s/old/newer/ a; touch mess'; on rude 'edit s/old/newer!/ a'`)
	h.spec["checks"] = nil
	h.add("scenarios", object{"id": "strict", "env": object{"MORE": "er"}})
	h.penalise("suite", "0.25", tap)["per_test"] = true
	h.penalise("tidy", "2", "test ! -e mess")
	h.require("polite", "! grep -q ! a")
	result := h.compare("", refs("right", "half", "untidy", "rude")...)
	for name, want := range map[string]string{spec.Unchanged: "0.25 0.5", "right": "0 0", "half": "0.25 0.25", "untidy": "2 4"} {
		if got := strings.Join(h.state(result, name).Figures()[:2], " "); got != want || result.Selected != "right" {
			t.Errorf("%s has the losses %s, and %s", name, got, result.Reason)
		}
	}
	if result.CanPick("rude") || !result.CanPick("half") {
		t.Error(result.Choices)
	}
}

func TestTestNamesStayTextInTheReport(t *testing.T) {
	h := newHistory(t)
	h.sh(`echo 'grep -q new a' >"tests/$(printf '<b>|[x](y)\033[2J\140')"; save; on fix 'edit s/old/new/ a'`)
	h.spec["checks"] = nil
	h.require("suite", strings.Replace(tap, "sh $test", `sh "$test"`, 1))["per_test"] = true
	page := h.compare("", refs("fix")...).Markdown()
	if strings.Contains(page, "\x1b") || !strings.Contains(page, "| `` tests/<b>\\|[x](y)") || !strings.Contains(page, "fix fixes tests/&lt;b>") {
		t.Error(page)
	}
}

func TestOldComparisonsArePrunedUnlessAProposalNeedsThem(t *testing.T) {
	h := newHistory(t)
	first := h.compare("", refs("main")...)
	for range 12 {
		h.compare("", refs("main")...)
	}
	must(t, h.Prune(func(reportPath string) bool { return reportPath == first.ReportPath }))
	if left := h.glob("change-synthesis/*/report.json"); len(left) != 11 || !slices.Contains(left, first.ReportPath) {
		t.Errorf("left %q", left)
	}
}
