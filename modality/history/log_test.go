package history_test

import (
	"context"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/mr-tron/base58"

	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/syntax"
)

// folder is the files of a .contract folder.
type folder map[string]string

func newFolder() folder { return folder{"HEAD": "", "config.json": `{"contract_id": "ours"}`} }

func (f folder) read(name string) (string, error) {
	if content, exists := f[name]; exists {
		return content, nil
	}
	return "", fs.ErrNotExist
}

func keyOf(name string) ed25519.PrivateKey {
	seed := sha256.Sum256([]byte(name))
	return ed25519.NewKeyFromSeed(seed[:])
}

func peerID(name string) string {
	return base58.Encode(append([]byte{0x00, 0x24, 0x08, 0x01, 0x12, 0x20}, keyOf(name).Public().(ed25519.PublicKey)...))
}

// add appends a commit of one action, and returns the name of its file.
func (f folder) add(method, path string, value any, signers ...string) string {
	return f.addAction(map[string]any{}, map[string]any{"method": method, "path": path, "value": value}, signers)
}

// addWith appends a post with more fields in its head.
func (f folder) addWith(head map[string]any, signers ...string) {
	f.addAction(head, map[string]any{"method": "post", "path": "/n.num", "value": 1}, signers)
}

func (f folder) addAction(head, action map[string]any, signers []string) string {
	signatures := map[string]any{}
	if f["HEAD"] != "" {
		head["parent"] = f["HEAD"]
	}
	whole := map[string]any{"body": []any{action}, "head": head}
	for _, signer := range signers {
		signatures[peerID(signer)] = base64.StdEncoding.EncodeToString(ed25519.Sign(keyOf(signer), []byte(history.SignedText("ours", whole))))
		head["signatures"] = signatures
	}
	return f.store(commit.Canonical(whole))
}

// store makes compact JSON the head, under its true id.
func (f folder) store(content string) string {
	f["HEAD"] = fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
	f["commits/"+f["HEAD"]+".json"] = content
	return "commits/" + f["HEAD"] + ".json"
}

func TestLogsAsTheyAreFoundOnDisk(t *testing.T) {
	for name, c := range map[string]struct {
		change func(f folder, first, last string)
		want   string // in the error
	}{
		"whole": {func(folder, string, string) {}, ""},
		"saved on Windows": {func(f folder, _, last string) {
			f["HEAD"] += "\r\n"
			f[last] = "\ufeff" + strings.ReplaceAll(f[last], `,"`, ",\r\n  \"")
		}, ""},
		"no head":            {func(f folder, _, _ string) { delete(f, "HEAD") }, "does not exist"},
		"head is empty":      {func(f folder, _, _ string) { f["HEAD"] = "\ufeff\r\n" }, "HEAD is empty"},
		"head is a path":     {func(f folder, _, _ string) { f["HEAD"] = "../../model/default" }, "is no commit id"},
		"config is damaged":  {func(f folder, _, _ string) { f["config.json"] = "{" }, "config.json is damaged"},
		"another contract's": {func(f folder, _, _ string) { f["config.json"] = `{"contract_id": "theirs"}` }, "does not verify"},
		"parent is missing":  {func(f folder, first, _ string) { delete(f, first) }, "cannot be read"},
		"cut short":          {func(f folder, first, _ string) { f[first] = f[first][:20] }, "is damaged"},
		"empty":              {func(f folder, first, _ string) { f[first] = "" }, "is damaged"},
		"text after it":      {func(f folder, first, _ string) { f[first] += "{}" }, "is damaged"},
		"nested too deep":    {func(f folder, first, _ string) { f[first] = strings.Repeat("[", 1<<20) }, "is damaged"},
		"altered":            {func(f folder, _, last string) { f[last] = strings.Replace(f[last], "hello", "hullo", 1) }, "has been altered"},
		"cyclic": {func(f folder, first, _ string) {
			f[first] = strings.Replace(f[first], `"head":{}`, `"head":{"parent":"`+f["HEAD"]+`"}`, 1)
		}, "has been altered"},
		"altered, with a new id":   {func(f folder, _, last string) { f.store(strings.Replace(f[last], "hello", "hullo", 1)) }, "does not verify"},
		"signed by no key":         {func(f folder, _, last string) { f.store(strings.Replace(f[last], peerID("ann"), "ann", 1)) }, "does not verify"},
		"a payer who signed":       {func(f folder, _, _ string) { f.addWith(map[string]any{"payer": peerID("ann")}, "ann") }, ""},
		"a payer who did not":      {func(f folder, _, _ string) { f.addWith(map[string]any{"payer": peerID("bob")}, "ann") }, "has not signed"},
		"enough gas":               {func(f folder, _, _ string) { f.addWith(map[string]any{"gas_limit": 20_000}, "ann") }, ""},
		"too little gas":           {func(f folder, _, _ string) { f.addWith(map[string]any{"gas_limit": 12_000}, "ann") }, "too costly"},
		"a post of the wrong type": {func(f folder, _, _ string) { f.add("post", "/n.num", "1", "ann") }, "/n.num must hold a number"},
		"a post without a path":    {func(f folder, _, _ string) { f.add("post", "", "1", "ann") }, ""},
		"a second genesis":         {func(f folder, _, _ string) { f.add("genesis", "", nil, "ann") }, "only the first commit"},
		"no commit":                {func(f folder, _, _ string) { f.store("null") }, "is damaged"},
		"no body":                  {func(f folder, _, _ string) { f.store(`{"head":{}}`) }, "is damaged"},
		"two bodies":               {func(f folder, _, _ string) { f.store(`{"body":[],"body":[],"head":{}}`) }, "commit"},
		"a field in capitals":      {func(f folder, _, _ string) { f.store(`{"BODY":[],"head":{}}`) }, "is damaged"},
	} {
		f := newFolder()
		c.change(f, f.add("post", "/ann.id", peerID("ann")), f.add("post", "/note.text", "hello <&> \u2028", "ann"))
		switch log, err := history.ReadLog(t.Context(), f.read); {
		case c.want != "" && (err == nil || !strings.Contains(err.Error(), c.want)):
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		case c.want == "" && (err != nil || len(log.Entries) < 2 || log.Entries[1].Signers[0] != commit.KeyOf(peerID("ann"))):
			t.Errorf("%s: %+v, %v", name, log, err)
		}
	}
}

