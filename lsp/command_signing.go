package lsp

import (
	"context"

	"github.com/synthls/synthls/internal/ide/modality"
	"github.com/synthls/synthls/modality/signing"
)

const modelDiffCommand = "synthls.modelDiff"

func (s *server) signingCommands() commandGroup {
	return commandGroup{commands: map[string]command{modelDiffCommand: {readOnly: true, run: showModelDiff}}, offers: pendingOffers}
}

func pendingOffers(ctx context.Context, doc *document) []offer {
	summary := modality.PendingSummary(ctx, doc.Document)
	if summary == "" {
		return nil
	}
	return []offer{{title: "The pending commit " + summary + ": show what that means", command: modelDiffCommand, at: modality.Headline(doc.File)}}
}

// showModelDiff opens the diff, and below it the powers once the commit is made.
func showModelDiff(ctx context.Context, c *call) (any, error) {
	c.beginProgress(ctx, "Comparing the contract with its log")
	diff, err := c.root.app.DiffModel(ctx, c.snapshot, c.path, "")
	if err != nil {
		return nil, err
	}
	if c.Quiet {
		return diff, nil
	}
	page := "What the pending commit changes\n\n" + diff.String()
	if report, err := c.root.app.ModelPowers(ctx, c.snapshot, c.path); err == nil { // otherwise the diff says why it is not accepted
		page += "\nWho can do what once it is made\n\n" + signing.PowersText(report.Powers)
	}
	path, err := c.root.app.KeepView("pending-commit.txt", page)
	if err != nil {
		return diff, err
	}
	message := "No commit is pending."
	if summary := diff.Summary(); summary != "" {
		message = "The pending commit " + summary + "."
	}
	c.showResult(ctx, path, severityOf(len(diff.Unknown) == 0 && diff.Refused == ""), message)
	return diff, nil
}
