// Package history follows a contract from commit to commit as Modality's validator does. It reads and verifies a commit
// log, replays it on a model, and judges further commits.
package history

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/synthls/synthls/internal/base/lazy"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/commit"
)

// The limits of a log.
const (
	MaxCommits  = 100_000
	MaxLogBytes = 256 << 20
)

// Entry is a commit with what to call it in messages.
type Entry struct {
	commit.Commit
	Name string
}

// Log is the verified commits of a contract, oldest first.
type Log struct{ Entries []Entry }

var idPattern = lazy.Regexp(`^[0-9a-f]{64}$`)

// ReadLog follows a log from its head back to its first commit, and verifies every id and signature. Read returns a file
// by its slash path within the .contract folder.
func ReadLog(ctx context.Context, read func(name string) (string, error)) (*Log, error) {
	head, err := read("HEAD")
	if err != nil {
		return nil, err
	}
	head = strings.TrimSpace(strings.TrimPrefix(head, text.BOM))
	if head == "" {
		return nil, errors.New("HEAD is empty, and should hold the id of the last commit")
	}
	var config struct {
		ContractID string `json:"contract_id"`
	}
	content, err := read("config.json")
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal([]byte(strings.TrimPrefix(content, text.BOM)), &config); err != nil {
		return nil, fmt.Errorf("config.json is damaged: %w", err)
	}
	log, size := &Log{}, 0
	// A cycle needs no test of its own: some commit on it would have to hold its own digest.
	for id := head; id != "" && ctx.Err() == nil; {
		if !idPattern().MatchString(id) {
			return nil, fmt.Errorf("%q is no commit id, which is 64 hexadecimal digits", text.Excerpt(id, 80))
		}
		content, err := read("commits/" + id + ".json")
		if err != nil {
			return nil, fmt.Errorf("commit %.8s cannot be read: %w", id, err)
		}
		size += len(content)
		if len(log.Entries) == MaxCommits || size > MaxLogBytes {
			return nil, fmt.Errorf("it has more than the limit of %d commits, or of %d MiB", MaxCommits, MaxLogBytes>>20)
		}
		verified, parent, err := verify(id, config.ContractID, strings.TrimPrefix(content, text.BOM))
		if err != nil {
			return nil, fmt.Errorf("commit %.8s %w", id, err)
		}
		log.Entries, id = append(log.Entries, Entry{verified, fmt.Sprintf("commit %.8s", id)}), parent
	}
	slices.Reverse(log.Entries)
	var texts textGas
	for i, entry := range log.Entries {
		if err := wellFormed(&entry.Commit, i == 0); err != nil {
			return nil, fmt.Errorf("%s would have been refused: %w", entry.Name, err)
		}
		// A commit that states no limit may be meant for a network that charges no gas.
		texts = texts.after(&entry.Commit)
		if entry.GasLimit > 0 {
			if err := texts.check(&entry.Commit); err != nil {
				return nil, fmt.Errorf("%s is too costly: %w", entry.Name, err)
			}
		}
	}
	return log, ctx.Err()
}

func verify(id, contractID, content string) (verified commit.Commit, parent string, err error) {
	var stored struct {
		Body []commit.Action
		Head struct {
			Parent     string
			Signatures map[string]string
			Payer      string
			GasLimit   uint64 `json:"gas_limit"`
			Bundles    map[string]struct {
				JSON string `json:"replay_bundle_json"`
			} `json:"replay_bundles"`
		}
	}
	var whole map[string]any
	if err := cmp.Or(commit.Decode(content, &stored), commit.Decode(content, &whole)); err != nil {
		return verified, "", fmt.Errorf("is damaged: %w", err)
	}
	if digest, err := ID(content); err != nil || digest != id {
		return verified, "", errors.New("has been altered: its content no longer has the digest that is its id")
	}
	if whole["body"] == nil || whole["head"] == nil {
		return verified, "", errors.New("is damaged: a commit has a body and a head")
	}
	verified = commit.Commit{Body: stored.Body, Accepted: true, GasLimit: stored.Head.GasLimit}
	verified.Attestation = attestationIn(stored.Head.Bundles["oracle_attests"].JSON)
	var message string
	if len(stored.Head.Signatures) > 0 {
		message = SignedText(contractID, whole)
	}
	for _, signer := range slices.Sorted(maps.Keys(stored.Head.Signatures)) {
		decode := base64.StdEncoding.DecodeString
		if commit.IsHex(signer) {
			decode = hex.DecodeString
		}
		signature, _ := decode(stored.Head.Signatures[signer]) // a damaged one does not verify
		if key := commit.PublicKey(signer); key == nil || !ed25519.Verify(key, []byte(message), signature) {
			return verified, "", fmt.Errorf("has a signature by %s that does not verify", text.Excerpt(signer, 80))
		}
		verified.Signers = append(verified.Signers, commit.KeyOf(signer))
	}
	if payer := stored.Head.Payer; payer != "" && !slices.Contains(verified.Signers, commit.KeyOf(payer)) {
		return verified, "", fmt.Errorf("names %s as the payer of its gas, who has not signed it", text.Excerpt(payer, 80))
	}
	return verified, stored.Head.Parent, nil
}

