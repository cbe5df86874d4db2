package lsp

import (
	"context"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/ide/modality"
)

// testsOfFile is the result of synthls/tests.
type testsOfFile struct {
	Tests []testResult `json:"tests"`
	// Errors are faults of the file, which may hide tests.
	Errors []placedMessage `json:"errors"`
}

type testResult struct {
	ID       string          `json:"id"`
	Range    protocol.Range  `json:"range"`
	Outcome  string          `json:"outcome"` // passed, failed or undecided
	Problems []placedMessage `json:"problems"`
}

type placedMessage struct {
	Message string         `json:"message"`
	Range   protocol.Range `json:"range"`
}

// modelTests runs the tests of a *.test.json or .modality file, for an editor's list of tests. It starts no program.
func (s *server) modelTests(ctx context.Context, address uri.URI) (any, error) {
	doc := s.documentAt(ctx, address)
	place := func(findings []diag.Diagnostic) []placedMessage {
		placed := []placedMessage{}
		for _, finding := range findings {
			placed = append(placed, placedMessage{finding.Message, doc.toRange(finding.Range)})
		}
		return placed
	}
	runs, faults := modality.TestsOf(ctx, doc.Document)
	result := testsOfFile{Tests: []testResult{}, Errors: place(faults)}
	for _, run := range runs {
		test := testResult{ID: run.ID, Range: doc.toRange(run.Range), Outcome: "failed", Problems: place(run.Findings)}
		if run.Passed {
			test.Outcome = "passed"
		} else if run.Undecided {
			test.Outcome = "undecided"
		}
		result.Tests = append(result.Tests, test)
	}
	return result, ctx.Err()
}
