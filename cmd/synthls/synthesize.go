package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/synthls/synthls/internal/app"
	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/ide"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/run"
)

func synthesizeCommand(g *globals) *cobra.Command {
	return group("synthesize", "Measure declared candidates and retain the best as a proposal",
		synthesizeInspectCommand(g), synthesizeLimitsCommand(g), synthesizeRunCommand(g), synthesizeComposeCommand(g),
		synthesizeImportCommand(g), synthesizeInitCommand(g), synthesizeCompareCommand(g), synthesizePickCommand(g))
}

func synthesizeInspectCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:   "inspect SPEC",
		Short: "Validate a spec, and print its digest and its parsed form",
		Long: "Validate a spec, and print its digest and its parsed form. Nothing runs.\n" +
			"What does not fit the workspace's present files is a warning on stderr; `synthls check` fails on it.",
		Example: "  synthls synthesize inspect retry.synth.json",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			request, err := readSynthesisRequest(args[0])
			if err != nil {
				return err
			}
			inspection, err := app.InspectSpec(request)
			if err != nil {
				return err
			}
			findings, err := ide.Check(cmd.Context(), g.snapshot(), args)
			printMisfits(cmd.ErrOrStderr(), findings)
			return errors.Join(err, printJSON(cmd, inspection))
		},
	}
}

// printMisfits shows where a valid spec does not fit the workspace, which may not be the one that it is meant for.
func printMisfits(w io.Writer, findings []ide.Finding) {
	for _, finding := range findings {
		if strings.HasPrefix(finding.Code, "spec/") {
			finding.Severity = diag.Warning.String()
			fmt.Fprintln(w, finding)
		}
	}
}

func synthesizeLimitsCommand(g *globals) *cobra.Command {
	var profile resourceProfile
	return profile.register(&cobra.Command{
		Use:     "limits",
		Short:   "Print the resource ceilings in force, and their ablation digest",
		Example: "  synthls synthesize limits --resource-profile economy",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return g.withApp("", func(a *app.App) error {
				limits, err := a.SynthesisLimits(string(profile))
				if err != nil {
					return err
				}
				return printJSON(cmd, limits)
			})
		},
	})
}

func synthesizeRunCommand(g *globals) *cobra.Command {
	var candidate string
	cmd := measuringCommand(g, &cobra.Command{
		Use:   "run SPEC",
		Short: "Run a spec's checks on copies of its candidates, and retain the winner as a proposal",
		Long: "Run a spec's checks on copies of its candidates, and retain the winner as a proposal. The workspace does " +
			"not change.\nThe checks are commands that the spec names, and they run with your rights.",
		Example: "  synthls synthesize run retry.synth.json\n  synthls synthesize run retry.synth.json --candidate backoff",
	}, func(ctx context.Context, a *app.App, request app.SynthesisRequest) (*report.Report, error) {
		request.Candidate = candidate
		return a.Synthesize(ctx, request)
	})
	cmd.Flags().StringVar(&candidate, "candidate", "", "measure only the candidate `ID` and the unchanged state")
	return cmd
}

func synthesizeComposeCommand(g *globals) *cobra.Command {
	return measuringCommand(g, &cobra.Command{
		Use:     "compose COMPOSITION",
		Short:   "Qualify files of accepted proposals together, as a new proposal",
		Example: "  synthls synthesize compose both.synth.json",
	}, func(ctx context.Context, a *app.App, request app.SynthesisRequest) (*report.Report, error) {
		return a.Compose(ctx, request)
	})
}

func synthesizeImportCommand(g *globals) *cobra.Command {
	var worker run.Worker
	cmd := measuringCommand(g, &cobra.Command{
		Use:   "import-local EVALUATION --worker-dir DIR --producer LABEL",
		Short: "Qualify the changes made in a worktree or a copy of the workspace, as a proposal",
		Long: "Qualify the changes made in a copy of the workspace, as a proposal. The evaluation is a spec without " +
			"programs and candidates.\nChanges that do not qualify are kept as a held proposal, and the exit status is 1.",
		Example: "  synthls synthesize import-local evaluation.synth.json --worker-dir ../copy --producer nightly",
		PreRunE: func(*cobra.Command, []string) error {
			if worker.Dir == "" || strings.TrimSpace(worker.Producer) == "" {
				return usagef("--worker-dir and --producer are required, and cannot be empty")
			}
			return nil
		},
	}, func(ctx context.Context, a *app.App, request app.SynthesisRequest) (*report.Report, error) {
		return a.ImportLocal(ctx, request, worker)
	})
	cmd.Flags().StringVar(&worker.Dir, "worker-dir", "", "read the changed files from `DIR` (required)")
	cmd.Flags().StringVar(&worker.Producer, "producer", "", "attribute the changes to `LABEL` (required)")
	cmd.Flags().StringVar(&worker.RevisionOf, "revision-of", "", "supersede the proposal `ID` if these changes qualify")
	return cmd
}

