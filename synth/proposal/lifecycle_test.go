package proposal_test

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/synthls/synthls/internal/base/database"
	"github.com/synthls/synthls/synth/internal/store"
	"github.com/synthls/synthls/synth/internal/synthtest"
	"github.com/synthls/synthls/synth/proposal"
	"github.com/synthls/synthls/synth/report"
)

func get(w *synthtest.Workspace, id string) proposal.History {
	history, err := w.Store.Get(w.Context(), id)
	w.OK(err)
	return history
}

func wantEvents(w *synthtest.Workspace, id string, want ...string) {
	w.Helper()
	history := get(w, id)
	var kinds []string
	for _, event := range history.Events {
		kinds = append(kinds, event.Kind)
	}
	if !slices.Equal(kinds, want) || history.Status != history.Events[len(kinds)-1].Status {
		w.Fatalf("%s has the events %q, want %q", history.Status, kinds, want)
	}
}

func TestSelectionIsRetainedForAPerson(t *testing.T) {
	w := synthtest.New(t)
	p, err := w.Store.Verified(t.Context(), w.Propose())
	w.OK(err)
	if p.Status != proposal.ReadyForHuman || p.ValidationStatus != report.CandidateReady ||
		!strings.Contains(p.Summary, "parent verification remains required") {
		t.Errorf("proposal = %+v", p.Proposal)
	}
	first := p.Events[0]
	if first.Spec != p.Report.SpecDigest || first.Source != p.Report.SourceDigest || first.Candidate != p.Report.States[1].Digest {
		t.Errorf("the selection event has other digests than the report: %+v", first)
	}
	if len(p.Artifacts) != 3 || p.Artifacts[2] != (proposal.Artifact{Name: "diff", Bytes: len(p.Diff)}) {
		t.Errorf("artifacts = %v", p.Artifacts)
	}
	if w.Read("a.txt") != "old a\n" {
		t.Error("the run changed the workspace")
	}
}

func TestEveryActionFromEveryStatus(t *testing.T) {
	actions := map[string]func(*synthtest.Workspace, string) error{
		"accept": func(w *synthtest.Workspace, id string) error { return second(w.Store.Accept(w.Context(), id, "")) },
		"reject": func(w *synthtest.Workspace, id string) error { return second(w.Store.Reject(w.Context(), id, "")) },
		"apply":  func(w *synthtest.Workspace, id string) error { return w.Store.Apply(w.Context(), id, w.Root, w.Write) },
		"revise": func(w *synthtest.Workspace, id string) error {
			err := w.Store.CheckRevisable(w.Context(), id)
			if err == nil {
				w.Import("newer\n", id)
			}
			return err
		},
		"conflict": func(w *synthtest.Workspace, id string) error { return w.Store.Settle(w.Context(), id, errors.New("x")) },
	}
	type outcomes map[string]proposal.Status // an action that is missing is refused
	for _, c := range []struct {
		status proposal.Status
		via    string
		then   outcomes
	}{
		{"ready_for_human", "", outcomes{"accept": "accepted", "reject": "rejected", "revise": "superseded"}},
		{"accepted", "accept", outcomes{"accept": "accepted", "reject": "rejected", "revise": "superseded", "apply": "applied"}},
		{"rejected", "reject", outcomes{"reject": "rejected", "revise": "superseded"}},
		{"held", "", outcomes{"reject": "rejected", "revise": "superseded"}},
		{"applied", "accept apply", nil},
		{"superseded", "revise", nil},
		{"conflicted", "accept conflict", nil},
	} {
		for _, action := range []string{"accept", "reject", "apply", "revise"} {
			t.Run(action+" when "+string(c.status), func(t *testing.T) {
				t.Parallel()
				w := synthtest.New(t)
				id := w.Import(map[bool]string{true: "wrong\n", false: "new\n"}[c.status == proposal.Held], "")
				for step := range strings.FieldsSeq(c.via) {
					w.OK(actions[step](w, id))
				}
				events, want := len(get(w, id).Events), c.then[action]
				if err := actions[action](w, id); want == "" {
					w.Refused(err, "proposal "+id+" is ", " "+string(c.status))
					want = c.status
				} else {
					w.OK(err)
				}
				if want != c.status {
					events++
				}
				if got := get(w, id); got.Status != want || len(got.Events) != events {
					t.Errorf("%s with %d events, want %s with %d", got.Status, len(got.Events), want, events)
				}
				if written := w.Read("a.txt") != "old a\n"; written != (want == proposal.Applied) {
					t.Errorf("written = %t when %s", written, want)
				}
			})
		}
	}
}

