//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/synthls/synthls/contract"
	"github.com/synthls/synthls/contract/gate"
)

// A workday is a user's work in a clone with the hooks installed, beside a colleague who has none. Every line that either
// writes is new, so an onlooker can tell which lines the user has read.
type workday struct {
	t      *testing.T
	random *rand.Rand
	home   string
	dirs   []string // the user's worktrees
	dir    string
	serial int
	read   map[string]bool // "+line" and "-line", from the diffs that the user approved
}

// The validation fails on a bad line, on conflict markers, and on the use of a file that is not there.
const workdaySetUp = `
git init -q --bare -b main origin; git clone -q origin theirs 2>/dev/null; cd theirs
seq -f a%g 30 > a.txt; seq -f b%g 30 > b.txt; echo notes > notes
echo '! grep -E "^(bad|<<<<<<<)" *.txt && for f in $(sed -n "s/^use //p" *.txt); do test -e $f || exit; done' > check.sh
printf '[[surfaces]]\nid = "t"\npaths = ["*.txt", "check.sh"]\ncommands = [["sh", "check.sh"]]\n' > .synthls.toml
git add -A; git commit -qm first; git push -q origin HEAD:main; cd ..
git clone -q origin mine; cd mine; git branch topic; synthls init --hook`

func (d *workday) try(script string) (string, bool) {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = d.dir
	cmd.Env = append(os.Environ(), "HOME="+d.home, "XDG_DATA_HOME="+d.home+"/data", "XDG_CONFIG_HOME="+d.home+"/config",
		"GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_AUTHOR_NAME=t", "GIT_COMMITTER_NAME=t", "EMAIL=t@example.invalid", "GIT_EDITOR=true", "GORACE=atexit_sleep_ms=0")
	output, err := cmd.CombinedOutput()
	d.t.Logf("%s$ %s\n%.1500s", filepath.Base(d.dir), script, output)
	return string(output), err == nil
}

func (d *workday) sh(script string) string {
	d.t.Helper()
	output, ok := d.try(script)
	if !ok {
		d.t.Fatal("that failed")
	}
	return output
}

func (d *workday) succeeds(script string) bool {
	_, ok := d.try(script)
	return ok
}

func (d *workday) ask(command string, result any) {
	d.t.Helper()
	output, _ := d.try(command + " --json")
	if err := json.Unmarshal([]byte(output), result); err != nil {
		d.t.Fatal(err)
	}
}

func (d *workday) pick(from ...string) string { return from[d.random.IntN(len(from))] }

// edit returns a script that changes a file in one or two places.
func (d *workday) edit(kinds ...string) string {
	d.serial++
	name, line := d.pick("a.txt", "b.txt"), 1+d.random.IntN(12)
	replace := func(at int, text string) string {
		return fmt.Sprintf("awk 'NR == %d { $0 = \"%s\" } 1' %s > $HOME/edited; cat $HOME/edited > %[3]s; ", at, text, name)
	}
	switch kind := d.pick(kinds...); kind {
	case "new":
		return fmt.Sprintf("echo new%d > n%[1]d.txt; ", d.serial) + replace(line, fmt.Sprintf("use n%d.txt", d.serial))
	case "notes":
		return fmt.Sprintf("echo note%d >> notes; ", d.serial)
	case "two":
		return replace(line, fmt.Sprint("first", d.serial)) + replace(line+15, fmt.Sprint("second", d.serial))
	default:
		return replace(line, fmt.Sprint(kind, d.serial))
	}
}

// passes is the onlooker's own run of the validation, on a tree.
func (d *workday) passes(tree string) bool {
	return d.succeeds(`rm -rf $HOME/tree; mkdir $HOME/tree; git archive ` + tree + ` | tar -xC $HOME/tree; cd $HOME/tree; sh check.sh`)
}

var changedLine = regexp.MustCompile(`(?m)^[-+][a-z<=>].*$`)

// follow types a listed command. The user approves what a diff shows, since a review always comes next.
func (d *workday) follow(command string) {
	output, ok := d.try(command)
	if strings.HasPrefix(command, "synthls contract diff") {
		for _, line := range changedLine.FindAllString(output, -1) {
			d.read[line] = true
		}
	}
	if !ok && !strings.HasPrefix(command, "synthls contract rerun") {
		d.t.Fatal("a listed command failed")
	}
}

