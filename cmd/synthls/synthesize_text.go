package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/internal/base/shell"
	"github.com/synthls/synthls/synth/report"
)

// printRanking says who won, why the others did not, and what to do next. synthls is the start of a command line that
// reaches the same workspace and data directory.
func printRanking(w io.Writer, outcome *report.Report, synthls []string) {
	standings := outcome.Results()
	if len(standings) > 0 {
		printList(w, standings, "", "CANDIDATE\tRESULT\tWORST LOSS\tTOTAL LOSS\tFILES\tBYTES", func(s report.CandidateResult) []string {
			result := string(s.Place)
			if len(s.State.ChangedTests) > 0 {
				result += ", changes tests"
			}
			return append([]string{tableCell(s.State.Candidates...), result}, s.State.Figures()...)
		})
		fmt.Fprintln(w)
	}
	if printCauses(w, standings) {
		fmt.Fprintln(w)
	}
	fmt.Fprintf(w, "%s\nReport: %s\n", outcome.Headline(), outcome.MarkdownPath())

	proposals := shell.Join(append(synthls, "workstream", "proposals"))
	switch {
	case outcome.Disposition == report.CandidateReady:
		fmt.Fprintf(w, "\nNext, to read it, accept it and write it:\n  %[1]s diff %[2]s\n  %[1]s accept %[2]s\n  %[1]s apply %[2]s\n",
			proposals, outcome.ProposalID)
	case outcome.ProposalID != "":
		fmt.Fprintf(w, "\nNext, to read the held changes:\n  %s diff %s\n", proposals, outcome.ProposalID)
	case len(outcome.Tied) > 0 && outcome.Origin == report.OriginCompare:
		fmt.Fprintln(w, "\nNext, add a check that tells them apart, or compare only the one that you prefer.")
	case len(outcome.Tied) > 0:
		fmt.Fprintf(w, "\nNext, add a check that tells them apart, or run again with --candidate %s.\n", shell.Join(outcome.Tied[:1]))
	}
}

func printCauses(w io.Writer, standings []report.CandidateResult) (printed bool) {
	for _, s := range standings {
		if s.Place == report.Lost || s.Place == report.Ineligible {
			why := s.Why
			if s.Place == report.Ineligible {
				why = strings.Join(english.Abridge(s.State.Causes, 3), "; ")
			}
			fmt.Fprintf(w, "%s: %s.\n", tableCell(s.State.Candidates...), tableCell(why))
			printed = true
		}
	}
	return printed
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