// attestationIn reads the bundle that a commit brings for oracle_attests. It returns nil if that is none, or malformed.
func attestationIn(bundle string) *commit.Attestation {
	var stored struct {
		Predicate   string
		Attestation struct {
			Key                     string `json:"oracle_pubkey"`
			Oracle                  string `json:"oracle_path"`
			Contract                string `json:"contract_id"`
			Commit                  string `json:"pending_commit_hash"`
			Claim, Value, Signature string
			Timestamp               uint64
		}
	}
	if bundle == "" || json.Unmarshal([]byte(bundle), &stored) != nil {
		return nil
	}
	a := stored.Attestation
	fields := []string{a.Key, a.Oracle, a.Claim, a.Value, a.Contract, a.Commit}
	if stored.Predicate != "oracle_attests" || !commit.IsOracle(a.Oracle) || slices.Contains(fields, "") || a.Signature == "" || a.Timestamp == 0 {
		return nil
	}
	digest := sha256.Sum256(binary.LittleEndian.AppendUint64([]byte(strings.Join(fields, "|")+"|"), a.Timestamp))
	signature, _ := hex.DecodeString(a.Signature) // a damaged one does not verify
	return &commit.Attestation{
		Oracle: a.Oracle, Claim: a.Claim, Value: a.Value, Key: commit.KeyOf(a.Key),
		Verified: commit.IsHex(a.Key) && ed25519.Verify(commit.PublicKey(a.Key), digest[:], signature),
	}
}

// SignedText returns what the signers of a commit sign.
func SignedText(contractID string, whole map[string]any) string {
	unsigned := maps.Clone(whole)
	if head, ok := whole["head"].(map[string]any); ok {
		head = maps.Clone(head)
		delete(head, "signatures")
		unsigned["head"] = head
	}
	return commit.Canonical(map[string]any{"type": "modality-commit-signature", "contract_id": contractID, "commit": unsigned})
}

// ID returns the id of a stored commit: the digest of its compact JSON. The fields of the commit, of its head and of its
// actions stay in their order, and keys inside their values are sorted.
func ID(content string) (string, error) {
	var compact strings.Builder
	decoder, encoder := jsontext.NewDecoder(strings.NewReader(content)), jsontext.NewEncoder(&compact)
	for {
		var err error
		if kind, length := decoder.StackIndex(decoder.StackDepth()); kind == '{' && length%2 == 1 && decoder.StackDepth() > 1 {
			err = copySorted(decoder, encoder)
		} else if token, readErr := decoder.ReadToken(); readErr != nil {
			err = readErr
		} else {
			err = encoder.WriteToken(token)
		}
		if err != nil {
			return "", err
		}
		if decoder.StackDepth() == 0 {
			digest := sha256.Sum256([]byte(strings.TrimSuffix(compact.String(), "\n")))
			return hex.EncodeToString(digest[:]), nil
		}
	}
}

func copySorted(decoder *jsontext.Decoder, encoder *jsontext.Encoder) error {
	value, err := decoder.ReadValue()
	if err != nil {
		return err
	}
	var decoded any
	if err := commit.Decode(string(value), &decoded); err != nil {
		return err
	}
	return encoder.WriteValue(jsontext.Value(commit.Canonical(decoded)))
}

// Posted is a rule file or a model as a commit posted it.
type Posted struct {
	Entry int // into the log's Entries
	Path  string
	Text  string
}

// Posted returns the texts of all the log's actions with a method, "rule" or "model", oldest first.
func (l *Log) Posted(method string) (posted []Posted) {
	for i, entry := range l.Entries {
		for _, action := range entry.Body {
			if content, isText := action.Value.(string); action.Is(method) && isText {
				posted = append(posted, Posted{i, action.Path, content})
			}
		}
	}
	return posted
}
