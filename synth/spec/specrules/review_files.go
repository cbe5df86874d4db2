package specrules

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/schema/jsondoc"
	"github.com/synthls/synthls/synth/spec/scope"
)

// Workspace is what ReviewFiles looks at.
type Workspace struct {
	fs.FS
	Ignored  func(name string) bool // whether folders and globs pass over a file or folder
	Ceilings Ceilings
}

// ReviewFiles returns the findings that Review cannot make without a workspace: what a capture would refuse, sizes past
// the request's limits or the profile's ceilings, and the Go files that it leaves out.
func ReviewFiles(doc *jsondoc.Document, format *jsondoc.Format, workspace Workspace) []diag.Diagnostic {
	r := newReview(doc, format)
	if r == nil {
		return nil
	}
	r.findings = nil // the spelling of paths is Review's business
	f := fileReview{review: r, workspace: workspace.FS}
	files := f.checkEntries(workspace.Ignored)
	captured := files.All()
	size := f.checkSizes(files)
	f.checkValidatorsMatch(captured)
	f.checkCeilings(workspace.Ceilings, size)
	left := pathset.Omitted(f.workspace, captured, slices.Concat(r.exclude.entries, r.dependencies.entries)...)
	if len(left) > 0 && r.source.known && r.oracle.known {
		key, _ := r.request.Member("source_paths")
		r.warn("omitted-files", key.Range(), "left out beside the captured Go code, so no check will see them: %s", english.Some(left)).
			addTo(r.source, left...)
	}
	diag.Sort(r.findings)
	return r.findings
}

type fileReview struct {
	*review
	workspace fs.FS
}

// checkEntries passes over a named file that no list covers, since Review has said so.
func (f fileReview) checkEntries(ignored func(string) bool) scope.Files {
	wanted := scope.Scope{Source: f.source.entries, Oracle: f.oracle.entries, Tests: f.tests.entries,
		Exclude: f.exclude.entries, Dependencies: f.dependencies.entries, Open: f.open}
	wanted.Mutation = slices.DeleteFunc(slices.Clone(f.mutation.entries), func(file string) bool {
		return !f.open && (!f.captures(file) || strings.Contains(file, "*"))
	})
	readers := map[string][]jsondoc.Value{}
	for _, value := range namedForReading(f.request) {
		if file, ok := soundPath(value); ok && file != "." && f.captures(file) {
			readers[file] = append(readers[file], value)
		}
	}
	wanted.Read = sortedKeys(readers)()

	files, problems := wanted.List(f.workspace, ignored)
	lists := map[string]*pathList{}
	for _, list := range []*pathList{f.source, f.oracle, f.tests, f.dependencies, f.mutation} {
		lists[list.name] = list
	}
	for _, problem := range problems {
		switch list := lists[problem.List]; list {
		case nil:
			for _, value := range readers[problem.Entry] {
				f.refuse(value, problem.Entry, problem.Cause)
			}
		case f.mutation:
			f.refuse(list.written[problem.Entry], problem.Entry, problem.Cause)
		default:
			f.refuse(list.written[problem.Entry], problem.Entry, problem.Cause).remove(list.value, list.written[problem.Entry])
		}
	}
	return files
}

// checkSizes returns the size of the capture, or zero if it has been reported as too large.
func (f fileReview) checkSizes(files scope.Files) (total int) {
	_, fileLimit := f.limit("max_file_bytes")
	fileLimit = cmp.Or(max(min(fileLimit, MaxFileBytes), 0), MaxFileBytes)
	sources, _ := f.request.Member("source_paths")
	for _, file := range files.All() {
		info, err := fs.Stat(f.workspace, file)
		if err != nil || files.Real[file] != "" {
			continue
		}
		total += int(info.Size())
		if int(info.Size()) > fileLimit {
			entry := cmp.Or(f.source.covering(file), f.oracle.covering(file), f.tests.covering(file), sources)
			f.fail("limit", entry.Range(), "%q has %d bytes, more than the limit of %d for one file "+
				"(max_file_bytes, at most 1 MiB)", file, info.Size(), fileLimit).addTo(f.exclude, file)
		}
	}
	at, limit := f.limit("max_source_bytes")
	if limit <= 0 || limit > MaxSourceBytes {
		at, limit = sources, MaxSourceBytes
	}
	if total > limit {
		f.fail("limit", at.Range(), "the captured files have %d bytes, more than the limit of %d (max_source_bytes, at most 16 MiB)",
			total, limit)
		return 0
	}
	return total
}

