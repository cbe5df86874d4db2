package app

import (
	"context"
	"fmt"
	"strings"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/internal/workspace"
	"github.com/synthls/synthls/modality/analysis"
)

// NextReport is what the next commit of a contract can do.
type NextReport struct {
	analysis.Next
	// Note says what the list takes for granted.
	Note string `json:"note,omitempty"`
}

// NextMoves lists the moves of the contract at a path, which is its folder or one of its files.
func (a *App) NextMoves(ctx context.Context, snapshot *workspace.Snapshot, path string) (*NextReport, error) {
	analysed, err := a.analyzeAt(ctx, snapshot, path)
	if err != nil {
		return nil, err
	}
	next, err := analysed.Next(ctx)
	if err != nil {
		return nil, err
	}
	return &NextReport{Next: next, Note: reachNote(analysed)}, nil
}

// Text returns the report for people.
func (r *NextReport) Text() string {
	var out strings.Builder
	states := english.Series(english.Abridge(r.States, 8), "or")
	if len(r.Moves) == 0 {
		fmt.Fprintf(&out, "The contract is at %s, which no edge leaves.\n", states)
	} else {
		fmt.Fprintf(&out, "The contract is at %s. The next commit can:\n", states)
	}
	for _, move := range r.Moves {
		fmt.Fprintf(&out, "\n  %s  (%s --> %s, line %d)\n    %s\n", move.Move, move.From, move.To, move.Line, move.Verdict())
	}
	if r.Unreached != "" {
		fmt.Fprintf(&out, "\nThese are the moves of the model alone, as the contract does not pass: %s\n", text.Visible(r.Unreached))
	}
	if r.Note != "" {
		fmt.Fprintf(&out, "\n%s\n", r.Note)
	}
	return out.String()
}
