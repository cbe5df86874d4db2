package lsp

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"go.lsp.dev/protocol"

	"github.com/synthls/synthls/internal/app"
	"github.com/synthls/synthls/internal/workspace"
)

// root is one workspace root in use. An editor's folder may hold several.
type root struct {
	// path is spelt as the client first spelt it, whereas app.Root has its links resolved.
	path  string
	app   *app.App
	saves saveState

	stopWatching atomic.Pointer[context.CancelFunc]
	released     atomic.Bool // the editor has let go of the root, so nothing watches it
}

// clientPath spells a root-relative path, or an absolute one from the app, as the client would.
func (r *root) clientPath(path string) string {
	if filepath.IsAbs(path) {
		relative, inside := r.app.Relative(path)
		if !inside {
			return path
		}
		path = relative
	}
	return filepath.Join(r.path, filepath.FromSlash(path))
}

type roots struct {
	mu         sync.Mutex
	byRealPath map[string]*root
	// told is the last problem shown for each root, so that it is shown once and not at every save.
	told sync.Map
}

// rootOf returns the root of a file or folder, and opens it on first use.
func (s *server) rootOf(snapshot *workspace.Snapshot, path string) (*root, error) {
	r, opened, err := s.openRoot(snapshot.Root(path))
	if err != nil {
		return nil, err
	}
	if opened && s.editor.trusted {
		for _, note := range r.app.Recover(s.lifetime) {
			s.tell(protocol.MessageTypeWarning, note)
		}
	}
	if opened || r.released.Swap(false) {
		s.watchContract(r)
	}
	return r, nil
}

func (s *server) openRoot(path string) (r *root, opened bool, err error) {
	s.roots.mu.Lock()
	defer s.roots.mu.Unlock()
	options := app.Options{
		DataDirectory: s.options.DataDirectory, ConfigFile: s.options.ConfigFile, SessionID: s.options.SessionID,
		KeepContract: s.options.KeepContract, Untrusted: !s.editor.trusted, Steps: editorSteps,
	}
	if realPath, err := app.RootOf(path, options); err == nil && s.roots.byRealPath[realPath] != nil {
		return s.roots.byRealPath[realPath], false, nil
	}
	a, err := app.Open(path, options)
	s.tellOnce(path, err, "Until this is mended, saves are unguarded and commands are refused.")
	if err != nil {
		return nil, false, err
	}
	if s.roots.byRealPath == nil {
		s.roots.byRealPath = map[string]*root{}
	}
	s.roots.byRealPath[a.Root] = &root{path: path, app: a, saves: saveState{begun: make(chan struct{})}}
	return s.roots.byRealPath[a.Root], true, nil
}

func (s *server) openRoots() []*root {
	s.roots.mu.Lock()
	defer s.roots.mu.Unlock()
	return slices.Collect(maps.Values(s.roots.byRealPath))
}

// byRoot leaves out what has no file, or a root that cannot be opened, of which rootOf tells the user.
func (s *server) byRoot(paths []string) map[*root][]string {
	grouped := map[*root][]string{}
	for _, path := range paths {
		if !filepath.IsAbs(path) {
			continue
		}
		if r, err := s.rootOf(s.workspace.Snapshot(), path); err == nil {
			grouped[r] = append(grouped[r], path)
		}
	}
	return grouped
}

// innermost returns the root that holds a path, or nil. It goes by spelling, and so does not touch the disk.
func innermost(roots []*root, path string) (found *root) {
	for _, r := range roots {
		holds := workspace.Contains(r.path, path) || workspace.Contains(r.app.Root, path)
		if holds && (found == nil || len(r.app.Root) > len(found.app.Root)) {
			found = r
		}
	}
	return found
}

func (s *server) reloadConfiguration(roots ...*root) {
	for _, r := range roots {
		s.tellOnce(r.path, r.app.Reload(), "The earlier configuration stays in force.")
		if told := r.saves.status.Load(); told != nil && (told.Guards == app.GuardsAll) != r.app.Config().HasWorkspaceFile {
			s.announceReadiness(r, r.app.ContractStatus())
		}
	}
}

func (s *server) tellOnce(rootPath string, problem error, consequence string) {
	if problem == nil {
		s.roots.told.Delete(rootPath)
	} else if last, _ := s.roots.told.Swap(rootPath, problem.Error()); last != problem.Error() {
		s.tell(protocol.MessageTypeError, problem.Error()+"\n"+consequence)
	}
}

// releaseRoots stops watching each root that overlaps one of the paths, and that the editor has no folder or open file
// of any more. The root stays open, as it may hold what is owed, and its next use watches it again.
func (s *server) releaseRoots(paths ...string) {
	snapshot := s.workspace.Snapshot()
	inUse := slices.Clone(snapshot.Folders())
	for _, buffer := range snapshot.Buffers() {
		inUse = append(inUse, buffer.Path)
	}
	for _, r := range s.openRoots() {
		if !slices.ContainsFunc(paths, r.overlaps) || slices.ContainsFunc(inUse, r.overlaps) {
			continue
		}
		if stop := r.stopWatching.Swap(nil); stop != nil {
			(*stop)()
			r.released.Store(true)
		}
	}
}

// overlaps reports whether a file or folder lies within the root, or holds it.
func (r *root) overlaps(path string) bool {
	return slices.ContainsFunc([]string{r.path, r.app.Root}, func(spelling string) bool {
		return workspace.Contains(spelling, path) || workspace.Contains(path, spelling)
	})
}

func (s *server) closeRoots() error {
	var failures []error
	for _, r := range s.openRoots() {
		r.saves.close()
		failures = append(failures, r.app.Close())
	}
	return errors.Join(failures...)
}
