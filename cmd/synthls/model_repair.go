package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/synthls/synthls/internal/app"
	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/modality/analysis"
)

func modelRepairCommand(g *globals) *cobra.Command {
	var out printer
	var request app.RepairRequest
	cmd := out.register(&cobra.Command{
		Use:   "repair DIR|MODEL",
		Short: "Add the labels that make every rule hold",
		Long: "Print a diff that adds labels to a model so that every rule holds, and say what each rules out. It forbids what an\n" +
			"edge is not for before it asks for another signer.\n" +
			"If no labels suffice, the exit status is 1 and the message names the rules and edges in conflict.\n" +
			"It is also 1 if the contract would still not pass, as when a test fails.",
		Example: "  synthls model repair .\n  synthls model repair model/expenses.modality --rule rules/expenses.modality -w",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := checkTheoryFlag(request.Theory); err != nil {
				return err
			}
			request.Path, request.Snapshot = args[0], g.snapshot()
			return g.withApp(args[0], func(a *app.App) error {
				report, err := a.RepairModel(cmd.Context(), request)
				if err != nil {
					return err
				}
				err = out.print(report, func(w io.Writer) { printModelRepair(cmd, w, report) })
				if err == nil && report.Outcome != analysis.Passed {
					return errFindings
				}
				return err
			})
		},
	})
	cmd.Flags().StringArrayVar(&request.Rules, "rule", nil, "meet the rules of `PATH` instead of the contract's; may be repeated")
	cmd.Flags().StringVar(&request.Theory, "theory", "", theoryUsage)
	cmd.Flags().BoolVarP(&request.Write, "write", "w", false, "change the model instead of printing a diff")
	return cmd
}

// printModelRepair keeps stdout for the diff, so that it can be piped into git apply.
func printModelRepair(cmd *cobra.Command, w io.Writer, report *app.RepairReport) {
	aside := cmd.ErrOrStderr()
	defer printRemainingProblems(aside, report)
	if len(report.Added) == 0 {
		fmt.Fprintln(aside, "Every rule holds already.")
		return
	}
	for _, added := range report.Added {
		fmt.Fprintln(aside, added)
	}
	fmt.Fprintf(aside, "With %s added, every rule holds.\n", english.Count(len(report.Added), "label"))
	if !report.Minimal {
		fmt.Fprintln(aside, "Fewer might do: the search for them reached its limit.")
	}
	for _, warning := range report.Warnings {
		fmt.Fprintln(aside, warning)
	}
	if report.Write == nil {
		printVerbatim(w, report.Diff)
	} else {
		printWritten(cmd, *report.Write)
	}
}

func printRemainingProblems(w io.Writer, report *app.RepairReport) {
	if report.Outcome != analysis.Passed {
		fmt.Fprintln(w, "But the contract does not pass:")
	}
	for _, problem := range report.Problems {
		fmt.Fprintln(w, problem)
	}
}
