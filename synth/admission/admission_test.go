package admission

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/synthls/synthls/synth/internal/synthtest"
	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/spec"
)

// The command line's scripts cover the ordinary refusals. These tests need a clock, an engine or the store's inside.

type fixture struct {
	*synthtest.Workspace
	*Controller
	keyFolder string
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{Workspace: synthtest.New(t), keyFolder: t.TempDir()}
	var err error
	f.Controller, err = Open(t.Context(), f.Data, f.Root)
	f.OK(err)
	t.Cleanup(func() { f.OK(f.Close()) })
	f.provision("owner", "verifier second")
	_, err = f.Admit(t.Context(), f.sign("owner", f.contract()))
	f.OK(err)
	return f
}

func (f *fixture) contract() string {
	pinned, err := spec.Decode(synthtest.Spec)
	f.OK(err)
	return fmt.Sprintf(`{"schema": "synthls-desired-state/v1", "id": "R", "workspace": %q, "not_after": "2999-01-01T00:00:00Z",
		"objective": "Be new", "obligations": [{"id": "o"}], "source_paths": ["./*.txt"], "mutation_paths": ["./a.txt", "b.*"],
		"synthesis_profile": {"spec_path": %q, "spec_digest": %q, "native_repair_route": "apply"}}`,
		f.Root, synthtest.SpecPath, pinned.Digest())
}

func (f *fixture) keygen(input string, args ...string) []byte {
	command := exec.Command("ssh-keygen", args...)
	command.Dir, command.Stdin = f.keyFolder, strings.NewReader(input)
	output, err := command.Output()
	f.OK(err)
	return output
}

// key returns the public half of a named key. A name that is a key type has that type.
func (f *fixture) key(name string) string {
	path := filepath.Join(f.keyFolder, name+".pub")
	if _, err := os.Stat(path); err != nil {
		kind := cmp.Or(map[string]string{"rsa": "-t rsa -b 2048", "ecdsa": "-t ecdsa"}[name], "-t ed25519")
		f.keygen("", append(strings.Fields(kind), "-q", "-N", "", "-C", name, "-f", name)...)
	}
	public, err := os.ReadFile(path)
	f.OK(err)
	return string(public)
}

func (f *fixture) provision(owners, verifiers string) {
	parse := func(names string) Keys {
		var list strings.Builder
		for name := range strings.FieldsSeq(names) {
			list.WriteString(f.key(name))
		}
		keys, err := ParseKeys(list.String())
		f.OK(err)
		return keys
	}
	f.OK(f.Provision(f.Context(), parse(owners), parse(verifiers)))
}

func (f *fixture) sign(key, document string, options ...string) Signed {
	return Signed{[]byte(document), f.keygen(document, append([]string{"-Y", "sign", "-n", "synthls", "-f", key}, options...)...)}
}

func (f *fixture) attest(key, result, note string) error {
	_, err := f.RecordEvidence(f.Context(), "R", f.sign(key, fmt.Sprintf(
		`{"schema": "synthls-evidence/v1", "root": "R", "obligation": "o", "source_digest": %q, "result": %q, "note": %q}`,
		f.decide().SourceDigest, result, note)))
	return err
}

func (f *fixture) decide() Decision {
	decision, err := f.Decide(f.Context(), "R")
	f.OK(err)
	return decision
}

// wantResiduals takes the reasons, separated by spaces.
func (f *fixture) wantResiduals(want string) {
	f.Helper()
	decision := f.decide()
	var reasons []string
	for _, residual := range decision.Residuals {
		reasons = append(reasons, string(residual.Reason))
	}
	if strings.Join(reasons, " ") != want || decision.Accepted != (want == "") {
		f.Fatalf("decision = %+v, want the residuals %q", decision, want)
	}
}