func second[T any](_ T, err error) error { return err }

func TestOnlyAQualifiedRevisionSupersedes(t *testing.T) {
	w := synthtest.New(t)
	first := w.Propose()
	held := w.Import("wrong\n", first)
	wantEvents(w, held, "held")
	wantEvents(w, first, "selected")
	kept, err := w.Store.Verified(t.Context(), held)
	w.OK(err)
	if !strings.Contains(kept.Diff, "+wrong") {
		t.Errorf("the held diff is %q", kept.Diff)
	}
	revision := w.Import("new\n", first)
	wantEvents(w, first, "selected", "superseded")
	if detail := get(w, first).Events[1].Detail; detail != "by "+revision {
		t.Errorf("detail = %q", detail)
	}
}

func TestSettleNeverClearsAConflict(t *testing.T) {
	w := synthtest.New(t)
	id := w.Propose()
	w.OK(w.Store.Settle(t.Context(), id, errors.New("a.txt was edited")))
	w.OK(w.Store.Settle(t.Context(), id, nil))
	wantEvents(w, id, "selected", "conflicted")
}

func TestNoDecisionComesBetweenAnApplysSteps(t *testing.T) {
	w := synthtest.New(t)
	id := w.Propose()
	w.OK(second(w.Store.Accept(t.Context(), id, "")))
	other, err := proposal.Open(t.Context(), w.Data)
	w.OK(err)
	defer other.Close()
	w.OK(w.Store.Apply(t.Context(), id, w.Root, func(ctx context.Context, p proposal.Retained, ready func() error) error {
		impatient, cancel := context.WithTimeout(ctx, 50*time.Millisecond)
		defer cancel()
		w.Refused(second(other.Reject(impatient, id, "")), "deadline exceeded")
		return w.Write(ctx, p, ready)
	}))
	wantEvents(w, id, "selected", "accepted", "applied")
}

func TestListsAreNewestFirstAndFiltered(t *testing.T) {
	w := synthtest.New(t)
	ran, imported, held := w.Propose(), w.Import("new\n", ""), w.Import("wrong\n", "")
	check := func(list []proposal.Proposal, err error) string {
		w.OK(err)
		var ids []string
		for _, p := range list {
			ids = append(ids, map[string]string{ran: "ran", imported: "imported", held: "held"}[p.ID])
		}
		return strings.Join(ids, " ")
	}
	got := []string{
		check(w.Store.List(t.Context(), proposal.Filter{})),
		check(w.Store.List(t.Context(), proposal.Filter{SpecPath: synthtest.SpecPath, SessionID: "default"})),
		check(w.Store.List(t.Context(), proposal.Filter{SessionID: "other"})),
		check(w.Store.Measuring(t.Context(), []string{"oracle.txt", "a.txt"})),
		check(w.Store.Measuring(t.Context(), []string{"unrelated"})),
	}
	if want := []string{"held imported ran", "ran", "", "imported ran", ""}; !slices.Equal(got, want) {
		t.Errorf("lists = %q, want %q", got, want)
	}
	if _, err := w.Store.Get(t.Context(), "' OR 1=1 --"); !errors.Is(err, proposal.ErrNotFound) {
		t.Errorf("Get = %v", err)
	}
}

func TestUnusableStoreNamesTheCause(t *testing.T) {
	w := synthtest.New(t)
	w.Alter("PRAGMA user_version = 99")
	if _, err := proposal.Open(t.Context(), w.Data); !errors.Is(err, database.ErrNewer) {
		t.Errorf("a newer store: %v", err)
	}
	damaged := t.TempDir()
	w.OK(os.WriteFile(store.Path(damaged), []byte(strings.Repeat("not a database", 100)), 0o600))
	if _, err := proposal.Open(t.Context(), damaged); !errors.Is(err, database.ErrDamaged) {
		t.Errorf("a damaged store: %v", err)
	}
}
