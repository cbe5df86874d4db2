package spec

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/synthls/synthls/internal/diag"
	"github.com/synthls/synthls/internal/text"
	"github.com/synthls/synthls/schema"
)

// Signed contracts pin digests, so the canonical form can never change.
func TestTheDigestIsStable(t *testing.T) {
	if got := mustDecode(t, sound).Digest(); got != "7c229ac33db4dfb0baa28a696a14444b4dd4d5d8cd34c9ff9fbdd3e53a66f80e" {
		t.Errorf("got %s", got)
	}
}

func TestTheDigestIgnoresHowASpecIsWritten(t *testing.T) {
	var generic any
	if err := json.Unmarshal([]byte(sound), &generic); err != nil {
		t.Fatal(err)
	}
	sortedKeys, _ := json.MarshalIndent(generic, "", "\t")
	decoded := mustDecode(t, sound)
	printed, _ := json.Marshal(decoded)
	for name, source := range map[string]string{
		"key order and tabs": string(sortedKeys),
		"as printed":         string(printed),
		"canonical":          string(decoded.Canonical()),
		"BOM and CRLF":       text.BOM + strings.ReplaceAll(sound, "\n", "\r\n") + "\r\n",
		"$schema":            edited(t, sound, `{`, `{"$schema": "spec.schema.json",`),
		"numbers":            edited(t, sound, `2.5`, `25.00e-1`, `: 20`, `: 20.0`, `900`, `9e2`),
		"escapes":            edited(t, sound, `"id": "pool-size"`, `"\u0069d": "pool\u002dsize"`),
		"paths":              edited(t, sound, `"judge"]`, `"./judge/", "judge"]`, `"path": "pool.go"`, `"path": "./pool.go"`, `"config/load`, `"config//load`),
		"defaults":           edited(t, sound, `{"id": "calm"}`, `{"id": "calm", "env": {}}`, `"failure_loss"`, `"required": false, "failure_loss"`),
	} {
		if mustDecode(t, source).Digest() != decoded.Digest() {
			t.Errorf("%s changed the digest", name)
		}
	}
}

func TestEveryValueCountsInTheDigest(t *testing.T) {
	original := mustDecode(t, sound).Digest()
	var visit func(schema.Value)
	visit = func(value schema.Value) {
		for item := range value.Items() {
			visit(item)
		}
		for _, member := range value.Members() {
			visit(member)
		}
		other := map[schema.Kind]string{schema.String: schema.Quote(value.Text() + "x"), schema.Number: "3", schema.Boolean: "false"}[value.Kind()]
		if changed, err := Decode(text.Apply(sound, []schema.Edit{{Range: value.Range(), NewText: other}})); err == nil && changed.Digest() == original {
			t.Errorf("%s is not in the digest", value.Raw())
		}
	}
	visit(schema.Parse(sound).Root())
}

func TestLossesAreExact(t *testing.T) {
	loss := func(number string) Loss {
		return mustDecode(t, edited(t, sound, "2.5", number)).Checks[1].FailureLoss
	}
	if sum := loss("0.1").Add(loss("0.2")).Add(Loss{}); !sum.Equal(loss("3e-1")) || sum.String() != "0.3" {
		t.Errorf("0.1 + 0.2 = %s", sum)
	}
	if loss("1e308").Add(loss("1e-308")).Compare(loss("1e308")) != 1 {
		t.Error("a small loss vanished beside a large one")
	}
}

func TestOperationsFollowTheCandidatesOrder(t *testing.T) {
	s := mustDecode(t, sound)
	if operations := s.Operations(s.Candidates[1]); len(operations) != 5 || operations[4].Kind != GoReturnLiteral {
		t.Errorf("got %v", operations)
	}
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{sound, evaluation, sound[:len(sound)/2], strings.Replace(sound, "2.5", "1e398", 1),
		strings.Replace(sound, "2.5", "1e-398", 1), strings.NewReplacer("/", `\`, `"id"`, "id").Replace(sound)} {
		f.Add(seed)
	}
	workspace := soundWorkspace()
	f.Fuzz(func(t *testing.T, source string) {
		doc := schema.Parse(source)
		for _, format := range []*schema.Format{schema.Spec, schema.Evaluation, schema.Composition} {
			for _, finding := range append(Review(doc, format), ReviewFiles(doc, format, workspace)...) {
				_ = finding.Range.In(source)
				for _, fix := range finding.Fixes {
					text.Apply(source, fix.Edits)
				}
			}
		}
		s, err := Decode(source)
		if err != nil {
			if _, located := errors.AsType[*schema.Error](err); !located {
				t.Fatalf("an error without a position: %v", err)
			}
			return
		}
		if again, err := Decode(string(s.Canonical())); err != nil || again.Digest() != s.Digest() {
			t.Fatalf("the canonical form does not decode to itself: %v", err)
		}
		refused := false
		for _, finding := range ReviewFiles(doc, schema.Spec, workspace) {
			refused = refused || finding.Severity == diag.Error && finding.Code != "spec/limit"
		}
		if _, err := s.Expand(workspace); refused != (err != nil) {
			t.Fatalf("the editor and a run disagree: %v", err)
		}
	})
}
