package admission

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"golang.org/x/crypto/ssh"

	"github.com/synthls/synthls/internal/base/database"
)

// role is the kind of document that a key may sign.
type role string

const (
	contractRole role = "contract"
	evidenceRole role = "evidence"
)

var errUnprovisioned = errors.New("no signers are provisioned; run `synthls protected-admission provision` first")

// Provision replaces the lists of who may sign. What a removed key signed no longer counts, except for a failure.
func (c *Controller) Provision(ctx context.Context, contractSigners, evidenceSigners Keys) error {
	return database.Transact(ctx, c.db, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `DELETE FROM signers WHERE owner = ?`, c.owner); err != nil {
			return err
		}
		for role, set := range (signers{contractRole: contractSigners, evidenceRole: evidenceSigners}) {
			for _, key := range set.keys {
				if _, err := tx.ExecContext(ctx, `INSERT INTO signers VALUES (?, ?, ?)`, c.owner, role, key.Marshal()); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

type signers map[role]Keys

// loadSigners returns the workspace's own or, until it has any, those that it inherits.
func (c *Controller) loadSigners(ctx context.Context, tx *sql.Tx) (signers, error) {
	own, err := storedSigners(ctx, tx, c.owner)
	if err != nil || len(own) > 0 {
		return own, err
	}
	if inherits, err := c.inheritsSigners(ctx, tx); !inherits {
		return nil, err
	}
	return storedSigners(ctx, tx, "")
}

// inheritsSigners reports whether the signers from before they had an owner may be this workspace's. They are not if
// only other workspaces have admitted contracts.
func (c *Controller) inheritsSigners(ctx context.Context, tx *sql.Tx) (bool, error) {
	rows, err := tx.QueryContext(ctx, `SELECT document, signature FROM roots`)
	if err != nil {
		return false, err
	}
	defer rows.Close()
	unused := true
	for rows.Next() {
		var contract Signed
		if err := rows.Scan(&contract.Document, &contract.Signature); err != nil {
			return false, err
		}
		if !c.isAnothers(contract) {
			return true, nil
		}
		unused = false
	}
	return unused && rows.Err() == nil, rows.Err()
}

func storedSigners(ctx context.Context, tx *sql.Tx, owner string) (signers, error) {
	rows, err := tx.QueryContext(ctx, `SELECT role, key FROM signers WHERE owner = ?`, owner)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	allowed := signers{}
	for rows.Next() {
		var role role
		var wire []byte
		if err := rows.Scan(&role, &wire); err != nil {
			return nil, err
		}
		key, err := ssh.ParsePublicKey(wire)
		if err != nil {
			return nil, fmt.Errorf("a stored %s signer is damaged; provision again: %w", role, err)
		}
		allowed[role] = Keys{append(allowed[role].keys, key)}
	}
	return allowed, rows.Err()
}

// permit returns why key may not sign in a role, or nil.
func (s signers) permit(key ssh.PublicKey, wanted role) error {
	fingerprint := ssh.FingerprintSHA256(key)
	switch {
	case len(s) == 0:
		return errUnprovisioned
	case s[wanted].has(key):
		return nil
	case s[evidenceRole].has(key):
		return fmt.Errorf("the key %s is a verifier's: it is an evidence signer, not a contract signer", fingerprint)
	case s[contractRole].has(key):
		return fmt.Errorf("the key %s is a contract signer, not an evidence signer: only a verifier may sign evidence", fingerprint)
	}
	return fmt.Errorf("unknown signer: the key %s is not among the provisioned %s signers", fingerprint, wanted)
}