func TestOrderOfResultsForOneDigest(t *testing.T) {
	for history, want := range map[string]string{
		"verifier:passed":                                        "",
		"verifier:passed verifier:passed":                        "",
		"verifier:unknown":                                       "unknown",
		"verifier:unknown verifier:passed":                       "",
		"verifier:passed verifier:unknown !verifier:passed":      "unknown",
		"verifier:passed verifier:unknown verifier:passed:again": "",
		"verifier:passed verifier:unknown second:passed":         "",
		"verifier:passed second:failed !verifier:passed":         "failed",
		"verifier:failed !verifier:passed:again !second:passed":  "failed",
		"verifier:failed !verifier:unknown verifier:failed":      "failed",
	} {
		t.Run(history, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			for step := range strings.FieldsSeq(history) {
				step, refused := strings.CutPrefix(step, "!")
				parts := strings.Split(step+":", ":")
				if err := f.attest(parts[0], parts[1], parts[2]); (err != nil) != refused {
					t.Fatalf("%s: error = %v", step, err)
				}
			}
			f.wantResiduals(want)
		})
	}
}

func TestDecisionFollowsTheSourceTheSignersAndTheClock(t *testing.T) {
	f := newFixture(t)
	f.OK(f.attest("verifier", "passed", ""))
	f.wantResiduals("")

	f.Put("added.txt", "a glob takes this in")
	f.wantResiduals("stale")
	f.OK(os.Remove(filepath.Join(f.Root, "added.txt")))
	f.wantResiduals("")

	f.provision("owner", "second")
	f.wantResiduals("unverifiable")
	f.provision("second", "verifier")
	f.wantResiduals("unverifiable")
	_, err := f.Admit(t.Context(), f.sign("second", f.contract()))
	f.OK(err)
	f.wantResiduals("")

	f.now = func() time.Time { return time.Date(2999, 1, 1, 0, 0, 1, 0, time.UTC) }
	f.wantResiduals("expired")
	f.Refused(f.attest("verifier", "passed", "late"), "expired")
	_, err = f.RunSynthesis(t.Context(), "R", f.Workspace)
	f.Refused(err, "expired")
}

func TestFailureOutlivesItsVerifier(t *testing.T) {
	f := newFixture(t)
	f.OK(f.attest("second", "passed", ""))
	f.OK(f.attest("verifier", "failed", ""))
	f.provision("owner", "second")
	f.wantResiduals("failed")
}

func TestAlteredStoreAcceptsNothing(t *testing.T) {
	f := newFixture(t)
	f.OK(f.attest("verifier", "passed", ""))
	f.OK(f.attest("second", "failed", ""))
	f.Alter(`UPDATE evidence SET document = replace(document, 'failed', 'passed')`)
	f.wantResiduals("unverifiable")

	f.Alter(`UPDATE roots SET document = replace(document, '"b.*"', '"**"')`)
	f.wantResiduals("unverifiable")
	_, err := f.RunSynthesis(t.Context(), "R", f.Workspace)
	f.Refused(err, "has been altered")
}

func TestUnreadableSourceIsAResidual(t *testing.T) {
	f := newFixture(t)
	f.OK(f.attest("verifier", "passed", ""))
	f.OK(os.Symlink(filepath.Join(f.keyFolder, "owner.pub"), filepath.Join(f.Root, "outside.txt")))
	f.wantResiduals("unverifiable")
}

// slowEngine lets something happen while the checks run.
type slowEngine struct {
	*synthtest.Workspace
	meanwhile func()
}

func (e slowEngine) Synthesize(ctx context.Context, path, text string) (*report.Report, error) {
	e.meanwhile()
	return e.Workspace.Synthesize(ctx, path, text)
}

func TestGrantThatEndsDuringTheRunAppliesNothing(t *testing.T) {
	f := newFixture(t)
	repair, err := f.RunSynthesis(t.Context(), "R", slowEngine{f.Workspace, func() { f.provision("second", "verifier") }})
	f.Refused(err, "apply refused", "unknown signer")
	if repair.Applied || f.Read("a.txt") != "old a\n" {
		t.Errorf("repair = %+v", repair)
	}

	f.provision("owner", "verifier")
	repair, err = f.RunSynthesis(t.Context(), "R", f.Workspace)
	f.OK(err)
	record, err := f.Record(t.Context(), "R")
	f.OK(err)
	if f.Read("a.txt") != "new a\n" || repair.SourceDigest != f.decide().SourceDigest || len(record.Repairs) != 2 {
		t.Errorf("repair = %+v of %d", repair, len(record.Repairs))
	}
}

