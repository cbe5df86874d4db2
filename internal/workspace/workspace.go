package workspace

import (
	"maps"
	"sync"
)

// Workspace holds the open buffers. The zero value has none, and finds roots from the current directory.
type Workspace struct {
	// FixedRoot, if set, is the root of every file.
	FixedRoot string
	// Ceilings, if set, reads the configured resource profile of a root.
	Ceilings CeilingsFunc
	// Theory, if set, reads the configured Modality theory of a root.
	Theory func(root string) string

	mu      sync.Mutex
	folders []string
	buffers map[string]*File // replaced, never changed, so that snapshots can share it
	disk    diskCache
	memory  memory
}

// SetFolders records the editor's workspace folders.
func (w *Workspace) SetFolders(folders []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.folders = folders
}

// SetBuffer makes file the current text of its path.
func (w *Workspace) SetBuffer(file *File) {
	if file.latest == nil {
		file.latest = new(sync.Map)
	}
	w.editBuffers(func(buffers map[string]*File) { buffers[file.Path] = file })
}

// CloseBuffer lets the disk speak for path again.
func (w *Workspace) CloseBuffer(path string) {
	w.editBuffers(func(buffers map[string]*File) { delete(buffers, path) })
}

func (w *Workspace) editBuffers(edit func(map[string]*File)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	buffers := make(map[string]*File, len(w.buffers)+1)
	maps.Copy(buffers, w.buffers)
	edit(buffers)
	w.buffers = buffers
}

// Snapshot returns the present state. It is cheap: take one for each analysis.
func (w *Workspace) Snapshot() *Snapshot {
	w.mu.Lock()
	defer w.mu.Unlock()
	return view{
		fixedRoot: w.FixedRoot, ceilings: w.Ceilings, theory: w.Theory, folders: w.folders, buffers: w.buffers, disk: &w.disk, memory: &w.memory,
	}.Fresh()
}
