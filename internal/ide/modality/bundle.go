package modality

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/modality/project"
	"github.com/synthls/synthls/modality/review"
)

// BundleIndex returns what a bundle says of other files.
var BundleIndex = workspace.Derive(func(bundle *workspace.File) review.Index { return review.Read(bundle.Text) })

// LinkedPath returns the file that a bundle's link leads to.
func LinkedPath(bundle *workspace.File, link string) string {
	return filepath.Join(filepath.Dir(bundle.Path), filepath.FromSlash(link))
}

// Headline returns the place for what concerns a whole file: its first formula or model, or else its first line.
func Headline(file *workspace.File) diag.Range {
	switch {
	case !isModality(file):
	case len(Parse(file).Formulas) > 0:
		return Parse(file).Formulas[0].Head()
	case len(Parse(file).Models) > 0:
		return Parse(file).Models[0].Head()
	}
	return file.Lines().Range(0)
}

// RuleFilesOf returns the other files whose rules have the document for their model, source text or bundle.
func RuleFilesOf(doc feature.Document) []string {
	if !isModality(doc.File) {
		return LayoutOf(doc.Snapshot, doc.Path).RulesOf(doc.Path)
	}
	var paths []string
	contract := ContractOf(doc)
	for _, file := range contract.RulesOf(contract.FileAt(doc.Path)) {
		paths = append(paths, file.Path)
	}
	return paths
}

// ruleFilePaths returns the files whose own bundles the document has a part in.
func ruleFilePaths(doc feature.Document) []string {
	paths := RuleFilesOf(doc)
	if len(paths) == 0 && isModality(doc.File) && len(Parse(doc.File).Formulas) > 0 {
		return []string{doc.Path}
	}
	return paths
}

// RuleFileOf returns the rule file whose bundle is meant by a rule file, a model, a source text or a bundle.
func RuleFileOf(doc feature.Document) (string, error) {
	name := filepath.Base(doc.Path)
	switch paths := ruleFilePaths(doc); {
	case len(paths) == 1:
		return paths[0], nil
	case len(paths) > 1:
		return "", fmt.Errorf("%s belongs to %d rule files; ask for the bundle in the one you mean, or for the contract bundle",
			name, len(paths))
	case isModality(doc.File) && len(Parse(doc.File).Models) == 0 && diag.HasErrors(syntaxFindings(doc.File)):
		return "", fmt.Errorf("%s has no rule that can be read: %s", name, syntaxFindings(doc.File)[0].Message)
	}
	return "", fmt.Errorf("%s has no rule, and no rule file pairs with it: "+
		"rules/X.modality goes with source/X.txt, model/X.modality and review/X.md", name)
}

// WholeContractOf returns the folder's contract that a .modality file, a source text or a bundle is a part of, or nil if
// there is none with rules.
func WholeContractOf(doc feature.Document) *project.Contract {
	var contract *project.Contract
	switch layout := LayoutOf(doc.Snapshot, doc.Path); {
	case isModality(doc.File):
		contract = ContractOf(doc).Folder()
	case layout.IsLoose():
	case doc.Path == layout.Bundle() || isSourceIn(layout, doc.Path) || len(layout.RulesOf(doc.Path)) > 0:
		contract = project.Load(Source(doc.Snapshot), layout)
	}
	if contract == nil || !slices.ContainsFunc(contract.RuleFiles, hasFormulas) && len(contract.WithRules()) == 0 {
		return nil
	}
	return contract
}

func hasFormulas(file *project.File) bool { return len(file.Tree.Formulas) > 0 }
