package history

import (
	"fmt"
	"strings"

	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/predicate"
)

// A network with a gas schedule charges for a commit's bytes and actions, and for the texts that it is checked against.
// These are the prices of schedule v1. What programs burn is not known here, so every sum is a lower bound.
const (
	// DefaultGasLimit is the most that a commit may use unless its head says otherwise.
	DefaultGasLimit = 10_000_000

	gasPerCommit    = 10_000
	gasPerByte      = 8
	gasPerBodyByte  = 16 // on top of that
	gasPerTextByte  = 4  // of the model and the rules
	gasPerSignature = 3_000 + gasPerByte*len(`"":"",`) + gasPerByte*(52+88)
)

// textGas is what the governing model and all the rules add to each commit.
type textGas struct{ model, rules int }

func (g textGas) after(c *commit.Commit) textGas {
	for _, action := range c.Body {
		if content, isText := action.Value.(string); isText && action.Is("model") {
			g.model = gasOfText(content)
		} else if isText && action.Is("rule") {
			g.rules += gasOfText(content)
		}
	}
	return g
}

// gasOfText counts calls in comments too, as the network does.
func gasOfText(content string) int {
	gas := gasPerTextByte * (len(content) + 1)
	for before := range strings.SplitSeq(content, "(") {
		name := before[len(strings.TrimRight(before, "abcdefghijklmnopqrstuvwxyz_")):]
		if entry := predicate.Of(name); entry.Name == name && entry.Class > predicate.SetsFrom { // it has no price for sets or sets_from
			gas += max(entry.Gas, 100)
		}
	}
	return gas
}

// check returns why a commit is too costly, or nil. The texts are those after it.
func (g textGas) check(c *commit.Commit) error {
	gas := gasPerCommit + g.model + g.rules + gasPerSignature*len(c.Signers) + gasPerByte*len(`{"body":[],"head":{}}`)
	for _, action := range c.Body {
		bytes := len(`{"method":"","path":"","value":}`) + len(action.Method) + len(action.Path) + jsonLength(action.Value)
		gas += (gasPerByte+gasPerBodyByte)*bytes + max(predicate.Of(strings.ToUpper(action.Method)).Gas, 200)
	}
	limit := uint64(DefaultGasLimit)
	if c.GasLimit > 0 {
		limit = c.GasLimit
	}
	if uint64(gas) > limit {
		return fmt.Errorf("it needs at least %d gas, and a network that charges gas refuses it past its limit of %d; "+
			"a byte of the body costs %d", gas, limit, gasPerByte+gasPerBodyByte)
	}
	return nil
}

func jsonLength(value any) int {
	if text, isText := value.(string); isText {
		return len(`""`) + len(text) + strings.Count(text, "\n") + strings.Count(text, `"`) + strings.Count(text, `\`)
	}
	return len(commit.Canonical(value))
}

// CheckGas returns why a network that charges gas would refuse a commit after the contract's own, or nil.
func CheckGas(s *State, entry Entry) error { return s.last.next(entry).gas.check(&entry.Commit) }
