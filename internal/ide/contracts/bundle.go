package contracts

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/diag"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/modality/review"
)

// CodeStale marks a review bundle that was made from files which have changed since.
const CodeStale = "review/stale"

// BundleIndex returns what a bundle says of other files.
var BundleIndex = workspace.Derive(func(bundle *workspace.File) review.Index { return review.Read(bundle.Text) })

// LinkedPath returns the file that a bundle's link leads to.
func LinkedPath(bundle *workspace.File, link string) string {
	return filepath.Join(filepath.Dir(bundle.Path), filepath.FromSlash(link))
}

// staleness is one way in which the files are no longer those that a bundle reviewed.
type staleness struct {
	path, how string
	record    diag.Range // in the bundle
}

// stalenessOf lists the reviewed files that have changed or gone, and those that have come to pair with the rules since.
func stalenessOf(snapshot *workspace.Snapshot, bundle *workspace.File) []staleness {
	index := BundleIndex(bundle)
	var found []staleness
	known := map[string]bool{} // one file may be both the rules and the model
	note := func(path, how string, record review.Record) {
		if how != "" && path != "" && !known[path] {
			known[path], found = true, append(found, staleness{path, how, record.Range})
		}
	}
	for _, record := range index.Records {
		path := LinkedPath(bundle, record.Link)
		note(path, changeOf(snapshot, path, record), record)
		known[path] = true
	}
	for _, link := range index.LeftOut {
		known[LinkedPath(bundle, link)] = true
	}
	for _, record := range index.Records {
		if record.Role != review.RuleFile {
			continue
		}
		rules, err := snapshot.File(LinkedPath(bundle, record.Link))
		if err != nil {
			continue
		}
		const since = " has appeared since the review"
		pairing := snapshot.Pair(rules.Path)
		note(pairing.Source, "the source file "+filepath.Base(pairing.Source)+since, record)
		if len(Parse(rules).Models) == 0 {
			note(pairing.Model, "the model file "+filepath.Base(pairing.Model)+since, record)
		}
	}
	return found
}

func changeOf(snapshot *workspace.Snapshot, path string, record review.Record) string {
	subject := "the " + strings.ToLower(string(record.Role)) + " " + filepath.Base(path)
	switch file, err := snapshot.File(path); {
	case errors.Is(err, fs.ErrNotExist):
		return subject + " no longer exists"
	case err != nil:
		return subject + " cannot be read"
	case !record.Matches(file.Text):
		return subject + " has changed since it was reviewed"
	}
	return ""
}

// StaleRecords warns, in a bundle, of each file that makes it stale.
func StaleRecords(bundle feature.Document) []diag.Diagnostic {
	if !bundle.HasLocation() {
		return nil
	}
	var findings []diag.Diagnostic
	for _, stale := range stalenessOf(bundle.Snapshot, bundle.File) {
		finding := diag.New(diag.Warning, CodeStale, stale.record,
			"this bundle is stale: %s; write it again before anyone signs from it", stale.how)
		finding.Related = []diag.Related{{Path: stale.path, Message: "the file in question"}}
		findings = append(findings, finding)
	}
	return findings
}

// StaleBundle tells a rule file that its bundle is stale, and a model or source text that it made a bundle so.
// It is only information there, since every edit causes it.
func StaleBundle(doc feature.Document) []diag.Diagnostic {
	var findings []diag.Diagnostic
	for _, rule := range ruleFilePaths(doc) {
		bundle, err := doc.Snapshot.File(doc.Snapshot.Pair(rule).Bundle)
		if err != nil {
			continue
		}
		isRule := func(record review.Record) bool { return LinkedPath(bundle, record.Link) == rule }
		if !slices.ContainsFunc(BundleIndex(bundle).Records, isRule) {
			continue
		}
		for _, stale := range stalenessOf(doc.Snapshot, bundle) {
			if doc.Path == rule || doc.Path == stale.path {
				finding := diag.New(diag.Info, CodeStale, Headline(doc.File),
					"the review bundle review/%s is stale: %s", filepath.Base(bundle.Path), stale.how)
				finding.Related = []diag.Related{{Path: bundle.Path, Range: stale.record, Message: "what the bundle recorded"}}
				findings = append(findings, finding)
				break
			}
		}
	}
	return findings
}

// Headline returns the place for what concerns a whole file: its first formula or model, or else its first line.
func Headline(file *workspace.File) diag.Range {
	switch {
	case !isContract(file):
	case len(Parse(file).Formulas) > 0:
		return Parse(file).Formulas[0].Head()
	case len(Parse(file).Models) > 0:
		return Parse(file).Models[0].Head()
	}
	return file.Lines().Range(0)
}

// ruleFilePaths returns the files whose bundles the document has a part in: those that pair with it, or else itself.
func ruleFilePaths(doc feature.Document) []string {
	var paths []string
	if !isContract(doc.File) {
		paths = doc.Snapshot.RulesOf(doc.Path)
	} else {
		for _, file := range ruleFilesOf(doc) {
			paths = append(paths, file.Path)
		}
	}
	if paths == nil && isContract(doc.File) && len(Parse(doc.File).Formulas) > 0 {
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
		return "", fmt.Errorf("%s belongs to %d rule files; ask for the bundle in the one you mean", name, len(paths))
	case isContract(doc.File) && len(Parse(doc.File).Models) == 0 && diag.HasErrors(parsed(doc.File).findings):
		return "", fmt.Errorf("%s has no rule that can be read: %s", name, parsed(doc.File).findings[0].Message)
	}
	return "", fmt.Errorf("%s has no rule, and no rule file pairs with it: "+
		"rules/X.modality goes with source/X.txt, model/X.modality and review/X.md", name)
}
