package scenario

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/reach"
	"github.com/synthls/synthls/modality/syntax"
)

// Run is what came of one test.
type Run struct {
	ID      string `json:"id"`
	Passed  bool   `json:"passed"`
	Commits []Step `json:"commits"`
	// Unreached is why a validator may never come to its first commit. The verdicts are then those of the model alone.
	Unreached string `json:"unreached,omitempty"`
	// Undecided says that it stopped at something that could be neither proved nor refuted.
	Undecided bool `json:"undecided,omitempty"`
	// Result is what came of its "never" or "can": reachable, impossible or unknown.
	Result string `json:"result,omitempty"`
	// Findings say why it did not pass.
	Findings []diag.Diagnostic `json:"-"`
	Range    diag.Range        `json:"-"`
	// Model and Edges say where its commits went, on the model that it began with.
	Model *syntax.Model `json:"-"`
	Edges []int         `json:"-"`
	// Played has each of its commits that was judged.
	Played history.Run `json:"-"`

	end *history.State
	// quiet says that nobody will read why a commit is refused, which takes a look at every edge.
	quiet bool
}

// Step is the verdict on one commit.
type Step struct {
	Accepted bool     `json:"accepted"`
	States   []string `json:"states"`
	Cause    string   `json:"cause"`

	Range diag.Range `json:"-"`
}

func (r *Run) fail(code string, at diag.Range, format string, args ...any) {
	r.Passed, r.Findings = false, append(r.Findings, diag.New(diag.Error, code, at, format, args...))
}

// Cautions marks the commits of a passing test that are refused for their form. Any contract would refuse those, so they
// show nothing about this one.
func (r Run) Cautions() (findings []diag.Diagnostic) {
	forForm := []history.Kind{history.BadModel, history.BadRule, history.BadAction}
	for i, move := range r.Played.Moves {
		if r.Passed && move.Refusal != nil && slices.Contains(forForm, move.Refusal.Kind) {
			findings = append(findings, diag.New(diag.Warning, CodeInvalid, r.Commits[i].Range,
				"commit %d of test %s is refused only for its form, whoever signs it: %v", i+1, r.ID, move.Refusal))
		}
	}
	return findings
}

// NotRun returns the run of a test that has nowhere to begin.
func (t Test) NotRun(cause error) Run {
	run := Run{ID: t.ID, Range: t.Range, Commits: []Step{}}
	run.fail(CodeInvalid, t.Range, "test %s cannot run: %v", t.ID, cause)
	return run
}

// Run puts the test's commits before a validator. Stop, if set, is why a real one may refuse the contract's files.
func (t Test) Run(ctx context.Context, state *history.State, stop string, searchFrom func(*history.State) *reach.Contract) Run {
	run := t.play(ctx, state, stop, searchFrom, t.RuleNames(), false)
	if !run.Passed && t.RuleNames() != nil { // to say why, it takes the other rules too
		return t.play(ctx, state, stop, searchFrom, nil, false)
	}
	return run
}

// Passes is Run and Ask for a caller that needs no explanation.
func (t Test) Passes(ctx context.Context, state *history.State, searchFrom func(*history.State) *reach.Contract) bool {
	return t.Ask(ctx, t.play(ctx, state, "", searchFrom, t.RuleNames(), true), searchFrom).Passed
}

// RuleNames returns those that the test has in "refused_by".
func (t Test) RuleNames() (names []string) {
	for _, w := range t.commits {
		if w.refusedBy.Exists() {
			names = append(names, w.refusedBy.Text())
		}
	}
	return names
}

// OnlyFollowsEdges reports whether the test neither asks a question nor posts a model or a rule.
func (t Test) OnlyFollowsEdges() bool {
	return t.question == nil && !slices.ContainsFunc(t.commits, func(w written) bool { return w.Has("model") || w.Has("rule") })
}

// play follows only the rules with some names, or all if there are none.
func (t Test) play(ctx context.Context, state *history.State, stop string, searchFrom func(*history.State) *reach.Contract, names []string, quiet bool) Run {
	run := Run{ID: t.ID, Range: t.Range, Passed: true, Commits: []Step{}, Model: state.Model, Played: history.Run{From: state}, quiet: quiet}
	accepted := "is accepted"
	if stop != "" && !t.FromEmpty {
		run.Unreached, accepted = stop, "would be accepted by the model alone"
		run.fail(CodeInvalid, t.Range, "test %s ran on the model alone, and cannot pass until the contract does: %s", t.ID, stop)
	}
	var rules *reach.Rules
	if t.RuleNames() != nil {
		rules = t.Search(state, searchFrom).Rules(names...)
	}
	for i, w := range t.commits {
		entry := history.Entry{Commit: w.Commit, Name: fmt.Sprintf("commit %d of the test", i+1)}
		for _, path := range w.signedBy {
			key, known := keyAt(path.Text(), state.Data, &w.Commit)
			if !known { // going on unsigned would make a test that expects a refusal pass for the wrong reason
				run.fail(CodeInvalid, path.Range(), "no key is stored at %s, so nobody can sign with it; a stranger's key goes in \"signers\"", path.Text())
				return run
			}
			entry.Signers = append(slices.Clip(entry.Signers), key)
		}
		next, refusal := history.Step(ctx, state, entry)
		if refusal != nil && refusal.Kind == history.Undecided || ctx.Err() != nil {
			run.Undecided = true
			run.fail(CodeInvalid, w.at, "commit %d of test %s is neither accepted nor refused: %v", i+1, t.ID, cmp.Or(ctx.Err(), refusal.Err()))
			return run
		}
		if refusal != nil && w.refusedBy.Exists() {
			run.requireRule(rules, refusedCommit{w, i + 1, &entry.Commit, state.Data, refusal})
		} else if refusal == nil && rules != nil {
			rules.Follow(entry, state.Data)
		}
		state = cmp.Or(next, state)
		run.Played.Moves = append(run.Played.Moves, history.Move{Entry: entry, Refusal: refusal, After: state})
		step := run.record(state, w.at, refusal.Err())
		switch {
		case w.refused && step.Accepted:
			run.fail(CodeFailed, w.at, "commit %d of test %s should be refused, and %s%s", i+1, t.ID, accepted, wayOf(state))
		case !w.refused && !step.Accepted:
			run.fail(CodeFailed, w.at, "commit %d of test %s is refused: %s", i+1, t.ID, step.Cause)
		}
	}
	run.end = state
	return run
}

// Search returns a state of the test for questions. One that begins empty is no sketch, whatever the contract is.
func (t Test) Search(state *history.State, searchFrom func(*history.State) *reach.Contract) *reach.Contract {
	if t.FromEmpty {
		return reach.New(state)
	}
	return searchFrom(state)
}

func (r *Run) record(state *history.State, at diag.Range, refusal error) Step {
	step := Step{Accepted: refusal == nil, States: state.StateNames(), Range: at}
	switch {
	case refusal != nil && !r.quiet:
		step.Cause = refusal.Error()
	case refusal == nil && state.Model == r.Model:
		r.Edges = append(r.Edges, state.Edges...)
	}
	r.Commits = append(r.Commits, step)
	return step
}

func wayOf(state *history.State) string {
	if len(state.Edges) == 0 {
		return ", as no model stands in its way"
	}
	return " on " + state.Graph.EdgeName(state.Edges[0])
}

// keyAt returns the key stored at a path or, for someone who is only joining, the one that the commit posts there.
func keyAt(path string, data *commit.Data, c *commit.Commit) (commit.Key, bool) {
	if key, known := data.Key(path); known {
		return key, true
	}
	return data.After(c).Key(path)
}
