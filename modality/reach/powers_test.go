package reach

import (
	"encoding/json"
	"testing"
)

func TestPowersGiveTheFewestSignersOfEachMove(t *testing.T) {
	const framed = " -modifies(/terms)" + frozenTerms
	sale := terms{
		keys: "/terms/buyer.id /terms/seller.id", data: map[string]any{"/terms/price.num": json.Number("70")}, rules: []string{noNewTerms},
		edges: []string{
			"open --> sent: +signed_by(/terms/seller.id) -SEND" + framed,
			`sent --> paid: +signed_by(/terms/buyer.id) +sent_eq("usd", /terms/price.num) +sent_to("usd", "shop")` + framed,
		},
	}
	folders := terms{keys: members(3), rules: []string{noNewTerms}, edges: []string{
		"+signed_by(/members/$k.id) -modifies(/data/!$k) -modifies(/members) -SEND" + frozenTerms,
		"+all_signed(/members) -modifies(/data)" + frozenTerms,
	}}
	for _, c := range []struct {
		contract              terms
		move, now, eventually string
	}{
		{treasury(5, 4, 2, 4), "send an asset", "4 of the members", "2 of the members"},
		{treasury(5, 4, 2, 4).edited("+modifies(/members) +", "+modifies(/members) +signed_by(/members/m03.id) +"),
			"change the members", "2 of the members, including m03", "2 of the members, including m03"},
		{sale, "send up to 69 usd", "nobody", "nobody"},
		{sale, "send exactly 70 usd", "nobody", "buyer and seller"},
		{sale, "send usd to others than shop", "nobody", "nobody"},
		{folders, "change /data", "1 of the members", "1 of the members"},
		{folders, "send an asset", "all 3 of the members", "all 3 of the members"},
	} {
		start := c.contract.start(t)
		powers, err := New(start).Powers(t.Context())
		byMove := map[string]Power{}
		for _, power := range powers {
			byMove[power.Move] = power
		}
		if got := byMove[c.move]; err != nil || got.Now.Message != c.now || got.Eventually.Message != c.eventually {
			t.Errorf("%s: want %q and %q, got %q and %q; %v", c.move, c.now, c.eventually, got.Now.Message, got.Eventually.Message, err)
		}
	}
}
