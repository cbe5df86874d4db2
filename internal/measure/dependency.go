package measure

import (
	"context"
	"encoding/binary"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/internal/base/tree"
)

// A dependency is a file or folder that is taken from the real disk, and that a command may change.
type dependency struct {
	name, source string
	listed       tree.Node

	facts []byte // the name and the stat hash of all that is in it
	files int
	size  int64
	// layerable is set while all of it is on one disk and is the user's own, without which an overlay would differ from it.
	layerable bool
}

// An overlay costs nothing to set up, but refuses some renames that a disk allows. So only a dependency that would be slow
// to copy gets one.
const (
	layerFromFiles = 2000
	layerFromBytes = 128 << 20
)

// planDependencies takes paths from the top. One that is a link to somewhere else is copied from there, since a write
// through the link would change real files.
func (w *Workspace) planDependencies(ctx context.Context, names []string) error {
	p := w.plan
	p.data = pathset.Real(w.DataDir)
	for _, name := range names {
		d := &dependency{name: path.Join(p.top, name), source: filepath.Join(w.top, name)}
		if target, err := filepath.EvalSymlinks(d.source); err == nil && pathset.Inside(w.top, target) == "" && pathset.Inside(target, w.top) == "" {
			d.source = target
		}
		d.listed = w.Listings[d.source]
		if d.listed.Name == "" {
			d.listed = tree.List(d.source, func(folder string) bool { return ctx.Err() != nil || folder == p.data || isOtherCheckout(folder) })
		}
		d.layerable = d.listed.Type.IsDir() && p.items[d.name] == nil // or it is mixed with measured files
		if p.leavesOut(filepath.Dir(d.source), &d.listed) {
			continue
		}
		p.measure(d, d.source, &d.listed)
		top := d.listed
		isLarge := d.layerable && (d.files >= layerFromFiles || d.size >= layerFromBytes)
		if isLarge {
			top.Children = nil
		}
		if !p.addListed(d, d.name, d.source, &top, false) {
			continue
		}
		p.dependencies = append(p.dependencies, d)
		if isLarge {
			p.large = append(p.large, d)
		}
	}
	return context.Cause(ctx)
}

// leavesOut is true of what has gone since it was named, of pipes, sockets and devices, and of records that are not the
// project's. A .git that is no folder leads git to such records, as that of a submodule does.
func (p *plan) leavesOut(folder string, node *tree.Node) bool {
	switch {
	case node.Stamp == tree.Stamp{}:
		return true
	case !node.Type.IsDir():
		return node.Name == ".git" || node.Type&^(fs.ModeSymlink|fs.ModeIrregular) != 0
	}
	source := filepath.Join(folder, node.Name)
	// A folder that was passed over is listed as empty.
	mayBeCheckout := len(node.Children) == 0 || slices.ContainsFunc(node.Children, func(child tree.Node) bool { return child.Name == ".git" })
	return source == p.data || mayBeCheckout && isOtherCheckout(source)
}

// isOtherCheckout reports whether a folder is a linked worktree. Agents keep theirs in ignored folders.
func isOtherCheckout(folder string) bool {
	pointer := filepath.Join(folder, ".git")
	if info, err := os.Lstat(pointer); err != nil || !info.Mode().IsRegular() {
		return false
	}
	target, _ := os.ReadFile(pointer)
	return path.Base(path.Dir(string(target))) == "worktrees"
}

// measure adds a node to a dependency's figures and facts. Only a folder needs its source.
func (p *plan) measure(d *dependency, source string, node *tree.Node) {
	d.files++
	d.layerable = d.layerable && canLayer(d.listed.Stamp, node)
	d.facts = append(append(d.facts, node.Name...), 0)
	if !node.Type.IsDir() {
		d.facts, d.size = binary.BigEndian.AppendUint64(d.facts, uint64(node.Stamp.Hash())), d.size+node.Stamp.Size()
		return
	}
	for index := range node.Children {
		switch child := &node.Children[index]; {
		case p.leavesOut(source, child):
		case child.Type.IsDir():
			p.measure(d, filepath.Join(source, child.Name), child)
		default:
			p.measure(d, "", child)
		}
	}
	d.facts = append(d.facts, '/') // a folder's own times stay out, as a file that came and went changes nothing
}

// addListed makes items of a node and all in it, and reports whether there was a place for it.
func (p *plan) addListed(d *dependency, name, source string, node *tree.Node, inBuildFolder bool) bool {
	it := &item{File: File{Mode: node.Type | node.Stamp.Perm()}, belongsTo: d}
	switch node.Type {
	case 0:
		it.Source, it.Size, it.Modified = source, node.Stamp.Size(), node.Stamp.Modified()
		it.hasPaths = inBuildFolder || isInstallRecord(name)
	case fs.ModeSymlink, fs.ModeIrregular: // the second is how Windows shows a junction
		target, err := os.Readlink(source)
		if err != nil {
			return false
		}
		it.Mode, it.Content = fs.ModeSymlink, target
	}
	if !p.add(name, it) && (p.items[name] == nil || !p.items[name].Mode.IsDir() || !node.Type.IsDir()) {
		return false
	}
	if slices.ContainsFunc(node.Children, marksBuildFolder) && !pathset.HasSegment(name, isPackageFolder) {
		inBuildFolder, p.configured = true, true
	}
	for index := range node.Children {
		if child := &node.Children[index]; !p.leavesOut(source, child) {
			p.addListed(d, name+"/"+child.Name, source+string(filepath.Separator)+child.Name, child, inBuildFolder)
		}
	}
	return true
}

// withoutOverlays returns the plan with the contents of its large dependencies, for copying them.
func (p *plan) withoutOverlays() *plan {
	if len(p.large) == 0 {
		return p
	}
	whole := *p
	whole.items, whole.large = maps.Clone(p.items), nil
	for _, d := range p.large {
		whole.items[d.name] = new(*p.items[d.name]) // other workers may be reading that
		whole.addListed(d, d.name, d.source, &d.listed, false)
	}
	return &whole
}
