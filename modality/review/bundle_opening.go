package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/markdown"
	"github.com/synthls/synthls/modality/analysis"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/reach"
	"github.com/synthls/synthls/modality/signing"
)

// This file writes the screen that a bundle opens with, below its outcome: all that someone who reads no further should
// know before they sign.

// mostOnScreen bounds each list of the opening that goes on further down. What a commit changes is never cut short.
const mostOnScreen = 16

// entire returns the analysis of the whole contract, if the review covers enough to speak of that. It returns nil if ctx ends.
func (r *Review) entire(ctx context.Context) *analysis.Analysis {
	if r.Witness == "" || r.analysis.Whole == nil || r.subject.OtherRules != nil {
		return r.analysis.Entire(ctx)
	}
	// A witness of all the rules makes a contract of its own, which can be defeated like any other.
	withWitness := *r.analysis.Given
	withWitness.Whole = nil
	whole, _ := analysis.Analyze(ctx, withWitness, r.analysis.Options)
	return whole
}

func (r *Review) isJudged() bool { return r.Outcome != NotRun && r.obstacle == "" }

// opening returns the rest of the lists that it cuts short, for a section of their own.
func (b *bundle) opening(ctx context.Context) (rest []func()) {
	a := b.whole
	if a == nil {
		return nil
	}
	b.pendingCommit()
	var powers []reach.Power
	var unsearched error
	if b.isJudged() {
		powers, unsearched = a.Powers(ctx)
		b.listDefeats(unsearched == nil)
	}
	table := func(caption, head string, rows []string) {
		write := func(rows []string) {
			b.paragraph("%s\n\n%s\n|%s\n%s", caption, head, strings.Repeat("---|", strings.Count(head, "|")-1), strings.Join(rows, "\n"))
		}
		if len(rows) > 0 {
			write(rows[:min(len(rows), mostOnScreen)])
		}
		if len(rows) > mostOnScreen {
			b.paragraph("**%s** under The Opening, Continued.", english.Count(len(rows)-mostOnScreen, "more row"))
			rest = append(rest, func() { write(rows[mostOnScreen:]) })
		}
	}
	once := ""
	if a.Log != nil && signing.Pending(a).Summary() != "" {
		once = ", once this commit is made"
	}
	keys, values := storedRows(a)
	table("**The parties and their keys"+once+":**", "| Party | Key |", keys)
	table("**The stored values"+once+":**", "| Path | Value |", values)
	caption := "**Their powers" + once + ".**"
	if unsearched != nil {
		var err error
		powers, err = powersOnModelAlone(ctx, a)
		if err != nil {
			b.paragraph("**Their powers** were not worked out, as %s.", markdown.Message(err.Error()))
		}
		caption = "**What the model alone would let them do.** As the contract does not pass, this takes no account of its rules, " +
			"nor of a new model."
	}
	table(caption+" An amount is that of one commit.", "| Move | Fewest signers, in one commit | In several commits |", powerRows(powers))
	return rest
}

// powersOnModelAlone is for a contract that the validator would refuse. It shows what gets through the edges as they stand.
func powersOnModelAlone(ctx context.Context, a *analysis.Analysis) ([]reach.Power, error) {
	if a.TooLarge != "" {
		return nil, errors.New(a.TooLarge)
	}
	start, err := a.Beginning(ctx, a.DraftKeys()...)
	if err != nil {
		return nil, err
	}
	alone := history.Sketch(start.Model, start.Graph, start.Data).At(start.Place())
	return reach.Sketch(alone, analysis.Formulas(a.Rules)).Powers(ctx) // the rules only name moves and amounts
}

func (b *bundle) isCommitPending() bool {
	return b.pending != nil && (b.pending.Summary() != "" || len(b.pending.Signers) > 0 || b.pending.Refused != "")
}

// gist says in a few sentences what the pending commit does, and who makes it. The list below them leaves nothing out.
func (b *bundle) gist() string {
	const mostNamed = 2
	diff := b.pending
	sentences := []string{"This commit " + cmp.Or(diff.Summary(), "posts again what the contract already has") + "."}
	tell := func(opening, separator string, messages []string) {
		if more := len(messages) - mostNamed; more > 0 {
			messages = append(messages[:mostNamed], fmt.Sprintf("%d more, listed below", more))
		}
		if messages != nil {
			sentences = append(sentences, opening+strings.Join(messages, separator)+".")
		}
	}
	var vetoes, allowed, signers []string
	for _, veto := range diff.Vetoes {
		vetoes = append(vetoes, veto.Message)
	}
	for _, example := range diff.NewlyAllowed {
		allowed = append(allowed, example.Message)
	}
	for _, way := range diff.Signers {
		signers = append(signers, way.Message)
	}
	tell("It gives a veto to ", "; and to ", vetoes)
	tell("It newly allows this: ", "; ", allowed)
	if len(diff.Unknown) > 0 {
		sentences = append(sentences, "Some of its effects are unknown.")
	}
	tell("It is to be signed by ", "; or by ", signers)
	if bypassed := b.bypassed(); bypassed != nil {
		sentences = append(sentences, "Whoever now holds "+english.Series(abridged(bypassed), "or")+" loses it, and need not sign.")
	}
	return markdown.Text(strings.Join(sentences, " "))
}

