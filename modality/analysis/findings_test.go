package analysis_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/modality/analysis"
	"github.com/synthls/synthls/modality/check"
)

func TestWhatAContractIsToldByDefault(t *testing.T) {
	const (
		opening = "initial new\nnew --> run\n"
		owner   = "signed_by(/keys/owner.id)"
		guarded = "run --> run: +" + owner + "\n"
	)
	for name, c := range map[string]struct{ edges, rule, want string }{
		"a rule binds after the opening edge": {opening + guarded, "always([-" + owner + "] false)", ""},
		"true only at the start":              {"new --> run: +POST\nrun --> run: -POST", "<+POST> true", "rule-violated"},
		"nobody can sign a first commit":      {guarded, "always([-" + owner + "] false)", "no-opening"},
		"more signatures than are asked for":  {opening + "run --> run: +threshold(3, /board)", "always([-threshold(2, /board)] false)", ""},
		"fewer signatures than are asked for": {opening + "run --> run: +threshold(1, /board)", "always([-threshold(2, /board)] false)", "rule-violated"},
		"three labels that clash": {
			opening + "run --> run\nrun --> run: +num_gte(/n.num, 2) +num_lte(/n.num, 2) -num_eq(/n.num, 2)", "true", "dead-edge"},
		"two sets do not exclude each other": {
			opening + `run --> run: +sets(/s.text, "a")`, `always([+sets(/s.text, "b")] false)`, "rule-violated"},
		"the validator takes an edge that both sets and does not for live": {
			opening + `run --> run: +sets(/s.text, "a") -sets(/s.text, "a")`, "always([+SEND] false)", "rule-violated"},
		"a key that may change is not known": {opening + guarded, "always(<+" + owner + "> true)", "rule-violated"},
		"a key that cannot change is known": {
			opening + "run --> run: +" + owner + " -modifies(/keys) -MODEL", "always(<+" + owner + "> true)", ""},
		"a rule names a state": {opening + "run --> run", "always(run)", "rule-violated"},
		"each user guards their own folder": {
			opening + "run --> run: +signed_by(/users/$u.id) -modifies(/users) -modifies(/notes/!$u)",
			"always([+modifies(/notes/$u) -signed_by(/users/$u.id)] false)", ""},
		"any user may write any folder": {
			opening + "run --> run: +signed_by(/users/$u.id) -modifies(/users)",
			"always([+modifies(/notes/$u) -signed_by(/users/$u.id)] false)", "rule-violated"},
		"a method that never occurs":                 {opening + "run --> run: +INVOKE", "true", "not-a-method"},
		"a misspelt method":                          {opening + "run --> run: +PSOT", "true", "not-a-method"},
		"no always":                                  {"a --> b: -PAY\nb --> b: +PAY", "[+PAY] false", "start-only"},
		"no always, in a sketch that never pays":     {"a --> a: -PAY", "[+PAY] false", ""},
		"no always, on a model that can be replaced": {opening + "run --> run: -SEND", "[+SEND] false", "start-only"},
		"a misspelt action":                          {"a --> a: +REFUND", "always([+REFUDN] eventually(<+REFUND> true))", "vacuous-rule"},
		"a guard that never happens":                 {"a --> a: +ASK -PAY", "always([+PAY -OK] false)", "vacuous-rule"},
		"a mistyped start":                           {"initial drfat\ndraft --> draft: +PAY", "always([+PAY] false)", "unreachable-state"},
		"anyone can replace the key": {
			opening + "run --> run: -modifies(/vault)\n" + guarded, "always([+modifies(/vault) -" + owner + "] false)", "key-overwrite"},
		"only the model asks for the signature": {
			opening + "run --> run: +POST +" + owner + "\nrun --> run: +MODEL -POST", "true", "model-only-guard"},
		"a path guards the model": {opening + guarded, "always([+modifies(/model) -" + owner + "] false)", "path-guard"},
		"the offline dialect":     {"a --> a: +num_eq(len(/t.text), 2)", "true", "offline-dialect"},
	} {
		t.Run(name, func(t *testing.T) {
			contract := contractOf("model/default", "model M {\n"+c.edges+"\n}", "rules/r", "rule r { formula { "+c.rule+" } }")
			a, err := analysis.Analyze(t.Context(), contract, analysis.Options{Theory: check.Auto})
			if err != nil {
				t.Fatal(err)
			}
			findings := slices.DeleteFunc(append(allFindings(t, a), defeatsOf(t, a)...), func(d diag.Diagnostic) bool { return d.Severity > diag.Warning })
			has := func(code string) bool {
				return slices.ContainsFunc(findings, func(d diag.Diagnostic) bool { return strings.TrimPrefix(d.Code, "modality/") == code })
			}
			if c.want == "" && len(findings) > 0 || c.want != "" && !has(c.want) {
				t.Errorf("want %q, got %+v", c.want, findings)
			}
		})
	}
}

func defeatsOf(t *testing.T, a *analysis.Analysis) (findings []diag.Diagnostic) {
	for _, defeat := range a.Defeats(t.Context()) {
		findings = append(findings, defeat.Diagnostic)
	}
	return findings
}

func TestAQueryThatFailsIsToldAndIsNoError(t *testing.T) {
	contract := contractOf("model/default", "model M { a --> a: +PAY -ASK }\nformula asks { <+ASK> true }\nformula pays { <+PAY> true }")
	a, err := analysis.Analyze(t.Context(), contract, analysis.Options{Theory: check.Auto})
	if err != nil {
		t.Fatal(err)
	}
	told, report := a.About(t.Context(), analysis.Queries), a.Report(t.Context())
	if len(told) != 1 || told[0].Severity != diag.Info || !strings.Contains(told[0].Message, "asks") {
		t.Errorf("got %v", told)
	}
	if report.Outcome != analysis.Failed || report.Binding().Outcome != analysis.Passed {
		t.Errorf("the outcome is %s, and without queries %s", report.Outcome, report.Binding().Outcome)
	}
}
