package main

import (
	"cmp"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/synthls/synthls/internal/app"
)

func initCommand(g *globals) *cobra.Command {
	var out printer
	var hook, removeHook bool
	command := &cobra.Command{
		Use:   "init",
		Short: "Prepare a workspace for reviews, validations and the gate",
		Long: "Write a .synthls.toml with surfaces for the languages that are found, start a change contract, and approve\n" +
			"the configured commands for the gate. Nothing that is owed is cleared.\n" +
			"With --hook, the exit status is 1 if commits, merges or pushes are still not gated.",
		Example: "  synthls init --hook",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			g.options.KeepContract = true
			return g.withApp("", func(a *app.App) error {
				if removeHook {
					done, err := a.RemoveHooks(cmd.Context())
					return printSteps(out, done, done.Steps, done.Removed, err)
				}
				done, err := a.Init(cmd.Context(), hook)
				return printSteps(out, done, done.Steps, done.AllHooks || !hook, err)
			})
		},
	}
	command.Flags().BoolVar(&hook, "hook", false, "install the hooks that run the gate before a commit, a merge and a push")
	command.Flags().BoolVar(&removeHook, "remove-hook", false, "remove those hooks, and do nothing else")
	command.MarkFlagsMutuallyExclusive("hook", "remove-hook")
	return out.register(command)
}

// printSteps shows what was done, even if an error cut it short.
func printSteps(out printer, done any, steps []string, complete bool, err error) error {
	if len(steps) == 0 {
		return err
	}
	err = cmp.Or(err, out.print(done, func(w io.Writer) {
		for _, step := range steps {
			fmt.Fprintln(w, step)
		}
	}))
	if err == nil && !complete {
		return errFindings
	}
	return err
}
