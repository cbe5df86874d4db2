package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/synthls/synthls/internal/app"
	"github.com/synthls/synthls/internal/base/english"
)

func modelTestCommand(g *globals) *cobra.Command {
	var out printer
	return out.register(&cobra.Command{
		Use:   "test PATH...",
		Short: "Run a contract's tests",
		Long: "Run the test blocks and the *.test.json files among the paths. Folders are walked.\n" +
			"The exit status is 1 if a test does not pass, or if there is none.",
		Example: "  synthls model test .",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			report, err := app.TestModels(cmd.Context(), g.snapshot(), paths)
			if err == nil {
				err = out.print(report, func(w io.Writer) { printTests(w, report) })
			}
			if err == nil && !report.Passed() {
				return errFindings
			}
			return err
		},
	})
}

func printTests(w io.Writer, report app.TestReport) {
	passed := 0
	for _, test := range report.Tests {
		if test.Passed {
			passed++
			fmt.Fprintf(w, "%s: %s passes\n", test.File, test.ID)
		}
		for _, failure := range test.Failures {
			fmt.Fprintln(w, failure)
		}
	}
	fmt.Fprintf(w, "%d of %s passed.\n", passed, english.Count(len(report.Tests), "test"))
}

func modelMutateCommand(g *globals) *cobra.Command {
	var out printer
	var request app.MutateRequest
	cmd := out.register(&cobra.Command{
		Use:   "mutate DIR",
		Short: "List the changes to rules and labels that no test notices",
		Long: "Delete or weaken each rule, each part of a rule and each label of the model in turn, and list the changes with which\n" +
			"the contract would still pass. No rule or model is changed on disk. The exit status is 1 if a change is left without a test.",
		Example: "  synthls model mutate .\n  synthls model mutate . --write",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Path, request.Snapshot = args[0], g.snapshot()
			return g.withApp(args[0], func(a *app.App) error {
				report, err := a.Mutate(cmd.Context(), request)
				if report != nil {
					err = errors.Join(err, out.print(report, func(w io.Writer) { printMutants(cmd, w, report) }))
				}
				if err == nil && !report.Covered() {
					return errFindings
				}
				return err
			})
		},
	})
	cmd.Flags().BoolVarP(&request.Write, "write", "w", false, "add the missing tests to tests/mutants.test.json")
	cmd.Flags().StringVar(&request.SaveTest, "save-test", "", "add them to `FILE` instead, which need not exist")
	return cmd
}

func printMutants(cmd *cobra.Command, w io.Writer, report *app.MutateReport) {
	fmt.Fprint(w, report.Text())
	if report.Write != nil {
		printNotes(cmd, *report.Write)
	} else if report.TestFile != "" {
		fmt.Fprintf(w, "--write adds %s that would notice them.\n", english.Count(len(report.MissingTests()), "test"))
	}
}
