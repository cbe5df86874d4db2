package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/synthls/synthls/contract"
	"github.com/synthls/synthls/contract/history"
	"github.com/synthls/synthls/contract/hook"
	"github.com/synthls/synthls/contract/ledger"
	"github.com/synthls/synthls/internal/app/config"
	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/git"
	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/internal/base/shell"
	"github.com/synthls/synthls/internal/base/tree"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/internal/write"
)

// Initialized says what Init did.
type Initialized struct {
	Steps  []string `json:"steps"`  // a sentence each
	Config string   `json:"config"` // the path of .synthls.toml
	Hook   bool     `json:"hook"`   // git runs the gate before a commit; looked at only when a hook is asked for
	// AllHooks says that it does so before a merge and a push too.
	AllHooks bool `json:"all_hooks"`
}

func (i *Initialized) did(format string, args ...any) {
	i.Steps = append(i.Steps, fmt.Sprintf(format, args...))
}

// Init gives the workspace a configuration, a ledger and, if asked, git's hooks. It approves the configured commands. It
// overwrites nothing but an older hook of its own, and clears nothing that is owed.
func (a *App) Init(ctx context.Context, withHooks bool) (done Initialized, err error) {
	done = Initialized{Steps: []string{}, Config: a.Absolute(workspace.ConfigName)}
	owner, release, err := a.ledgerOwner()
	if err != nil {
		return done, err
	}
	defer release()
	repository, err := owner.Repository(ctx)
	if err != nil {
		return done, err
	}
	if withHooks && repository == nil {
		return done, fmt.Errorf("a hook needs a git repository, and %s is in none; run `git init` first", a.Root)
	}
	before := owner.Status()
	if !before.Ready {
		return done, errors.New(before.Message)
	}
	if repository != nil {
		if err := repository.Start(); err != nil {
			return done, err
		}
	}
	if err := owner.Init(ctx); err != nil {
		return done, err
	}
	if err := a.initConfig(ctx, owner, &done); err != nil {
		return done, err
	}
	a.describeLedger(before.Active, repository != nil, &done)
	if repository != nil {
		if err := a.initRepository(ctx, owner, repository, withHooks, &done); err != nil {
			return done, err
		}
	}
	result, err := a.judge(owner).Disk(ctx)
	if err == nil && !result.Passed {
		done.did("Still to settle: %s, which the gate lists.", english.Count(len(result.Owed), "thing"))
	}
	return done, err
}

// ledgerOwner returns an owner of the session's ledger, even if this process keeps its own contract in memory.
func (a *App) ledgerOwner() (owner *contract.Owner, release func(), err error) {
	switch config := a.Config(); {
	case config.StoreMode == "memory":
		return nil, nil, errors.New(`your configuration has change_contract_store_mode = "memory", so no ledger would be used; remove that line first`)
	case config.ContractEnabled && !config.FileStore:
		owner = a.newFileOwner(a.SessionID)
		return owner, func() { _ = owner.Close() }, nil
	}
	owner, err = a.Contract()
	return owner, func() {}, err
}

func (a *App) initConfig(ctx context.Context, owner *contract.Owner, done *Initialized) error {
	if _, err := os.Lstat(done.Config); err == nil {
		done.did("Kept %s as it is.", workspace.ConfigName)
		return nil
	}
	text, account, err := a.proposeConfig(ctx)
	if err != nil {
		return err
	}
	// The file is owed no review, so it takes no ticket, is not staged, and gets no checkpoint.
	writer := a.Writer()
	writer.Staging, writer.AutoCheckpoint, writer.Ripple = false, false, nil
	file := write.File{Path: workspace.ConfigName, Content: text, New: true}
	if _, err := writer.Write(ctx, write.Request{Source: "initialisation", Files: []write.File{file}, Unguarded: true}); err != nil {
		return err
	}
	done.did("Wrote %s%s", workspace.ConfigName, account)
	return errors.Join(owner.Adopt(ctx, workspace.ConfigName), a.Reload())
}

