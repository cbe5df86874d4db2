package modality

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/internal/base/tree"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/modality/analysis"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/project"
	"github.com/synthls/synthls/modality/syntax"
)

// Source returns a snapshot's files as a source of contracts. What is loaded from it is kept until those files change.
func Source(snapshot *workspace.Snapshot) project.Source { return snapshotSource{snapshot} }

type snapshotSource struct{ snapshot *workspace.Snapshot }

var textOf = workspace.Derive(func(file *workspace.File) project.Text { return project.NewText(file.Text) })

func (s snapshotSource) Read(path string) (project.Text, error) {
	file, err := s.snapshot.File(path)
	if err != nil {
		return project.Text{}, err
	}
	return s.text(file), nil
}

func (s snapshotSource) text(file *workspace.File) project.Text {
	text := textOf(file)
	text.Marked = s.snapshot.HasBOM(file.Path)
	return text
}

func (s snapshotSource) List(folder string) (files, folders []string) { return s.snapshot.List(folder) }

func (snapshotSource) IsScratch(path string) bool { return tree.IsScratch(path) }

func (snapshotSource) Real(path string) string { return pathset.Real(path) }

func (snapshotSource) IsRoot(folder string) bool { return workspace.IsRoot(folder) }

type partKey string

func (s snapshotSource) Keep(key string, load func(project.Source) any) any {
	return workspace.Share(s.snapshot, partKey(key), func(inner *workspace.Snapshot) any { return load(Source(inner)) })
}

// LayoutOf returns the layout of the contract that a file lies in. A file with no place on disk has an empty one.
func LayoutOf(snapshot *workspace.Snapshot, path string) *project.Layout {
	if !filepath.IsAbs(path) {
		return &project.Layout{}
	}
	return project.LayoutOf(Source(snapshot), path)
}

// ContractOf loads the contract of a .modality document or a test file. The document is always among its files.
func ContractOf(doc feature.Document) *project.Contract {
	source := snapshotSource{doc.Snapshot}
	identity, text := project.Identity{Name: filepath.Base(doc.Path), Path: doc.Path}, source.text(doc.File)
	if !doc.HasLocation() {
		return project.Alone(project.NewFile(identity, text))
	}
	if !isModality(doc.File) {
		return withTests(project.Load(source, LayoutOf(doc.Snapshot, doc.Path)), identity, text)
	}
	contract := project.Of(source, doc.Path)
	if file := contract.FileAt(doc.Path); file.Tree != Parse(doc.File) { // the disk has changed between two readings
		return contract.Replace(file, project.NewFile(file.Identity, text))
	}
	return contract
}

// withTests returns the contract with a test file as the caller has it, which may also be a hidden one that it lacks.
func withTests(contract *project.Contract, identity project.Identity, text project.Text) *project.Contract {
	file := contract.FileAt(identity.Path)
	switch {
	case file == nil:
		contract = contract.Map(func(file *project.File) *project.File { return file })
		contract.Tests = append(contract.Tests, project.Plain(identity, text))
	case file.Content != text.Content || file.Unread != nil:
		contract = contract.Replace(file, project.Plain(file.Identity, text))
	}
	return contract
}

// ContractAround returns the folder's contract of which a file is a part, whatever its kind, or nil. The file may be gone.
func ContractAround(snapshot *workspace.Snapshot, path string) *project.Contract {
	layout := LayoutOf(snapshot, path)
	switch {
	case layout.IsEmpty():
		return nil
	case project.IsModality(path):
		return project.Of(Source(snapshot), path).Folder()
	case project.IsTestFile(path) || layout.HoldsRecord(path):
		return project.Load(Source(snapshot), layout)
	case len(layout.Models) > 0 && layout.HoldsRules(path), !layout.IsLoose() && isSourceIn(layout, path):
		return project.Load(Source(snapshot), layout)
	}
	return nil
}

func isSourceIn(layout *project.Layout, path string) bool {
	_, listed := slices.BinarySearch(layout.Sources, path)
	return listed || len(layout.RulesOf(path)) > 0 && project.IsProse(path) && layout.SourceOf(layout.RulesOf(path)[0]) == path
}

// Theory returns the one that the configuration chooses for the contract at a path.
func Theory(snapshot *workspace.Snapshot, path string) check.Theory {
	theory, _ := check.ParseTheory(cmp.Or(snapshot.Theory(snapshot.Root(path)), "auto")) // the configuration knows the names
	return theory
}

// latest is the newest analysis of one contract. Its readers take turns, so the first does the work for all.
type latest struct {
	turn     chan struct{}
	contract *project.Contract
	analysis *analysis.Analysis
}

type latestKey string

// Analyze returns the analysis of a contract that was loaded from a snapshot, or nil if ctx ends.
func Analyze(ctx context.Context, snapshot *workspace.Snapshot, contract *project.Contract) *analysis.Analysis {
	name := contract.Layout.Folder
	if contract.StandsAlone {
		name = contract.RuleFiles[0].Path
	}
	options := analysis.Options{Theory: Theory(snapshot, name)}
	kept := workspace.Remember(snapshot, latestKey(name), func() *latest { return &latest{turn: make(chan struct{}, 1)} })
	if ctx.Err() != nil { // select would choose at random
		return nil
	}
	select {
	case kept.turn <- struct{}{}:
		defer func() { <-kept.turn }()
	case <-ctx.Done():
		return nil
	}
	if kept.contract != contract || kept.analysis.Options != options {
		next, err := kept.analysis.Update(ctx, *contract, options)
		if err != nil {
			return nil
		}
		kept.contract, kept.analysis = contract, next
	}
	return kept.analysis
}

// analysed is a document within the analysis of its contract.
type analysed struct {
	*analysis.Analysis
	file *project.File
}

// analysisOf returns nil if ctx ends.
func analysisOf(ctx context.Context, doc feature.Document) *analysed {
	contract := ContractOf(doc)
	if a := Analyze(ctx, doc.Snapshot, contract); a != nil {
		return &analysed{a, contract.FileAt(doc.Path)}
	}
	return nil
}

// verdictsOf returns those of a formula, and none for a rule that a commit adds.
func (a *analysed) verdictsOf(formula *syntax.Formula) []*analysis.Verdict {
	if a == nil || a.RuleOf(formula) == nil {
		return nil
	}
	return a.RuleOf(formula).Verdicts
}
