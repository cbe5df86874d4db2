package specrules

import (
	"io/fs"
	"path"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/schema/jsondoc"
)

// reviewContract returns the findings across the fields of a desired-state contract. Its schema checks how paths are
// spelt.
func reviewContract(doc *jsondoc.Document) []diag.Diagnostic {
	r := &review{request: doc.Root()}
	r.checkIDs("obligations", "obligation")
	if workspace := r.request.Get("workspace"); workspace.Text() != "" && !isAbsolute(backslashes.Replace(workspace.Text())) {
		r.fail("path", workspace.Range(), "the workspace must be an absolute path, or the contract would hold in any folder")
	}
	return r.findings
}

// reachesInto reports whether the list may take in files under a folder.
func (l *pathList) reachesInto(folder string) bool {
	if l.folders == nil {
		l.folders = map[string]bool{}
		for _, entry := range l.entries {
			l.anywhere = l.anywhere || strings.HasPrefix(entry, "**")
			for ; entry != "." && !l.folders[entry]; entry = path.Dir(entry) {
				l.folders[entry] = true
			}
		}
	}
	return l.folders[folder] || folder == "." && len(l.entries) > 0 || l.anywhere && path.Ext(folder) == ""
}

// ReviewContractFiles warns of the source paths of a desired-state contract that its workspace does not have. A
// contract may be signed before they exist, but no decision can accept it until they do.
func ReviewContractFiles(doc *jsondoc.Document, workspace fs.FS) []diag.Diagnostic {
	f := fileReview{review: &review{request: doc.Root()}, workspace: workspace}
	source := f.readList("source_paths")
	f.findings = nil
	problems := pathset.List(workspace, source.entries, nil).Problems
	for _, entry := range source.entries {
		if cause := problems[entry]; cause != nil {
			f.refuse(source.written[entry], entry, cause).Severity = diag.Warning
		}
	}
	return f.findings
}
