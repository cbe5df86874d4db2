//go:build unix

package branch_test

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/synthls/synthls/synth/branch"
)

// repository has the branch main, and a branch "work" with a commit for each step.
func repository(t *testing.T, steps ...string) (root string) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	script := `git init -qb main; mkdir src; seq 20 >a; seq 5 >src/a; echo log >log; printf 'x\r\ny\r\n' >dos; save; git checkout -qb work;`
	sh(t, root, script+strings.Join(append(steps, "git checkout -q main"), "; save;"))
	return root
}

func sh(t *testing.T, dir, script string) {
	t.Helper()
	cmd := exec.Command("sh", "-ec", `save() { git add -A; git commit -qm 'Work, from é'; }; edit() { sed "$1" "$2" >edited; mv edited "$2"; }; `+script)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GIT_CONFIG_GLOBAL=/dev/null",
		"GIT_AUTHOR_NAME=t", "GIT_AUTHOR_EMAIL=t@t", "GIT_COMMITTER_NAME=t", "GIT_COMMITTER_EMAIL=t@t")
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
}

func read(t *testing.T, root string, kind branch.Kind, name string) *branch.Change {
	t.Helper()
	reader := &branch.Reader{Root: root}
	defer reader.Close()
	change, err := reader.Read(t.Context(), branch.Source{Kind: kind, Name: name}, branch.Selection{})
	if err != nil {
		t.Fatal(err)
	}
	return change
}

func readOutput(t *testing.T, root, script string) *branch.Change {
	t.Helper()
	file := filepath.Join(t.TempDir(), "patch")
	sh(t, root, "{ "+script+"; } >"+file)
	return read(t, root, branch.Patch, file)
}

func TestAPatchGivesWhatItsBranchGives(t *testing.T) {
	const (
		diff      = "git diff main work"
		series    = "git format-patch --stdout --cover-letter main..work"
		inTransit = ` | awk '{ printf "%s\r\n", $0 }'`
		insert    = `edit '2s/$/\nnew/' src/a`
	)
	for name, c := range map[string]struct {
		patch string
		steps []string
	}{
		"edit, then rename":        {series, []string{"echo 21 >>a", "git mv a b"}},
		"add, then delete":         {series, []string{"echo x >debug; echo more >>log", "rm debug"}},
		"edit, then delete":        {series, []string{"echo 21 >>a", "rm a"}},
		"a log":                    {"git log -p --reverse main..work", []string{"echo 21 >>a", "git mv a b"}},
		"a binary file":            {series, []string{`printf '\0\377' >picture`, `printf '\0\1' >picture`}},
		"a mailed CRLF file":       {series, []string{`printf 'z\r\n' >>dos`}},
		"a series in transit":      {series + inTransit, []string{"echo new >new", insert}},
		"a new file in transit":    {diff + inTransit, []string{"echo new >new"}},
		"a CRLF file in transit":   {diff + inTransit, []string{`printf 'z\r\n' >>dos`}},
		"a new CRLF file":          {diff, []string{`printf 'z\r\n' >new`}},
		"base 64 mail":             {`printf 'From: t <t@t>\nSubject: s\nContent-Transfer-Encoding: base64\n\n'; ` + diff + " | base64", []string{insert}},
		"no context":               {diff + " -U0", []string{insert}},
		"no context and no hashes": {diff + " -U0 | grep -v ^index", []string{insert, `edit '1s/^/top\n/;9d' a`}},
		"no prefix":                {diff + " --no-prefix", []string{insert, "echo new >src/new"}},
		"no prefix on a rename":    {diff + " --no-prefix", []string{"git mv src/a src/b"}},
		"no prefix and no git":     {diff + " --no-prefix | grep -v '^diff\\|^index\\|^new'", []string{"echo new >src/new"}},
		"no git":                   {diff + " | grep -v '^diff\\|^index'", []string{insert}},
		"no last newline":          {`printf %s "$(` + diff + `)"`, []string{insert}},
		"UTF-16":                   {diff + inTransit + " | iconv -t UTF-16", []string{insert}},
		"a rename of case":         {series, []string{"git mv log Log"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root := repository(t, c.steps...)
			got, want := readOutput(t, root, c.patch), read(t, root, branch.Ref, "work")
			if len(want.Files) == 0 || !maps.Equal(got.Files, want.Files) || len(got.Faults)+len(got.Conflicts) > 0 {
				t.Errorf("got %+v, want %+v", got, want)
			}
		})
	}
}

func TestWhatConflictsIsLeftAsTheWorkspaceHasIt(t *testing.T) {
	root := repository(t, "echo theirs >>log; echo 21 >>a", "echo again >>log; echo 22 >>a")
	sh(t, root, "echo ours >>log; save")
	for _, change := range []*branch.Change{read(t, root, branch.Ref, "work"), readOutput(t, root, "git format-patch --stdout main..work")} {
		if !slices.Equal(change.Conflicts, []string{"log"}) || len(change.Files) != 1 || !strings.HasSuffix(change.Files["a"].Content, "21\n22\n") {
			t.Errorf("%+v", change)
		}
	}
}

func TestWorkThatCannotBeUsedSaysWhy(t *testing.T) {
	root := repository(t, "echo 21 >>a", "echo 6 >>src/a")
	sh(t, root, "git checkout -q --orphan stranger; echo x >x; save; git checkout -q main")
	for want, change := range map[string]*branch.Change{
		"holds no diff":       readOutput(t, root, ":"),
		"it holds no diff":    readOutput(t, root, "echo From the start"),
		"a: patch does not":   readOutput(t, root, `printf '%s\n' '--- a/a' '+++ b/a' '@@ -1,2 +1,2 @@' -7 +8 ' 9'`),
		"corrupt patch":       readOutput(t, root, "git diff main work | sed '$d'"),
		"there is no merge b": read(t, root, branch.Ref, "stranger"),
	} {
		if !strings.Contains(change.Faults["."], want) || len(change.Files) > 0 {
			t.Errorf("want %q, got %+v", want, change)
		}
	}
}

func TestSettingsThatGuardCommitsStopNothing(t *testing.T) {
	root := repository(t, "echo 21 >>a")
	sh(t, root, `printf 'x\r\n' >note; git config core.autocrlf input; git config core.safecrlf true
		git config hook.x.command 'touch .git/hooked; true'; git config hook.x.event post-index-change`)
	if change := read(t, root, branch.Ref, "work"); !slices.Equal(change.Paths(), []string{"a"}) {
		t.Errorf("%+v", change)
	}
	sh(t, root, "test ! -e .git/hooked")
}
