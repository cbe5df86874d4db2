package lsp

import (
	"context"
	"path/filepath"
	"sync"
	"sync/atomic"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/synthls/synthls/internal/app"
	"github.com/synthls/synthls/internal/saves"
	"github.com/synthls/synthls/internal/workspace"
)

// saveState is the save boundary of one root, and what the client was last told of it.
type saveState struct {
	once     sync.Once
	boundary *saves.Boundary
	status   atomic.Pointer[app.ContractStatus]
	warned   atomic.Pointer[string]
}

func (s *server) boundaryOf(r *root) *saves.Boundary {
	r.saves.once.Do(func() { r.saves.boundary = r.app.NewSaveBoundary(s.editor.guardsServedOnly) })
	return r.saves.boundary
}

func (v *saveState) close() {
	if v.boundary != nil {
		v.boundary.Close()
	}
}

// noteOpened also opens the file's root, which reports its readiness before the first save.
func (s *server) noteOpened(path string) {
	for r := range s.byRoot([]string{path}) {
		s.boundaryOf(r).Opened(path)
	}
}

// reserve answers synthls/reserve, whose client tells the user itself.
func (s *server) reserve(ctx context.Context, address uri.URI) (any, error) {
	path := pathOf(address)
	if !filepath.IsAbs(path) {
		return saves.Admission{Admitted: true}, nil
	}
	r, err := s.rootOf(s.snapshot(ctx), path)
	if err != nil {
		return saves.Unguarded(err), nil
	}
	return s.boundaryOf(r).Reserve(ctx, saves.Intent{Source: saves.Save, Paths: []string{path}}), nil
}

// WillSaveWaitUntil never fails and never edits: after a few errors or slow answers, VS Code stops asking.
func (s *server) WillSaveWaitUntil(ctx context.Context, params *protocol.WillSaveTextDocumentParams) ([]protocol.TextEdit, error) {
	s.willWrite(ctx, saves.Save, []string{pathOf(params.TextDocument.URI)}, nil)
	return []protocol.TextEdit{}, nil
}

func (s *server) DidSave(_ context.Context, params *protocol.DidSaveTextDocumentParams) error {
	s.didWrite(pathOf(params.TextDocument.URI))
	return nil
}

func (s *server) WillCreateFiles(ctx context.Context, params *protocol.CreateFilesParams) (*protocol.WorkspaceEdit, error) {
	s.willWrite(ctx, "editor's creation", translate(params.Files, createdPath), nil)
	return nil, nil
}

func (s *server) DidCreateFiles(_ context.Context, params *protocol.CreateFilesParams) error {
	s.didWrite(translate(params.Files, createdPath)...)
	return nil
}

func (s *server) WillDeleteFiles(ctx context.Context, params *protocol.DeleteFilesParams) (*protocol.WorkspaceEdit, error) {
	s.willWrite(ctx, "editor's deletion", translate(params.Files, deletedPath), nil)
	return nil, nil
}

func (s *server) DidDeleteFiles(_ context.Context, params *protocol.DeleteFilesParams) error {
	s.didWrite(translate(params.Files, deletedPath)...)
	return nil
}

func (s *server) WillRenameFiles(ctx context.Context, params *protocol.RenameFilesParams) (*protocol.WorkspaceEdit, error) {
	paths, renames := renamedPaths(params.Files)
	s.willWrite(ctx, "editor's renaming", paths, renames)
	return nil, nil
}

func (s *server) DidRenameFiles(_ context.Context, params *protocol.RenameFilesParams) error {
	paths, _ := renamedPaths(params.Files)
	s.didWrite(paths...)
	return nil
}

func createdPath(file protocol.FileCreate) string { return pathOfText(file.URI) }
func deletedPath(file protocol.FileDelete) string { return pathOfText(file.URI) }

func renamedPaths(files []protocol.FileRename) (paths []string, renames map[string]string) {
	renames = map[string]string{}
	for _, file := range files {
		from, to := pathOfText(file.OldURI), pathOfText(file.NewURI)
		paths, renames[from] = append(paths, from, to), to
	}
	return paths, renames
}

// pathOfText is pathOf for the URIs that the protocol leaves as text. One that does not parse names no file.
func pathOfText(text string) string {
	address, _ := uri.Parse(text)
	return pathOf(address)
}

// willWrite reserves for a client that cannot be refused, and tells its user, once, if the write gets no ticket.
func (s *server) willWrite(ctx context.Context, source string, paths []string, renames map[string]string) {
	for r, paths := range s.byRoot(paths) {
		admission := s.boundaryOf(r).Reserve(ctx, saves.Intent{Source: source, Paths: paths, Renames: renames})
		message := admission.Message
		if !admission.Admitted {
			message += "; this write goes through, and is recorded as unreserved"
		}
		if last := r.saves.warned.Swap(&message); message != "" && message != orZero(last) {
			s.tell(protocol.MessageTypeWarning, message)
		}
	}
}

func (s *server) didWrite(paths ...string) {
	s.diskChanged(paths...) // first, as a saved configuration may declare surfaces
	for r, paths := range s.byRoot(paths) {
		s.boundaryOf(r).Written(paths...)
	}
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

func (s *server) DidChangeWatchedFiles(_ context.Context, params *protocol.DidChangeWatchedFilesParams) error {
	paths := translate(params.Changes, func(event protocol.FileEvent) string { return pathOf(event.URI) })
	s.diskChanged(paths...)
	// A watcher opens no root but the editor's own folders: each repository vendored in them would be one.
	s.byRoot(s.workspace.Snapshot().Folders())
	roots, events := s.openRoots(), map[*root][]saves.Event{}
	for i, path := range paths {
		if r := innermost(roots, path); r != nil {
			created := params.Changes[i].Type == protocol.FileChangeTypeCreated
			events[r] = append(events[r], saves.Event{Path: path, Created: created})
		}
	}
	for r, events := range events {
		s.boundaryOf(r).Watched(events)
	}
	return nil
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