func TestKeyTypesHashesAndFilesAsPeopleSaveThem(t *testing.T) {
	f := newFixture(t)
	resave := func(text string) string {
		return "\uFEFF" + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\r\n")
	}
	keys, err := ParseKeys(resave("# équipe\n\n\t" + f.key("rsa") + f.key("ecdsa") + f.key("rsa")))
	f.OK(err)
	for i, name := range []string{"rsa", "ecdsa"} {
		if listed := f.keygen("", "-l", "-f", name); !bytes.Contains(listed, []byte(keys.Fingerprints()[i])) || len(keys.keys) != 2 {
			t.Errorf("fingerprints = %q, but ssh-keygen lists %s", keys.Fingerprints(), listed)
		}
		f.OK(f.Provision(t.Context(), keys, keys))
		signed := f.sign(name, resave(strings.Replace(f.contract(), `"R"`, `"`+name+`"`, 1)), "-O", "hashalg=sha256")
		signed.Signature = []byte(resave(string(signed.Signature)))
		_, err := f.Admit(t.Context(), signed)
		f.OK(err)
	}
}

func TestBadKeyFilesNameTheCause(t *testing.T) {
	f := newFixture(t)
	private, err := os.ReadFile(filepath.Join(f.keyFolder, "owner"))
	f.OK(err)
	owner := strings.TrimSpace(f.key("owner"))
	for content, cause := range map[string]string{
		"# nobody\n":                    "no public key",
		string(private):                 "line 1: this is a private key",
		owner + "\nssh-ed25519 AAAA":    "line 2: this is not a public key",
		`valid-before="2020" ` + owner:  "not enforced",
		owner + " " + f.key("verifier"): "more than one key",
		"\xff\xfes\x00s\x00h\x00":       "save it as UTF-8",
	} {
		_, err := ParseKeys(content)
		f.Refused(err, cause)
	}
}

func TestSignedPathsAndWorkspaceAreUnambiguous(t *testing.T) {
	f := newFixture(t)
	t.Chdir(f.Root)
	for _, c := range [][3]string{
		{`"b.*"`, `"../b.txt"`, "within the workspace"},
		{`"b.*"`, `"sub/../../b.txt"`, "within the workspace"},
		{`"./*.txt"`, `"sub\\a.txt"`, "forward slashes"},
		{synthtest.SpecPath, "/fix.synth.json", "within the workspace"},
		{`{"id": "o"}`, `{"id": "o"}, {"id": "o"}`, "duplicate obligation id"},
		{f.Root, ".", "must be an absolute path"},
	} {
		_, err := f.Admit(t.Context(), f.sign("owner", strings.Replace(f.contract(), c[0], c[1], 1)))
		f.Refused(err, c[2])
	}
}

func TestEvidenceIsNotPartOfTheSourceThatItIsAbout(t *testing.T) {
	f := newFixture(t)
	f.OK(f.Close())
	var err error
	f.Controller, err = Open(t.Context(), filepath.Join(f.Root, "data"), f.Root)
	f.OK(err)
	f.provision("owner", "verifier")
	_, err = f.Admit(t.Context(), f.sign("owner", strings.Replace(f.contract(), "./*.txt", ".", 1)))
	f.OK(err)
	f.OK(f.attest("verifier", "passed", ""))
	f.wantResiduals("")
}

func TestAContractAndARunAgreeOnTheDigestOfTheSameFiles(t *testing.T) {
	f := newFixture(t)
	report, err := f.Synthesize(t.Context(), synthtest.SpecPath, synthtest.Spec)
	f.OK(err)
	if report.SourceDigest != f.decide().SourceDigest {
		t.Errorf("the run captured %v", report.Source)
	}
}

