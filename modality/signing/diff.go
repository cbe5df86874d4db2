// Package signing tells someone who is asked to sign a commit what it would change, and who can do what once it is made.
package signing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/modality/analysis"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/project"
	"github.com/synthls/synthls/modality/reach"
	"github.com/synthls/synthls/modality/syntax"
)

// Diff is how a contract differs from an earlier version. No list is nil. An empty list of examples is a proof, unless
// Unknown has something to say.
type Diff struct {
	Changes
	NewlyAllowed   []reach.Example `json:"newly_allowed"`
	NewlyForbidden []reach.Example `json:"newly_forbidden"`
	Vetoes         []reach.Veto    `json:"vetoes"`
	// Signers are the ways to sign the commit that makes the change. There are none if no commit is needed, or none would
	// be accepted.
	Signers []reach.Signing `json:"signers"`
	Unknown []Remark        `json:"unknown"`
	Notes   []Remark        `json:"notes"`
	// Refused says why the validator would not accept the later version, or might not.
	Refused string `json:"refused,omitempty"`
}

// Remark is an entry that has only words.
type Remark struct {
	Message string `json:"message"`
}

// ErrNoLog is the error for a contract that has nothing to be compared with.
var ErrNoLog = errors.New("the contract has no commit log to compare it with")

// AgainstLog returns what the pending commit changes.
func AgainstLog(ctx context.Context, a *analysis.Analysis) (*Diff, error) {
	switch {
	case a.Given.Log == nil:
		return nil, ErrNoLog
	case a.Log == nil:
		return nil, fmt.Errorf("the commit log is not read under the %s theory", a.Theory)
	case a.Log.Err != nil:
		return nil, fmt.Errorf("the commit log cannot be trusted: %w", a.Log.Err)
	}
	if err := a.Refusal(); err != nil {
		return nil, err
	}
	before, err := endOfLog(ctx, a.Log)
	if err != nil {
		return nil, err
	}
	d := newDiff(ctx, a, Pending(a))
	d.noteRulesThatStay(a)
	d.noteDataThatStays(a)
	d.compare(ctx, reach.New(before), a, nil)
	d.signPending(ctx, a)
	return d, ctx.Err()
}

// Against returns how a contract differs from another, each as it is after its own pending commit.
func Against(ctx context.Context, base, a *analysis.Analysis) (*Diff, error) {
	if err := cmp.Or(a.Refusal(), logError(a)); err != nil {
		return nil, err
	}
	if err := cmp.Or(base.Refusal(), logError(base)); err != nil {
		return nil, fmt.Errorf("in the base: %w", err)
	}
	d := newDiff(ctx, a, between(base, a))
	if a.Log != nil {
		d.noteOtherCommits(base.Log, a.Log)
		d.noteRulesThatStay(a)
		d.noteDataThatStays(a)
	}
	keyPaths := slices.Concat(base.DraftKeys(), a.DraftKeys())
	before, err := base.Beginning(ctx, keyPaths...)
	if err != nil {
		d.doubt("what is newly allowed or forbidden, as in the base %v", err)
		return d, ctx.Err()
	}
	d.compare(ctx, base.SearchFrom(before), a, keyPaths)
	if a.Validated && len(d.Keys)+len(d.Values)+len(d.RulesAdded)+len(d.RulesRemoved) > 0 {
		d.doubtLateRules(slices.Concat(base.Rules, a.Rules))
	}
	if a.Log != nil {
		d.signPending(ctx, a)
	} else if a.Validated && base.Validated {
		d.sign(ctx, a, before.Entries(), commitBetween(base, a, d.Changes))
	}
	return d, ctx.Err()
}

// doubtLateRules is needed as the comparison takes every rule to bind now, so that one which does not may hide a change.
func (d *Diff) doubtLateRules(rules []*analysis.Rule) {
	told := map[string]bool{}
	for _, rule := range rules {
		if !told[rule.Name] && slices.ContainsFunc(rule.Verdicts, func(v *analysis.Verdict) bool { return v.Lateness() != "" }) {
			told[rule.Name] = true
			d.doubt("what a new model may do before the rule %s binds", rule.Name)
		}
	}
}

