package commit

import (
	"math/big"
	"slices"
	"strings"

	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/predicate"
)

// This file decides the predicates about assets, which the validator adds up from a commit's body.

// transfer is a SEND, or what a RECV says that it receives. What the action leaves out is empty.
type transfer struct {
	asset  string
	party  Key // the other contract
	amount *big.Int
	memo   map[string]any
}

func (t transfer) isCounted() bool { return t.asset != "" && t.amount != nil }

func (t transfer) isIncomplete() bool { return !t.isCounted() || t.party == "" }

func (c *Commit) transfers(method, partyField string) (transfers []transfer) {
	for _, action := range c.Body {
		if !action.Is(method) {
			continue
		}
		fields, _ := action.Value.(map[string]any)
		party, _ := fields[partyField].(string)
		t := transfer{party: KeyOf(party), amount: whole(fields["amount"])}
		if id, isText := fields["asset_id"].(string); isText && fields["asset_contract"] == nil {
			t.asset = id
		} else if creator, isCreator := fields["asset_contract"].(string); isText && isCreator {
			t.asset = assetName(creator + ":" + id)
		}
		memo := fields["memo"]
		if text, isText := memo.(string); isText {
			memo = ReadValue(text)
		}
		t.memo, _ = memo.(map[string]any)
		transfers = append(transfers, t)
	}
	return transfers
}

// assetName gives the creator of another contract's asset its one spelling.
func assetName(written string) string {
	if creator, id, isForeign := strings.Cut(written, ":"); isForeign {
		return string(KeyOf(creator)) + ":" + id
	}
	return written
}

// total adds up the transfers of an asset, with one party or, if that is empty, with any.
func total(transfers []transfer, asset string, party Key) *big.Int {
	sum := new(big.Int)
	for _, t := range transfers {
		if t.asset == asset && (party == "" || t.party == party) {
			sum.Add(sum, t.amount)
		}
	}
	return sum
}

// accountsFor evaluates a predicate about assets. That a program made the commit is beyond what a body shows.
func (c *Commit) accountsFor(entry *predicate.Entry, args []string, data *Data) bool {
	switch entry.Class {
	case predicate.KeepsProduct:
		return c.keepsProduct(data, args[0], args[1], args[2:])
	case predicate.KeepsProductPerShare:
		return c.keepsProductPerShare(data, args[0], args[1], args[2], args[3:])
	}
	sends, receipts := c.transfers("send", "to_contract"), c.transfers("recv", "from_contract")
	if slices.ContainsFunc(sends, transfer.isIncomplete) {
		return false
	}
	sendsOnlyTo := func(isAllowed func(Key) bool) bool {
		return !slices.ContainsFunc(sends, func(t transfer) bool { return t.asset == assetName(args[0]) && !isAllowed(t.party) })
	}
	switch entry.Class {
	case predicate.Sent:
		bound := data.amount(args[1])
		return bound != nil && entry.Order.Admits(total(sends, assetName(args[0]), "").Cmp(bound))
	case predicate.SentTo:
		destination, known := data.text(args[1])
		return known && sendsOnlyTo(func(party Key) bool { return party == KeyOf(destination) })
	case predicate.PaysSenders:
		return sendsOnlyTo(func(party Key) bool {
			return slices.ContainsFunc(receipts, func(t transfer) bool { return t.party == party })
		})
	case predicate.PaysMemo:
		return !slices.ContainsFunc(receipts, func(receipt transfer) bool { return !answers(sends, receipt, args[0]) })
	case predicate.Tracks:
		return c.tracks(data, args, sends, receipts)
	}
	return false
}

// answers reports whether a receipt whose memo has a field is refunded, or paid that much of another asset.
func answers(sends []transfer, receipt transfer, field string) bool {
	asked, asks := receipt.memo[field]
	if !asks {
		return true
	}
	least := whole(asked)
	if least == nil || receipt.isIncomplete() {
		return false
	}
	return total(sends, receipt.asset, receipt.party).Cmp(receipt.amount) >= 0 || slices.ContainsFunc(sends, func(t transfer) bool {
		return t.party == receipt.party && t.asset != receipt.asset && total(sends, t.asset, t.party).Cmp(least) >= 0
	})
}

func (c *Commit) tracks(data *Data, args []string, sends, receipts []transfer) bool {
	was, is := c.change(data, args[0])
	if was == nil || len(args) > 2 && args[2] != "issued" || slices.ContainsFunc(receipts, func(t transfer) bool { return !t.isCounted() }) {
		return false
	}
	gain := total(receipts, assetName(args[1]), "")
	gain.Sub(gain, total(sends, assetName(args[1]), ""))
	if len(args) > 2 {
		gain.Neg(gain)
	}
	return new(big.Rat).Sub(is, was).Cmp(new(big.Rat).SetInt(gain)) == 0
}

// change returns the number at a path before the commit and after its posts, or nils unless all are numbers.
func (c *Commit) change(data *Data, name string) (was, is *big.Rat) {
	was = data.number(name)
	is = was
	for _, action := range c.Body {
		if is != nil && action.Is("post") && theory.CleanPath(action.Path) == theory.CleanPath(name) {
			is = exact(action.Value)
		}
	}
	if is == nil {
		return nil, nil
	}
	return was, is
}

// changes is change for paths that must differ, and hold no negative number.
func (c *Commit) changes(data *Data, names ...string) (was, is []*big.Rat, known bool) {
	for i, name := range names {
		before, after := c.change(data, name)
		isRepeated := slices.ContainsFunc(names[:i], func(other string) bool { return theory.CleanPath(other) == theory.CleanPath(name) })
		if before == nil || before.Sign() < 0 || after.Sign() < 0 || isRepeated {
			return nil, nil, false
		}
		was, is = append(was, before), append(is, after)
	}
	return was, is, true
}

func product(factors ...*big.Rat) *big.Rat {
	result := big.NewRat(1, 1)
	for _, factor := range factors {
		result.Mul(result, factor)
	}
	return result
}

// keepsProduct compares x times y before and after the commit, with the fee taken off any growth.
func (c *Commit) keepsProduct(data *Data, x, y string, fee []string) bool {
	rate := new(big.Rat)
	if len(fee) > 0 {
		rate = data.number(fee[0])
	}
	was, is, known := c.changes(data, x, y)
	if !known || rate == nil || rate.Sign() < 0 || rate.Cmp(big.NewRat(1, 1)) >= 0 {
		return false
	}
	for i := range is {
		if growth := new(big.Rat).Sub(is[i], was[i]); growth.Sign() > 0 {
			is[i] = new(big.Rat).Sub(is[i], product(growth, rate))
		}
	}
	return product(is...).Cmp(product(was...)) >= 0
}

// keepsProductPerShare takes the fee only from a commit that leaves the shares as they were.
func (c *Commit) keepsProductPerShare(data *Data, x, y, shares string, fee []string) bool {
	was, is, known := c.changes(data, x, y, shares)
	if known && len(fee) > 0 && was[2].Cmp(is[2]) == 0 {
		return c.keepsProduct(data, x, y, fee)
	}
	return known && product(is[0], is[1], was[2], was[2]).Cmp(product(was[0], was[1], is[2], is[2])) >= 0
}
