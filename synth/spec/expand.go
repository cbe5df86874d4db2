package spec

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"
)

// Files are the files that a request captures, sorted. A file that both lists take in is in both.
type Files struct{ Source, Oracle []string }

// All returns each captured file once, sorted.
func (f Files) All() []string { return sortedSet(slices.Concat(f.Source, f.Oracle)) }

func sortedSet(files []string) []string {
	slices.Sort(files)
	return slices.Compact(files)
}

// Expand lists the files that the request captures from a workspace, and checks that every single file it names is
// among them. Pass the FS of an os.Root, which keeps symbolic links inside the workspace.
func (s *Spec) Expand(workspace fs.FS) (Files, error) {
	source, sourceErr := ExpandPaths(workspace, s.SourcePaths)
	oracle, oracleErr := ExpandPaths(workspace, s.OraclePaths)
	if err := errors.Join(sourceErr, oracleErr); err != nil {
		return Files{}, err
	}
	files := Files{source, oracle}
	captured := files.All()
	var problems []error
	for _, file := range s.MutationPaths {
		problems = append(problems, checkNamed(workspace, captured, file, true))
	}
	for _, file := range s.filesRead() {
		problems = append(problems, checkNamed(workspace, captured, file, false))
	}
	return files, errors.Join(problems...)
}

// filesRead returns the single files that scenarios, constraints and validators name.
func (s *Spec) filesRead() []string {
	var files []string
	for _, scenario := range s.Scenarios {
		files = slices.AppendSeq(files, maps.Keys(scenario.Inputs))
	}
	if s.Constraints != nil {
		for _, rule := range slices.Concat(s.Constraints.MustContain, s.Constraints.MustNotContain) {
			files = append(files, rule.Path)
		}
	}
	for _, validator := range s.Validators {
		files = append(files, validator.RulePaths...)
		if validator.SchemaPath != "" {
			files = append(files, validator.SchemaPath)
		}
	}
	return sortedSet(files)
}

// ExpandPaths lists, sorted, the files that clean files, folders and globs take in. An entry that takes in nothing is
// an error. Within a folder or a glob it passes over .git, links to folders, and all that is not a regular file.
func ExpandPaths(workspace fs.FS, entries []string) ([]string, error) {
	var files []string
	var problems []error
	for _, entry := range entries {
		found, err := expand(workspace, entry)
		files, problems = append(files, found...), append(problems, err)
	}
	return sortedSet(files), errors.Join(problems...)
}

// fileError says why a path cannot be captured.
type fileError struct{ code, message string }

const codeMissing = "missing-file"

func (e *fileError) Error() string { return e.message }

func problem(code, format string, args ...any) error {
	return &fileError{code, fmt.Sprintf(format, args...)}
}

func expand(workspace fs.FS, entry string) ([]string, error) {
	info, err := fs.Stat(workspace, entry)
	start := entry
	switch {
	case isGlob(entry):
		start, _ = doublestar.SplitPattern(entry)
		if _, baseErr := fs.Stat(workspace, start); baseErr != nil {
			return nil, unreachable(workspace, entry, baseErr)
		}
	case err != nil:
		return nil, unreachable(workspace, entry, err)
	case info.Mode().IsRegular():
		return []string{entry}, nil
	case !info.IsDir():
		return nil, problem("not-a-file", "%q is not a regular file, so it cannot be captured", entry)
	}
	deepest := -1
	if err != nil && !strings.Contains(entry, "**") {
		deepest = strings.Count(entry, "/") // a glob that is no folder's name, and matches no deeper than it reads
	}
	files, err := walk(workspace, start, deepest, entry)
	if err == nil && len(files) == 0 {
		err = problem(codeMissing, "%q matches no file in the workspace", entry)
	}
	return files, err
}

// walk lists the files under start that entry covers. Unless deepest is negative, none has more slashes than that.
func walk(workspace fs.FS, start string, deepest int, entry string) (files []string, err error) {
	err = fs.WalkDir(workspace, start, func(file string, found fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return unreachable(workspace, file, err)
		case found.IsDir():
			if file != start && (isGit(found.Name()) || deepest >= 0 && strings.Count(file, "/") >= deepest) {
				return fs.SkipDir
			}
		case isGit(found.Name()) || !covers(entry, file):
		case found.Type().IsRegular():
			files = append(files, file)
		case found.Type() == fs.ModeSymlink:
			if target, err := fs.Stat(workspace, file); err == nil && target.Mode().IsRegular() {
				files = append(files, file)
			} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return unreachable(workspace, file, err)
			}
		}
		return nil
	})
	return files, err
}

func unreachable(workspace fs.FS, file string, cause error) error {
	if errors.Is(cause, fs.ErrNotExist) || errors.Is(cause, syscall.ENOTDIR) {
		return problem(codeMissing, "%q does not exist in the workspace", file)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](cause); ok {
		cause = pathErr.Err
	}
	if link := linkOn(workspace, file); link != "" && !errors.Is(cause, fs.ErrPermission) {
		return problem("outside-root", "the symlink %q cannot be followed (%v); a link must be relative and must not lead "+
			"outside the workspace root", link, cause)
	}
	return problem("unreadable", "%q cannot be read: %v", file, cause)
}

// linkOn returns the symbolic link that a path is or goes through, or "".
func linkOn(workspace fs.FS, file string) string {
	for ; file != "." && file != "/"; file = path.Dir(file) {
		if info, err := fs.Lstat(workspace, file); err == nil && info.Mode().Type() == fs.ModeSymlink {
			return file
		}
	}
	return ""
}

// checkNamed checks a single file against the sorted capture. One that may change must be reached by no link: under its
// other name it could be an oracle.
func checkNamed(workspace fs.FS, captured []string, file string, mutable bool) error {
	if _, found := slices.BinarySearch(captured, file); !found {
		info, err := fs.Stat(workspace, file)
		switch {
		case err != nil:
			return unreachable(workspace, file, err)
		case !info.Mode().IsRegular():
			return problem("not-a-file", "%q must name one regular file", file)
		}
		return problem("not-captured", "%q is not among the captured files; list it in source_paths by this name", file)
	}
	if !mutable {
		return nil
	}
	if link := linkOn(workspace, file); link != "" {
		return problem("not-a-file", "%q is a symlink; name the file that may change by its real path", link)
	}
	return nil
}
