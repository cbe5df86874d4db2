package store_test

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"

	"github.com/synthls/synthls/synth/admission"
	"github.com/synthls/synthls/synth/internal/store"
	"github.com/synthls/synthls/synth/internal/synthtest"
	"github.com/synthls/synthls/synth/proposal"
	"github.com/synthls/synthls/synth/run"
)

var newFixture = flag.String("new-fixture", "", "also keep a store written by this version, as testdata/`NAME`/proposals.db")

// Each folder of testdata holds a store as a release wrote it. Add one for a new format; never rewrite one.
func TestStoresOfEveryVersionStayUsable(t *testing.T) {
	if *newFixture != "" {
		writeFixture(synthtest.New(t), filepath.Join("testdata", *newFixture))
	}
	fixtures, err := os.ReadDir("testdata")
	if err != nil || len(fixtures) == 0 {
		t.Fatalf("no fixtures: %v", err)
	}
	for _, fixture := range fixtures {
		t.Run(fixture.Name(), func(t *testing.T) {
			w, data := synthtest.New(t), t.TempDir()
			w.OK(os.CopyFS(data, os.DirFS(filepath.Join("testdata", fixture.Name()))))
			signedFor := "/"
			if fixture.Name() != "v1" {
				signedFor = fixtureOwner
				reassign(w, data, fixtureOwner, store.Owner(data, w.Root))
			}
			checkProposals(w, data)
			checkContract(w, data, signedFor)
		})
	}
}

// fixtureOwner owns the rows of a fixture. It is a folder that every machine has, and no file of it is read.
const fixtureOwner = "/dev"

func reassign(w *synthtest.Workspace, data, from, to string) {
	moved := *w
	moved.Data = data
	moved.Alter("UPDATE proposals SET owner = ? WHERE owner = ?", to, from)
}

func checkProposals(w *synthtest.Workspace, data string) {
	proposals, err := proposal.OpenFor(w.Context(), data, w.Root)
	w.OK(err)
	defer proposals.Close()
	list, err := proposals.List(w.Context(), proposal.Filter{})
	w.OK(err)
	var statuses []proposal.Status
	for _, p := range list {
		_, err := proposals.Verified(w.Context(), p.ID)
		w.OK(err)
		statuses = append(statuses, p.Status)
	}
	if want := []proposal.Status{"accepted", "held", "ready_for_human", "superseded"}; !slices.Equal(statuses, want) {
		w.Fatalf("statuses = %q, want %q", statuses, want)
	}
	w.OK(proposals.Apply(w.Context(), list[0].ID, w.Root, w.Write))
	if got := w.Read("b.txt"); got != "\uFEFFnew\r\nb" {
		w.Errorf("b.txt = %q", got)
	}

	other, err := proposal.OpenFor(w.Context(), data, w.TempDir())
	w.OK(err)
	defer other.Close()
	_, err = other.Get(w.Context(), list[0].ID)
	w.Refused(err, "no such proposal") // it is the workspace's in which it was applied
}

func checkContract(w *synthtest.Workspace, data, workspace string) {
	controller, err := admission.Open(w.Context(), data, workspace)
	w.OK(err)
	defer controller.Close()
	record, err := controller.Record(w.Context(), "R")
	w.OK(err)
	if len(record.Evidence) != 1 || record.Evidence[0].Result != admission.Failed ||
		len(record.Decisions) != 1 || record.Decisions[0].Residuals[0].Reason != admission.ReasonUnverifiable {
		w.Errorf("record = %+v", record)
	}
}

func writeFixture(w *synthtest.Workspace, folder string) {
	retain := w.Engine.Retain
	w.Engine.Retain = func(ctx context.Context, kept run.Retention) error {
		kept.Report.ReportPath = "/data/change-synthesis/report.json" // not this machine's
		kept.ReportJSON = kept.Report.JSON()
		return retain(ctx, kept)
	}
	w.Import("new\n", w.Propose())
	w.Import("wrong\n", "")
	_, err := w.Store.Accept(w.Context(), w.Propose(), "")
	w.OK(err)
	writeContract(w)
	reassign(w, w.Data, store.Owner(w.Data, w.Root), fixtureOwner)
	w.OK(os.MkdirAll(folder, 0o755))
	w.Alter("VACUUM INTO ?", store.Path(folder))
}

func writeContract(w *synthtest.Workspace) {
	_, private, err := ed25519.GenerateKey(nil)
	w.OK(err)
	signer, err := ssh.NewSignerFromKey(private)
	w.OK(err)
	sign := func(format string, args ...any) admission.Signed {
		document := fmt.Appendf(nil, format, args...)
		signature, err := sshsig.Sign(bytes.NewReader(document), signer, sshsig.HashSHA512, admission.Namespace)
		w.OK(err)
		return admission.Signed{Document: document, Signature: sshsig.Armor(signature)}
	}
	keys, err := admission.ParseKeys(string(ssh.MarshalAuthorizedKey(signer.PublicKey())))
	w.OK(err)
	controller, err := admission.Open(w.Context(), w.Data, fixtureOwner)
	w.OK(err)
	defer controller.Close()
	w.OK(controller.Provision(w.Context(), keys, keys))
	_, err = controller.Admit(w.Context(), sign(`{"schema": "synthls-desired-state/v1", "id": "R", "workspace": %q,
		"not_after": "2999-01-01T00:00:00Z", "objective": "Open", "obligations": [{"id": "o"}], "source_paths": ["absent"]}`, fixtureOwner))
	w.OK(err)
	_, err = controller.RecordEvidence(w.Context(), "R", sign(`{"schema": "synthls-evidence/v1", "root": "R",
		"obligation": "o", "source_digest": "%064d", "result": "failed"}`, 0))
	w.OK(err)
	_, err = controller.Decide(w.Context(), "R")
	w.OK(err)
}
