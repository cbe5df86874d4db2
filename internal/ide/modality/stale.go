package modality

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/manifest"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/modality/project"
	"github.com/synthls/synthls/modality/review"
)

const (
	// codeStale marks a review bundle that was made from files which have changed since.
	codeStale = "review/stale"
	// codeIncomplete marks one that does not record enough to tell.
	codeIncomplete = "review/incomplete"
)

// Staleness is one way in which the files are no longer those that a bundle reviewed.
type Staleness struct {
	Path, How string
	record    diag.Range // in the bundle
}

// comparison is a bundle set beside the files as they are now.
type comparison struct {
	snapshot *workspace.Snapshot
	bundle   *workspace.File
	index    review.Index

	stale     []Staleness
	byPath    map[string]Staleness
	ruleFiles map[string]bool // those that it reviewed
}

type comparisonKey struct{ path, digest string }

// compare is asked by every file of a contract, so its result is shared.
func compare(snapshot *workspace.Snapshot, bundle *workspace.File) *comparison {
	return workspace.Share(snapshot, comparisonKey{bundle.Path, BundleIndex(bundle).Digest}, func(inner *workspace.Snapshot) *comparison {
		c := &comparison{snapshot: inner, bundle: bundle, index: BundleIndex(bundle), byPath: map[string]Staleness{}, ruleFiles: map[string]bool{}}
		c.compareQuoted()
		c.findJoined()
		c.compareManifest()
		c.compareTheory()
		return c
	})
}

// StalenessOf lists what a bundle rests on and has changed or gone, and what has joined the contract since.
func StalenessOf(snapshot *workspace.Snapshot, bundle *workspace.File) []Staleness {
	return compare(snapshot, bundle).stale
}

func (c *comparison) add(path, how string, record diag.Range) {
	if _, known := c.byPath[path]; !known {
		c.byPath[path] = Staleness{path, how, record}
		c.stale = append(c.stale, c.byPath[path])
	}
}

func (c *comparison) compareQuoted() {
	for _, record := range c.index.Records {
		path := LinkedPath(c.bundle, record.Link)
		c.ruleFiles[path] = c.ruleFiles[path] || record.Role == review.RuleFile
		subject := "the " + strings.ToLower(string(record.Role)) + " " + filepath.Base(path)
		switch file, err := c.snapshot.File(path); {
		case errors.Is(err, fs.ErrNotExist):
			c.add(path, subject+" no longer exists", record.Range)
		case err != nil:
			c.add(path, subject+" cannot be read", record.Range)
		case !record.Matches(file.Text):
			c.add(path, subject+" has changed since it was reviewed", record.Range)
		}
	}
}

// findJoined looks for rule files, models and source texts that belong with the reviewed rules and are news to the bundle.
func (c *comparison) findJoined() {
	known, met := map[string]bool{}, map[*project.Contract]bool{}
	for _, record := range c.index.Records {
		known[LinkedPath(c.bundle, record.Link)] = true
	}
	for _, link := range c.index.LeftOut {
		known[LinkedPath(c.bundle, link)] = true
	}
	for _, record := range c.index.Records {
		if record.Role != review.RuleFile {
			continue
		}
		rules := LinkedPath(c.bundle, record.Link)
		contract := project.Of(Source(c.snapshot), rules)
		var belonging []*project.File
		if !met[contract] {
			belonging, met[contract] = slices.Concat(contract.WithRules(), contract.Shared), true
		}
		for _, file := range append(belonging, contract.PairedWith(contract.FileAt(rules))...) {
			// A reviewed text is no news under another name, such as through a symbolic link.
			if !known[file.Path] && file.Unread == nil && !c.index.Quotes(file.Content) {
				c.add(file.Path, filepath.Base(file.Path)+" has come to pair with the rules since the review", record.Range)
			}
			known[file.Path] = true
		}
	}
}

var changeWords = map[manifest.Change]string{
	manifest.Created: " has joined the contract since the review",
	manifest.Deleted: " is no longer a part of the contract",
	manifest.Edited:  " has changed since it was reviewed",
}

