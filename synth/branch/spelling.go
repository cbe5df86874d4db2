package branch

import (
	"context"
	"fmt"
	"path"
	"path/filepath"

	"github.com/synthls/synthls/internal/base/disk"
	"github.com/synthls/synthls/internal/base/git"
)

// A disk that ignores case or accents may list a file otherwise than git does, and has no room for two names that
// differ only so. A run goes by the disk's names.

// respell gives each difference the path that the disk has for it, and faults a change that the disk cannot hold.
func (m *merger) respell(ctx context.Context, s session, tree string, differences []difference) error {
	if !disk.IgnoresCase(m.top) {
		return nil
	}
	output, err := s.run(ctx, "ls-tree", "-r", "-t", "-z", "--name-only", tree)
	if err != nil {
		return err
	}
	merged := map[string][]string{} // every file and folder, by its folded name
	for _, name := range git.Split(output) {
		merged[disk.Fold(name)] = append(merged[disk.Fold(name)], name)
	}
	left := map[string]string{} // the folders from which files are deleted, likewise
	for _, d := range differences {
		for folder := path.Dir(d.name); d.newMode == absentMode && folder != "."; folder = path.Dir(folder) {
			left[disk.Fold(folder)] = folder
		}
	}
	for index := range differences {
		d := &differences[index]
		if d.oldMode != absentMode {
			d.path = m.onDisk(d.name)
			continue
		}
		if twins := merged[disk.Fold(d.name)]; len(twins) > 1 {
			d.fault = fmt.Sprintf("it adds %s, but this disk takes %s and %s for one file", d.path, twins[0], twins[1])
			continue
		}
		// As with git, a new file joins the folder that is there, unless the whole folder takes another spelling.
		folder, renamed := path.Dir(d.name), false
		for above := folder; above != "."; above = path.Dir(above) {
			twins := merged[disk.Fold(above)]
			if len(twins) > 1 {
				folder, renamed = twins[0]+folder[len(above):], false
				break
			}
			old, isLeft := left[disk.Fold(above)]
			renamed = renamed || isLeft && old != above
		}
		if !renamed {
			d.path = path.Join(m.onDisk(folder), path.Base(d.name))
		}
	}
	return nil
}

// onDisk returns a path from the repository's top as one from the root, spelt as the disk lists it.
func (m *merger) onDisk(name string) string {
	root := filepath.Join(m.top, m.prefix)
	if inside, ok := disk.Within(root, disk.Spelling(filepath.Join(m.top, name))); ok {
		return inside
	}
	return m.fromRoot(name)
}
