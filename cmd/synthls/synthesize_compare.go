package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/synthls/synthls/internal/app"
	"github.com/synthls/synthls/internal/base/shell"
	"github.com/synthls/synthls/synth/branch"
	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/run"
)

const candidateUsage = "[--refs PATTERN]… [--ref REF]… [--patch FILE]… [--worker-dir DIR]…"

func synthesizeCompareCommand(g *globals) *cobra.Command {
	var candidates candidateFlags
	var comparison run.Comparison
	var setup string
	cmd := &cobra.Command{
		Use:   "compare [EVALUATION] " + candidateUsage + " [-- COMMAND…]",
		Short: "Rank branches, patches and worktrees by their tests, and retain the winner as a proposal",
		Long: "Rank branches, patches and worktrees by the result of each test, and retain the winner as a proposal. Each is merged " +
			"onto a copy\nof the workspace and tested there, with your rights. The workspace and the repository do not change.\n" +
			"Give the command that runs the tests, or an evaluation. With neither, a command is proposed for you to agree to.",
		Example: "  synthls synthesize compare --refs 'agent/*' -- go test ./...\n" +
			"  synthls synthesize compare --ref fix --patch c.diff --setup 'npm run build' -- npm test\n" +
			"  synthls synthesize compare fixes.synth.json --ref fix-a --ref fix-b --tests-from fix-a",
		Args: func(cmd *cobra.Command, args []string) error {
			if dash := cmd.ArgsLenAtDash(); dash > 0 && dash < len(args) {
				return usagef("%q comes before --, so it is taken for an evaluation, which has a command of its own; "+
					"if it comes from a pattern for --refs, put that in quotes", args[0])
			} else if dash != 0 && len(args) > 1 {
				return usagef("give one evaluation, or a command after --, as in: -- go test ./...")
			}
			return nil
		},
		PreRunE: candidates.require,
	}
	output := registerReportFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		var request app.SynthesisRequest
		command := args
		if len(args) > 0 && cmd.ArgsLenAtDash() != 0 {
			if request, err = readSynthesisRequest(args[0]); err != nil {
				return err
			}
		}
		return g.withApp(request.Path, func(a *app.App) error {
			comparison.Setup = shell.Line(setup)
			if comparison.Sources, err = candidates.sourcesIn(cmd.Context(), a); err != nil {
				return err
			}
			if len(command) == 0 {
				if command, err = agreeOnCommand(cmd, a); err != nil {
					return err
				}
			}
			return output.measure(g, cmd, a, request, func(ctx context.Context, a *app.App, request app.SynthesisRequest) (*report.Report, error) {
				if request.Path != "" {
					return a.Compare(ctx, request, comparison)
				}
				return a.CompareByCommand(ctx, request, commandOf(command), comparison)
			})
		})
	}
	candidates.register(cmd)
	cmd.Flags().StringArrayVar(&comparison.TestsFrom, "tests-from", nil, "judge every candidate by the tests of `NAME` too, a candidate or another ref")
	cmd.Flags().StringVar(&setup, "setup", "", "run the command `LINE` in each copy before its tests, as to build it")
	cmd.Flags().Func("timeout", "give up on one run of the tests after `TIME`, such as 90s or 20m (default 10m)", func(value string) (err error) {
		comparison.Timeout, err = parseTimeout(value)
		return err
	})
	cmd.Flags().BoolVar(&comparison.Fresh, "fresh", false, "use no result of an earlier comparison")
	return cmd
}

// parseTimeout takes a bare number for seconds.
func parseTimeout(value string) (time.Duration, error) {
	if _, err := strconv.ParseFloat(value, 64); err == nil {
		value += "s"
	}
	timeout, err := time.ParseDuration(value)
	if err != nil || timeout <= 0 {
		return 0, errors.New("write a time above zero, such as 90s or 20m")
	}
	return timeout, nil
}

// commandOf takes a command that was given in one pair of quotes for a command line.
func commandOf(args []string) []string {
	if _, err := os.Stat(args[0]); err != nil && len(args) == 1 && strings.ContainsAny(args[0], " \t") {
		return shell.Line(args[0])
	}
	return args
}

