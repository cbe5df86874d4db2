package lsp

import (
	"context"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/synthls/synthls/internal/app"
	"github.com/synthls/synthls/internal/ide/modality"
	"github.com/synthls/synthls/modality/signing"
)

const (
	modelDiffCommand = "synthls.modelDiff"
	powersCommand    = "synthls.powers"
)

func (s *server) signingCommands() commandGroup {
	return commandGroup{
		commands: map[string]command{modelDiffCommand: {readOnly: true, run: showModelDiff}, powersCommand: {readOnly: true, run: showPowers}},
		offers:   pendingOffers,
	}
}

func pendingOffers(ctx context.Context, doc *document) []offer {
	summary := modality.PendingSummary(ctx, doc.Document)
	if summary == "" {
		return nil
	}
	return []offer{{title: "The pending commit " + summary + ": show what that means", command: modelDiffCommand, at: modality.Headline(doc.File), urgent: true}}
}

func showPowers(ctx context.Context, c *call) (any, error) {
	c.beginProgress(ctx, "Finding who can do what")
	report, err := c.root.app.ModelPowers(ctx, c.snapshot, c.path)
	if err != nil {
		return nil, err
	}
	return report, c.showText(ctx, "who-can-do-what.txt", powersText(report), protocol.MessageTypeInfo,
		"These are the powers under the contract as its files have it now.")
}

func powersText(report *app.PowersReport) string {
	return strings.TrimSpace(signing.PowersText(report.Powers)+report.Note) + "\n"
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
		page += "\nWho can do what once it is made\n\n" + powersText(report)
	}
	message := "No commit is pending."
	if summary := diff.Summary(); summary != "" {
		message = "The pending commit " + summary + "."
	}
	return diff, c.showText(ctx, "pending-commit.txt", page, severityOf(len(diff.Unknown) == 0 && diff.Refused == ""), message)
}
