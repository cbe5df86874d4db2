package ide

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/sorted"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/modality/analysis"
	"github.com/synthls/synthls/modality/project"
)

// maxSearchedBytes spares the background check from reading logs and data dumps to learn that no language serves them.
const maxSearchedBytes = 1 << 20

// Change is an edit of a buffer, its opening or closing, or a change on disk to a file or folder.
type Change struct {
	Path   string
	OnDisk bool
}

// Outdates reports whether the change can alter what was read through a snapshot.
func (c Change) Outdates(reads *workspace.Reads) bool {
	if c.OnDisk {
		return reads.ReadDisk(c.Path)
	}
	return reads.ReadBuffer(c.Path)
}

// Phase is feature.Language.Diagnostics or feature.Language.SlowDiagnostics.
type Phase func(feature.Language, context.Context, feature.Document) []diag.Diagnostic

// BackgroundCheck checks the served files in an editor's folders that are not open. It works a folder at a time, and checks one
// again only after a change to something that it read. It is not safe for concurrent use.
type BackgroundCheck struct {
	Diagnose func(context.Context, feature.Document, Phase) []diag.Diagnostic
	// Report is given all the findings of a file, and none once the file has gone.
	Report func(feature.Document, []diag.Diagnostic)

	roots   []string
	folders map[string]*checkedFolder
}

// checkedFolder is one folder, without its subfolders.
type checkedFolder struct {
	progress int
	read     *workspace.Reads
	served   []string
	open     []string // left out, as they were open
}

// How far the background check of a folder has come.
const (
	unchecked = iota
	checked
	searched // the slow findings are known too
)

// Update reports on every file that the changes may concern, at first on all. If ctx ends, the next call goes on.
func (b *BackgroundCheck) Update(ctx context.Context, now *workspace.Snapshot, changes map[Change]bool) {
	b.outdate(now, changes)
	for _, progress := range []int{unchecked, checked} {
		queue := slices.Sorted(maps.Keys(b.folders))
		for ; len(queue) > 0 && ctx.Err() == nil; queue = queue[1:] {
			if b.folders[queue[0]].progress == progress {
				queue = append(queue, b.advance(ctx, now.Fresh(), queue[0])...)
			}
		}
	}
}

// Reads returns what the findings that have been reported rest on.
func (b *BackgroundCheck) Reads() (all []*workspace.Reads) {
	for _, folder := range b.folders {
		if folder.read != nil && folder.progress != unchecked {
			all = append(all, folder.read)
		}
	}
	return all
}

func (b *BackgroundCheck) outdate(now *workspace.Snapshot, changes map[Change]bool) {
	if b.folders == nil {
		b.folders = map[string]*checkedFolder{}
	}
	moved := !slices.Equal(b.roots, now.Folders())
	b.roots = now.Folders()
	for _, root := range b.roots {
		b.discover(root)
	}
	for change := range changes {
		if name := filepath.Base(change.Path); change.OnDisk && name == workspace.ConfigName {
			moved = true // it marks a root
		} else if change.OnDisk && !project.IsPassedOver(name) {
			b.noteEntry(change.Path)
		}
	}
	for _, folder := range b.folders {
		if moved || folder.progress != unchecked && folder.isOutdated(now, changes) {
			folder.progress = unchecked
		}
	}
}

// noteEntry has a folder listed again if path may be a new file or subfolder of it, at any depth.
func (b *BackgroundCheck) noteEntry(path string) {
	for child := path; child != filepath.Dir(child) && !project.IsPassedOver(filepath.Base(child)); child = filepath.Dir(child) {
		if folder := b.folders[filepath.Dir(child)]; folder != nil {
			if info, err := os.Lstat(child); err == nil && (mayBeServed(child) || info.IsDir()) {
				folder.progress = unchecked
			}
			return
		}
	}
}

func (f *checkedFolder) isOutdated(now *workspace.Snapshot, changes map[Change]bool) bool {
	for change := range changes {
		closed := slices.Contains(f.open, change.Path) && now.Buffer(change.Path) == nil
		if closed || f.read != nil && change.Outdates(f.read) {
			return true
		}
	}
	return false
}

func (b *BackgroundCheck) discover(path string) (isNew bool) {
	isNew = b.folders[path] == nil
	if isNew {
		b.folders[path] = &checkedFolder{}
	}
	return isNew
}

// advance takes a folder one step further, and returns the subfolders that are new.
func (b *BackgroundCheck) advance(ctx context.Context, snapshot *workspace.Snapshot, path string) (found []string) {
	folder := b.folders[path]
	files, subfolders := b.list(path)
	found = slices.DeleteFunc(subfolders, func(subfolder string) bool { return !b.discover(subfolder) })
	next := checkedFolder{progress: folder.progress + 1}
	for _, path := range files {
		if snapshot.Buffer(path) != nil {
			next.open = append(next.open, path)
			continue
		}
		doc, findings, served := b.check(ctx, snapshot, path, next.progress)
		if ctx.Err() != nil {
			folder.served = sorted.Set(folder.served, next.served)
			return nil
		}
		if served {
			next.served = append(next.served, path)
			b.Report(doc, findings)
		}
	}
	for _, path := range folder.served {
		if _, still := slices.BinarySearch(next.served, path); !still {
			b.Report(feature.Document{File: &workspace.File{Path: path}, Snapshot: snapshot}, nil)
		}
	}
	if next.served == nil {
		next.progress = searched
	} else {
		next.read = snapshot.Reads
	}
	*folder = next
	return found
}

// list returns, in order, the files of a folder that may be served, and its subfolders.
func (b *BackgroundCheck) list(folder string) (files, subfolders []string) {
	if !slices.ContainsFunc(b.roots, func(root string) bool { return workspace.Contains(root, folder) }) {
		return nil, nil
	}
	entries, _ := os.ReadDir(folder) // one that has gone, or is another user's, holds nothing to show
	for _, entry := range entries {
		switch path := filepath.Join(folder, entry.Name()); {
		case project.IsPassedOver(entry.Name()):
		case entry.IsDir():
			subfolders = append(subfolders, path)
		case mayBeServed(path):
			files = append(files, path)
		}
	}
	return files, subfolders
}

func (b *BackgroundCheck) check(ctx context.Context, snapshot *workspace.Snapshot, path string, progress int,
) (doc feature.Document, findings []diag.Diagnostic, served bool) {
	doc = feature.Document{File: &workspace.File{Path: path}, Snapshot: snapshot}
	if !isServed(doc) && !hasTelltale(snapshot.Fresh(), path) {
		return doc, nil, false
	}
	file, err := snapshot.File(path)
	if err != nil {
		return doc, []diag.Diagnostic{diag.New(diag.Error, analysis.CodeUnreadable, diag.Range{}, "%v", err)}, true
	}
	doc.File = file
	findings = b.Diagnose(ctx, doc, feature.Language.Diagnostics)
	if progress == searched {
		findings = slices.Concat(findings, b.Diagnose(ctx, doc, feature.Language.SlowDiagnostics))
		diag.Sort(findings)
	}
	return doc, findings, true
}

// hasTelltale reports whether a file is served for its text, where its name says nothing.
func hasTelltale(snapshot *workspace.Snapshot, path string) bool {
	if info, err := os.Stat(path); err != nil || info.Size() > maxSearchedBytes {
		return false
	}
	file, err := snapshot.File(path)
	return err == nil && Serves(file)
}

// mayBeServed spares a walk from reading files that no language could serve.
func mayBeServed(path string) bool {
	return project.IsModality(path) || project.IsProse(path) || strings.EqualFold(filepath.Ext(path), ".json")
}