// agreeOnCommand proposes a command, and returns it only if a person at the terminal says yes.
func agreeOnCommand(cmd *cobra.Command, a *app.App) ([]string, error) {
	line, err := a.ProposeTestCommand(cmd.Context())
	switch {
	case err != nil:
		return nil, err
	case line == "":
		return nil, usagef("no test command was found for this project; give yours after --, as in: -- make test")
	case !term.IsTerminal(int(os.Stdin.Fd())):
		return nil, usagef("nothing was run, since there is no terminal at which to agree to a command; this project's seems to be: -- %s",
			shell.Join(shell.Line(line)))
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "Run `%s` on each candidate's code, with your rights? [y/N] ", tableCell(line))
	answers := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(os.Stdin).ReadString('\n') // no answer is no
		answers <- strings.ToLower(strings.TrimSpace(answer))
	}()
	select {
	case answer := <-answers:
		if answer == "y" || answer == "yes" {
			return shell.Line(line), nil
		}
	case <-cmd.Context().Done():
	}
	return nil, errors.New("nothing was run; to use another command, give it after --")
}

func synthesizePickCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pick CANDIDATE",
		Short: "Make a proposal of another candidate of the last comparison, with no new run",
		Long: "Make a proposal of another candidate of the last comparison, with no new run. It may be any that is eligible, changes tests\n" +
			"or is unverified. The proposal records that a person chose it.",
		Example: "  synthls synthesize pick agent/5",
		Args:    cobra.ExactArgs(1),
	}
	var output reportFlags
	cmd.Flags().BoolVar(&output.asJSON, "json", false, jsonReportUsage)
	from := cmd.Flags().String("report", "", "pick from the comparison whose report is `FILE`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return g.withApp("", func(a *app.App) error {
			picked, err := a.Pick(cmd.Context(), args[0], *from)
			return output.print(cmd, g.invocation(a.Root), picked, err)
		})
	}
	return cmd
}

func synthesizeInitCommand(g *globals) *cobra.Command {
	var candidates candidateFlags
	cmd := &cobra.Command{
		Use:   "init " + candidateUsage + " -- COMMAND…",
		Short: "Print an evaluation to edit, for a comparison that needs more than one command",
		Long: "Print an evaluation with which to compare branches, patches and worktrees. It captures the workspace, lets the " +
			"candidates change\nwhat they do change, and judges them by the command's tests. Nothing runs, and nothing is written.",
		Example: "  synthls synthesize init --ref fix-a --ref fix-b -- go test ./... > fixes.synth.json",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 || cmd.ArgsLenAtDash() != 0 {
				return usagef("give the command that tests a candidate after --, as in: -- go test ./...")
			}
			return nil
		},
		PreRunE: candidates.require,
		RunE: func(cmd *cobra.Command, command []string) error {
			return g.withApp("", func(a *app.App) error {
				sources, err := candidates.sourcesIn(cmd.Context(), a)
				if err != nil {
					return err
				}
				evaluation, err := a.DraftEvaluation(cmd.Context(), sources, commandOf(command))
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
	candidates.register(cmd)
	return new(resourceProfile).register(cmd) // the evaluation suits every profile
}

// candidateFlags are the candidates, in the order in which they were given, and the patterns that name more.
type candidateFlags struct {
	sources  []branch.Source
	patterns []string
}

func (c *candidateFlags) register(cmd *cobra.Command) {
	add := func(kind branch.Kind) func(string) error {
		return func(name string) error {
			if name == "" {
				return errors.New("it cannot be empty")
			}
			c.sources = append(c.sources, branch.Source{Kind: kind, Name: name})
			return nil
		}
	}
	cmd.Flags().StringArrayVar(&c.patterns, "refs", nil, "take each branch that matches `PATTERN`, such as 'agent/*', as a candidate")
	cmd.Flags().Func("ref", "take the branch or commit `REF` as a candidate", add(branch.Ref))
	cmd.Flags().Func("patch", "take the diff or the series in `FILE` as a candidate", add(branch.Patch))
	cmd.Flags().Func("worker-dir", "take the worktree or copy in `DIR` as a candidate", add(branch.Worker))
}

func (c *candidateFlags) require(*cobra.Command, []string) error {
	if len(c.sources)+len(c.patterns) == 0 {
		return usagef("name at least one candidate, with --refs, --ref, --patch or --worker-dir")
	}
	return nil
}

func (c *candidateFlags) sourcesIn(ctx context.Context, a *app.App) ([]branch.Source, error) {
	return a.WithMatchingRefs(ctx, c.sources, c.patterns)
}
