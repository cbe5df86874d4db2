package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/synthls/synthls/internal/app"
	"github.com/synthls/synthls/internal/workspace"
)

// globals are the flags of every command.
type globals struct {
	cwd     string
	options app.Options
	// ctx is set once the command line has been accepted: any error before that is one of usage.
	ctx context.Context
}

func (g *globals) register(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringVar(&g.cwd, "cwd", "", "work in `DIR`, and take it as the workspace root")
	flags.StringVar(&g.options.DataDirectory, "data-dir", "", "keep reports, proposals and the ledger in `DIR`")
	flags.StringVar(&g.options.ConfigFile, "config", "", "read `FILE` after the user's and the workspace's configuration")
	flags.StringVar(&g.options.SessionID, "session-id", "", "use the session `ID` instead of \""+app.DefaultSession+"\"")
}

func (g *globals) start(cmd *cobra.Command) error {
	// Cobra would check these only after this hook.
	if err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups()); err != nil {
		return err
	}
	g.ctx, g.options.Index = cmd.Context(), commitIndex()
	for _, path := range []*string{&g.cwd, &g.options.DataDirectory, &g.options.ConfigFile} {
		if *path != "" {
			*path = app.FromCurrentFolder(*path)
		}
	}
	if g.cwd == "" {
		return nil
	}
	if err := os.Chdir(g.cwd); err != nil {
		return fmt.Errorf("--cwd: %w", err)
	}
	return nil
}

// snapshot returns a view of the files on disk.
func (g *globals) snapshot() *workspace.Snapshot {
	return (&workspace.Workspace{FixedRoot: g.cwd, Ceilings: g.options.Ceilings, Theory: g.options.Theory}).Snapshot()
}

// withApp runs use on the workspace of the spec or .modality file in hand; inHand is empty if there is none.
func (g *globals) withApp(inHand string, use func(*app.App) error) error {
	if inHand != "" {
		inHand = app.FromCurrentFolder(inHand)
	}
	a, err := app.Open(g.snapshot().Root(inHand), g.options)
	if err != nil {
		return err
	}
	for _, note := range a.Recover(g.ctx) {
		fmt.Fprintln(stderr, note)
	}
	err = use(a)
	if closeErr := a.Close(); closeErr != nil {
		fmt.Fprintln(stderr, closeErr)
		return cmp.Or[error](err, errFindings)
	}
	return err
}
