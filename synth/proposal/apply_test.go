package proposal_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/synthls/synthls/internal/base/manifest"
	"github.com/synthls/synthls/internal/base/patch"
	"github.com/synthls/synthls/synth/internal/synthtest"
	"github.com/synthls/synthls/synth/proposal"
	"github.com/synthls/synthls/synth/report"
)

func TestApplyWritesTheMeasuredBytes(t *testing.T) {
	w := synthtest.New(t)
	id := w.Propose()
	w.OK(os.RemoveAll(filepath.Dir(get(w, id).ReportPath))) // the store has all that it needs
	w.Put("uncaptured.txt", "is no part of the preimage")
	w.OK(w.Apply(t.Context(), id, ""))
	if a, b := w.Read("a.txt"), w.Read("b.txt"); a != "new a\n" || b != "\uFEFFnew\r\nb" {
		t.Errorf("files = %q, %q", a, b)
	}
	if status := get(w, id).ValidationStatus; status != report.CandidateReady {
		t.Errorf("validation status = %s", status)
	}
}

func TestApplyNamesEveryCapturedFileThatMoved(t *testing.T) {
	w := synthtest.New(t)
	id := w.Propose()
	w.Put("a.txt", "OLD a\n")
	w.Put("kept.txt", "no longer empty")
	w.OK(os.Remove(filepath.Join(w.Root, "oracle.txt")))
	err := w.Apply(t.Context(), id, "")
	w.Refused(err, "apply refused", "preimage: a.txt (changed), kept.txt (changed), oracle.txt (deleted);")
	if !errors.Is(err, proposal.ErrMoved) || w.Read("b.txt") != "\uFEFFold\r\nb" {
		t.Errorf("error %v; b.txt = %q", err, w.Read("b.txt"))
	}

	w.Put("a.txt", "old a\n")
	w.Put("kept.txt", "")
	w.Put("oracle.txt", "oracle\n")
	w.OK(w.Apply(t.Context(), id, ""))
	wantEvents(w, id, "selected", "accepted", "applied")
}

func TestSavingTheSpecStopsNoApplyUnlessItNamesItself(t *testing.T) {
	for listed, stops := range map[string]bool{"*.json": false, synthtest.SpecPath: true} {
		w := synthtest.New(t)
		unsaved := strings.Replace(synthtest.Spec, `"kept.txt"`, `"kept.txt", "`+listed+`"`, 1)
		measured, err := w.Synthesize(t.Context(), synthtest.SpecPath, unsaved)
		w.OK(err)
		w.Put(synthtest.SpecPath, unsaved)
		if err := w.Apply(t.Context(), measured.ProposalID, ""); errors.Is(err, proposal.ErrMoved) != stops || !stops && err != nil {
			t.Errorf("with %s among the sources: %v", listed, err)
		}
	}
}

func TestApplyDoesNotReadOutsideTheRoot(t *testing.T) {
	w := synthtest.New(t)
	id := w.Propose()
	outside := filepath.Join(t.TempDir(), "oracle.txt")
	w.OK(os.Rename(filepath.Join(w.Root, "oracle.txt"), outside))
	w.OK(os.Symlink(outside, filepath.Join(w.Root, "oracle.txt")))
	w.Refused(w.Apply(t.Context(), id, ""), "oracle.txt", "escapes")
}

func setDigest(w *synthtest.Workspace, key, value string) {
	w.Alter(`UPDATE events SET event = json_set(event, ?, ?) WHERE seq = 1`, "$."+key, value)
}

func replaceArtifact(w *synthtest.Workspace, name, content string) {
	w.Alter(`UPDATE artifacts SET content = ? WHERE name = ?`, content, name)
	setDigest(w, name+"_digest", manifest.Sum(content))
}

// replaceCandidate changes the candidate together with everything that is derived from it, but for the report.
func replaceCandidate(w *synthtest.Workspace, changes []patch.Change) {
	w.Alter(`DELETE FROM changes WHERE path > ?`, changes[len(changes)-1].Path)
	w.Alter(`UPDATE changes SET after = ? WHERE path = 'a.txt'`, changes[0].After)
	w.Alter(`UPDATE proposals SET facts = json_set(facts, '$.paths', json((SELECT json_group_array(path) FROM changes)))`)
	setDigest(w, "candidate_digest", patch.Digest(changes))
	replaceArtifact(w, "diff", patch.Unified(changes))
}

