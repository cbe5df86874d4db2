package signing_test

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mr-tron/base58"

	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
)

// This file makes the keys and the signed log of examples/club. After changing the committed terms, delete that
// example's .contract folder and run
//
//	go test ./modality/signing -run TestTheClubHasItsLog -update
//
// Each private key follows from a name, so the log comes out the same every time, and the keys protect nothing.

var update = flag.Bool("update", false, "write the keys and the log of examples/club")

const club = "../../examples/club"

func privateKey(name string) ed25519.PrivateKey {
	seed := sha256.Sum256([]byte("the club example: " + name))
	return ed25519.NewKeyFromSeed(seed[:])
}

func peerID(name string) string {
	public := privateKey(name)[ed25519.SeedSize:]
	return base58.Encode(slices.Concat([]byte{0x00, 0x24, 0x08, 0x01, 0x12, 0x20}, public))
}

// signedLog is the files of a .contract folder, by their slash paths from the contract's.
type signedLog map[string]string

func (l signedLog) add(t *testing.T, signers []string, body ...commit.Action) {
	t.Helper()
	var actions []any
	for _, action := range body {
		fields := map[string]any{"method": action.Method, "path": action.Path, "value": action.Value}
		if action.Path == "" {
			fields["path"] = nil
		}
		actions = append(actions, fields)
	}
	head, signatures := map[string]any{}, map[string]string{}
	if parent := l[".contract/HEAD"]; parent != "" {
		head["parent"] = parent
	}
	whole := map[string]any{"body": actions, "head": head}
	for _, name := range signers {
		signature := ed25519.Sign(privateKey(name), []byte(history.SignedText(peerID("contract"), whole)))
		signatures[peerID(name)], head["signatures"] = base64.StdEncoding.EncodeToString(signature), signatures
	}
	content, err := json.MarshalIndent(whole, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	id, err := history.ID(string(content))
	if err != nil {
		t.Fatal(err)
	}
	l[".contract/commits/"+id+".json"], l[".contract/HEAD"] = string(content)+"\n", id
}

func readClub(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(club, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestTheClubHasItsLog(t *testing.T) {
	model := readClub(t, "model/default.modality")
	model, _, _ = strings.Cut(model, "  open --> open: +threshold")
	model += "  open --> open: +threshold(3, /members)\n}\n"
	files := signedLog{".contract/config.json": `{"contract_id": "` + peerID("contract") + "\"}\n"}
	founding := []commit.Action{{Method: "post", Path: "/budget/limit.num", Value: 50}}
	for _, name := range []string{"ana", "ben", "cleo", "dev"} {
		founding = append(founding, commit.Action{Method: "post", Path: "/members/" + name + ".id", Value: peerID(name)})
		files["state/members/"+name+".id"] = peerID(name)
	}
	files["state/members/dev.id"] = peerID("dev's new laptop")
	files.add(t, nil, commit.Action{Method: "genesis", Value: map[string]any{"genesis": map[string]any{"contract_id": peerID("contract")}}})
	files.add(t, nil, append(founding,
		commit.Action{Method: "rule", Path: "/rules/club.modality", Value: readClub(t, "rules/club.modality")},
		commit.Action{Method: "model", Path: "/model/default.modality", Value: model})...)
	files.add(t, []string{"ana"}, commit.Action{Method: "post", Path: "/minutes/first.text", Value: "We meet on Mondays."})
	files["state/minutes/first.text"] = "We meet on Mondays."

	for name, content := range files {
		path := filepath.Join(club, name)
		if *update {
			if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if got := readClub(t, name); got != content {
			t.Errorf("%s holds\n%s\nwant\n%s", name, got, content)
		}
	}
}
