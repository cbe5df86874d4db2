package app

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/synthls/synthls/contract"
	"github.com/synthls/synthls/contract/history"
	"github.com/synthls/synthls/contract/hook"
	"github.com/synthls/synthls/contract/ledger"
	"github.com/synthls/synthls/internal/app/config"
	"github.com/synthls/synthls/internal/base/git"
	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/internal/base/tree"
	"github.com/synthls/synthls/internal/ide/modality"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/internal/write/saves"
)

// ErrContractDisabled is the answer of every contract command but status when there is no owner.
var ErrContractDisabled = errors.New(contract.ErrNoContract.Error() +
	": change_contract_enabled is false, so writes are unguarded")

// aftercare holds the app's contract owners, one for each session that it has touched.
type aftercare struct {
	index   string
	trusted bool
	steps   contract.Steps
	git     atomic.Pointer[gitStatus] // when the hooks were last looked at

	mu     sync.Mutex
	owners map[string]*contract.Owner
}

func (c *aftercare) close() (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, owner := range c.owners {
		err = errors.Join(err, owner.Close())
	}
	return err
}

// Contract returns the owner of the session's change contract, or ErrContractDisabled.
func (a *App) Contract() (*contract.Owner, error) { return a.sessionOwner(a.SessionID) }

// Gate returns what admits the session's mutations. With the contract disabled it admits them all, unguarded.
func (a *App) Gate() contract.Gate { return a.SessionGate(a.SessionID) }

// SessionGate is Gate for a named session.
func (a *App) SessionGate(session string) contract.Gate {
	gate := contract.Gate{Root: a.Root, Exclude: a.excluded()}
	if owner, err := a.sessionOwner(session); err == nil {
		gate.Store = owner
	}
	return gate
}

// NewSaveBoundary returns the save boundary for one editor connection. With servedOnly, that editor reserves only the
// files that synthls serves, unless the root has a .synthls.toml.
func (a *App) NewSaveBoundary(servedOnly bool, answerWithin time.Duration) *saves.Boundary {
	owner, _ := a.Contract() // without one, every save is admitted unguarded
	return saves.New(saves.Options{
		Owner:        owner,
		Tree:         tree.Tree{Root: a.Root, Exclude: a.excluded()},
		Name:         a.Relative,
		AnswerWithin: answerWithin,
		Guards:       func(name string) bool { return !servedOnly || a.Config().HasWorkspaceFile || a.mayBeServed(name) },
	})
}

// mayBeServed also holds for what is gone and had no extension, which may have been a folder of served files.
func (a *App) mayBeServed(name string) bool {
	switch path := a.Absolute(name); strings.ToLower(filepath.Ext(name)) {
	case ".modality":
		return true
	case ".json":
		return strings.HasSuffix(name, ".synth.json") || a.isSpecByContent(name)
	case ".txt":
		return len(modality.LayoutOf(a.savedFiles(), path).RulesOf(path)) > 0
	case "":
		return !a.savedFiles().Exists(path)
	}
	return false
}

// SessionUsed reports whether the change contract has any record of a session. The default one always exists.
func (a *App) SessionUsed(session string) (bool, error) {
	owner, err := a.sessionOwner(session)
	if session == DefaultSession || err != nil {
		return session == DefaultSession, nil
	}
	if _, err := owner.Obligations(); err != nil && !errors.Is(err, contract.ErrNoContract) {
		return false, err
	}
	return owner.Status().GenerationID != "", nil
}

func (a *App) sessionOwner(session string) (*contract.Owner, error) {
	config := a.Config()
	if !config.ContractEnabled {
		return nil, ErrContractDisabled
	}
	c := &a.aftercare
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.owners == nil {
		c.owners = map[string]*contract.Owner{}
	}
	if c.owners[session] == nil {
		if config.FileStore {
			c.owners[session] = a.newFileOwner(session)
		} else {
			c.owners[session] = contract.NewMemoryOwner(a.ownerOptions(session))
		}
	}
	return c.owners[session], nil
}

func (a *App) ownerOptions(session string) contract.Options {
	return contract.Options{
		Root: a.Root, Name: a.sources.Name, Session: session, Exclude: a.excluded(), Surfaces: a.surfaces, Scope: a.scope,
		Trusted: a.aftercare.trusted, Steps: a.aftercare.steps,
	}
}

func (a *App) newFileOwner(session string) *contract.Owner {
	options := a.ownerOptions(session)
	options.Records = a.recordsFolder()
	return contract.NewFileOwner(a.Config().DataDirectory, options)
}

// recordsFolder is for what all worktrees of a repository share, though by default each has a data directory of its own.
func (a *App) recordsFolder() string {
	data := a.Config().DataDirectory
	if data == config.DefaultDataDirectory(a.sources.Name) {
		data = filepath.Dir(data)
	}
	return filepath.Join(data, history.FolderName)
}

// repository returns nil outside a repository that git will use, and with the contract disabled.
func (a *App) repository(ctx context.Context) *history.Repository {
	owner, err := a.Contract()
	if err != nil {
		return nil
	}
	repository, _ := owner.Repository(ctx)
	return repository
}

// isNewWorktree reports whether the workspace is to have a ledger because another worktree of its repository was set up.
func (a *App) isNewWorktree() bool {
	top, _ := git.Top(a.Root)
	if config := a.Config(); config.FileStore || config.StoreMode != "" || top == "" {
		return false
	}
	if info, err := os.Lstat(filepath.Join(top, ".git")); err != nil || info.IsDir() { // which spares most commands a process
		return false
	}
	finder := history.Finder{Files: tree.Tree{Root: a.Root}, Session: a.SessionID, Folder: a.recordsFolder()}
	repository, _ := finder.Open(context.Background())
	return repository != nil && repository.IsNewWorktree()
}

// noteConfig keeps the workspace's configuration for the branches that lack one.
func (a *App) noteConfig(ctx context.Context) {
	if config := a.Config(); config.HasWorkspaceFile && config.FileStore {
		if repository := a.repository(ctx); repository != nil {
			_ = repository.SawConfig(config.WorkspaceText()) // An earlier one will do.
		}
	}
}

// FollowUpdate leaves the repository what its hooks and other branches need of this process: the configuration, and where
// this program is if an update has moved it.
func (a *App) FollowUpdate(ctx context.Context) {
	a.noteConfig(ctx)
	if repository := a.repository(ctx); repository != nil && repository.Started() && a.aftercare.trusted {
		_ = hook.Follow(ctx, repository.Top) // The hook says so if it finds no program.
	}
}

// scope says which files are compared with the disk. A root that nothing marks may be a whole home, too large to list.
func (a *App) scope() contract.Scope {
	config := a.Config()
	// The disk is asked too, so that the comparison which sees a pull also sees the configuration that it brought.
	switch _, inRepository := git.Top(a.Root); {
	case config.HasWorkspaceFile || tree.Tree{Root: a.Root}.HasFile(workspace.ConfigName):
		return contract.AllFiles
	case inRepository || len(config.Surfaces) > 0:
		return contract.SurfaceFiles
	}
	return contract.RecordedFiles
}

// excluded returns the folders whose files are never workspace changes. The ledger's own are named too, for a data
// directory that is the root itself.
func (a *App) excluded() []string {
	data := pathset.Real(a.Config().DataDirectory)
	return []string{data, ledger.Folder(data), filepath.Join(data, history.FolderName)}
}