func TestAlteredProposalIsNotApplied(t *testing.T) {
	type alteration func(*synthtest.Workspace, proposal.Retained)
	statement := func(sql string) alteration {
		return func(w *synthtest.Workspace, _ proposal.Retained) { w.Alter(sql) }
	}
	for _, c := range []struct {
		cause string
		alter alteration
	}{
		{"digest mismatch in the retained spec", statement(`UPDATE artifacts SET content = content || ' ' WHERE name = 'spec'`)},
		{"digest mismatch in the retained report", statement(`UPDATE artifacts SET content = '{}' WHERE name = 'report'`)},
		{"digest mismatch in the retained diff", statement(`DELETE FROM artifacts WHERE name = 'diff'`)},
		{"digest mismatch in the retained candidate", statement(`UPDATE changes SET after = 'other' WHERE path = 'a.txt'`)},
		{"digest mismatch in the retained candidate", statement(`UPDATE changes SET before = '' WHERE path = 'b.txt'`)},
		{"different path set", statement(`DELETE FROM changes WHERE path = 'b.txt'`)},
		{"different path set", statement(`UPDATE changes SET path = '../b.txt' WHERE path = 'b.txt'`)},
		{"digest mismatch in the retained spec", statement(`DELETE FROM events`)},
		{"digest mismatch in the report at", func(w *synthtest.Workspace, p proposal.Retained) {
			p.Report.States[1].Evidence[0].Output = "something reassuring"
			w.OK(os.WriteFile(p.ReportPath, p.Report.JSON(), 0o600))
		}},
		{"spec is not the one in the report", func(w *synthtest.Workspace, _ proposal.Retained) {
			replaceArtifact(w, "spec", "{}")
		}},
		{"diff does not lead to the retained candidate", func(w *synthtest.Workspace, p proposal.Retained) {
			replaceArtifact(w, "diff", patch.Unified(p.Changes[:1]))
		}},
		{"diff does not lead to the retained candidate", func(w *synthtest.Workspace, p proposal.Retained) {
			replaceArtifact(w, "diff", p.Diff+patch.Unified([]patch.Change{{Path: "extra.txt", Created: true}}))
		}},
		{"diff does not lead to the retained candidate", func(w *synthtest.Workspace, p proposal.Retained) {
			replaceArtifact(w, "diff", strings.Replace(p.Diff, "+new a", "+nice a", 1))
		}},
		{"digest mismatch in the retained candidate", statement(`UPDATE changes SET created = 1`)},
		{"digest mismatch in the retained candidate", statement(`UPDATE changes SET new_mode = '100755'`)},
		{"report cannot be read", func(w *synthtest.Workspace, _ proposal.Retained) { replaceArtifact(w, "report", "null") }},
		{"report is another proposal's", func(w *synthtest.Workspace, p proposal.Retained) {
			p.Report.ProposalID = "another"
			replaceArtifact(w, "report", string(p.Report.JSON()))
		}},
		{"digest mismatch in the measured preimage", func(w *synthtest.Workspace, p proposal.Retained) {
			p.Report.Source = p.Report.Source[:2]
			replaceArtifact(w, "report", string(p.Report.JSON()))
		}},
		{"report measured a different path set", func(w *synthtest.Workspace, p proposal.Retained) {
			replaceCandidate(w, p.Changes[:1])
		}},
		{"not the one that the report selected", func(w *synthtest.Workspace, p proposal.Retained) {
			changes := slices.Clone(p.Changes)
			changes[0].After = "other\n"
			replaceCandidate(w, changes)
		}},
	} {
		t.Run(c.cause, func(t *testing.T) {
			t.Parallel()
			w := synthtest.New(t)
			p, err := w.Store.Verified(t.Context(), w.Propose())
			w.OK(err)
			c.alter(w, p)
			err = w.Apply(t.Context(), p.ID, "")
			w.Refused(err, "apply refused", c.cause)
			if !errors.Is(err, proposal.ErrAltered) || w.Read("a.txt") != "old a\n" {
				t.Errorf("error %v; a.txt = %q", err, w.Read("a.txt"))
			}
		})
	}
}

// Another release, with another diff algorithm, may have made the diff.
func TestADiffThatPairsLinesOtherwiseIsNoAlteration(t *testing.T) {
	w := synthtest.New(t)
	p, err := w.Store.Verified(t.Context(), w.Propose())
	w.OK(err)
	other := strings.Replace(p.Diff, "-old a\n+new a\n", "+new a\n-old a\n", 1)
	replaceArtifact(w, "diff", other)
	if again, err := w.Store.Verified(t.Context(), p.ID); err != nil || again.Diff != other || other == p.Diff {
		t.Errorf("diff = %q, %v", again.Diff, err)
	}
	w.OK(w.Apply(t.Context(), p.ID, ""))
}

func TestHeldImportCannotBeAppliedByChangingItsStatus(t *testing.T) {
	w := synthtest.New(t)
	id := w.Import("wrong\n", "")
	w.Alter(`UPDATE proposals SET status = 'accepted'`)
	w.Refused(w.Apply(t.Context(), id, ""), "selected no candidate")
}

func TestAChangedDependencyStopsAnApply(t *testing.T) {
	for name, files := range map[string]int{"small": 1, "too large to read": 1001} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := synthtest.New(t)
			w.OK(os.MkdirAll(filepath.Join(w.Root, "node_modules/.cache"), 0o755))
			for i := range files {
				w.Put(fmt.Sprintf("node_modules/%d.js", i), "1.0")
			}
			id := w.Propose()
			w.Put("node_modules/.cache/by-hand", "is no change")
			p, err := w.Store.Verified(t.Context(), id)
			w.OK(err)
			w.OK(p.CheckPreimage(w.Root))

			installed := filepath.Join(w.Root, "node_modules/0.js")
			info, err := os.Stat(installed)
			w.OK(err)
			w.Put("node_modules/0.js", "2.0") // as from a package, whose files all have one time
			w.OK(os.Chtimes(installed, info.ModTime(), info.ModTime()))
			w.Refused(w.Apply(t.Context(), id, ""), "preimage: node_modules (changed);")
			w.Alter(`DELETE FROM artifacts WHERE name = 'dependencies'`)
			w.Refused(w.Apply(t.Context(), id, ""), "digest mismatch in the retained dependencies")
		})
	}
}

func TestBytesThatAreNotTextAreKeptWhole(t *testing.T) {
	const binary = "old\x00\xff\xfe\x00"
	w := synthtest.New(t)
	p, err := w.Store.Verified(t.Context(), w.Propose())
	w.OK(err)
	w.Alter(`UPDATE changes SET after = ? WHERE path = 'a.txt'`, binary)
	p.Changes[0].After = binary
	setDigest(w, "candidate_digest", patch.Digest(p.Changes))
	replaceArtifact(w, "diff", patch.Unified(p.Changes))
	_, err = w.Store.Verified(t.Context(), p.ID)
	w.Refused(err, "not the one that the report selected") // which it finds only once the bytes have come back the same
}
