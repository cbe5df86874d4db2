package scenario

import (
	"context"
	"strings"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/reach"
	"github.com/synthls/synthls/schema/jsondoc"
)

// question is the "never" or "can" of a test.
type question struct {
	want     reach.Result
	at       diag.Range // of the word
	signedBy []jsondoc.Value
	goal     jsondoc.Value
}

func (f *File) question(test jsondoc.Value) (q *question) {
	for word, want := range map[string]reach.Result{"never": reach.Impossible, "can": reach.Reachable} {
		key, value := test.Member(word)
		if !value.Exists() {
			continue
		}
		if q != nil {
			f.refuse(test.Get("id"), `a test has "never" or "can", and not both`)
		}
		q = &question{want: want, at: key.Range(), goal: value.Get("goal")}
		for path := range value.Get("signed_by").Items() {
			q.signedBy = append(q.signedBy, path)
		}
	}
	if q == nil && !test.Get("commits").Exists() {
		f.refuse(test.Get("id"), `a test needs "commits", "never" or "can"`)
	}
	return q
}

// Ask completes the run of a test's commits with the answer to its question, which begins where those end.
func (t Test) Ask(ctx context.Context, run Run, searchFrom func(*history.State) *reach.Contract) Run {
	q := t.question
	if q == nil || !run.Passed {
		return run
	}
	if run.end.Model == nil {
		run.fail(CodeInvalid, q.at, "test %s cannot run: no model has been posted, so anything goes", t.ID)
		return run
	}
	search, asked := t.Search(run.end, searchFrom), reach.Question{}
	goal, err := search.ParseGoal(q.goal.Text())
	if err != nil {
		run.fail(CodeInvalid, q.goal.Range(), "test %s cannot run: %v", t.ID, err)
		return run
	}
	for _, path := range q.signedBy {
		if err := search.CheckSigner(path.Text()); err != nil {
			run.fail(CodeInvalid, path.Range(), "test %s cannot run: %v", t.ID, err)
			return run
		}
		asked.Signers = append(asked.Signers, path.Text())
	}
	asked.Goal = goal
	answer, _ := search.Reach(ctx, asked) // the signers have been checked
	run.Result = answer.Result.String()
	if answer.Result == reach.Reachable && run.end.Model == run.Model {
		run.Edges = append(run.Edges, reach.Edges(answer.Run)...)
	}
	switch answer.Result {
	case q.want:
	case reach.Unknown:
		run.Undecided = true
		run.fail(CodeInvalid, q.at, "test %s is neither proved nor refuted: %s", t.ID, answer.Reason)
	case reach.Reachable:
		run.fail(CodeFailed, q.at, "test %s says that this is never done, and it can be: %s", t.ID, reach.Outline(answer.Run))
	case reach.Impossible:
		run.fail(CodeFailed, q.at, "test %s says that this can be done, and no run of any length does it", t.ID)
	}
	return run
}

// Acceptance is a finding that the author of a contract means.
type Acceptance struct {
	Code, About, Reason string
	// Signers is the fewest with which an escalation is still accepted.
	Signers int
	Range   diag.Range
}

func (f *File) acceptance(item jsondoc.Value) Acceptance {
	a := Acceptance{
		Code: item.Get("code").Text(), About: item.Get("about").Text(), Reason: strings.TrimSpace(item.Get("reason").Text()),
		Signers: item.Get("signers").Int(), Range: item.Get("code").Range(),
	}
	if a.Reason == "" {
		f.refuse(item.Get("reason"), "a finding is accepted only with a reason")
	}
	if a.Code == reach.CodeEscalation && a.Signers == 0 {
		f.refuse(item.Get("code"), `an escalation is accepted only with "signers", its real number, so that a worse one is still reported`)
	}
	return a
}

// Covers reports whether a finding is the one that is accepted.
func (a Acceptance) Covers(finding reach.Finding) bool {
	return a.Code == finding.Code && a.About == finding.About && a.Signers <= finding.Signers
}