func TestAPinnedSpecThatIsAPipeIsNotWaitedFor(t *testing.T) {
	f := newFixture(t)
	pinned := filepath.Join(f.Root, synthtest.SpecPath)
	f.OK(os.Remove(pinned))
	f.OK(exec.Command("mkfifo", pinned).Run())
	_, err := f.RunSynthesis(t.Context(), "R", f.Workspace)
	f.Refused(err, "not a regular file")
}

func FuzzKeysAndSignatures(f *testing.F) {
	const key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
	f.Add(key + " comment\r\n#\n")
	f.Add(`command="x",no-pty ` + key)
	f.Add("-----BEGIN SSH SIGNATURE-----\nU1NIU0lHAAAAAQAAAAAAAAAHc3ludGhscw==\n-----END SSH SIGNATURE-----\n")
	f.Fuzz(func(t *testing.T, input string) {
		if keys, err := ParseKeys(input); (err == nil) != (len(keys.Fingerprints()) > 0) {
			t.Errorf("keys %q with error %v", keys.Fingerprints(), err)
		}
		if _, err := readRoot(Signed{[]byte("{}"), []byte(input)}); err == nil {
			t.Error("an empty contract was read")
		}
	})
}

func TestWorkspacesThatShareADataDirectorySeeNothingOfEachOther(t *testing.T) {
	shareADataDirectory(t, newFixture(t))
}

func TestRecordsFromBeforeOwnersBelongToTheWorkspaceThatSigned(t *testing.T) {
	first := newFixture(t)
	first.Alter(`UPDATE signers SET owner = ''`)
	first.Alter(`UPDATE roots SET id = 'R'`)
	shareADataDirectory(t, first)
}

func shareADataDirectory(t *testing.T, first *fixture) {
	first.OK(first.attest("verifier", "failed", ""))

	second := &fixture{Workspace: synthtest.New(t), keyFolder: first.keyFolder}
	var err error
	second.Controller, err = Open(t.Context(), first.Data, second.Root)
	second.OK(err)
	defer second.Close()
	_, err = second.Record(t.Context(), "R")
	second.Refused(err, "no contract is admitted")
	_, err = second.Admit(t.Context(), second.sign("owner", second.contract()))
	second.Refused(err, "no signers are provisioned")

	second.provision("other", "second")
	_, err = second.Admit(t.Context(), second.sign("other", second.contract()))
	second.OK(err)
	second.wantResiduals("missing")
	first.wantResiduals("failed")
}

func TestEvidenceDoesNotOutliveAChangeOfMode(t *testing.T) {
	f := newFixture(t)
	f.OK(f.attest("verifier", "passed", ""))
	f.OK(os.Chmod(filepath.Join(f.Root, "kept.txt"), 0o600)) // as another umask would
	f.wantResiduals("")
	f.OK(os.Chmod(filepath.Join(f.Root, "kept.txt"), 0o700))
	f.wantResiduals("stale")
}

func TestEvidenceDoesNotOutliveARepairOutsideTheSource(t *testing.T) {
	f := newFixture(t)
	f.Alter(`DELETE FROM roots`)
	narrow := strings.NewReplacer(`"./*.txt"`, `"kept.txt"`, `"./a.txt", "b.*"`, `"oracle.txt", "later"`)
	_, err := f.Admit(t.Context(), f.sign("owner", narrow.Replace(f.contract())))
	f.OK(err)
	f.OK(f.attest("verifier", "passed", ""))
	f.Put("later", "within the signed mutation paths")
	f.wantResiduals("stale")
	f.OK(os.Remove(filepath.Join(f.Root, "later")))

	repair, err := f.RunSynthesis(t.Context(), "R", f.Workspace)
	f.Refused(err, "outside the signed mutation_paths")
	f.wantResiduals("")
	f.OK(f.Apply(t.Context(), repair.ProposalID, "by a person"))
	f.wantResiduals("stale")

	f.OK(f.attest("verifier", "passed", ""))
	f.Put("a.txt", "old a\n")
	f.wantResiduals("stale")
}
