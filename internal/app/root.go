package app

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/synthls/synthls/contract/history"
	"github.com/synthls/synthls/contract/ledger"
	"github.com/synthls/synthls/internal/app/config"
	"github.com/synthls/synthls/internal/base/disk"
	"github.com/synthls/synthls/internal/write"
	"github.com/synthls/synthls/synth/proposal"
)

// RootOf returns the one path of the workspace in a folder, so that every way to it shares one ledger and one store.
// Links are resolved, and case and accents are as on the disk.
func RootOf(folder string, options Options) (string, error) {
	resolved, err := filepath.EvalSymlinks(folder)
	if err != nil {
		return "", err
	}
	// Earlier releases filed a workspace's data under whichever spelling they were given.
	if listed := disk.Spelling(resolved); listed != resolved && !hasRecords(resolved, options) {
		return listed, nil
	}
	return resolved, nil
}

// hasRecords reports whether anything is stored under this very spelling of a root.
func hasRecords(root string, options Options) bool {
	loaded, err := config.Load(options.sources(root))
	data := loaded.DataDirectory
	if usual := config.DefaultDataDirectory(root); err != nil || data == usual {
		_, err := os.Stat(usual)
		return err == nil
	}
	for _, session := range []string{cmp.Or(options.SessionID, DefaultSession), DefaultSession} {
		saved := ledger.New(data, root, session, "")
		step, _ := saved.Last() // A fault shows when the ledger is used.
		_ = saved.Close()
		if step != nil {
			return true
		}
	}
	ctx := context.Background()
	return proposal.HasRecords(ctx, data, root) || write.New(write.Options{Root: root, DataDirectory: data}).HasRecords(ctx)
}

// noteName lets a workspace that has stored something find it after a move.
func (a *App) noteName() {
	if data := a.Config().DataDirectory; ledger.Exists(data) || proposal.Exists(data) || a.Writer().HasJournal() {
		_ = history.Moves(a.recordsFolder()).Note(a.Root, a.sources.Name) // The next command tries again.
	}
}