func (c *comparison) compareManifest() {
	folder := c.index.Folder
	if folder == nil {
		return
	}
	source := Source(c.snapshot)
	contract := project.Load(source, project.LayoutIn(source, LinkedPath(c.bundle, folder.Link)))
	for _, difference := range folder.Manifest.Diff(contract.Manifest()) {
		path := filepath.Join(contract.Layout.Folder, filepath.FromSlash(difference.Path))
		leftOut := folder.Partial && difference.Change == manifest.Created &&
			project.IsModality(path) && contract.FileAt(path) != nil
		if !leftOut {
			c.add(path, difference.Path+changeWords[difference.Change], folder.RangeOf(difference.Path))
		}
	}
}

func (c *comparison) compareTheory() {
	if c.index.Theory == "" || len(c.index.Records) == 0 {
		return
	}
	judged := c.judgedFile()
	if now := Theory(c.snapshot, judged).String(); now != c.index.Theory {
		configuration := filepath.Join(c.snapshot.Root(judged), workspace.ConfigName)
		c.add(configuration, "it was judged under the theory "+c.index.Theory+", and the configuration now chooses "+now, c.index.TheoryRange)
	}
}

// judgedFile returns the file whose contract was judged: the model if one was given, and else the first rule file.
func (c *comparison) judgedFile() string {
	for _, role := range []review.Role{review.ModelFile, review.RuleFile} {
		if i := slices.IndexFunc(c.index.Records, func(record review.Record) bool { return record.Role == role }); i >= 0 {
			return LinkedPath(c.bundle, c.index.Records[i].Link)
		}
	}
	return c.bundle.Path
}

// isIncomplete reports whether the contract has files of a kind that the bundle says nothing of.
func (c *comparison) isIncomplete(snapshot *workspace.Snapshot) bool {
	if c.index.Folder != nil || !project.IsModality(c.judgedFile()) {
		return false
	}
	contract := project.Of(Source(snapshot), c.judgedFile())
	return contract.Log != nil || contract.State != nil || len(contract.Tests) > 0
}

// mostStale bounds the files that are named in one bundle.
const mostStale = 100

// StaleRecords warns, in a bundle, of each file that makes it stale.
func StaleRecords(bundle feature.Document) (findings []diag.Diagnostic) {
	if !bundle.HasLocation() {
		return nil
	}
	c := compare(bundle.Snapshot, bundle.File)
	if c.isIncomplete(bundle.Snapshot) {
		findings = append(findings, diag.New(diag.Warning, codeIncomplete, bundle.Lines().Range(0),
			"this bundle does not record the contract's state/, tests and log, so it cannot show whether they have changed; "+
				"write it again before anyone signs from it"))
	}
	for _, stale := range c.stale[:min(len(c.stale), mostStale)] {
		finding := diag.New(diag.Warning, codeStale, stale.record,
			"this bundle is stale: %s; write it again before anyone signs from it", stale.How)
		finding.Related = []diag.Related{{Path: stale.Path, Message: "the file in question"}}
		findings = append(findings, finding)
	}
	return findings
}

// StaleBundle tells a rule file that its bundle is stale, and a model or source text that it made a bundle so.
// It is only information there, since every edit causes it.
func StaleBundle(doc feature.Document) (findings []diag.Diagnostic) {
	if !doc.HasLocation() {
		return nil
	}
	layout := LayoutOf(doc.Snapshot, doc.Path)
	paths := []string{layout.Bundle()}
	for _, rule := range ruleFilePaths(doc) {
		paths = append(paths, layout.BundleOf(rule))
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		bundle, err := doc.Snapshot.File(path)
		if err != nil {
			continue
		}
		c := compare(doc.Snapshot, bundle)
		stale, concerned := c.byPath[doc.Path]
		if c.ruleFiles[doc.Path] && len(c.stale) > 0 {
			stale, concerned = c.stale[0], true
		}
		if concerned {
			finding := diag.New(diag.Info, codeStale, Headline(doc.File),
				"the review bundle review/%s is stale: %s", filepath.Base(bundle.Path), stale.How)
			finding.Related = []diag.Related{{Path: bundle.Path, Range: stale.record, Message: "what the bundle recorded"}}
			findings = append(findings, finding)
		}
	}
	return findings
}
