package admission

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"

	"github.com/synthls/synthls/internal/base/text"
)

// Namespace keeps a signature made for another purpose, such as a git commit, from counting here.
const Namespace = "synthls"

// Signed is a document with the armored signature that `ssh-keygen -Y sign` made of it.
type Signed struct{ Document, Signature []byte }

// signer returns the key that signed exactly these bytes. It says nothing about whether that key may.
func (s Signed) signer() (ssh.PublicKey, error) {
	signature, err := sshsig.Unarmor(bytes.TrimPrefix(s.Signature, []byte(text.BOM)))
	if err != nil {
		return nil, fmt.Errorf("the signature is not one made by `ssh-keygen -Y sign -n %s`: %w", Namespace, err)
	}
	if signature.Namespace != Namespace {
		return nil, fmt.Errorf("the signature is for the namespace %q; sign with `ssh-keygen -Y sign -n %s`",
			signature.Namespace, Namespace)
	}
	err = sshsig.Verify(bytes.NewReader(s.Document), signature, signature.PublicKey, signature.HashAlgorithm, Namespace)
	if err != nil {
		return nil, fmt.Errorf("the signature does not match the document: it is another file's, or a byte has changed "+
			"since signing (line endings count): %w", err)
	}
	return signature.PublicKey, nil
}

// Keys is a set of public keys.
type Keys struct{ keys []ssh.PublicKey }

// ParseKeys reads public keys, one to a line as in a .pub file. Blank lines and lines that start with # are skipped.
func ParseKeys(content string) (Keys, error) {
	if findings := text.CheckEncoding(content, ""); len(findings) > 0 {
		return Keys{}, errors.New(findings[0].Message)
	}
	var set Keys
	for i, line := range strings.Split(strings.TrimPrefix(content, text.BOM), "\n") {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		key, err := parseKey(line)
		if err != nil {
			return Keys{}, fmt.Errorf("line %d: %w", i+1, err)
		}
		if !set.has(key) {
			set.keys = append(set.keys, key)
		}
	}
	if len(set.keys) == 0 {
		return Keys{}, errors.New("there is no public key in it")
	}
	return set, nil
}

func parseKey(line string) (ssh.PublicKey, error) {
	key, comment, options, _, err := ssh.ParseAuthorizedKey([]byte(line))
	_, certificate := key.(*ssh.Certificate)
	switch {
	case err != nil && strings.Contains(line, "PRIVATE KEY"):
		return nil, errors.New("this is a private key; give the .pub file beside it")
	case err != nil:
		return nil, errors.New("this is not a public key; expected a line such as `ssh-ed25519 AAAA... comment`")
	case len(options) > 0 || certificate:
		// Taking the key alone would grant more than the line says.
		return nil, errors.New("principals, options and certificates are not enforced; give the plain key")
	case strings.Contains(line, "\r") || strings.Contains(comment, " AAAA"):
		return nil, errors.New("there is more than one key here; put each on a line of its own")
	}
	return key, nil
}

// Fingerprints returns each key's fingerprint, as `ssh-keygen -l` prints it.
func (k Keys) Fingerprints() []string {
	fingerprints := make([]string, len(k.keys))
	for i, key := range k.keys {
		fingerprints[i] = ssh.FingerprintSHA256(key)
	}
	return fingerprints
}

func (k Keys) has(key ssh.PublicKey) bool {
	return slices.ContainsFunc(k.keys, func(known ssh.PublicKey) bool { return bytes.Equal(known.Marshal(), key.Marshal()) })
}
