package admission

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/synthls/synthls/internal/base/database"
	"github.com/synthls/synthls/internal/base/manifest"
	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/schema/jsondoc"
	"github.com/synthls/synthls/synth/spec/specrules"
)

// Contract is a desired state: an objective, and the obligations that a verifier must find met.
type Contract struct {
	Schema        string       `json:"schema"`
	ID            string       `json:"id"`
	Workspace     string       `json:"workspace"`
	NotAfter      time.Time    `json:"not_after"`
	Objective     string       `json:"objective"`
	Obligations   []Obligation `json:"obligations"`
	SourcePaths   []string     `json:"source_paths"`
	MutationPaths []string     `json:"mutation_paths,omitempty"`
	Profile       *Profile     `json:"synthesis_profile,omitempty"`
}

// Obligation is one thing that needs passing evidence.
type Obligation struct {
	ID          string `json:"id"`
	Description string `json:"description,omitempty"`
}

// Profile pins the spec that RunSynthesis may run. Its declarations start nothing by themselves.
type Profile struct {
	SpecPath   string `json:"spec_path"`
	SpecDigest string `json:"spec_digest"`
	Automatic  bool   `json:"automatic"`
	Route      Route  `json:"native_repair_route,omitempty"`
}

// Route says how far a repair may go without a person.
type Route string

// The routes. An absent route is RouteProposalOnly.
const (
	RouteProposalOnly Route = "proposal_only"
	RouteApply        Route = "apply"
)

// Root is an admitted contract.
type Root struct {
	ID string `json:"root"`
	// GrantHash is the SHA-256 of every signed byte.
	GrantHash string   `json:"grant_hash"`
	Signer    string   `json:"signer"`
	Contract  Contract `json:"contract"`

	key      ssh.PublicKey
	storeKey string // what its records are filed under
}

var (
	errNoRoot  = errors.New("no contract is admitted under the id")
	errExpired = errors.New("the contract has expired")
	errForeign = errors.New("the contract is for another workspace")
)

// Admit verifies a contract and stores it under its id. Admitting the same bytes again changes nothing.
func (c *Controller) Admit(ctx context.Context, contract Signed) (Root, error) {
	root, err := readRoot(contract)
	if err != nil {
		return Root{}, err
	}
	err = database.Transact(ctx, c.db, func(tx *sql.Tx) error {
		if err := c.inForce(ctx, tx, root); err != nil {
			return err
		}
		key, err := c.keyToAdmit(ctx, tx, root.ID)
		if err != nil {
			return err
		}
		switch admitted, err := storedContract(ctx, tx, key); {
		case errors.Is(err, errNoRoot):
		case err != nil:
			return err
		case !bytes.Equal(admitted.Document, contract.Document):
			return fmt.Errorf("the id %q is already used by a different contract (grant hash %s); give this one a new id",
				root.ID, grantHash(admitted))
		}
		// The newer signature is kept, so that a contract outlives the key that first signed it.
		_, err = tx.ExecContext(ctx, `INSERT INTO roots VALUES (?, ?, ?)
			ON CONFLICT DO UPDATE SET signature = excluded.signature`, key, contract.Document, contract.Signature)
		return err
	})
	if err != nil {
		return Root{}, err
	}
	return root, nil
}

// readRoot checks the signature before it reads a byte of the document as a contract.
func readRoot(contract Signed) (Root, error) {
	key, err := contract.signer()
	if err != nil {
		return Root{}, err
	}
	root := Root{GrantHash: grantHash(contract), Signer: ssh.FingerprintSHA256(key), key: key}
	if err := specrules.Decode(string(contract.Document), jsondoc.DesiredState, &root.Contract); err != nil {
		return Root{}, err
	}
	root.ID = root.Contract.ID
	root.Contract.cleanPaths()
	return root, nil
}

// cleanPaths spells each path as reports do, so that they can be compared. The schema keeps them within the root.
func (c *Contract) cleanPaths() {
	for _, entries := range [][]string{c.SourcePaths, c.MutationPaths} {
		for i, entry := range entries {
			entries[i] = path.Clean(entry)
		}
	}
}

