package specrules

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/lazy"
	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/schema/jsondoc"
)

// checkJudges only warns: the file that a check runs may well be the program under repair.
func (r *review) checkJudges(judges Judges, command jsondoc.Value) {
	var words []string
	for word := range command.Items() {
		words = append(words, word.Text())
	}
	if index, warning := judges.Mutable(words); warning != "" {
		r.warn("mutable-checker", slices.Collect(command.Items())[index].Range(), "this check %s", warning)
	}
}

// Judges are the mutation paths from which a check could take its verdict.
type Judges struct {
	mutable  map[string]bool
	goTest   string // the first of them that is a Go test
	makefile string
}

// NewJudges leaves out the test paths, since no candidate is ranked by its own version of those.
func NewJudges(mutationPaths, testPaths []string) Judges {
	judges, tests := Judges{mutable: map[string]bool{}}, pathset.NewSet(testPaths)
	for _, file := range mutationPaths {
		judges.mutable[file] = !tests.Covers(file)
		if judges.mutable[file] && strings.HasSuffix(file, "_test.go") {
			judges.goTest = cmp.Or(judges.goTest, file)
		}
		if judges.mutable[file] && slices.Contains([]string{"GNUmakefile", "makefile", "Makefile"}, file) {
			judges.makefile = file
		}
	}
	return judges
}

// Script returns the file that a command has an interpreter run, if that is one of the files.
func Script(command, files []string) string {
	_, file := Judges{mutable: NewJudges(files, nil).mutable}.judge(command) // make and "go test" are no interpreters
	return file
}

// Mutable finds the word by which a command takes its verdict from a file that may change, and returns a warning
// to follow the check's name, or "". A file that is only examined, as by "go vet a.go" or "grep x a.txt", is no judge.
// It knows the usual interpreters, make and "go test"; no rule could know every way to run a file.
func (j Judges) Mutable(command []string) (index int, warning string) {
	index, file := j.judge(command)
	if file == "" {
		return 0, ""
	}
	return index, fmt.Sprintf("runs %q, which is in mutation_paths, so a candidate could rewrite its own judge; "+
		"take the verdict from a file in oracle_paths", file)
}

var (
	interpreter = lazy.Regexp(`^((ba|da|k|z)?sh|python[\d.]*|node|ruby|perl|php|lua|pwsh|source|\.)$`)
	// After any other option, such as -n or -m, the file may be only examined.
	plainOption = lazy.Regexp(`^-([euxwB]+|-)$`)
	shellLine   = lazy.Regexp(`^-[elux]*c$`)
)

func (j Judges) judge(command []string) (index int, file string) {
	if len(command) > 0 && path.Base(command[0]) == "make" {
		return 0, j.makefile
	}
	if len(command) < 2 {
		return 0, ""
	}
	program := path.Base(command[0])
	if program == "go" && command[1] == "test" {
		return 1, j.goTest
	}
	if !interpreter().MatchString(program) {
		return 0, ""
	}
	for index = 1; index < len(command)-1 && plainOption().MatchString(command[index]); {
		index++
	}
	if strings.HasSuffix(program, "sh") && shellLine().MatchString(command[index]) && index+1 < len(command) {
		return index + 1, j.judgeInLine(command[index+1])
	}
	file = path.Clean(command[index])
	if j.mutable[file] {
		return index, file
	}
	return 0, ""
}

// judgeInLine reads a shell's command line roughly, as words between separators. A miss costs only the warning.
func (j Judges) judgeInLine(line string) string {
	for command := range strings.FieldsFuncSeq(line, func(c rune) bool { return strings.ContainsRune(";&|\n", c) }) {
		words := strings.Fields(command)
		if len(words) > 0 && strings.Contains(words[0], "/") && j.mutable[path.Clean(words[0])] {
			return path.Clean(words[0])
		}
		if _, file := j.judge(words); file != "" {
			return file
		}
	}
	return ""
}
