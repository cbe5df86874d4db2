package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/internal/base/shell"
	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/spec"
)

// printRanking says who won, why the others did not, and what to do next. synthls is the start of a command line that
// reaches the same workspace and data directory.
func printRanking(w io.Writer, outcome *report.Report, synthls []string) {
	results := outcome.Results()
	switch {
	case len(results) == 0 || outcome.Picked:
	case outcome.Tests != nil:
		printTestTable(w, results)
	default:
		printLossTable(w, results)
	}
	fmt.Fprintf(w, "%s\nReport: %s\n", tableCell(outcome.Headline()), outcome.MarkdownPath())

	proposals := shell.Join(slices.Concat(synthls, []string{"workstream", "proposals"}))
	switch {
	case outcome.Disposition == report.CandidateReady:
		fmt.Fprintf(w, "\nNext, to read it, accept it and write it:\n  %[1]s diff %[2]s\n  %[1]s accept %[2]s\n  %[1]s apply %[2]s\n",
			proposals, outcome.ProposalID)
	case outcome.ProposalID != "":
		fmt.Fprintf(w, "\nNext, to read the held changes:\n  %s diff %s\n", proposals, outcome.ProposalID)
	case len(outcome.Tied) > 0 && outcome.Origin != report.OriginCompare:
		fmt.Fprintf(w, "\nNext, add a check that tells them apart, or run again with --candidate %s.\n", shell.Join(outcome.Tied[:1]))
	}
	if outcome.Merge != "" {
		fmt.Fprintf(w, "Or, to keep its commits and their authors:\n  %s\n", outcome.Merge)
	}
	other := slices.IndexFunc(outcome.Choices, func(choice report.Choice) bool {
		return choice.Candidate != outcome.Selected && choice.Result != report.Lost
	})
	if other >= 0 && !outcome.Picked {
		name := "CANDIDATE" // To name one that broke a test would read as advice.
		if choice := outcome.Choices[other]; choice.Result == report.Level || choice.Result == report.Tied {
			name = choice.Candidate
		}
		pick := slices.Concat(synthls, []string{"synthesize", "pick", name})
		fmt.Fprintf(w, "\nTo choose a candidate yourself, with no new run:\n  %s\n", shell.Join(pick))
	}
}

func printTestTable(w io.Writer, results []report.CandidateResult) {
	// Its figures are all zero, as the others' are counted against it.
	results = slices.DeleteFunc(results, func(r report.CandidateResult) bool { return r.State.Has(spec.Unchanged) && r.State.Complete })
	printList(w, results, "", "CANDIDATE\tRESULT\tFIXES\tBREAKS\tNOT RUN\tFILES\tBYTES\t", func(r report.CandidateResult) []string {
		why := ""
		if r.Place == report.Lost || !r.State.Eligible {
			why = tableCell(whyOf(r))
		}
		return slices.Concat([]string{tableCell(r.State.Candidates...), string(r.Place)}, r.State.TestFigures(), []string{why})
	})
	fmt.Fprintln(w)
}

func printLossTable(w io.Writer, results []report.CandidateResult) {
	printList(w, results, "", "CANDIDATE\tRESULT\tWORST LOSS\tTOTAL LOSS\tFILES\tBYTES", func(r report.CandidateResult) []string {
		place := string(r.Place)
		if len(r.State.ChangedTests) > 0 {
			place += ", changes tests"
		}
		return append([]string{tableCell(r.State.Candidates...), place}, r.State.Figures()...)
	})
	fmt.Fprintln(w)
	losers := slices.DeleteFunc(results, func(r report.CandidateResult) bool {
		return r.State.Eligible && r.Place != report.Lost && r.Place != report.Level
	})
	for _, r := range losers {
		fmt.Fprintf(w, "%s: %s.\n", tableCell(r.State.Candidates...), tableCell(whyOf(r)))
	}
	if len(losers) > 0 {
		fmt.Fprintln(w)
	}
}

func whyOf(result report.CandidateResult) string {
	if result.State.Eligible {
		return result.Why
	}
	return strings.Join(english.Abridge(result.State.Causes, 3), "; ")
}

// invocation returns how to name synthls so that a later command finds the proposals of the workspace at root.
func (g *globals) invocation(root string) []string {
	words := []string{"synthls"}
	if g.cwd != "" || pathset.Real(g.snapshot().Root("")) != root {
		words = append(words, "--cwd", root)
	}
	for _, flag := range [][2]string{
		{"--data-dir", g.options.DataDirectory}, {"--config", g.options.ConfigFile}, {"--session-id", g.options.SessionID},
	} {
		if flag[1] != "" {
			words = append(words, flag[:]...)
		}
	}
	return words
}
