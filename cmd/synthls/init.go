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
	var hook bool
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
				done, err := a.Init(cmd.Context(), hook)
				if len(done.Steps) == 0 {
					return err
				}
				err = cmp.Or(err, out.print(done, func(w io.Writer) {
					for _, step := range done.Steps {
						fmt.Fprintln(w, step)
					}
				}))
				if err == nil && hook && !done.AllHooks {
					return errFindings
				}
				return err
			})
		},
	}
	command.Flags().BoolVar(&hook, "hook", false, "install the hooks that run the gate before a commit, a merge and a push")
	return out.register(command)
}
