package main

import (
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/synthls/synthls/internal/app"
	"github.com/synthls/synthls/modality/reach"
)

func modelNextCommand(g *globals) *cobra.Command {
	var out printer
	return out.register(&cobra.Command{
		Use:   "next DIR",
		Short: "List what the next commit can do, and who can make it",
		Long: "List the edges that leave the contract's state, after its log and its pending commit. Each is open, and to whom, or\n" +
			"blocked, and by what. The exit status is 1 if that is unknown for one, or if the validator would refuse the contract.",
		Example: "  synthls model next .",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return g.withApp(args[0], func(a *app.App) error {
				report, err := a.NextMoves(cmd.Context(), g.snapshot(), args[0])
				if err != nil {
					return err
				}
				err = out.print(report, func(w io.Writer) { fmt.Fprint(w, report.Text()) })
				isUnknown := func(move reach.NextMove) bool { return move.Status == reach.MoveUnknown }
				if err == nil && (report.Unreached != "" || slices.ContainsFunc(report.Moves, isUnknown)) {
					return errFindings
				}
				return err
			})
		},
	})
}
