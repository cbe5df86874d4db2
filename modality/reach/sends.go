package reach

import (
	"encoding/json"
	"math/big"
	"slices"
	"strings"

	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/predicate"
)

// sending is the send actions that meet some literals, if any do.
type sending struct {
	actions []commit.Action
	ok      bool
}

// plenty is the amount that is sent, or stored, where nothing limits it.
const plenty = 1_000_000

// sendsFor returns send actions that meet literals about assets in the world's real data. It returns none where none is
// needed, or allowed. If it fails, no sends at all meet them.
func (s *space) sendsFor(lits []lit) ([]commit.Action, bool) {
	if lits == nil {
		return nil, true
	}
	lits = slices.Sorted(slices.Values(lits))
	if s.truth(s.method("SEND")) == no {
		return s.planned("none", lits, func() sending { return sending{ok: s.meets(&commit.Commit{}, lits, s.world.Data)} })
	}
	return s.planned("all", lits, func() sending { return s.planSends(lits) })
}

// planned makes each kind of plan once for some literals and the data that they read.
func (s *space) planned(kind string, lits []lit, makePlan func() sending) ([]commit.Action, bool) {
	numbers, stored := make([]int, len(lits)), ""
	for i, l := range lits {
		numbers[i] = int(l)
		for _, name := range s.atom(l).reads {
			value, _ := s.world.Get(name)
			stored += "\x00" + commit.Canonical(value)
		}
	}
	key := [3]string{kind, numbersKey(numbers), stored}
	plan, known := s.sends[key]
	s.spend(4 * len(lits))
	if !known {
		plan = makePlan()
		s.sends[key] = plan
	}
	return plan.actions, plan.ok
}

func (s *space) planSends(lits []lit) (plan sending) {
	var assets []string
	byAsset := map[string][]lit{}
	for _, l := range lits {
		asset := s.atom(l).label.Args[0].Text
		if byAsset[asset] == nil {
			assets = append(assets, asset)
		}
		byAsset[asset] = append(byAsset[asset], l)
	}
	for _, asset := range assets {
		actions, ok := s.planned("one asset", byAsset[asset], func() sending { return s.sendsOf(asset, byAsset[asset]) })
		if !ok { // only a send that is malformed makes every such atom false
			plan.actions = []commit.Action{{Method: "send"}}
			plan.ok = s.meets(&commit.Commit{Body: plan.actions}, lits, s.world.Data)
			return plan
		}
		plan.actions = append(plan.actions, actions...)
	}
	return sending{plan.actions, true}
}

// sendsOf tries each receiver that a literal names and one other, with the amounts at and next to each bound.
func (s *space) sendsOf(asset string, lits []lit) sending {
	receivers, amounts := []string{"outsider"}, []*big.Int{big.NewInt(plenty), new(big.Int)}
	for _, l := range lits {
		a := s.atom(l)
		bound := s.argument(a, 1)
		if a.class == predicate.SentTo {
			receivers = append(receivers, bound, bound+"-other")
		} else if exact := number(bound); exact != nil {
			floor := new(big.Int).Div(exact.Num(), exact.Denom())
			amounts = append(amounts, floor, new(big.Int).Add(floor, big.NewInt(1)), new(big.Int).Sub(floor, big.NewInt(1)))
		}
	}
	slices.SortFunc(amounts, func(a, b *big.Int) int { return b.Cmp(a) })
	aboutAmounts := slices.DeleteFunc(slices.Clone(lits), func(l lit) bool { return s.atom(l).class == predicate.SentTo })
	for _, amount := range amounts {
		if len(receivers) > 1 && !s.meets(&commit.Commit{Body: sendsAddingUpTo(amount, asset, receivers[0])}, aboutAmounts, s.world.Data) {
			continue
		}
		for _, receiver := range receivers {
			actions := sendsAddingUpTo(amount, asset, receiver)
			s.spend(20 * len(lits))
			if s.meets(&commit.Commit{Body: actions}, lits, s.world.Data) {
				return sending{actions, true}
			}
		}
	}
	other := []commit.Action{send("other-than-"+strings.ReplaceAll(asset, ":", "-"), receivers[0], "1")}
	return sending{other, s.meets(&commit.Commit{Body: other}, lits, s.world.Data)}
}

// sendsAddingUpTo returns one send, or two for an amount just past what one can hold. No label has a higher bound.
func sendsAddingUpTo(amount *big.Int, asset, receiver string) []commit.Action {
	if less := new(big.Int).Sub(amount, big.NewInt(1)); !amount.IsUint64() && less.IsUint64() {
		return []commit.Action{send(asset, receiver, less.String()), send(asset, receiver, "1")}
	}
	return []commit.Action{send(asset, receiver, amount.String())}
}

// argument returns the text of an atom's argument or, if that is a path, of what the world's real data stores there.
func (s *space) argument(a *atom, index int) string {
	text := theory.Value(a.label.Args[index])
	if theory.Segments(text) == nil {
		return text
	}
	switch value, _ := s.world.Get(text); value := value.(type) {
	case string:
		return value
	case json.Number:
		return value.String()
	}
	return text
}

// number reads a label's number, or a stored one, which may have an exponent. It returns nil for any other text.
func number(text string) *big.Rat {
	if printed := commit.Reprint(json.Number(text)); theory.Decimal(text) == nil && printed != "" {
		value, _ := new(big.Rat).SetString(string(printed))
		return value
	}
	return theory.Decimal(text)
}

func send(asset, receiver, amount string) commit.Action {
	fields := map[string]any{"asset_id": asset, "to_contract": receiver, "amount": json.Number(amount)}
	if creator, id, qualified := strings.Cut(asset, ":"); qualified {
		fields["asset_contract"], fields["asset_id"] = creator, id
	}
	return commit.Action{Method: "send", Value: fields}
}

// someSend is for a commit that must send, where no literal says what. It takes the first asset that a label names.
func (s *space) someSend() commit.Action {
	asset := "usd"
	if i := slices.IndexFunc(s.atoms, func(a *atom) bool { return a.kind == sent }); i >= 0 {
		asset = s.atoms[i].label.Args[0].Text
	}
	return send(asset, "outsider", big.NewInt(plenty).String())
}
