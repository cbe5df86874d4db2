package admission_test

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"

	"github.com/synthls/synthls/synth/admission"
)

// An objective is accepted only once a verifier has signed a pass for the present source.
func Example() {
	ctx := context.Background()
	root, data := must(os.MkdirTemp("", "root")), must(os.MkdirTemp("", "data"))
	defer os.RemoveAll(root)
	defer os.RemoveAll(data)
	check(os.WriteFile(filepath.Join(root, "web.conf"), []byte("port 443\n"), 0o644))
	controller := must(admission.Open(ctx, data, root))
	defer controller.Close()

	owner, verifier := newPerson(), newPerson()
	check(controller.Provision(ctx, owner.keys(), verifier.keys()))
	must(controller.Admit(ctx, owner.sign(`{"schema": "synthls-desired-state/v1", "id": "OPS-1", "workspace": %q,
		"not_after": "2999-01-01T00:00:00Z", "objective": "Serve over TLS", "obligations": [{"id": "handshake"}],
		"source_paths": ["web.conf"]}`, root)))

	decision := must(controller.Decide(ctx, "OPS-1"))
	fmt.Println(decision.Accepted, decision.Residuals)

	must(controller.RecordEvidence(ctx, "OPS-1", verifier.sign(`{"schema": "synthls-evidence/v1", "root": "OPS-1",
		"obligation": "handshake", "source_digest": %q, "result": "passed"}`, decision.SourceDigest)))
	decision = must(controller.Decide(ctx, "OPS-1"))
	fmt.Println(decision.Accepted, decision.Residuals)
	// Output:
	// false [{handshake missing no evidence has been recorded}]
	// true []
}

// person stands in for someone with ssh-keygen.
type person struct{ ssh.Signer }

func newPerson() person {
	_, private, err := ed25519.GenerateKey(nil)
	check(err)
	return person{must(ssh.NewSignerFromKey(private))}
}

func (p person) keys() admission.Keys {
	return must(admission.ParseKeys(string(ssh.MarshalAuthorizedKey(p.PublicKey()))))
}

func (p person) sign(format string, args ...any) admission.Signed {
	document := fmt.Appendf(nil, format, args...)
	signature := must(sshsig.Sign(bytes.NewReader(document), p.Signer, sshsig.HashSHA512, admission.Namespace))
	return admission.Signed{Document: document, Signature: sshsig.Armor(signature)}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}