// bypassed returns the paths whose keys the pending commit can replace or remove without their signature.
func (b *bundle) bypassed() (paths []string) {
	before := b.whole.Log.Data
	for _, change := range b.pending.Keys {
		old, hadKey := before.Key(change.Path)
		doesWithout := func(way reach.Signing) bool { return way.DoesWithout(old, before) }
		if hadKey && slices.ContainsFunc(b.pending.Signers, doesWithout) {
			paths = append(paths, change.Path)
		}
	}
	return paths
}

func (b *bundle) pendingCommit() {
	if b.unknownChange != nil {
		b.paragraph("**What this commit changes** is not known, as %s.", markdown.Message(b.unknownChange.Error()))
		return
	}
	diff := b.pending
	if diff == nil {
		return
	}
	log := "The contract is live, with " + english.Count(len(b.whole.Log.Entries), "commit") + " in its log."
	if !b.isCommitPending() {
		b.paragraph("%s No commit is pending.", log)
		return
	}
	b.paragraph("**What this commit changes.** %s These files would make the next:", log)
	for _, row := range diff.Rows() {
		b.item("**%s:** %s", english.Capitalize(row.Label), markdown.Text(row.Text))
		for _, detail := range row.Details {
			b.subitem("%s", markdown.Text(detail))
		}
	}
	if len(diff.Keys) > 0 && len(diff.Signers) > 0 {
		b.paragraph("The keys that must sign are those from before this commit.")
	}
}

// tableRow keeps a bar in a user's string from ending a cell.
func tableRow(cells ...string) string {
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(cell, "|", `\|`)
	}
	return "| " + strings.Join(cells, " | ") + " |"
}

func storedRows(a *analysis.Analysis) (keys, values []string) {
	data := a.Data()
	for _, name := range data.Paths() {
		value, _ := data.Get(name)
		if key, isText := value.(string); isText && signing.IsKeyPath(name) {
			keys = append(keys, tableRow(markdown.Code(name), markdown.Code(key)))
		} else {
			values = append(values, tableRow(markdown.Code(name), markdown.Code(signing.Shown(value))))
		}
	}
	return keys, values
}

func powerRows(powers []reach.Power) (rows []string) {
	for _, power := range powers {
		eventually := markdown.Text(signing.Eventually(power))
		if now, ever := power.Now.Count, power.Eventually.Count; now != nil && ever != nil && *ever < *now {
			eventually = "**only " + eventually + "**"
		}
		rows = append(rows, tableRow(markdown.Text(power.Move), markdown.Text(power.Now.Message), eventually))
	}
	return rows
}

// listDefeats gives what the search over commits found, with the reason for each finding that the author accepts.
func (b *bundle) listDefeats(searched bool) {
	a := b.whole
	if len(b.defeats) == 0 {
		if searched && a.Validated && !a.IsDraft() && a.Whole == nil && a.At == "" {
			b.paragraph("**Findings:** the search over commits found no way round the rules.")
		}
		return
	}
	b.paragraph("**Findings** of the search over commits:")
	for _, defeat := range b.defeats {
		b.item("`%s`, %s: %s.", strings.TrimPrefix(defeat.Code, "modality/"), siteOf(a, defeat), markdown.Message(defeat.Claim))
		if defeat.Accepted != nil {
			b.subitem("Accepted, for this reason: %s", markdown.Text(defeat.Accepted.Reason))
		}
	}
}

// siteOf names what a finding calls "this".
func siteOf(a *analysis.Analysis, defeat analysis.Defeat) string {
	for _, rule := range a.Rules {
		if rule.File == defeat.File && rule.Formula.Expr.Range.Touches(defeat.Range.Start) {
			return "in the rule " + markdown.Code(rule.Title)
		}
	}
	return "at " + markdown.Code(defeat.File.Place(defeat.Range.Start))
}