func grantHash(contract Signed) string { return manifest.Sum(contract.Document) }

// inForce returns why a contract grants nothing here and now, or nil.
func (c *Controller) inForce(ctx context.Context, tx *sql.Tx, root Root) error {
	allowed, err := c.loadSigners(ctx, tx)
	if err != nil {
		return err
	}
	if err := allowed.permit(root.key, contractRole); err != nil {
		return err
	}
	if !pathset.SameFolder(root.Contract.Workspace, c.workspace) {
		return fmt.Errorf("%w: it names %q, and this one is %q", errForeign, root.Contract.Workspace, c.workspace)
	}
	if c.now().After(root.Contract.NotAfter) {
		return fmt.Errorf("%w: its not_after is %s", errExpired, root.Contract.NotAfter.Format(time.RFC3339))
	}
	return nil
}

func storedContract(ctx context.Context, tx *sql.Tx, key string) (Signed, error) {
	var contract Signed
	err := tx.QueryRowContext(ctx, `SELECT document, signature FROM roots WHERE id = ?`, key).
		Scan(&contract.Document, &contract.Signature)
	if errors.Is(err, sql.ErrNoRows) {
		return Signed{}, errNoRoot
	}
	return contract, err
}

func (c *Controller) storedRoot(ctx context.Context, tx *sql.Tx, id string) (Root, error) {
	key, err := c.keyOf(ctx, tx, id)
	if err != nil {
		return Root{}, err
	}
	contract, err := storedContract(ctx, tx, key)
	if errors.Is(err, errNoRoot) {
		return Root{}, fmt.Errorf("%w %q; see `synthls protected-admission admit --help`", err, id)
	} else if err != nil {
		return Root{}, err
	}
	root, err := readRoot(contract)
	root.storeKey = key
	if err == nil && root.ID != id {
		err = fmt.Errorf("it is the contract %q", root.ID)
	}
	if err != nil {
		return Root{}, fmt.Errorf("the stored contract %q has been altered: %w", id, err)
	}
	return root, nil
}

// liveRoot returns a stored contract that is still in force.
func (c *Controller) liveRoot(ctx context.Context, tx *sql.Tx, id string) (Root, error) {
	root, err := c.storedRoot(ctx, tx, id)
	if err != nil {
		return Root{}, err
	}
	return root, c.inForce(ctx, tx, root)
}

func (c Contract) obligationIDs() []string {
	ids := make([]string, len(c.Obligations))
	for i, obligation := range c.Obligations {
		ids[i] = obligation.ID
	}
	return ids
}

func (c Contract) obliges(id string) bool { return slices.Contains(c.obligationIDs(), id) }

// keyOf returns what the store files a root and its records under. Workspaces that share a data directory may each use
// an id. A root from before that was so is under its bare id.
func (c *Controller) keyOf(ctx context.Context, tx *sql.Tx, id string) (string, error) {
	own := c.ownKey(id)
	if _, err := storedContract(ctx, tx, own); !errors.Is(err, errNoRoot) {
		return own, err
	}
	contract, err := storedContract(ctx, tx, id)
	if errors.Is(err, errNoRoot) || err == nil && c.isAnothers(contract) {
		return own, nil
	}
	return id, err
}

// isAnothers reports whether a stored contract is that of another workspace. One whose folder is gone may be this one's
// from before a move.
func (c *Controller) isAnothers(contract Signed) bool {
	root, err := readRoot(contract)
	if err != nil {
		return false
	}
	_, err = os.Stat(root.Contract.Workspace)
	return !errors.Is(err, fs.ErrNotExist) && !pathset.SameFolder(root.Contract.Workspace, c.workspace)
}

// keyToAdmit passes over a root under the bare id that names a folder which is gone.
func (c *Controller) keyToAdmit(ctx context.Context, tx *sql.Tx, id string) (string, error) {
	if root, err := c.storedRoot(ctx, tx, id); err == nil && !pathset.SameFolder(root.Contract.Workspace, c.workspace) {
		return c.ownKey(id), nil
	}
	return c.keyOf(ctx, tx, id)
}

func (c *Controller) ownKey(id string) string { return c.owner + "\n" + id }
