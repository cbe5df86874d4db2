package lsp

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"go.lsp.dev/protocol"

	"github.com/synthls/synthls/internal/ide"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/internal/write/saves"
)

func (s *server) watchFiles() {
	if !s.editor.watchesFiles {
		return
	}
	options, err := protocol.Marshal(&protocol.DidChangeWatchedFilesRegistrationOptions{
		Watchers: []protocol.FileSystemWatcher{{GlobPattern: protocol.Pattern("**/*")}},
	})
	if err == nil {
		err = s.client.RegisterCapability(s.lifetime, &protocol.RegistrationParams{Registrations: []protocol.Registration{
			{ID: "synthls/files", Method: protocol.MethodWorkspaceDidChangeWatchedFiles, RegisterOptions: options},
		}})
	}
	if err != nil {
		s.logf("changes made outside the editor will be seen late: %v", err)
	}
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

// The pause between two looks at the disk grows with the number of files, so that an idle server stays idle.
const (
	shortestPollPause = 500 * time.Millisecond
	pollPausePerFile  = 5 * time.Millisecond
	longestPollPause  = 10 * time.Second
)

// pollDisk finds the changes to what the client is shown that it does not report. Many clients report none, and the
// watchers of the others leave out some folders.
func (s *server) pollDisk() {
	for pause := shortestPollPause; ; {
		select {
		case <-s.lifetime.Done():
			return
		case <-time.After(pause):
		}
		changed, looked := workspace.Poll(slices.Concat(s.analyses.reads(), s.pictures.reads(), orZero(s.closed.reads.Load())))
		if changed != nil {
			s.diskChanged(changed...)
		}
		pause = min(shortestPollPause+time.Duration(looked)*pollPausePerFile, longestPollPause)
	}
}

// diskChanged refreshes whatever depends on files or folders that were written, created or deleted.
func (s *server) diskChanged(paths ...string) {
	var changes []ide.Change
	for _, path := range paths {
		changes = append(changes, ide.Change{Path: path, OnDisk: true})
		s.workspace.DiskChanged(path)
		if filepath.Base(path) == workspace.ConfigName {
			s.reloadConfiguration(s.openRoots()...)
			s.reanalyseAll() // the file also marks a root
		}
	}
	s.reanalyse(changes...)
}