// checkValidatorsMatch fails a blocking validator that matches nothing, as it makes every state ineligible.
func (f fileReview) checkValidatorsMatch(captured []string) {
	if len(f.findings) > 0 || !f.source.known {
		return // the capture is not what it will be
	}
	matched := f.matchedEntries(captured)
	for validator := range f.request.Get("validators").Items() {
		var idle []jsondoc.Value
		for value := range validator.Get("paths").Items() {
			entry, ok := soundPath(value)
			if mayBeCreated := f.open && f.mayChange(entry) && !pathset.IsGlob(entry); ok && !matched[entry] && !mayBeCreated {
				idle = append(idle, value)
			}
		}
		report, effect := f.warn, "examines nothing there"
		if validator.Get("blocking").IsTrue() && len(idle) == validator.Get("paths").Len() {
			report, effect = f.fail, "is unknown, and no candidate can be eligible"
		}
		for _, value := range idle {
			report("unmatched-validator", value.Range(), "%q matches no captured file, so the validator %s", value.Text(), effect).
				suggest(value, func() []string { return captured })
		}
	}
}

// matchedEntries returns the validators' paths that take in a captured file.
func (f fileReview) matchedEntries(captured []string) map[string]bool {
	var entries []string
	for validator := range f.request.Get("validators").Items() {
		for value := range validator.Get("paths").Items() {
			if entry, ok := soundPath(value); ok {
				entries = append(entries, entry)
			}
		}
	}
	set, matched := pathset.NewSet(entries), map[string]bool{}
	for _, file := range captured {
		for entry := range set.Covering(file) {
			matched[entry] = true
		}
	}
	return matched
}

// soundPath returns a path clean, and leaves what is wrong with its spelling for Review to say.
func soundPath(value jsondoc.Value) (string, bool) { return new(review).path(value) }

// refuse reports why a path cannot be captured. If it is misspelt, one fix mends it everywhere.
func (f fileReview) refuse(value jsondoc.Value, file string, cause *pathset.Error) finding {
	found := f.fail(cause.Code, value.Range(), "%s", cause.Message)
	if cause.Code != pathset.CodeMissing || !found.advised {
		return found
	}
	meant := nearest(f.workspace, file)
	if meant == "" {
		return found
	}
	found.Message += fmt.Sprintf("; did you mean %q?", meant)
	var edits []diag.Edit
	for _, other := range Paths(f.request) {
		if other.Text() == value.Text() {
			edits = append(edits, diag.Edit{Range: other.Range(), NewText: jsondoc.Quote(meant)})
		}
	}
	return found.fix("Change to "+jsondoc.Quote(meant), edits...)
}

// nearest respells a path, segment by segment, as one that exists. It returns "" if none is close.
func nearest(workspace fs.FS, file string) string {
	meant := "."
	for segment := range strings.SplitSeq(file, "/") {
		if info, err := fs.Stat(workspace, meant); err != nil || !info.IsDir() || pathset.IsGlob(segment) {
			return "" // to list a pipe would block
		}
		entries, _ := fs.ReadDir(workspace, meant) // what cannot be listed suggests nothing
		names := make([]string, len(entries))
		for i, entry := range entries {
			names[i] = entry.Name()
		}
		if !slices.Contains(names, segment) {
			segment = text.Suggest(segment, names)
			if segment == "" {
				return ""
			}
		}
		meant = path.Join(meant, segment)
	}
	if meant == file {
		return ""
	}
	return meant
}

// Paths returns the strings of a spec or an evaluation that name files, folders or globs.
func Paths(request jsondoc.Value) []jsondoc.Value {
	values := namedForReading(request)
	for _, list := range []string{"source_paths", "mutation_paths", "oracle_paths", "test_paths", "exclude_paths", "dependency_paths"} {
		values = slices.AppendSeq(values, request.Get(list).Items())
	}
	for program := range request.Get("programs").Items() {
		for operation := range program.Get("operations").Items() {
			values = append(values, operation.Get("path"))
		}
	}
	for validator := range request.Get("validators").Items() {
		values = slices.AppendSeq(values, validator.Get("paths").Items())
	}
	return slices.DeleteFunc(values, func(value jsondoc.Value) bool { return value.Text() == "" })
}

// namedForReading returns the single files that scenarios, constraints and validators name.
func namedForReading(request jsondoc.Value) []jsondoc.Value {
	var values []jsondoc.Value
	for scenario := range request.Get("scenarios").Items() {
		for key := range scenario.Get("inputs").Members() {
			values = append(values, key)
		}
	}
	for _, list := range []string{"must_contain", "must_not_contain"} {
		for rule := range request.Get("constraints").Get(list).Items() {
			values = append(values, rule.Get("path"))
		}
	}
	for validator := range request.Get("validators").Items() {
		values = append(slices.AppendSeq(values, validator.Get("rule_paths").Items()), validator.Get("schema_path"))
	}
	return values
}