type measureFunc func(context.Context, *app.App, app.SynthesisRequest) (*report.Report, error)

// measuringCommand completes a command that takes one file and prints a report.
func measuringCommand(g *globals, cmd *cobra.Command, measure measureFunc) *cobra.Command {
	flags := registerReportFlags(cmd)
	cmd.Args = cobra.ExactArgs(1)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request, err := readSynthesisRequest(args[0])
		if err != nil {
			return err
		}
		return g.withApp(request.Path, func(a *app.App) error { return flags.measure(g, cmd, a, request, measure) })
	}
	return cmd
}

// reportFlags are the flags of every command that runs checks.
type reportFlags struct {
	profile        resourceProfile
	asJSON, strict bool
}

const jsonReportUsage = "print the report as JSON, as is done anyway if the output is not a terminal"

func registerReportFlags(cmd *cobra.Command) *reportFlags {
	flags := &reportFlags{}
	cmd.Flags().BoolVar(&flags.asJSON, "json", false, jsonReportUsage)
	cmd.Flags().BoolVar(&flags.strict, "strict", false, "exit with status 1 on a tie, or if no candidate is eligible (bounded_residual)")
	flags.profile.register(cmd)
	return flags
}

func (f *reportFlags) measure(g *globals, cmd *cobra.Command, a *app.App, request app.SynthesisRequest, measure measureFunc) error {
	meter := newCheckMeter()
	request.Profile, request.Progress = string(f.profile), meter.show
	request.Warn = func(warning string) { meter.erase(); warner(cmd)(warning) }
	result, err := measure(cmd.Context(), a, request)
	meter.erase()
	return f.print(cmd, g.invocation(a.Root), result, err)
}

// print shows a report, even one that comes with an error, and returns the command's error.
func (f *reportFlags) print(cmd *cobra.Command, synthls []string, result *report.Report, err error) error {
	if result == nil {
		return err
	}
	if stdout.isTerminal() && !f.asJSON {
		printRanking(cmd.OutOrStdout(), result, synthls)
	} else if _, printErr := cmd.OutOrStdout().Write(result.JSON()); err != nil || printErr != nil {
		return errors.Join(err, printErr)
	} else {
		fmt.Fprintf(cmd.ErrOrStderr(), "%s\nReport: %s\n", result.Summary(), result.MarkdownPath())
	}
	if err == nil && (f.strict && result.Disposition == report.BoundedResidual || result.Undecided()) {
		return errFindings
	}
	return err
}

func warner(cmd *cobra.Command) func(string) {
	return func(warning string) { fmt.Fprintln(cmd.ErrOrStderr(), "warning:", warning) }
}

func readSynthesisRequest(path string) (app.SynthesisRequest, error) {
	text, err := workspace.ReadFile(path)
	return app.SynthesisRequest{Path: app.FromCurrentFolder(path), Text: text}, err
}

// resourceProfile is a flag that takes only a profile's name, or nothing for the configured one.
type resourceProfile string

var resourceProfiles = []string{"economy", "balanced", "deep"}

func (p *resourceProfile) register(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().Var(p, "resource-profile", "economy, balanced or deep (default: the configured one, else balanced)")
	_ = cmd.RegisterFlagCompletionFunc("resource-profile", // fails only for a flag that does not exist
		cobra.FixedCompletions(resourceProfiles, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (p *resourceProfile) String() string { return string(*p) }
func (p *resourceProfile) Type() string   { return "NAME" }

func (p *resourceProfile) Set(name string) error {
	if name != "" && !slices.Contains(resourceProfiles, name) {
		return errors.New("choose economy, balanced or deep")
	}
	*p = resourceProfile(name)
	return nil
}
