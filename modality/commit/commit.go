package commit

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/syntax"
)

// Action is one entry of a commit's body.
type Action struct {
	Method string `json:"method"`
	Path   string `json:"path"` // may be empty
	Value  any    `json:"value"`
}

// Is reports whether the action has a method, which is given in lower case.
func (a Action) Is(method string) bool { return strings.EqualFold(a.Method, method) }

func (a Action) writes() bool { return (a.Is("post") || a.Is("repost")) && a.Path != "" }

// Commit is one step of a contract.
type Commit struct {
	Body    []Action
	Signers []Key
	// Evidence has the predicates that are taken to be true of it, of those that the body alone does not settle.
	Evidence []syntax.Label
	// Accepted says that a validator has admitted it. What needs assets or programs may then have been either way.
	Accepted bool
	// Unsigned says that it is not signed yet, so whoever has a key may sign it.
	Unsigned bool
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

// CheckPost returns why a value cannot be posted to a path, whose ending gives its type, or nil.
func CheckPost(name string, value any) error {
	var fits bool
	var wanted string
	switch path.Ext(theory.CleanPath(name)) {
	case ".bool":
		_, fits = value.(bool)
		wanted = "true or false"
	case ".num":
		_, fits = value.(json.Number)
		wanted = "a number"
	case ".text", ".md", ".wasm", ".id":
		_, fits = value.(string)
		wanted = "a string"
	case ".date", ".datetime", ".json", ".modality":
		return nil
	default:
		return fmt.Errorf("%s has no known type: a path ends in .bool, .num, .text, .md, .id, .wasm, .date, .datetime, .json or .modality", name)
	}
	if !fits {
		return fmt.Errorf("%s must hold %s", name, wanted)
	}
	return nil
}
