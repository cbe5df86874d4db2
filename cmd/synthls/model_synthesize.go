package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/synthls/synthls/internal/app"
	"github.com/synthls/synthls/modality/witness"
)

type witnessFlags struct {
	reviewFlags
	witness                               app.WitnessRequest
	format, proposedRule, proposedFormula string
	permissive                            bool
	maxStates                             int
}

func modelSynthesizeCommand(g *globals) *cobra.Command {
	var f witnessFlags
	cmd := f.register(&cobra.Command{
		Use:   "synthesize --rule PATH",
		Short: "Find a model that satisfies rules",
		Long: "Find a witness: a model that satisfies the rules. For a contract's folder it allows all that the rules allow, and\n" +
			"for a file it is a smallest one. It is printed unless -o names a file.\n" +
			"If none is found, the exit status is 1, -o is left alone, and the bundle says why.",
		Example: "  synthls model synthesize --rule . --verify\n" +
			"  synthls model synthesize --rule rules/expenses.modality --source-file source/expenses.txt --verify \\\n" +
			"    --review-bundle review/witness.md -o witness.modality\n" +
			"  synthls model synthesize --existing-model model/default.modality --proposed-formula 'always([+REPOST] false)'",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := f.complete(); err != nil {
				return err
			}
			inHand := cmp.Or(f.witness.ExistingModel, append(f.request.Rules, ".")[0])
			return f.run(g, inHand, func(a *app.App) (*app.ModelReport, error) {
				f.witness.ReviewRequest = f.request
				return a.SynthesizeModel(cmd.Context(), f.witness)
			})
		},
	})
	flags := cmd.Flags()
	flags.StringVar(&f.witness.Formulas, "formulas", "", "take `FORMULAS`, separated by semicolons, instead of --rule")
	flags.StringVar(&f.witness.ExistingModel, "existing-model", "", "keep the model of `FILE` if it satisfies its rules and the proposed one")
	flags.StringVar(&f.proposedRule, "proposed-rule", "", "propose the rules of `FILE` for the existing model")
	flags.StringVar(&f.proposedFormula, "proposed-formula", "", "propose `FORMULA` for the existing model")
	flags.StringVarP(&f.witness.Output, "output", "o", "", "write the witness to `FILE`; - prints it")
	flags.StringVarP(&f.format, "format", "f", "modality", "write the witness as `modality|json`")
	flags.BoolVar(&f.witness.Verify, "verify", false, "have the model checker give its verdict on the witness")
	flags.BoolVar(&f.permissive, "permissive", false, "allow all that the rules allow (the default for a folder)")
	flags.IntVar(&f.maxStates, "max-states", witness.DefaultMaxStates, "search models of up to `N` states")
	flags.DurationVar(&f.witness.Budget, "timeout", witness.DefaultBudget, "stop searching after `DURATION`")
	cmd.MarkFlagsOneRequired("rule", "formulas", "existing-model")
	cmd.MarkFlagsMutuallyExclusive("rule", "formulas", "existing-model")
	return cmd
}

// complete checks the flags against each other, and puts what they mean in the request.
func (f *witnessFlags) complete() error {
	switch proposes := f.proposedRule != "" || f.proposedFormula != ""; {
	case f.maxStates < 1 || f.witness.Budget <= 0:
		return usagef("--max-states and --timeout must be above 0")
	case f.format != "modality" && f.format != "json":
		return usagef("--format is %q; write modality or json", f.format)
	case proposes != (f.witness.ExistingModel != "") || f.proposedRule != "" && f.proposedFormula != "":
		return usagef("--existing-model goes with exactly one of --proposed-rule and --proposed-formula")
	}
	f.witness.JSON = f.format == "json"
	f.witness.Formulas = cmp.Or(f.witness.Formulas, f.proposedFormula)
	if f.proposedRule != "" {
		f.request.Rules = []string{f.proposedRule}
	}
	if f.witness.Output == "-" {
		f.witness.Output = ""
	}
	if f.cmd.Flags().Changed("permissive") {
		f.witness.Permissive = &f.permissive
	}
	if f.cmd.Flags().Changed("max-states") {
		f.witness.MaxStates = f.maxStates
	}
	return nil
}
