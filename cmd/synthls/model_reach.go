package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/synthls/synthls/internal/app"
	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/modality/reach"
)

func modelReachCommand(g *globals) *cobra.Command {
	var out printer
	var request app.ReachRequest
	cmd := out.register(&cobra.Command{
		Use:   "reach DIR --goal LABELS",
		Short: "Find the commits with which some signers get something done, or prove that there are none",
		Long: "Search for commits that the contract accepts, the last of which meets the goal. The signers may make new keys, and\n" +
			"post values, models and rules. The result is reachable, with those commits; impossible, which is proved for runs\n" +
			"of any length; or unknown, for which the exit status is 1.",
		Example: "  synthls model reach . --signers /members/alice.id --goal +SEND\n" +
			"  synthls model reach . --goal '+modifies(/members)' --save-test tests/stranger.test.json",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if request.Depth < 1 {
				return usagef("--depth must be at least 1")
			}
			for i, path := range request.Signers {
				request.Signers[i] = strings.TrimSpace(path)
			}
			request.Path, request.Snapshot = args[0], g.snapshot()
			return g.withApp(args[0], func(a *app.App) error {
				report, err := a.Reach(cmd.Context(), request)
				if errors.As(err, new(app.GoalError)) {
					return usagef("%v", err)
				}
				if report != nil {
					err = errors.Join(err, out.print(report, func(w io.Writer) { printReach(w, report, request.SaveTest) }))
				}
				if err == nil && report.Result == reach.Unknown {
					return errFindings
				}
				return err
			})
		},
	})
	flags := cmd.Flags()
	flags.StringSliceVar(&request.Signers, "signers", nil, "sign with the keys at these `PATHS`, separated by commas; without them the signer is a stranger")
	flags.StringVar(&request.Goal, "goal", "", "the `LABELS` that one accepted commit must meet")
	flags.IntVar(&request.Depth, "depth", reach.DefaultDepth, "look for runs of at most `N` commits")
	flags.StringVar(&request.SaveTest, "save-test", "", "add the run to the tests in `FILE`, which need not exist")
	_ = cmd.MarkFlagRequired("goal") // the flag exists
	return cmd
}

func printReach(w io.Writer, report *app.ReachReport, saveTest string) {
	switch report.Result {
	case reach.Reachable:
		fmt.Fprintf(w, "reachable in %s:\n", english.Count(len(report.Steps), "commit"))
		table := tabwriter.NewWriter(w, 0, 0, 4, ' ', 0)
		for i, step := range report.Steps {
			fmt.Fprintf(table, "%3d  %s\t%s\n", i+1, step.Does, step.Signers)
		}
		_ = table.Flush() // the printer reports a failed write
	case reach.Impossible:
		fmt.Fprintln(w, "impossible: no run of any length does it")
	case reach.Unknown:
		fmt.Fprintln(w, "unknown:", report.Reason)
	}
	if report.Note != "" {
		fmt.Fprintln(w, report.Note)
	}
	switch {
	case report.Write != nil && report.Write.Staged == "":
		fmt.Fprintln(w, "Test written to", saveTest)
	case saveTest != "" && report.Result != reach.Reachable:
		fmt.Fprintln(w, "No test was written, as there is no run.")
	}
	if report.Write != nil {
		for _, note := range report.Write.Notes() {
			fmt.Fprintln(w, note)
		}
	}
}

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
