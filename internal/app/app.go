// Package app holds the use cases that the command line and the language server both offer. It joins the domains,
// which do not know each other, and decides little itself.
package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync/atomic"

	"github.com/synthls/synthls/contract"
	"github.com/synthls/synthls/contract/history"
	"github.com/synthls/synthls/internal/app/config"
	"github.com/synthls/synthls/internal/base/pathset"
)

// DefaultSession is the session of a workspace unless the user names another.
const DefaultSession = "default"

// Options are the user's choices that outrank configuration files. The paths are absolute; all may be empty.
type Options struct {
	DataDirectory string
	ConfigFile    string
	SessionID     string
	// KeepContract keeps the change contract in a ledger, unless the user's configuration chooses its mode.
	KeepContract bool
	// Index is the index file of the commit under way, when git has started this process for one.
	Index string
	// Untrusted keeps every command from starting a program that git's configuration names.
	Untrusted bool
	// Steps are the front end's names for what a user can do about the change contract.
	Steps contract.Steps
}

func (o Options) sources(root string) config.Sources {
	return config.Sources{Root: root, Name: root, PinnedFile: o.ConfigFile, DataDirectory: o.DataDirectory, KeepContract: o.KeepContract}
}

// App serves one workspace root, and is safe for concurrent use. Opening it only reads configuration: a store opens
// when a use case first needs it.
type App struct {
	// Root is the name that [RootOf] gives.
	Root      string
	SessionID string

	sources config.Sources
	config  atomic.Pointer[config.Config]

	aftercare aftercare
	stores    stores
}

// Open returns the app of the workspace at root.
func Open(root string, options Options) (*App, error) {
	resolved, err := RootOf(root, options)
	if err != nil {
		return nil, fmt.Errorf("open the workspace: %w", err)
	}
	a := &App{Root: resolved, SessionID: cmp.Or(options.SessionID, DefaultSession), sources: options.sources(resolved)}
	loaded, err := config.Load(a.sources)
	if err != nil {
		return nil, err
	}
	a.config.Store(&loaded)
	if name := history.Moves(a.recordsFolder()).Name(a.Root); name != a.Root {
		a.sources.Name = name
		moved, err := config.Load(a.sources)
		if err != nil {
			return nil, err
		}
		a.config.Store(&moved)
	}
	a.noteName()
	a.aftercare.index, a.aftercare.trusted, a.aftercare.steps = options.Index, !options.Untrusted, options.Steps
	if a.isNewWorktree() {
		a.sources.KeepContract = true
		a.config.Load().FileStore = true // Nothing else has seen it yet.
	}
	return a, nil
}

// Recover settles any write that a killed process left half done, and returns what to tell the user. A failure is
// one more note, since the commands that mend it must still run.
func (a *App) Recover(ctx context.Context) []string {
	notes, err := a.Writer().Recover(ctx)
	if err != nil {
		notes = append(notes, err.Error())
	}
	return notes
}

// Config returns the configuration in force.
func (a *App) Config() config.Config { return *a.config.Load() }

// Reload reads the configuration again. On an error the one in force stays. Moving the contract is an error,
// because its tickets would be left behind.
func (a *App) Reload() error {
	loaded, err := config.Load(a.sources)
	if err != nil {
		return err
	}
	active := a.Config()
	if loaded.StoreMode == active.StoreMode {
		loaded.FileStore = active.FileStore // A ledger that has appeared since is for the next start.
	}
	if loaded.FileStore != active.FileStore || loaded.ContractEnabled != active.ContractEnabled ||
		loaded.DataDirectory != active.DataDirectory {
		return errors.New("the change contract's mode and data directory cannot change while synthls is active; " +
			"restart it to use the new configuration")
	}
	a.config.Store(&loaded)
	return nil
}

// Relative returns the root-relative slash path of a file that need not exist, or false if it lies outside the root.
func (a *App) Relative(path string) (string, bool) {
	if !filepath.IsAbs(path) {
		return "", false
	}
	relative := pathset.Inside(a.Root, path)
	return relative, relative != ""
}

// Absolute is the inverse of Relative.
func (a *App) Absolute(relative string) string {
	return filepath.Join(a.Root, filepath.FromSlash(relative))
}

// Close releases the stores.
func (a *App) Close() error {
	a.noteName()
	return errors.Join(a.stores.close(), a.aftercare.close())
}

// FromCurrentFolder resolves a path that the user typed. If the current folder is gone, opening the path says so.
func FromCurrentFolder(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}
