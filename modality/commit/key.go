package commit

import (
	"bytes"
	"crypto/ed25519"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/mr-tron/base58"
	"github.com/multiformats/go-multibase"
)

// Key identifies a signer. A real key is in the Modality spelling, which is its base32 CID written backwards. Any other text
// is a key of its own, as in a test.
type Key string

// What comes before a peer id in a CID, and before an Ed25519 key in a peer id.
var (
	cidPrefix     = []byte{0x01, 0x72}
	ed25519Prefix = []byte{0x00, 0x24, 0x08, 0x01, 0x12, 0x20}
)

// KeyOf reads a key in any spelling: a peer id in base58, a CID in any multibase, the Modality spelling, or 64 hex digits.
func KeyOf(text string) Key {
	id := peerID(text)
	if id == nil {
		return Key(text)
	}
	cid, _ := multibase.Encode(multibase.Base32, slices.Concat(cidPrefix, id)) // that encoding is known
	return Key(backwards(cid))
}

// PublicKey returns the Ed25519 key that a text spells, or nil.
func PublicKey(text string) ed25519.PublicKey {
	if key, isEd25519 := bytes.CutPrefix(peerID(text), ed25519Prefix); isEd25519 && len(key) == ed25519.PublicKeySize {
		return key
	}
	return nil
}

// IsHex reports whether a key is spelt in hexadecimal, in which case its signatures are too.
func IsHex(text string) bool {
	_, err := hex.DecodeString(text)
	return err == nil && len(text) == 2*ed25519.PublicKeySize
}

// peerID returns the multihash that a text spells, or nil.
func peerID(text string) []byte {
	const shortest, longest = 40, 400 // no spelling of a key is outside these, and decoding base58 is quadratic
	switch {
	case len(text) < shortest || len(text) > longest:
		return nil
	case IsHex(text):
		key, _ := hex.DecodeString(text)
		return slices.Concat(ed25519Prefix, key)
	case strings.HasPrefix(text, "1") || strings.HasPrefix(text, "Qm"):
		id, _ := base58.Decode(text) // a damaged one is no multihash
		return multihash(id)
	}
	if id := fromCID(text); id != nil || !strings.HasSuffix(text, "b") {
		return id
	}
	return fromCID(backwards(text))
}

func fromCID(text string) []byte {
	_, cid, err := multibase.Decode(text)
	id, isKey := bytes.CutPrefix(cid, cidPrefix)
	if err != nil || !isKey || strings.ContainsAny(text, "\r\n") { // Go's decoders pass over line breaks
		return nil
	}
	return multihash(id)
}

// multihash returns its argument if that is a key in full, or a key's SHA-256.
func multihash(id []byte) []byte {
	const identity, sha256 = 0x00, 0x12
	if len(id) < 2 || id[0] != identity && id[0] != sha256 || int(id[1]) != len(id)-2 {
		return nil
	}
	return id
}

func backwards(text string) string {
	letters := []byte(text)
	slices.Reverse(letters)
	return string(letters)
}
