package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/synthls/synthls/contract"
	"github.com/synthls/synthls/internal/ide"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/modality/project"
	"github.com/synthls/synthls/schema"
)

// checkSurface is the ID of the built-in surface. A configured surface with this ID takes its place.
const checkSurface = "synthls-check"

// surfaces returns the configured surfaces and the built-in one.
func (a *App) surfaces() (surfaces []contract.Surface) {
	for _, surface := range a.Config().Surfaces {
		surfaces = append(surfaces, contract.Surface{ID: surface.ID, Paths: surface.Paths, Commands: surface.Commands})
	}
	if slices.ContainsFunc(surfaces, func(s contract.Surface) bool { return s.ID == checkSurface }) {
		return surfaces
	}
	return append(surfaces, contract.Surface{
		ID:         checkSurface,
		Paths:      []string{"**/*.modality", "**/*.synth.json"},
		Commands:   [][]string{{"synthls", "check"}},
		Covers:     func(name string) bool { return project.IsModality(name) || a.isSpecByContent(name) },
		Check:      a.checkSaved,
		Dependents: a.dependents,
	})
}

func (a *App) isSpecByContent(name string) bool {
	content, ok := a.readPossibleSpec(name)
	return ok && ide.Serves(&workspace.File{Path: a.Absolute(name), Text: content})
}

// readPossibleSpec leaves unread what no spec could be, such as a large data set.
func (a *App) readPossibleSpec(name string) (string, bool) {
	if path.Ext(name) != ".json" {
		return "", false
	}
	if info, err := os.Stat(a.Absolute(name)); err != nil || info.Size() > schema.MaxBytes {
		return "", false
	}
	content, err := workspace.ReadFile(a.Absolute(name))
	return content, err == nil
}

// checkSaved is `synthls check` on those of the files that still exist.
func (a *App) checkSaved(ctx context.Context, names []string) (passed bool, output string, err error) {
	var paths []string
	for _, name := range names {
		if _, err := os.Lstat(a.Absolute(name)); !errors.Is(err, fs.ErrNotExist) {
			paths = append(paths, a.Absolute(name))
		}
	}
	findings, err := ide.Check(ctx, a.savedFiles(), paths)
	var lines strings.Builder
	for _, finding := range findings {
		if name, ok := a.Relative(finding.Path); ok {
			finding.Path = name
		}
		fmt.Fprintln(&lines, finding)
	}
	return !slices.ContainsFunc(findings, ide.Finding.IsError), lines.String(), err
}

// savedFiles returns a view of the workspace on disk, with no editor's buffers over it.
func (a *App) savedFiles() *workspace.Snapshot {
	return (&workspace.Workspace{FixedRoot: a.Root, Theory: func(string) string { return a.Config().ModalityTheory }}).Snapshot()
}
