package modality

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/tree"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/modality/analysis"
	"github.com/synthls/synthls/modality/history"
)

// records are the log and the state/ folder of a contract as they were last read.
type records struct {
	turn chan struct{}

	head       string
	logChanges int64
	log        *analysis.Log
	stateFiles []analysis.StateFile
	state      *analysis.State
}

type recordsKey string

// take waits for a turn, and reports whether it came before ctx ended.
func take(ctx context.Context, turn chan struct{}) bool {
	if ctx.Err() != nil { // select would choose at random
		return false
	}
	select {
	case turn <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

// Records returns the log and the state/ folder of a contract. Each is nil if there is none, and the same value for as
// long as its files stay the same, so typing verifies no signature again.
func Records(ctx context.Context, snapshot *workspace.Snapshot, folder *workspace.Contract) (*analysis.Log, *analysis.State, error) {
	if folder.Folder == "" {
		return nil, nil, nil
	}
	changes := snapshot.LogChanges(folder)
	read := func(name string) (string, error) {
		return workspace.ReadFile(filepath.Join(folder.Folder, workspace.LogFolder, filepath.FromSlash(name)))
	}
	head, err := read("HEAD")
	hasLog := strings.TrimSpace(head) != "" || err != nil && !errors.Is(err, fs.ErrNotExist) || hasCommits(folder)
	if !hasLog && folder.StateFolder() == "" {
		return nil, nil, nil
	}
	kept := workspace.Remember(snapshot, recordsKey(folder.Folder), func() *records { return &records{turn: make(chan struct{}, 1)} })
	if !take(ctx, kept.turn) {
		return nil, nil, ctx.Err()
	}
	defer func() { <-kept.turn }()
	if !hasLog {
		kept.log = nil
	} else if kept.log == nil || kept.head != head || kept.logChanges != changes {
		// Typing would otherwise keep a long log from ever being read to its end.
		kept.log, kept.head, kept.logChanges = analysis.NewLog(history.ReadLog(context.WithoutCancel(ctx), read)), head, changes
	}
	if files := stateFiles(snapshot, folder); folder.StateFolder() == "" {
		kept.state = nil
	} else if kept.state == nil || !slices.Equal(files, kept.stateFiles) {
		kept.state, kept.stateFiles = analysis.NewState(files), files
	}
	return kept.log, kept.state, nil
}

// hasCommits tells a log that has lost its head from one that has not begun.
func hasCommits(folder *workspace.Contract) bool {
	commits, err := os.ReadDir(filepath.Join(folder.Folder, workspace.LogFolder, "commits"))
	return len(commits) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist)
}

func stateFiles(snapshot *workspace.Snapshot, folder *workspace.Contract) (files []analysis.StateFile) {
	paths, _ := snapshot.StateFiles(folder)
	for _, path := range paths {
		file := analysis.StateFile{Path: filepath.ToSlash(strings.TrimPrefix(path, folder.StateFolder()+string(filepath.Separator)))}
		content, err := snapshot.File(path)
		if file.Err = err; err == nil {
			file.Text = content.Text
		}
		files = append(files, file)
	}
	return files
}

// FindStrays returns the files of a contract that `modal commit --all` would post, and that are neither rules nor data.
func (c *Contract) FindStrays() (strays []analysis.Stray) {
	for _, path := range c.snapshot.Strays(c.Folder) {
		strays = append(strays, analysis.Stray{Name: c.Folder.Name(path), Scratch: tree.IsScratch(path)})
	}
	return strays
}
