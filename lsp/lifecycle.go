package lsp

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

const (
	phaseNew int32 = iota
	phaseRunning
	phaseShutDown
)

// shutdownPatience is well within the two seconds that VS Code gives a server to stop. Tests lengthen it.
var shutdownPatience = time.Second

// admit enforces the order initialize, anything, shutdown, exit.
func (s *server) admit(method string) error {
	switch phase := s.phase.Load(); {
	case method == protocol.MethodExit:
	case phase == phaseShutDown:
		return jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server has shut down")
	case phase == phaseNew && method != protocol.MethodInitialize:
		return jsonrpc2.NewError(jsonrpc2.ServerNotInitialized, "initialize must come first")
	case phase == phaseRunning && method == protocol.MethodInitialize:
		return jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server is already initialized")
	}
	return nil
}

func (s *server) Initialize(_ context.Context, params *protocol.InitializeParams) (*protocol.InitializeResult, error) {
	editor, err := describeEditor(params)
	if err != nil {
		return nil, err
	}
	s.editor = editor
	s.stopAfter(int(orZero(params.ProcessID)))

	s.workspace.SetFolders(initialFolders(params))
	s.phase.Store(phaseRunning)
	return &protocol.InitializeResult{
		Capabilities: s.capabilities(),
		ServerInfo:   protocol.ServerInfo{Name: "synthls", Version: protocol.NewOptional(s.options.Version)},
	}, nil
}

//nolint:staticcheck // many clients send only the deprecated forms
func initialFolders(params *protocol.InitializeParams) []string {
	folders, _ := params.WorkspaceFolders.Get()
	if len(folders) == 0 && params.RootURI != nil {
		folders = []protocol.WorkspaceFolder{{URI: *params.RootURI}}
	}
	if path, _ := params.RootPath.Get(); len(folders) == 0 && filepath.IsAbs(path) {
		return []string{filepath.Clean(path)}
	}
	return folderPaths(folders)
}

func (s *server) Initialized(context.Context, *protocol.InitializedParams) error {
	s.background(s.watchFiles)
	s.closed.note()
	s.daemon(s.checkClosedFiles)
	s.daemon(s.pollDisk)
	s.background(s.openFolders)
	return nil
}

// openFolders reports each folder's readiness, and a broken configuration, before the user first saves.
func (s *server) openFolders() { s.byRoot(s.workspace.Snapshot().Folders()) }

func (s *server) DidChangeWorkspaceFolders(_ context.Context, params *protocol.DidChangeWorkspaceFoldersParams) error {
	removed := folderPaths(params.Event.Removed)
	kept := slices.DeleteFunc(slices.Clone(s.workspace.Snapshot().Folders()),
		func(folder string) bool { return slices.Contains(removed, folder) })
	// Removals come first, since a client renames a folder by removing and adding it in one event.
	s.workspace.SetFolders(append(kept, folderPaths(params.Event.Added)...))
	s.releaseRoots(removed...)
	s.reanalyseAll()
	s.background(s.openFolders)
	return nil
}

func folderPaths(folders []protocol.WorkspaceFolder) []string {
	var paths []string
	for _, folder := range folders {
		if folder.URI.IsFile() {
			paths = append(paths, pathOf(folder.URI))
		}
	}
	return paths
}

// Shutdown finishes what came before it, since the client may end the process as soon as it is answered. It does not
// wait for a long command, which exit then stops.
func (s *server) Shutdown(ctx context.Context) error {
	s.phase.Store(phaseShutDown)
	for _, r := range s.openRoots() {
		s.boundaryOf(r).Flush(ctx)
	}
	answered := make(chan struct{})
	go func() { s.requests.Wait(); close(answered) }()
	select {
	case <-answered:
	case <-time.After(shutdownPatience):
	}
	return nil
}

func (s *server) Exit(context.Context) error {
	s.stop()
	return nil
}
