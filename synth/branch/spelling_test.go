package branch_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/synthls/synthls/internal/base/disk"
	"github.com/synthls/synthls/internal/base/git"
	"github.com/synthls/synthls/synth/branch"
)

// In a change, + writes a file and - deletes one.
func TestAChangeIsSpeltAsOnTheDisk(t *testing.T) {
	root := t.TempDir()
	if err := errors.Join(os.Mkdir(filepath.Join(root, "Src"), 0o755),
		os.WriteFile(filepath.Join(root, "Src/a"), nil, 0o644), os.WriteFile(filepath.Join(root, "Src/b"), nil, 0o644)); err != nil {
		t.Fatal(err)
	}
	if !disk.IgnoresCase(root) {
		t.Skip("this disk tells case apart")
	}
	run := func(input string, args ...string) string {
		settings := []string{"user.name=Test", "user.email=test@example.invalid", "core.ignorecase=false"}
		output, err := git.Command{Dir: root, Args: args, Stdin: input, Config: settings}.Output(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		return strings.TrimSpace(output)
	}
	run("", "init", "--quiet")
	empty, text := run("", "hash-object", "-w", "--stdin"), run("text", "hash-object", "-w", "--stdin")
	run(fmt.Sprintf("100644 %[1]s\tSrc/a\n100644 %[1]s\tSrc/b\n", empty), "update-index", "--index-info")
	run("", "update-ref", "HEAD", run("", "commit-tree", "-m", "start", run("", "write-tree")))
	for change, want := range map[string]string{
		"+Src/a +Src/new -Src/b":      "+Src/a +Src/new -Src/b",
		"-Src/a +Src/A":               "+Src/A -Src/a",
		"-Src/a -Src/b +src/a +src/b": "+src/a +src/b -Src/a -Src/b",
		"-Src/a +src/a":               "+Src/a",
		"+Src/A":                      "it adds Src/A, but this disk takes Src/A and Src/a for one file",
	} {
		for step := range strings.FieldsSeq(change) {
			run(fmt.Sprintf("%s %s\t%s\n", map[byte]string{'+': "100644", '-': "0"}[step[0]], text, step[1:]), "update-index", "--index-info")
		}
		commit := run("", "commit-tree", "-p", "HEAD", "-m", change, run("", "write-tree"))
		run("", "read-tree", "HEAD")
		reader := branch.Reader{Root: root}
		read, err := reader.Read(t.Context(), branch.Source{Kind: branch.Ref, Name: commit}, branch.Selection{})
		reader.Close()
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for path, image := range read.Files {
			got = append(got, map[bool]string{true: "+", false: "-"}[image.Exists]+path)
		}
		for _, fault := range read.Faults {
			got = append(got, fault)
		}
		slices.Sort(got)
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q", change, got)
		}
	}
}
