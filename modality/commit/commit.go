package commit

import (
	"slices"
	"strings"

	"github.com/synthls/synthls/modality/syntax"
)

// Action is one entry of a commit's body.
type Action struct {
	Method string `json:"method"`
	Path   string `json:"path"` // may be empty
	Value  any    `json:"value"`
}

// Is reports whether the action has a method, in any letter case.
func (a Action) Is(method string) bool { return strings.EqualFold(a.Method, method) }

// isNamed reports whether a bare label names the action's method, which it does in upper case.
func (a Action) isNamed(name string) bool { return a.Is(name) && name == strings.ToUpper(name) }

func (a Action) writes() bool {
	return a.Path != "" && (a.Is("post") || a.Is("repost") || a.Is("genesis") || a.Is("delete"))
}

// Commit is one step of a contract.
type Commit struct {
	Body    []Action
	Signers []Key
	// Evidence has the predicates that are taken to be true of it, of those that the body alone does not settle.
	Evidence []syntax.Label
	// Attestation is the one that a logged commit brings, or nil.
	Attestation *Attestation
	// GasLimit is the one in its head, or 0.
	GasLimit uint64
	// Accepted says that a validator has admitted it. What needs a program or a proof of work may then have been either way.
	Accepted bool
	// Unsigned says that it is not signed yet, so whoever has a key may sign it.
	Unsigned bool
}

// Attestation is an oracle's statement that a claim has a value.
type Attestation struct {
	Oracle, Claim, Value string // the first is the path of its key
	Key                  Key
	Verified             bool // that key signed it
}

// Has reports whether some action has a method.
func (c *Commit) Has(method string) bool {
	return slices.ContainsFunc(c.Body, func(a Action) bool { return a.Is(method) })
}

// TakesStep reports whether the commit must take an edge. The one that only opens a contract need not.
func (c *Commit) TakesStep() bool {
	return len(c.Body) == 0 || slices.ContainsFunc(c.Body, func(a Action) bool { return !a.Is("genesis") })
}

// runsProgram reports whether the validator judged a program's output in place of the body.
func (c *Commit) runsProgram() bool { return c.Accepted && c.Has("invoke") }
