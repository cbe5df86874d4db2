package branch

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/synthls/synthls/internal/base/git"
	"github.com/synthls/synthls/internal/base/patch"
)

// absentMode is what diff-tree gives a path that a tree lacks.
const absentMode = "000000"

// difference is one record of diff-tree.
type difference struct {
	name, blob       string
	oldMode, newMode patch.Mode

	path  string // from the root
	fault string // why the disk cannot hold it
}

// describe fills in a change from how a merge differs from the workspace.
func (m *merger) describe(ctx context.Context, merged result, selection Selection, change *Change) error {
	s := m.in(m.top)
	output, err := s.run(ctx, "diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", m.workspace, merged.tree)
	if err != nil {
		return err
	}
	for _, name := range merged.conflicts {
		if path := m.fromRoot(name); path == "." || selection.wants(path) {
			change.Conflicts = append(change.Conflicts, path)
		}
	}
	slices.Sort(change.Conflicts)
	var differences, written []difference
	for record := range slices.Chunk(git.Split(output), 2) {
		fields := strings.Fields(record[0][1:])
		differences = append(differences,
			difference{name: record[1], oldMode: patch.Mode(fields[0]), newMode: patch.Mode(fields[1]), blob: fields[3], path: m.fromRoot(record[1])})
	}
	if err := m.respell(ctx, s, merged.tree, differences); err != nil {
		return err
	}
	for _, d := range differences {
		switch path := d.path; {
		case !selection.wants(path):
			change.Left = append(change.Left, path)
		case slices.Contains(merged.conflicts, d.name):
		case d.fault != "":
			change.Faults[path] = d.fault
		case !strings.HasPrefix(d.name, m.prefix):
			change.Faults[path] = fmt.Sprintf("it changes %s, which is outside the workspace", path)
		case d.oldMode == patch.Link || d.newMode == patch.Link:
			change.Faults[path] = fmt.Sprintf("it changes %s, which is a symbolic link", path)
		case d.oldMode == patch.Submodule || d.newMode == patch.Submodule:
			change.Faults[path] = fmt.Sprintf("it changes %s, which is a submodule", path)
		case d.oldMode != absentMode && !m.isCheckedOut(d.name):
			change.Faults[path] = fmt.Sprintf("it changes %s, which the sparse checkout leaves out", path)
		case d.newMode == absentMode:
			change.put(path, patch.Image{})
		default:
			written = append(written, d)
		}
	}
	return m.readBlobs(ctx, s, merged.tree, written, change)
}

func (m *merger) isCheckedOut(name string) bool {
	_, err := os.Lstat(filepath.Join(m.top, name))
	return err == nil
}

func (m *merger) fromRoot(name string) string {
	relative, _ := filepath.Rel(m.prefix+".", name) // both are relative
	return filepath.ToSlash(relative)
}

// readBlobs has git check the files out, so that their line endings and filters follow the merged tree's attributes.
func (m *merger) readBlobs(ctx context.Context, s session, tree string, written []difference, change *Change) error {
	if len(written) == 0 {
		return nil
	}
	var blobs strings.Builder
	for _, d := range written {
		blobs.WriteString(d.blob + "\n")
	}
	output, err := s.feed(ctx, blobs.String(), "cat-file", "--batch-check=%(objectsize)")
	if err != nil {
		return err
	}
	sizes := strings.Split(output, "\n")
	var fitting []difference
	var names strings.Builder
	for index, d := range written {
		if size, _ := strconv.ParseInt(sizes[index], 10, 64); change.hasRoom(d.path, size) { // a missing blob fails below
			fitting = append(fitting, d)
			names.WriteString(d.name + "\x00")
		}
	}
	if _, err := s.run(ctx, "read-tree", tree); err != nil {
		return err
	}
	checkout := s.index + "-files"
	if _, err := s.feed(ctx, names.String(), "checkout-index", "-z", "--stdin", "--prefix="+checkout+"/"); err != nil {
		return err
	}
	for _, d := range fitting {
		content, err := os.ReadFile(filepath.Join(checkout, d.name))
		if err != nil {
			return err
		}
		image := patch.Image{Exists: true, Content: string(content)}
		if d.oldMode != d.newMode {
			image.Mode = d.newMode
		}
		change.put(d.path, image)
	}
	return nil
}