var listedCommand = regexp.MustCompile(`(?m)^    (synthls .*)$`)

// commit does as the hook says, until the commit is made or its validation has truly failed.
func (d *workday) commit(flags string) bool {
	tree := "$(git write-tree)"
	if strings.Contains(flags, "-a ") {
		tree = `$(cp "$(git rev-parse --git-path index)" $HOME/index; export GIT_INDEX_FILE=$HOME/index; git add -u; git write-tree)`
	}
	tree, before := strings.TrimSpace(d.sh("echo "+tree)), strings.TrimSpace(d.sh("git rev-parse HEAD"))
	incoming := d.sh(`for c in MERGE_HEAD CHERRY_PICK_HEAD; do git grep -h . $c -- 2>/dev/null || :; done`)
	for attempt := range 2 {
		output, ok := d.try("git commit -q --allow-empty " + flags + " -m work")
		switch {
		case ok:
			d.checkCommit(before, incoming)
			return true
		case !strings.HasPrefix(output, "synthls refuses the commit: "):
			d.t.Fatal("the first line is not that of a refusal")
		case strings.Contains(output, "t failed"):
			if d.passes(tree) {
				d.t.Fatal("a commit that passes its validation was refused for it")
			}
			return false
		case attempt == 0:
			for _, command := range listedCommand.FindAllStringSubmatch(output, -1) {
				d.follow(command[1])
			}
		}
	}
	d.t.Fatal("the listed commands did not settle the commit")
	return false
}

func (d *workday) isMerging() bool {
	return d.succeeds(`test -e "$(git rev-parse --git-path MERGE_MSG)"`)
}

func (d *workday) checkCommit(before, incoming string) {
	merging := incoming != ""
	diff := d.sh("git diff " + before + " HEAD")
	for _, line := range changedLine.FindAllString(diff, -1) {
		// A merge also brings what other commits did.
		if !d.read[line] && (!merging || line[0] == '+' && !strings.Contains(incoming, line[1:]+"\n")) {
			d.t.Fatalf("%q was committed unread", line)
		}
	}
	if strings.Contains(diff, ".txt") && !d.passes("HEAD") {
		d.t.Fatal("a commit that fails its validation was made")
	}
}

// finish deals with the conflicts of a command that has stopped, well or badly.
func (d *workday) finish(command string) {
	if !d.isMerging() {
		d.try("git " + command + " --abort")
		return
	}
	switch d.pick("mend", "mend", "keep markers", "give up") {
	case "mend":
		d.sh(`for f in $(git diff --name-only --diff-filter=U); do grep -v '^[<=>]' $f > $HOME/edited; cat $HOME/edited > $f; git add $f; done`)
	case "keep markers":
		d.sh(`for f in $(git diff --name-only --diff-filter=U); do git add $f; done`)
	default:
		d.sh("git " + command + " --abort")
		return
	}
	if command == "rebase" && !d.succeeds("git rebase --continue") {
		d.finish(command)
	} else if command != "rebase" && !d.commit("") {
		d.sh("git " + command + " --abort")
	}
}

func (d *workday) bring(command, args string) {
	d.sh("git stash -qu")
	if d.pick("", "own") == "own" { // so that there is something to merge with
		d.sh(d.edit("mine", "mine", "bad") + "git commit -qam unchecked --no-verify")
	}
	if !d.succeeds("git " + command + " " + args) {
		d.finish(strings.Replace(command, "pull", "merge", 1))
	}
}

func (d *workday) push() {
	passes := d.passes("HEAD")
	output, ok := d.try("git push -q origin +HEAD:refs/heads/mine")
	if pushed := d.sh("git ls-remote origin mine"); ok != passes || !ok && !strings.HasPrefix(output, "synthls refuses the push: ") ||
		!passes && strings.Contains(pushed, strings.TrimSpace(d.sh("git rev-parse HEAD"))) {
		d.t.Fatalf("the tip passes its validation: %t", passes)
	}
}

