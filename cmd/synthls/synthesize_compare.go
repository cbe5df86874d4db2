package main

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/synthls/synthls/internal/app"
	"github.com/synthls/synthls/synth/branch"
	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/run"
)

func synthesizeInitCommand(g *globals) *cobra.Command {
	var sources sourceFlags
	var profile resourceProfile
	cmd := &cobra.Command{
		Use:   "init [--ref REF]… [--patch FILE]… [--worker-dir DIR]… -- COMMAND…",
		Short: "Print an evaluation with which to compare branches, patches and worktrees",
		Long: "Print an evaluation with which to compare branches, patches and worktrees. It captures the workspace, lets the " +
			"candidates change\nwhat they do change, and requires the command to pass. Nothing runs, and nothing is written.",
		Example: "  synthls synthesize init --ref fix-a --ref fix-b -- go test ./... > fixes.synth.json",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 || cmd.ArgsLenAtDash() != 0 {
				return usagef("give the command that tests a candidate after --, as in: -- go test ./...")
			}
			return nil
		},
		PreRunE: sources.require,
		RunE: func(cmd *cobra.Command, command []string) error {
			return g.withApp("", func(a *app.App) error {
				evaluation, err := a.DraftEvaluation(cmd.Context(), sources, command, string(profile))
				if err != nil {
					return err
				}
				text := jsontext.Value(evaluation.Canonical())
				if err := text.Indent(jsontext.WithIndent("  ")); err != nil {
					return err
				}
				printVerbatim(cmd.OutOrStdout(), string(text)+"\n")
				return nil
			})
		},
	}
	sources.register(cmd)
	return profile.register(cmd)
}

func synthesizeCompareCommand(g *globals) *cobra.Command {
	var sources sourceFlags
	var testsFrom string
	cmd := measuringCommand(g, &cobra.Command{
		Use:   "compare EVALUATION [--ref REF]… [--patch FILE]… [--worker-dir DIR]…",
		Short: "Rank branches, patches and worktrees in one run, and retain the winner as a proposal",
		Long: "Rank branches, patches and worktrees in one run, and retain the winner as a proposal. Each is its change since " +
			"its merge base,\nmerged onto the workspace. The workspace and the repository do not change.",
		Example: "  synthls synthesize compare fixes.synth.json --ref fix-a --ref fix-b --tests-from fix-a\n" +
			"  synthls synthesize compare fixes.synth.json --patch c.diff --worker-dir ../d",
		PreRunE: sources.require,
	}, func(ctx context.Context, a *app.App, request app.SynthesisRequest) (*report.Report, error) {
		return a.Compare(ctx, request, run.Comparison{Sources: sources, TestsFrom: testsFrom})
	})
	sources.register(cmd)
	cmd.Flags().StringVar(&testsFrom, "tests-from", "", "rank every state by the tests of `REF`, not by the workspace's")
	return cmd
}

// sourceFlags are the candidates, in the order in which they were given.
type sourceFlags []branch.Source

func (s *sourceFlags) register(cmd *cobra.Command) {
	add := func(kind branch.Kind) func(string) error {
		return func(name string) error {
			if name == "" {
				return errors.New("it cannot be empty")
			}
			*s = append(*s, branch.Source{Kind: kind, Name: name})
			return nil
		}
	}
	cmd.Flags().Func("ref", "take the branch or commit `REF` as a candidate", add(branch.Ref))
	cmd.Flags().Func("patch", "take the diff in `FILE` as a candidate", add(branch.Patch))
	cmd.Flags().Func("worker-dir", "take the worktree or copy in `DIR` as a candidate", add(branch.Worker))
}

func (s *sourceFlags) require(*cobra.Command, []string) error {
	if len(*s) == 0 {
		return usagef("name at least one candidate, with --ref, --patch or --worker-dir")
	}
	return nil
}
