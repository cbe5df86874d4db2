package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/synthls/synthls/contract"
	"github.com/synthls/synthls/internal/app/config"
	"github.com/synthls/synthls/internal/base/lazy"
	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/internal/ide"
	"github.com/synthls/synthls/internal/ide/modality"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/modality/project"
	"github.com/synthls/synthls/schema"
	"github.com/synthls/synthls/synth/spec"
)

// checkSurface is the ID of the built-in surface. A configured surface with this ID takes its place.
const checkSurface = "synthls-check"

// surfaces returns the configured surfaces and the built-in one. A branch that lacks .synthls.toml keeps those last seen.
func (a *App) surfaces() []contract.Surface {
	if text, kept := a.lastConfig(context.Background()); kept {
		if surfaces, err := a.surfacesUnder(&text); err == nil {
			return surfaces
		}
	}
	config := a.Config()
	return a.withCheck(config.Surfaces, config.ModalityTheory)
}

// lastConfig returns the text that .synthls.toml last had, if the root has none now.
func (a *App) lastConfig(ctx context.Context) (string, bool) {
	if config := a.Config(); config.HasWorkspaceFile || !config.FileStore {
		return "", false
	}
	if repository := a.repository(ctx); repository != nil {
		return repository.Config()
	}
	return "", false
}

// surfacesUnder returns the surfaces under a text of .synthls.toml, or without one those in force.
func (a *App) surfacesUnder(text *string) ([]contract.Surface, error) {
	if text == nil {
		return a.surfaces(), nil
	}
	configured, theory, err := a.Config().SurfacesUnder(*text)
	if err != nil {
		return nil, fmt.Errorf("the configuration that git has: %w", err)
	}
	return a.withCheck(configured, theory), nil
}

func (a *App) withCheck(configured []config.Surface, theory string) (surfaces []contract.Surface) {
	for _, surface := range configured {
		surfaces = append(surfaces, contract.Surface{ID: surface.ID, Paths: surface.Paths, Commands: surface.Commands})
	}
	if slices.ContainsFunc(surfaces, func(s contract.Surface) bool { return s.ID == checkSurface }) {
		return surfaces
	}
	check := contract.Surface{
		ID:       checkSurface,
		Paths:    []string{"**/*.modality", "**/*.synth.json"},
		Commands: [][]string{{"synthls", "check"}},
		Covers:   func(name string) bool { return project.IsModality(name) || a.isSpecByContent(name) },
		Check: func(ctx context.Context, root string, names []string) (bool, string, error) {
			return savedFiles{root, theory}.check(ctx, names)
		},
		Dependents: func(root string, changed []string, known iter.Seq[string]) ([]string, []string) {
			return savedFiles{root, theory}.dependents(changed, known)
		},
	}
	if theory != "auto" {
		check.Setting = theory
	}
	return append(surfaces, check)
}

func (a *App) isSpecByContent(name string) bool {
	content, ok := savedFiles{root: a.Root}.readPossibleSpec(name)
	return ok && ide.Serves(&workspace.File{Path: a.Absolute(name), Text: content})
}

// savedFiles returns a view of the workspace on disk, with no editor's buffers over it.
func (a *App) savedFiles() *workspace.Snapshot {
	return savedFiles{a.Root, a.Config().ModalityTheory}.snapshot()
}

// savedFiles are those under a root, which is the workspace's or that of a private copy.
type savedFiles struct{ root, theory string }

func (s savedFiles) snapshot() *workspace.Snapshot {
	return (&workspace.Workspace{FixedRoot: s.root, Theory: func(string) string { return s.theory }}).Snapshot()
}

func (s savedFiles) path(name string) string { return filepath.Join(s.root, filepath.FromSlash(name)) }

// readPossibleSpec leaves unread what no spec could be, such as a large data set.
func (s savedFiles) readPossibleSpec(name string) (string, bool) {
	if path.Ext(name) != ".json" {
		return "", false
	}
	if info, err := os.Stat(s.path(name)); err != nil || info.Size() > schema.MaxBytes {
		return "", false
	}
	content, err := workspace.ReadFile(s.path(name))
	return content, err == nil
}

// check is `synthls check` on those of the files that still exist.
func (s savedFiles) check(ctx context.Context, names []string) (passed bool, output string, err error) {
	var paths []string
	for _, name := range names {
		if _, err := os.Lstat(s.path(name)); !errors.Is(err, fs.ErrNotExist) {
			paths = append(paths, s.path(name))
		}
	}
	findings, err := ide.Check(ctx, s.snapshot(), paths)
	var lines strings.Builder
	for _, finding := range findings {
		if name := pathset.Inside(s.root, finding.Path); name != "" {
			finding.Path = name
		}
		fmt.Fprintln(&lines, finding)
	}
	return !slices.ContainsFunc(findings, ide.Finding.IsError), lines.String(), err
}

// dependents returns the files in which `synthls check` may find an error because others have changed, and those others.
// It goes by names and folders, as the gate asks it and cannot wait for a check.
func (s savedFiles) dependents(changed []string, known iter.Seq[string]) (dependents, causes []string) {
	files, members := s.snapshot(), map[*project.Layout][]string{}
	for _, name := range changed {
		if c := s.contractReading(files, name); c != nil {
			if _, met := members[c]; !met {
				members[c] = s.membersOf(c)
				dependents = append(dependents, members[c]...)
			}
			if len(members[c]) > 0 {
				causes = append(causes, name)
			}
		}
	}
	lost := sync.OnceValue(func() []string {
		return slices.DeleteFunc(slices.Clone(changed), func(name string) bool {
			info, err := os.Lstat(s.path(name)) // What a captured file says can cost a spec only a warning.
			return err == nil && info.Mode().IsRegular() && info.Size() <= spec.MaxFileBytes
		})
	})
	for name := range known {
		if strings.HasSuffix(name, ".synth.json") && len(lost()) > 0 {
			if named := s.namedBySpec(name, lost()); len(named) > 0 {
				dependents, causes = append(dependents, name), append(causes, named...)
			}
		}
	}
	return dependents, causes
}

// contractReading returns the Modality contract that has a file, which may be gone, among its texts, tests, state or log.
func (s savedFiles) contractReading(files *workspace.Snapshot, name string) *project.Layout {
	isText := project.IsModality(name) || project.IsTestFile(name)
	if !isText && !project.MayBeRecord(name) {
		return nil
	}
	if layout := modality.LayoutOf(files, s.path(name)); !layout.IsEmpty() && (isText || layout.HoldsRecord(s.path(name))) {
		return layout
	}
	return nil
}

func (s savedFiles) membersOf(c *project.Layout) (names []string) {
	for _, file := range slices.Concat(c.Rules, c.Models, c.Loose, c.Tests) {
		if name := pathset.Inside(s.root, file); name != "" {
			names = append(names, name)
		}
	}
	return names
}

var jsonString = lazy.Regexp(`"(?:[^"\\]|\\.)*"`)

// namedBySpec takes every string of a spec for a path, which serves all its formats and needs no valid document.
func (s savedFiles) namedBySpec(specName string, names []string) []string {
	content, _ := s.readPossibleSpec(specName)
	var entries []string
	for _, quoted := range jsonString().FindAllString(content, -1) {
		if entry, err := strconv.Unquote(strings.ReplaceAll(quoted, `\/`, "/")); err == nil && entry != "" {
			entries = append(entries, path.Clean(entry))
		}
	}
	set := pathset.NewSet(entries)
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !set.Covers(name) })
}