// settleDisk follows the bare gate. Afterwards it may list only what has truly failed.
func (d *workday) settleDisk() {
	var listed, left gate.Result
	d.ask("synthls contract gate", &listed)
	for _, blocker := range listed.Owed {
		if blocker.Kind != string(contract.Validation) {
			d.follow("synthls contract diff " + blocker.ID)
		}
		d.follow(blocker.Command)
	}
	d.ask("synthls contract gate", &left)
	for _, blocker := range left.Owed {
		if !blocker.Failed || blocker.Staged && d.passes("$(git write-tree)") || !blocker.Staged && d.succeeds("sh check.sh") {
			d.t.Fatalf("still owed: %+v", blocker)
		}
	}
}

func (d *workday) checkNothingCommittedIsOwed() {
	var diff contract.Diff
	d.ask("synthls contract diff", &diff)
	for _, file := range diff.Files {
		if committed, found := d.try("git show HEAD:" + file.Path); found && committed == file.After && !file.Deleted || !found && file.Deleted {
			d.t.Fatalf("%s is as HEAD has it, and is owed a review", file.Path)
		}
	}
}

func (d *workday) act() {
	work := func() string { return d.edit("mine", "mine", "two", "two", "new", "notes", "bad") }
	switch d.pick("edit", "edit", "add -p", "add -p", "commit", "commit", "commit -a", "amend", "review", "settle", "stash", "pop", "mend",
		"pull", "switch", "merge", "rebase", "cherry-pick", "worktree", "push", "push") {
	case "edit":
		d.sh(work())
	case "add -p":
		d.sh(work() + "printf '" + d.pick(`y\nn`, `n\ny`) + `\nq\n' | git add -p`)
		d.sh(d.pick(":", work()))
		d.commit("")
	case "commit":
		d.sh(work() + "git add -A")
		d.commit("")
	case "commit -a":
		d.sh(work())
		d.commit("-a ")
	case "amend":
		d.sh(work())
		d.commit("-a --amend")
	case "review":
		d.follow("synthls contract diff")
		d.follow("synthls contract review --all")
	case "settle":
		d.settleDisk()
	case "stash":
		d.sh("git stash -qu")
	case "pop":
		d.sh("git stash pop -q || git reset -q --hard")
	case "mend":
		d.serial++
		d.sh(fmt.Sprintf(`for f in *.txt; do awk '/^(bad|[<=>])/ { $0 = "mended%d" FILENAME NR } 1' $f > $HOME/edited; cat $HOME/edited > $f; done`, d.serial))
	case "pull":
		d.sh("cd $HOME/theirs; " + d.edit("theirs", "two", "new") + "git add -A; git commit -qm theirs; git push -q origin HEAD:main")
		d.bring("pull", "-q --no-rebase --no-edit --allow-unrelated-histories origin main")
	case "switch":
		d.try("git switch -q " + d.pick("main", "topic"))
	case "merge":
		d.bring("merge", "-q --no-edit --allow-unrelated-histories "+d.pick("main", "topic"))
	case "rebase":
		d.bring("rebase", "-q "+d.pick("main", "topic", "origin/main"))
	case "cherry-pick":
		d.bring("cherry-pick", "$(git rev-list -1 --no-merges "+d.pick("main", "topic")+")")
	case "worktree":
		if len(d.dirs) < 3 {
			d.dirs = append(d.dirs, filepath.Join(d.home, fmt.Sprint("linked", len(d.dirs))))
			d.sh("git worktree add -q " + d.dirs[len(d.dirs)-1])
		}
		d.dir = d.pick(slices.Concat(d.dirs, d.dirs[len(d.dirs)-1:])...)
	case "push":
		d.push()
	}
	if d.random.IntN(3) == 0 { // Otherwise the contract must make sense of several steps at once.
		d.checkNothingCommittedIsOwed()
	}
}

func TestTheGateThroughAWorkday(t *testing.T) {
	days, steps := uint64(2), 15
	if os.Getenv("SYNTHLS_SOAK") != "" {
		days, steps = 40, 50
	}
	for seed := range days {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			d := &workday{t: t, random: rand.New(rand.NewPCG(seed, 0)), home: t.TempDir(), read: map[string]bool{}}
			d.dir = d.home
			d.sh(workdaySetUp)
			d.dir = filepath.Join(d.home, "mine")
			d.dirs = []string{d.dir}
			for range steps {
				d.act()
			}
			d.settleDisk()
			d.push()
		})
	}
}
