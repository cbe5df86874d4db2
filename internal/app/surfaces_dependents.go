package app

import (
	"iter"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/internal/ide/modality"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/modality/project"
	"github.com/synthls/synthls/synth/spec"
)

// dependents returns the files in which `synthls check` may find an error because others have changed, and those others.
// It goes by names and folders, as the gate asks it and cannot wait for a check.
func (a *App) dependents(changed []string, known iter.Seq[string]) (dependents, causes []string) {
	files, members := a.savedFiles(), map[*project.Layout][]string{}
	var lost []string
	for _, name := range changed {
		if c := a.contractReading(files, name); c != nil {
			if _, met := members[c]; !met {
				members[c] = a.membersOf(c)
				dependents = append(dependents, members[c]...)
			}
			if len(members[c]) > 0 {
				causes = append(causes, name)
			}
		}
		// What a captured file says can cost a spec only a warning.
		if info, err := os.Lstat(a.Absolute(name)); err != nil || !info.Mode().IsRegular() || info.Size() > spec.MaxFileBytes {
			lost = append(lost, name)
		}
	}
	if len(lost) == 0 {
		return dependents, causes
	}
	for name := range known {
		if strings.HasSuffix(name, ".synth.json") {
			if named := a.namedBySpec(name, lost); len(named) > 0 {
				dependents, causes = append(dependents, name), append(causes, named...)
			}
		}
	}
	return dependents, causes
}

// contractReading returns the Modality contract that has a file, which may be gone, among its texts, tests, state or log.
func (a *App) contractReading(files *workspace.Snapshot, name string) *project.Layout {
	isText := project.IsModality(name) || project.IsTestFile(name)
	if !isText && !project.MayBeRecord(name) {
		return nil
	}
	if layout := modality.LayoutOf(files, a.Absolute(name)); !layout.IsEmpty() && (isText || layout.HoldsRecord(a.Absolute(name))) {
		return layout
	}
	return nil
}

func (a *App) membersOf(c *project.Layout) (names []string) {
	for _, file := range slices.Concat(c.Rules, c.Models, c.Loose, c.Tests) {
		if name, ok := a.Relative(file); ok {
			names = append(names, name)
		}
	}
	return names
}

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// namedBySpec takes every string of a spec for a path, which serves all its formats and needs no valid document.
func (a *App) namedBySpec(specName string, names []string) []string {
	content, _ := a.readPossibleSpec(specName)
	var entries []string
	for _, quoted := range jsonString.FindAllString(content, -1) {
		if entry, err := strconv.Unquote(strings.ReplaceAll(quoted, `\/`, "/")); err == nil && entry != "" {
			entries = append(entries, path.Clean(entry))
		}
	}
	set := pathset.NewSet(entries)
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !set.Covers(name) })
}