// proposeConfig returns a text for .synthls.toml, and the end of a sentence about it.
func (a *App) proposeConfig(ctx context.Context) (text, account string, err error) {
	if text, kept := a.lastConfig(ctx); kept {
		return text, ", as it was last seen on another branch.", nil
	}
	files, err := tree.Tree{Root: a.Root, Exclude: a.excluded()}.Files(ctx)
	if err != nil {
		return "", "", err
	}
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = file.Name
	}
	slices.Sort(names)
	// The user's own surfaces would be replaced by those of the same ID.
	surfaces := slices.DeleteFunc(config.Detect(a.Root, names), func(found config.Surface) bool {
		return slices.ContainsFunc(a.Config().Surfaces, func(s config.Surface) bool { return s.ID == found.ID })
	})
	if len(surfaces) == 0 {
		return config.Render(nil), ". No language that synthls knows was found, so add a surface with your own commands.", nil
	}
	var ids []string
	for _, surface := range surfaces {
		ids = append(ids, surface.ID)
	}
	return config.Render(surfaces), ", with surfaces for " + english.And(ids) + "; check that their commands are the ones you use.", nil
}

func (a *App) describeLedger(existed, inRepository bool, done *Initialized) {
	switch folder := ledger.Folder(a.Config().DataDirectory); {
	case existed:
		done.did("Kept the contract in %s.", folder)
	case inRepository:
		done.did("Started the contract in %s, with the last commit for its baseline.", folder)
	default:
		done.did("Started the contract in %s, with the files as they stand for its baseline.", folder)
	}
	if !a.Config().FileStore {
		done.did("This server keeps its own contract in memory; restart it to use that one.")
	}
}

func (a *App) initRepository(ctx context.Context, owner *contract.Owner, repository *history.Repository, withHooks bool, done *Initialized) error {
	approved, err := repository.Approve(a.surfaces())
	if err = errors.Join(err, repository.SawConfig(a.Config().WorkspaceText()), hook.Remember(ctx, repository.Top)); err != nil {
		return err
	}
	if len(approved) > 0 {
		var shown []string
		for _, command := range approved {
			shown = append(shown, shell.Brief(command))
		}
		done.did("The gate may now run %s.", english.And(shown))
	}
	if !withHooks {
		return nil
	}
	installed, err := a.hooks(repository).Install(ctx)
	done.Hook, done.AllHooks = installed.Gated, err == nil && len(installed.Missing) == 0
	done.Steps = slices.Concat(installed.Missing, done.Steps, installed.Steps) // What is missing must be read first.
	for _, path := range installed.Written {
		if name, inRoot := a.Relative(path); inRoot && !strings.HasPrefix(name, ".git/") {
			err = errors.Join(err, owner.Adopt(ctx, name))
		}
	}
	a.lookAtHooks(ctx)
	return err
}

// Unhooked says what RemoveHooks did.
type Unhooked struct {
	Steps   []string `json:"steps"`   // a sentence each
	Removed bool     `json:"removed"` // git no longer runs the gate
}

// RemoveHooks turns the gate off, and keeps the contract. It works with the contract disabled too.
func (a *App) RemoveHooks(ctx context.Context) (done Unhooked, err error) {
	checkout, err := git.Open(ctx, a.Root)
	if checkout == nil {
		return done, cmp.Or(err, fmt.Errorf("%s is in no git repository, so it has no hooks", a.Root))
	}
	done.Steps, done.Removed, err = a.hooks(&history.Repository{Checkout: *checkout}).Remove(ctx)
	if done.Removed {
		done.Steps = append(done.Steps, "Commits and pushes are not gated. `synthls init --hook` installs the hooks again.")
	}
	return done, err
}

func (a *App) hooks(repository *history.Repository) hook.Hooks {
	return hook.Hooks{Top: repository.Top, Flags: a.contractFlags(pathset.Inside(repository.Top, a.Root))} // Hooks run at the top.
}
