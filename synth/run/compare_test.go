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
	result, err := h.Compare(h.Context(), "", h.decode(spec.DecodeEvaluation), run.Comparison{Sources: sources, TestsFrom: testsFrom})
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
		if must(t, err); !slices.Equal(change.Paths(), want[:1]) || change.Files[want[0]].Content != want[1] {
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
		"renames": "", "binary": "picture is binary", "deletes-binary": "picture, which is binary", "link": "symbolic link",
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
	writeFiles(t, outside, map[string]string{"stale.diff": "--- a/a\n+++ b/a\n@@ -1 +1 @@\n-other\n+new\n", "prose.diff": "hello\n"})
	h.sh(`on fix 'edit s/old/new/ a'; git branch same; echo more >more; save; git rev-parse main >.git/shallow`)
	for message, sources := range map[string][]branch.Source{
		`unknown ref "fixx"; did you mean "fix"?`: refs("fixx"),
		`unknown ref "--all"`:                     refs("--all"),
		"no merge base in this shallow clone":     refs("fix"),
		"main has no change":                      refs("main"),
		"main is named twice":                     refs("main", "main"),
		"nothing to compare":                      nil,
		"stale.diff does not apply":               {{Kind: branch.Patch, Name: outside + "/stale.diff"}},
		"prose.diff does not apply":               {{Kind: branch.Patch, Name: outside + "/prose.diff"}},
		"the patch cannot be read":                {{Kind: branch.Patch, Name: outside + "/absent"}},
		"the worker directory cannot be read":     {{Kind: branch.Worker, Name: outside + "/absent"}},
	} {
		report, err := h.Compare(t.Context(), "", h.decode(spec.DecodeEvaluation), run.Comparison{Sources: sources})
		if expectError(t, err, "comparison refused: ", message); report != nil || h.glob("*") != nil {
			t.Errorf("%s: left %v", message, h.glob("*"))
		}
	}
}
