package ide

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/internal/ide/modality"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/modality/analysis"
	"github.com/synthls/synthls/modality/project"
)

// Finding is a diagnostic as the command line prints it, with a 1-based line and column.
type Finding struct {
	Path     string `json:"path"`
	Line     int    `json:"line"`
	Column   int    `json:"column"`
	Severity string `json:"severity"`
	Code     string `json:"code"`
	Message  string `json:"message"`
}

func (f Finding) String() string {
	return fmt.Sprintf("%s:%d:%d: %s: %s [%s]", f.Path, f.Line, f.Column, f.Severity, f.Message, f.Code)
}

// IsError reports whether the finding fails a check.
func (f Finding) IsError() bool { return f.Severity == diag.Error.String() }

// IsWarning reports whether the finding fails only a strict check.
func (f Finding) IsWarning() bool { return f.Severity == diag.Warning.String() }

// Locate places the diagnostics of a file, which is shown as path.
func Locate(path string, file *workspace.File, diagnostics []diag.Diagnostic) []Finding {
	findings := make([]Finding, len(diagnostics))
	for index, d := range diagnostics {
		line, column := file.Lines().Position(d.Range.Start)
		findings[index] = Finding{path, line, column, d.Severity.String(), d.Code, d.Message}
	}
	return findings
}

// Check returns what an editor would show for the files, and for the served files under the folders, among paths. A part
// of a Modality contract brings the whole contract with it. A file that cannot be checked is an error finding, never a
// silent pass.
func Check(ctx context.Context, snapshot *workspace.Snapshot, paths []string) ([]Finding, error) {
	c := &checker{snapshot: snapshot, findings: []Finding{}, seen: map[string]bool{}, hasError: map[string]bool{}}
	for _, path := range paths {
		info, err := os.Stat(path)
		switch {
		case err != nil:
		case info.IsDir():
			err = c.walk(ctx, path)
		default:
			err = c.visit(ctx, path, true)
		}
		if err != nil {
			return nil, err
		}
	}
	for _, met := range c.contracts {
		c.complete(ctx, met)
	}
	return c.findings, context.Cause(ctx)
}

type checker struct {
	snapshot *workspace.Snapshot
	folder   string // that of the contract which snapshot has read
	findings []Finding
	seen     map[string]bool

	contracts []metContract
	hasError  map[string]bool // has an entry for the folder of each of contracts
}

// metContract is a contract of which a part was asked for.
type metContract struct {
	folder string
	shown  string // the folder, spelt as the user would
}

func (c *checker) walk(ctx context.Context, folder string) error {
	first := true // it may be in a contract's state/, of which nothing is served
	return Walk(folder, func(path string) error {
		if !first && !mayBeServed(path) {
			return nil
		}
		first = false
		return c.visit(ctx, path, false)
	})
}

// enter lets go of the files of one contract before those of the next are read.
func (c *checker) enter(folder string) {
	if folder != c.folder {
		c.snapshot, c.folder = c.snapshot.Fresh(), folder
	}
}

func (c *checker) visit(ctx context.Context, path string, named bool) error {
	absolute, err := filepath.Abs(path)
	if err != nil || c.seen[absolute] {
		return err
	}
	c.seen[absolute] = true
	c.enter(modality.LayoutOf(c.snapshot, absolute).Folder)
	if modality.ContractAround(c.snapshot, absolute) == nil {
		if named || mayBeServed(path) {
			c.findings = append(c.findings, checkFile(ctx, c.viewFor(absolute), path, absolute, named)...)
		}
		return context.Cause(ctx)
	}
	if _, met := c.hasError[c.folder]; !met {
		up, _ := filepath.Rel(filepath.Dir(absolute), c.folder) // both are absolute
		c.contracts = append(c.contracts, metContract{c.folder, filepath.Join(filepath.Dir(path), up)})
	}
	found := checkFile(ctx, c.snapshot, path, absolute, false)
	c.findings, c.hasError[c.folder] = append(c.findings, found...), c.hasError[c.folder] || slices.ContainsFunc(found, Finding.IsError)
	return context.Cause(ctx)
}

// viewFor returns the snapshot for a file outside any contract. Only test files share one, which spares each a listing
// of its folder. The text of any other is let go at once.
func (c *checker) viewFor(path string) *workspace.Snapshot {
	if project.IsTestFile(path) {
		return c.snapshot
	}
	return c.snapshot.Fresh()
}

// complete checks the files of a contract that were not asked for.
func (c *checker) complete(ctx context.Context, met metContract) {
	c.enter(met.folder)
	source := modality.Source(c.snapshot)
	contract := project.Load(source, project.LayoutIn(source, met.folder))
	for _, file := range slices.Concat(contract.Files(), contract.Tests) {
		if c.visit(ctx, filepath.Join(met.shown, filepath.FromSlash(file.Name)), false) != nil {
			return
		}
	}
	if c.hasError[met.folder] {
		return
	}
	// What is wrong may show in no file, as when it is in a text that only the log has.
	a := modality.Analyze(ctx, c.snapshot, contract)
	if a == nil {
		return
	}
	for _, problem := range a.Report(ctx).Binding().Problems {
		if problem.Severity == diag.Error {
			c.findings = append(c.findings, LocateFinding(filepath.Join(met.shown, problem.File.Name), problem.Finding))
		}
	}
}

// LocateFinding places a finding of a contract, whose file is shown as path.
func LocateFinding(path string, found analysis.Finding) Finding {
	line, column := found.File.Lines().Position(found.Range.Start)
	return Finding{path, line, column, found.Severity.String(), found.Code, found.Message}
}

func checkFile(ctx context.Context, snapshot *workspace.Snapshot, path, absolute string, named bool) []Finding {
	unchecked := func(severity diag.Severity, code, message string) []Finding {
		return []Finding{{path, 1, 1, severity.String(), code, message}}
	}
	file, err := snapshot.File(absolute)
	switch {
	case err != nil && (named || isServed(feature.Document{File: &workspace.File{Path: absolute}, Snapshot: snapshot})):
		return unchecked(diag.Error, analysis.CodeUnreadable, err.Error())
	case err == nil && isServed(feature.Document{File: file, Snapshot: snapshot}):
		return Locate(path, file, Diagnose(ctx, feature.Document{File: file, Snapshot: snapshot}))
	case named:
		return unchecked(diag.Warning, "file/not-checked",
			"nothing was checked: this is not a .modality file, a spec, a source text or a review bundle")
	}
	return nil
}