func logError(a *analysis.Analysis) error {
	if a.Log == nil || a.Log.Err == nil {
		return nil
	}
	return fmt.Errorf("the commit log cannot be trusted: %w", a.Log.Err)
}

func newDiff(ctx context.Context, a *analysis.Analysis, changes Changes) *Diff {
	return &Diff{
		Changes: changes, NewlyAllowed: []reach.Example{}, NewlyForbidden: []reach.Example{}, Vetoes: []reach.Veto{},
		Signers: []reach.Signing{}, Unknown: []Remark{}, Notes: []Remark{}, Refused: a.StopsValidator(ctx),
	}
}

func (d *Diff) doubt(format string, args ...any) {
	d.Unknown = append(d.Unknown, Remark{fmt.Sprintf(format, args...)})
}

// anything stands in for the model of a log that has posted none.
var anything = project.Parse(project.Identity{}, "model Anything {\n  initial open\n  open --> open\n}\n").Models()[0]

func endOfLog(ctx context.Context, log *project.Log) (*history.State, error) {
	model, logged := anything, (&project.Contract{Log: log}).Timeline()
	if len(logged.ModelFiles) > 0 {
		var err error
		if _, model, err = logged.Governing(); err != nil {
			return nil, err
		}
	}
	graph := check.NewGraph(model, check.Network)
	if problem := graph.Problem(); problem != "" {
		return nil, fmt.Errorf("the log's own model cannot be used: %s", problem)
	}
	state, refusal := history.Replay(ctx, model, graph, log.Entries)
	if refusal != nil {
		return nil, fmt.Errorf("the log does not fit its own model: %w", refusal)
	}
	return state, nil
}

func (d *Diff) compare(ctx context.Context, before *reach.Contract, a *analysis.Analysis, keyPaths []string) {
	after, err := a.Beginning(ctx, keyPaths...)
	if err != nil {
		d.doubt("what is newly allowed or forbidden, as %v", err)
		return
	}
	found := reach.Compare(ctx, before, a.SearchFrom(after))
	d.NewlyAllowed, d.NewlyForbidden = append(d.NewlyAllowed, found.Allowed...), append(d.NewlyForbidden, found.Forbidden...)
	d.Vetoes = append(d.Vetoes, found.Vetoes...)
	for _, question := range found.Unknown {
		d.doubt("%s", question)
	}
}

func (d *Diff) signPending(ctx context.Context, a *analysis.Analysis) {
	if file, _, err := a.Governing(); err == nil {
		pending := a.Pending(file)
		d.doubtMisplaced(a, file)
		d.sign(ctx, a, a.Log.Entries, &pending.Commit)
	}
}

// doubtMisplaced is needed as a contract may keep its files in more places than `modal` looks in. A rule that is shown to
// a signer must also be posted.
func (d *Diff) doubtMisplaced(a *analysis.Analysis, model *project.File) {
	var names []string
	for _, file := range a.Files() {
		if _, committed := a.Committed(file); !committed && file.HasRules() && !strings.HasPrefix(file.Name, "rules/") {
			names = append(names, file.Name)
		}
	}
	if !a.IsLoggedModel(model) && model.Name != "model/default.modality" && !slices.Contains(names, model.Name) {
		names = append(names, model.Name)
	}
	if a.State != nil && len(a.State.Writes) > 0 {
		for _, file := range a.State.Files {
			if folder, _, _ := strings.Cut(file.Name, "/"); folder != strings.ToLower(folder) && !slices.Contains(names, folder+"/") {
				names = append(names, folder+"/")
			}
		}
	}
	if names != nil {
		d.doubt("whether the commit will have what is in %s, as `modal commit --all` reads only state/, reposts/, rules/ and model/default.modality",
			english.Some(names))
	}
}

// sign finds who must sign the commit after some others. A new model judges its own commit, and a new rule does not.
func (d *Diff) sign(ctx context.Context, a *analysis.Analysis, past []history.Entry, next *commit.Commit) {
	_, model, err := a.Governing()
	if err != nil || len(next.Body) == 0 || d.Refused != "" {
		return
	}
	state, refusal := history.Replay(ctx, model, a.Graph(model), past)
	if refusal != nil {
		d.Notes = append(d.Notes, Remark{"no one commit could make this change, as " + refusal.Error()})
		return
	}
	ways, err := reach.New(state).Signings(ctx, next)
	switch {
	case err != nil:
		d.doubt("who must sign, as %v", err)
	case ways == nil:
		d.Notes = append(d.Notes, Remark{"no one commit could make this change, whoever signs"})
	default:
		d.Signers = ways
		d.markUnasked(state.Data)
	}
}

