package app

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/synthls/synthls/contract"
	"github.com/synthls/synthls/contract/gate"
	"github.com/synthls/synthls/contract/history"
	"github.com/synthls/synthls/contract/surface"
	"github.com/synthls/synthls/internal/base/git"
	"github.com/synthls/synthls/internal/base/gitfiles"
	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/internal/base/tree"
	"github.com/synthls/synthls/internal/workspace"
)

// A GateRequest says what the gate is to judge. The zero value is the disk.
type GateRequest struct {
	Staged bool
	Push   bool
	Tips   []gate.Tip // for Push
	// FirstOnly says that the pre-commit framework has named the first tip, and hidden any others.
	FirstOnly bool
	Run       *surface.RunOptions // nil runs nothing
	From      string              // the folder in which the listed commands are to work; the root if empty
}

// AskGate says whether a commit or a push may go ahead.
func (a *App) AskGate(ctx context.Context, request GateRequest) (gate.Result, error) {
	if !a.Config().ContractEnabled && (request.Staged || request.Push) {
		return gate.Result{}, fmt.Errorf("%w; turn it on again, or run `synthls init --remove-hook`", ErrContractDisabled)
	}
	a.noteConfig(ctx)
	return withJudge(a, func(j gate.Judge) (gate.Result, error) {
		j.Flags = a.contractFlags(a.wayFrom(request.From))
		switch {
		case request.Push:
			return j.Push(ctx, gate.Push{Tips: request.Tips, FirstOnly: request.FirstOnly && !a.gatesPushes(ctx)}, request.Run)
		case request.Staged:
			return j.Staged(ctx, request.Run)
		}
		return j.Disk(ctx)
	})
}

// gatesPushes reports whether a hook runs the gate with all the refs of a push.
func (a *App) gatesPushes(ctx context.Context) (gates bool) {
	if repository := a.repository(ctx); repository != nil {
		_, gates = a.hooks(repository).Gated(ctx)
	}
	return gates
}

func withJudge[T any](a *App, ask func(gate.Judge) (T, error)) (T, error) {
	return withOwner(a, func(o *contract.Owner) (T, error) { return ask(a.judge(o)) })
}

func (a *App) judge(owner *contract.Owner) gate.Judge {
	return gate.Judge{Owner: owner, Session: a.SessionID, DataDirectory: a.Config().DataDirectory, Index: a.aftercare.index, Surfaces: a.surfacesUnder}
}

// wayFrom returns what a command typed in a folder must pass as --cwd, or "." if it finds this root by itself.
func (a *App) wayFrom(folder string) string {
	if folder == "" {
		return "."
	}
	var there workspace.Workspace
	there.SetFolders([]string{pathset.Real(folder)})
	if root, _ := RootOf(there.Snapshot().Root(""), Options{DataDirectory: a.sources.DataDirectory, ConfigFile: a.sources.PinnedFile, SessionID: a.SessionID}); root == a.Root {
		return "."
	}
	return a.Root
}

// contractFlags lead a command to this very contract. cwd is the way to its root, or "." if the command finds that itself.
func (a *App) contractFlags(cwd string) (args []string) {
	add := func(flag, value, usual string) {
		if value != usual {
			args = append(args, flag, value)
		}
	}
	add("--cwd", cwd, ".")
	add("--data-dir", a.sources.DataDirectory, "")
	add("--config", a.sources.PinnedFile, "")
	add("--session-id", a.SessionID, DefaultSession)
	return args
}

// AskGateWithoutRoot is AskGate on a branch that lacks the workspace's folder. It passes what leaves that folder alone.
func AskGateWithoutRoot(ctx context.Context, root, index string, request GateRequest) (gate.Result, error) {
	top, found := git.Top(root)
	if !found {
		return gate.Result{}, fmt.Errorf("there is no folder %s", root)
	}
	inRoot := func(name string) bool { return workspace.Contains(root, filepath.Join(top, name)) }
	var names []string
	for _, tip := range request.Tips {
		entries, _ := gitfiles.Set{Dir: top, Tree: tip.Local}.List(ctx) // A tag of a blob has none.
		for _, entry := range entries {
			names = append(names, entry.Name)
		}
	}
	if !request.Push {
		repository := history.Repository{Disk: gitfiles.Disk{Tree: tree.Tree{Root: top}}, Checkout: git.Checkout{Top: top}}
		base, err := repository.Base(ctx)
		if err != nil {
			return gate.Result{}, err
		}
		changes, err := gitfiles.Set{Dir: top, Index: index}.Since(ctx, base.Head)
		if err != nil {
			return gate.Result{}, err
		}
		names = gitfiles.Names(changes)
	}
	if slices.ContainsFunc(names, inRoot) {
		return gate.Result{}, fmt.Errorf("the files of %s cannot be judged without that folder; restore it, or give git --no-verify", root)
	}
	return gate.Result{Passed: true, Owed: []gate.Blocker{}}, nil
}
