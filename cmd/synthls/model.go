package main

import (
	"cmp"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/synthls/synthls/internal/app"
	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/readout"
)

func modelCommand(g *globals) *cobra.Command {
	return group("model", "Check, test, repair, synthesize and draw Modality models",
		modelCheckCommand(g), modelTestCommand(g), modelNextCommand(g), modelMutateCommand(g), modelReachCommand(g),
		modelDiffCommand(g), modelPowersCommand(g), modelRepairCommand(g), modelSynthesizeCommand(g), modelMermaidCommand(g))
}

// reviewFlags are those that checking and synthesis share.
type reviewFlags struct {
	printer
	request    app.ReviewRequest
	sourceText string
}

func (f *reviewFlags) register(cmd *cobra.Command) *cobra.Command {
	flags := cmd.Flags()
	flags.StringArrayVarP(&f.request.Rules, "rule", "r", nil, "take the rules and formulas of `PATH`, a file or a folder; may be repeated")
	flags.StringVar(&f.request.SourceFile, "source-file", "", "preserve `FILE`, which the rules were written from, in the bundle")
	flags.StringVar(&f.sourceText, "source-text", "", "preserve `TEXT` in the bundle instead")
	flags.StringVar(&f.request.Bundle, "review-bundle", "", "write a Markdown review bundle to `FILE`")
	flags.StringVar(&f.request.Theory, "theory", "", theoryUsage)
	cmd.MarkFlagsMutuallyExclusive("source-file", "source-text")
	return f.printer.register(cmd)
}

const theoryUsage = "judge under the `auto|network|standard|opaque` theory instead of the configured one"

func checkTheoryFlag(name string) error {
	if _, err := check.ParseTheory(cmp.Or(name, "auto")); err != nil {
		return usagef("--theory: %v", err)
	}
	return nil
}

// run completes the request, has use carry it out, and prints the report.
func (f *reviewFlags) run(g *globals, inHand string, use func(*app.App) (*app.ModelReport, error)) (err error) {
	if err := checkTheoryFlag(f.request.Theory); err != nil {
		return err
	}
	if f.request.Bundle == "-" {
		return usagef("--review-bundle needs a file, as the bundle links to the others from there")
	}
	if f.cmd.Flags().Changed("source-text") {
		f.request.SourceText = &f.sourceText
	}
	f.request.Snapshot = g.snapshot()
	return g.withApp(inHand, func(a *app.App) error {
		report, err := use(a)
		if report == nil {
			return err
		}
		printErr := f.print(report, func(w io.Writer) { printModelReport(w, f.cmd.ErrOrStderr(), report) })
		if err == nil {
			err = printErr
		}
		if err == nil && !report.Succeeded() {
			return errFindings
		}
		return err
	})
}

func modelCheckCommand(g *globals) *cobra.Command {
	var flags reviewFlags
	var at string
	cmd := flags.register(&cobra.Command{
		Use:   "check DIR|MODEL",
		Short: "Check a whole contract, or a model against rules",
		Long: "Check every rule of the contract in a folder on its models. Given a file, check each of its models against\n" +
			"every rule and formula of that file and of each --rule.\n" +
			"The exit status is 0 only if there is a rule, every rule holds, the validator would accept the files, and every test passes.",
		Example: "  synthls model check .\n" +
			"  synthls model check model/expenses.modality --rule rules/expenses.modality\n" +
			"  synthls model check model/expenses.modality --rule rules/expenses.modality \\\n" +
			"    --source-file source/expenses.txt --review-bundle review/expenses.md",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return flags.run(g, args[0], func(a *app.App) (*app.ModelReport, error) {
				return a.CheckModel(cmd.Context(), flags.request, args[0], at)
			})
		},
	})
	cmd.Flags().StringVar(&at, "at", "", "give the verdicts for `STATE` instead of where each rule binds")
	return cmd
}

func modelMermaidCommand(g *globals) *cobra.Command {
	var out printer
	return out.register(&cobra.Command{
		Use:     "mermaid MODEL",
		Short:   "Print a Mermaid diagram of each model of a file",
		Example: "  synthls model mermaid model/expenses.modality",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			diagrams, err := app.DrawModel(g.snapshot(), args[0])
			if err != nil {
				return err
			}
			for _, diagram := range diagrams {
				if diagram.Warning != "" {
					fmt.Fprintln(stderr, "warning:", diagram.Warning)
				}
			}
			return out.print(map[string]any{"diagrams": diagrams}, func(w io.Writer) {
				if len(diagrams) == 1 {
					fmt.Fprint(w, diagrams[0].Mermaid)
					return
				}
				for _, diagram := range diagrams {
					fmt.Fprintf(w, "%%%% model %s\n%s\n", diagram.Model, diagram.Mermaid)
				}
			})
		},
	})
}

func printModelReport(w, aside io.Writer, report *app.ModelReport) {
	switch {
	case report.Witness != "" && report.WitnessPath == "":
		printVerbatim(w, report.Witness)
		w = aside // so that the output can be redirected into a model file
		fallthrough
	case report.Search != nil:
		fmt.Fprintln(w, report.Summary)
		for _, unmet := range report.Search.Unmet {
			fmt.Fprintln(w, "Note:", unmet)
		}
	default:
		if report.Sketch != "" {
			fmt.Fprintln(w, report.Sketch)
		}
		for _, result := range report.Results {
			printModelResult(w, result)
		}
		for _, finding := range report.Findings {
			fmt.Fprintln(w, finding)
		}
		fmt.Fprintln(w, report.Summary)
	}
	for _, line := range report.Announcements() {
		fmt.Fprintln(w, line)
	}
	if report.Write != nil {
		for _, note := range report.Write.Notes() {
			fmt.Fprintln(aside, note)
		}
	}
}

func printModelResult(w io.Writer, result app.ModelResult) {
	fmt.Fprintf(w, "%s: %s %s on model %s\n", result.Place, result.Rule, readout.Verdict(result.Verdict), result.Model)
	if result.Message != "" && result.Verdict != check.HoldsAfterFirstCommit { // that is where rules usually bind
		fmt.Fprintf(w, "    %s\n", result.Message)
	}
	if result.Note != "" {
		fmt.Fprintf(w, "    %s\n", result.Note)
	}
	shown := 0
	for index, step := range result.Trace {
		if skipped := step.Step - shown - 1; skipped > 0 {
			fmt.Fprintf(w, "    (%s left out)\n", english.Count(skipped, "step"))
		}
		shown = step.Step
		loop := ""
		if result.Loop != nil && index == *result.Loop {
			loop = "  (the loop starts here)"
		}
		fmt.Fprintf(w, "    %s: %s%s\n", step.Place, step.Edge, loop)
	}
}
