package run

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"

	"github.com/synthls/synthls/internal/patch"
)

// Change takes one captured file from one text to another. A run never creates or deletes a file.
type Change = patch.Change

// CapturedFile identifies a file as it was measured.
type CapturedFile struct {
	Path   string      `json:"path"`
	Digest string      `json:"digest"` // SHA-256 of the content, in hexadecimal
	Mode   fs.FileMode `json:"mode"`   // permission bits
	Size   int         `json:"size"`
}

// SourceDigest identifies the paths and contents of files that are sorted by path. Modes stay out of it, so that two
// checkouts of one commit agree whatever their umask.
func SourceDigest(files []CapturedFile) string {
	hash := sha256.New()
	for _, file := range files {
		fmt.Fprintf(hash, "%q %s\n", file.Path, file.Digest)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// StateDigest identifies a state by its changes, which are sorted by path.
func StateDigest(changes []Change) string {
	hash := sha256.New()
	for _, change := range changes {
		fmt.Fprintf(hash, "%q %s %s\n", change.Path, sum(change.Before), sum(change.After))
	}
	return hex.EncodeToString(hash.Sum(nil))
}

func sum(content string) string {
	digest := sha256.Sum256([]byte(content))
	return hex.EncodeToString(digest[:])
}