func TestAHexKeyHasAHexSignature(t *testing.T) {
	f, key := newFolder(), keyOf("ann")
	whole := map[string]any{"body": []any{}, "head": map[string]any{}}
	signature := ed25519.Sign(key, []byte(history.SignedText("ours", whole)))
	whole["head"] = map[string]any{"signatures": map[string]any{fmt.Sprintf("%x", key.Public()): fmt.Sprintf("%x", signature)}}
	f.store(commit.Canonical(whole))
	if log, err := history.ReadLog(t.Context(), f.read); err != nil || log.Entries[0].Signers[0] != commit.KeyOf(peerID("ann")) {
		t.Errorf("%+v, %v", log, err)
	}
}

func TestALoggedAttestationMeetsOnlyWhatItSays(t *testing.T) {
	public := fmt.Sprintf("%x", keyOf("oracle").Public())
	digest := sha256.Sum256([]byte(public + "|/oracles/o.id|paid|yes|ours|c|\x07\x00\x00\x00\x00\x00\x00\x00"))
	for signer, verified := range map[string]bool{"oracle": true, "eve": false} {
		bundle := fmt.Sprintf(`{"predicate":"oracle_attests","max_age_seconds":60,"attestation":{"oracle_pubkey":%q,"oracle_path":"/oracles/o.id",`+
			`"claim":"paid","value":"yes","contract_id":"ours","pending_commit_hash":"c","timestamp":7,"signature":"%x"}}`, public, ed25519.Sign(keyOf(signer), digest[:]))
		f := newFolder()
		f.add("post", "/oracles/o.id", peerID("oracle"))
		f.addWith(map[string]any{"replay_bundles": map[string]any{"oracle_attests": map[string]any{"replay_bundle_json": bundle}}})
		log, err := history.ReadLog(t.Context(), f.read)
		if err != nil {
			t.Fatal(err)
		}
		for value, want := range map[string]bool{"yes": verified, "no": false} {
			file, _ := syntax.Parse("model M { a -> b  b -> b [+oracle_attests(/oracles/o.id, paid, " + value + ")] }")
			if _, refusal := history.Replay(t.Context(), file.Models[0], check.NewGraph(file.Models[0], check.Network), log.Entries); (refusal == nil) != want {
				t.Errorf("signed by %s, for %s: %v", signer, value, refusal.Err())
			}
		}
	}
}

func TestAHugeCommitIsRefusedUnparsed(t *testing.T) {
	f := newFolder()
	f[f.add("post", "/note.text", "")] = strings.Repeat(" ", history.MaxLogBytes+1)
	if _, err := history.ReadLog(t.Context(), f.read); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Error(err)
	}
}

func TestAnInterruptedReadGivesNoLog(t *testing.T) {
	f := newFolder()
	f.add("post", "/note.text", "one")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := history.ReadLog(ctx, f.read); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}
