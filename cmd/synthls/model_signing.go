package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/synthls/synthls/internal/app"
	"github.com/synthls/synthls/modality/signing"
)

func modelDiffCommand(g *globals) *cobra.Command {
	var out printer
	var base string
	cmd := out.register(&cobra.Command{
		Use:   "diff DIR",
		Short: "Say what the pending commit changes, and who must sign it",
		Long: "Compare a contract's folder with its commit log, or with --base: its keys, values and rules, and the commits that\n" +
			"it newly allows or forbids. An empty list is a proof. The exit status is 1 if something is unknown, or if the\n" +
			"validator would not accept the folder.",
		Example: "  synthls model diff .\n  synthls model diff . --base main",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if base == "" && cmd.Flags().Changed("base") {
				return usagef("--base is empty")
			}
			return g.withApp(args[0], func(a *app.App) error {
				diff, err := a.DiffModel(cmd.Context(), g.snapshot(), args[0], base)
				if err != nil {
					return err
				}
				err = out.print(diff, func(w io.Writer) { fmt.Fprint(w, diff) })
				if err == nil && (len(diff.Unknown) > 0 || diff.Refused != "") {
					return errFindings
				}
				return err
			})
		},
	})
	cmd.Flags().StringVar(&base, "base", "", "compare with `BASE`, a folder or a git ref, instead of the log")
	return cmd
}

func modelPowersCommand(g *globals) *cobra.Command {
	var out printer
	return out.register(&cobra.Command{
		Use:   "powers DIR",
		Short: "List each move, and the fewest signers who can make it",
		Long: "List each move of a contract with its amounts, the fewest signers who can make it with the next commit, and the\n" +
			"fewest who can in several. What could not be decided is listed as unknown, with the reason.",
		Example: "  synthls model powers .",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return g.withApp(args[0], func(a *app.App) error {
				report, err := a.ModelPowers(cmd.Context(), g.snapshot(), args[0])
				if err != nil {
					return err
				}
				return out.print(report, func(w io.Writer) {
					fmt.Fprint(w, signing.PowersText(report.Powers))
					if report.Note != "" {
						fmt.Fprintln(w, report.Note)
					}
				})
			})
		},
	})
}
