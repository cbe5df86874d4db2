package lsp_test

import (
	"fmt"
	"testing"

	"go.lsp.dev/protocol"

	"github.com/synthls/synthls/lsp/internal/lsptest"
)

func TestTestsOfAFileComeWithTheirOutcomes(t *testing.T) {
	e := lsptest.Start(t, lsptest.Setup{Files: `
-- shop/model/default.modality --
model Shop {
  a --> b: +PAY -SHIP
  b --> b: +SHIP
}
-- shop/rules/r.modality --
rule r { formula { always(eventually(<+SHIP> true)) } }
-- shop/tests/shop.test.json --
{"schema": "synthls-tests/v1", "tests": [
  {"id": "pays", "commits": [{"do": ["PAY"]}]},
  {"id": "ships-first", "commits": [{"do": ["SHIP"]}]}
]}
-- shop/tests/broken.test.json --
{"schema": "synthls-tests/v1", "tests": 7}
-- web/fixture.test.json --
{"tests": 7}
`})
	for name, want := range map[string]string{
		"shop/tests/shop.test.json":   "[pays passed on line 1 with 0 ships-first failed on line 2 with 1] false",
		"shop/tests/broken.test.json": "[] true",
		"web/fixture.test.json":       "[] false",
		"shop/rules/r.modality":       "[] false",
	} {
		var got struct {
			Tests []struct {
				ID, Outcome string
				Range       protocol.Range
				Problems    []object
			}
			Errors []object
		}
		e.Request("synthls/tests", object{"uri": e.URI(name)}, &got)
		var tests []string
		for _, test := range got.Tests {
			tests = append(tests, fmt.Sprintf("%s %s on line %d with %d", test.ID, test.Outcome, test.Range.Start.Line, len(test.Problems)))
		}
		if summary := fmt.Sprint(tests, len(got.Errors) > 0); summary != want {
			t.Errorf("%s: got %s, want %s", name, summary, want)
		}
	}
}
