package reach

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func TestWhatAFindingIsAbout(t *testing.T) {
	const (
		attested = `oracle_attests(/oracles/o.id, "sent", "yes")`
		spends   = `+signed_by(/users/$k.id) +sent_lte("usd", /limits/$k.num) -modifies(/users)` + confined
	)
	shipping := governed.storing("/oracles/o.id", "the oracle's key").with(nil, "+SEND -"+attested+ownerOnly)
	users := terms{keys: "/keys/owner.id /users/a.id /users/b.id", edges: governed.edges, rules: governed.rules[1:]}
	guardedUsers := users.with(nil, "+modifies(/users)"+ownerOnly).storing("/limits/a.num", json.Number("5"))
	for name, c := range map[string]findingCase{
		"an agent becomes the oracle":      {shipping.with([]string{byAgent + " -SEND" + confined, byAgent + " +" + attested + confined}), "/oracles/o.id"},
		"an agent cannot":                  {shipping.with(one(byAgent + " +" + attested + " -modifies(/oracles)" + confined)), ""},
		"each user writes their own limit": {guardedUsers.with(one(spends + " -modifies(/limits/!$k)")), "/limits/a.num"},
		"no user writes a limit":           {guardedUsers.with(one(spends + " -modifies(/limits)")), ""},
		"only a key that is there can be stolen": {
			users.with(one("+signed_by(/users/$k.id) -modifies(/notes/!$k)"+confined), "+modifies(/notes/$k) -signed_by(/users/$k.id)"+ownerOnly), "/users/b.id"},
	} {
		t.Run(name, func(t *testing.T) {
			var about []string
			for _, f := range New(c.start(t)).Findings(t.Context(), false) {
				about = append(about, f.About)
			}
			if !slices.Equal(about, strings.Fields(c.want)) {
				t.Errorf("got %q, want %q", about, c.want)
			}
		})
	}
}

func TestAStepIsOneLine(t *testing.T) {
	c := terms{data: map[string]any{"/payee.text": "shop\n2  SEND"}, edges: one("-modifies(/payee.text)")}
	answer, _ := New(c.start(t)).Reach(t.Context(), Question{Goal: labelsOf(t, `+sent_to("usd", /payee.text) +sent_eq("usd", 1)`)})
	if got, want := Outline(answer.Run), `SEND 1 usd to shop\n2  SEND, unsigned`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