// markUnasked finds the keys that the commit can take away without their holders.
func (d *Diff) markUnasked(before *commit.Data) {
	for i, change := range d.Keys {
		if key, wasKey := before.Key(change.Path); wasKey {
			d.Keys[i].Unasked = slices.ContainsFunc(d.Signers, func(way reach.Signing) bool { return way.DoesWithout(key, before) })
		}
	}
}

// commitBetween returns the commit that would turn one folder into another, as far as labels can tell.
func commitBetween(base, a *analysis.Analysis, changes Changes) *commit.Commit {
	next := &commit.Commit{Unsigned: true}
	for _, change := range slices.Concat(changes.Keys, changes.Values) {
		if value, present := a.Data().Get(change.Path); present {
			next.Body = append(next.Body, commit.Action{Method: "post", Path: change.Path, Value: value})
		}
	}
	file, _, err := a.Governing()
	if err != nil {
		return next
	}
	isNew := func(action commit.Action) bool {
		return !slices.ContainsFunc(base.Files(), func(old *project.File) bool { return action.Value == old.Saved() })
	}
	for _, action := range a.Pending(file).Body {
		if (action.Is("rule") || action.Is("model")) && isNew(action) {
			next.Body = append(next.Body, action)
		}
	}
	return next
}

// noteRulesThatStay is for a reader of the files, who might take a rule that has gone from them for one that has ended.
func (d *Diff) noteRulesThatStay(a *analysis.Analysis) {
	written := map[string]bool{}
	for _, rule := range a.Rules {
		if rule.File.Logged == nil {
			written[reach.Normalized(rule.Formula.Expr)] = true
		}
	}
	for _, rule := range a.Rules {
		if len(written) > 0 && !written[reach.Normalized(rule.Formula.Expr)] {
			d.Notes = append(d.Notes, Remark{"the rule " + rule.Name + " is gone from the files, but stays in force as it was committed"})
		}
	}
}

// noteDataThatStays is for the same reader, who might think that deleting a member's file removes the member.
func (d *Diff) noteDataThatStays(a *analysis.Analysis) {
	if a.State == nil {
		return
	}
	inFiles := map[string]bool{}
	for _, file := range a.State.Files {
		inFiles[file.PostedAs] = true
	}
	var keys, values []string
	for _, name := range a.Log.Data.Paths() {
		if _, isKey := a.Log.Data.Key(name); isKey && !inFiles[name] {
			keys = append(keys, name)
		} else if !inFiles[name] {
			values = append(values, name)
		}
	}
	if gone := slices.Concat(keys, values); len(gone) > 0 { // keys come first, as a long list is cut short
		d.Notes = append(d.Notes, Remark{"what the log has stored at " + english.Some(gone) + " stays there, though state/ has no file for it"})
	}
}

// noteOtherCommits is needed as versions are compared by where they stand, and not by how they came there.
func (d *Diff) noteOtherCommits(base, log *project.Log) {
	var known []history.Entry
	if base != nil {
		known = base.Entries
	}
	same := func(x, y history.Entry) bool {
		return x.Name == y.Name && reflect.DeepEqual(x.Body, y.Body) && slices.Equal(x.Signers, y.Signers)
	}
	switch more := len(log.Entries) - len(known); {
	case more < 0 || !slices.EqualFunc(known, log.Entries[:len(known)], same):
		d.Notes = append(d.Notes, Remark{"the log does not continue the base's, so it is of another contract, out of date or rewritten"})
	case more > 0:
		d.Notes = append(d.Notes, Remark{"the log has " + english.Count(more, "commit") + " more than the base's; " +
			"what was sent there is not shown, and any signers above are only those of the pending commit"})
	}
}

func isLasting(formula *syntax.Formula) bool { return formula.Expr.Unparen().Op == syntax.OpAlways }
