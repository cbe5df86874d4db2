package commit_test

import (
	"strings"
	"testing"

	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/syntax"
)

func TestAssetsAreDecidedByTheBody(t *testing.T) {
	spelt := spellings(7)
	data := storing(t, `{"/pool.num": 100, "/ten.num": 10, "/half.num": 2.5, "/wallet.text": "`+spelt[0]+`"}`)
	const (
		send    = `{"method": "send", "value": {"asset_id": "gold", "to_contract": "ann", "amount": 10}}`
		receive = `{"method": "recv", "value": {"asset_id": "usd", "from_contract": "ann", "amount": 4, "memo": "{\"least\": 10, \"more\": 11}"}}`
	)
	pool := func(amount string) string { return `{"method": "post", "path": "/pool.num", "value": ` + amount + `}` }
	for body, meets := range map[string]string{
		``: "+sent_eq(gold, 0) +sent_lte(gold, 5) +sent_to(gold, bob) +pays_senders(gold) +tracks(/pool.num, gold) +pays_memo_min(least) " +
			"+mined_headers(/blocks) -tracks(/none.num, gold) -sent_to(gold, /none.text) -emitted_by(/p.wasm)",
		send: `+sent_eq(gold, 10) +sent_eq(gold, /ten.num) -sent_eq(gold, "10.0") -sent_lte(gold, 9) -sent_lte(usd, /half.num) +sent_eq(usd, 0) ` +
			"+sent_to(gold, ann) -sent_to(gold, bob) -pays_senders(gold) -tracks(/pool.num, gold)",
		send + "," + send + "," + pool("80"):                       "+sent_eq(gold, 20) +tracks(/pool.num, gold) -tracks(/pool.num, gold, issued)",
		send + "," + pool("110"):                                   "+tracks(/pool.num, gold, issued) -tracks(/pool.num, gold, other)",
		send + "," + receive + "," + pool("104"):                   "+pays_senders(gold) +pays_memo_min(least) -pays_memo_min(more) +tracks(/pool.num, usd) -pays_senders(gold, usd)",
		strings.Replace(send, "gold", "usd", 1) + "," + receive:    "+pays_memo_min(more)",
		`{"method": "recv", "value": {}}`:                          "-tracks(/pool.num, gold) +sent_eq(gold, 0)",
		strings.Replace(send, "10", "10.0", 1):                     "-sent_lte(usd, 99) -sent_to(usd, ann) -pays_senders(usd) -tracks(/pool.num, usd) -pays_memo_min(least)",
		strings.Replace(pool("1"), `"post"`, `"repost"`, 1):        "+tracks(/pool.num, gold) +keeps_product(/pool.num, /ten.num) -keeps_product(/ten.num, /ten.num)",
		`{"method": "post", "path": "/blocks/1.json", "value": 1}`: "-mined_headers(/blocks)",
		`{"method": "send", "value": {"asset_contract": "` + spelt[1] + `", "asset_id": "gold", "to_contract": "` + spelt[2] + `", "amount": 3}}`: `+sent_eq("` +
			spelt[3] + `:gold", 3) +sent_eq(gold, 0) +sent_to("` + spelt[0] + `:gold", /wallet.text) +sent_to("` + spelt[3] + `:gold", "` + spelt[0] + `")`,
	} {
		for _, accepted := range []bool{false, true} {
			c := &commit.Commit{Accepted: accepted}
			if err := commit.Decode("["+body+"]", &c.Body); err != nil {
				t.Fatal(body, err)
			}
			for _, label := range labels(t, meets) {
				opposite := syntax.Label{Name: label.Name, Args: label.Args, Negative: !label.Negative}
				if !c.Satisfies(label, data) || c.Satisfies(opposite, data) && !strings.Contains(body, "/blocks") {
					t.Errorf("%s does not settle that %s", body, label)
				}
				if len(commit.NewIndex([][]commit.Need{commit.NeedsOf([]syntax.Label{label})}).For(c, data)) != 1 {
					t.Errorf("an index does not offer %s for %s", label, body)
				}
			}
		}
	}
}

func TestAttestations(t *testing.T) {
	data := storing(t, `{"/oracles/o.id": "O", "/users/o.id": "O"}`)
	c := &commit.Commit{Evidence: labels(t, "+oracle_attests(/oracles/o.id, paid, yes) +oracle_attests(/users/o.id, paid, yes) +oracle_attests(/oracles/gone.id, a, b)")}
	meets := "+oracle_attests(/oracles/o.id, paid, yes) -oracle_attests(/oracles/o.id, paid, no) +oracle_attests(/oracles/any.id, anything) " +
		"-oracle_attests(/users/o.id, paid, yes) -oracle_attests(/oracles/gone.id, a, b)"
	if missed, _ := c.Misses(labels(t, meets), data); missed != nil {
		t.Error(syntax.LabelText(missed))
	}
}
