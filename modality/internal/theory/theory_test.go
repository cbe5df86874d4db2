package theory_test

import (
	"testing"

	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/syntax"
)

func labels(t *testing.T, written string) []syntax.Label {
	t.Helper()
	file, findings := syntax.Parse("action a { " + written + " }")
	if len(findings) > 0 {
		t.Fatalf("%s: %v", written, findings)
	}
	return file.Actions[0].Labels
}

func TestSameAtom(t *testing.T) {
	for written, want := range map[string]bool{
		`+f(a) -f("a")`:                                          true,
		`+f(/a/b) +f("/a/b")`:                                    true,
		`+sets(/p, x) +post_to(/p, x)`:                           true,
		`+sets(/p, x) +posts_to(/p, "x")`:                        true,
		`+num_gt(/n, 1/4) +num_gt(/n, 0.250)`:                    true,
		`+num_gt(/n, "010/4") +num_gt(/n, 2.5)`:                  true,
		`+num_gt(/n, -0.5) +num_gt(/n, -1/2)`:                    true,
		`+threshold(2, /d) +threshold(2.0, /d)`:                  true,
		`+sets(/p.num, 1) +sets(/p.num, 1.0)`:                    true,
		`+sets(/p.text, 1) +sets(/p.text, 1.0)`:                  false,
		`+text_eq(/p, "1/4") +text_eq(/p, 0.25)`:                 false,
		`+num_gt(/n, 1/0) +num_gt(/n, 2/0)`:                      false,
		`+signed_by(/a.id) +signed_by(/b.id)`:                    false,
		`+signed_by +signed_by("")`:                              false,
		`+f("a, b") +f(a, b)`:                                    false,
		`+f(g(a), b) +f(g(a, b))`:                                false,
		`+POST +post`:                                            false,
		`+num_eq(/n, 0.1) +num_eq(/n, 0.1000000000000000000001)`: false,
	} {
		pair := labels(t, written)
		lits := theory.New(theory.Opaque).Literals(pair)
		if got := lits[0].Atom() == lits[1].Atom(); got != want || (theory.Key(pair[0]) == theory.Key(pair[1])) != want {
			t.Errorf("%s: same atom = %v, want %v", written, got, want)
		}
	}
}

func TestConsistent(t *testing.T) {
	const padding = " +a +b +c +d +e +f +g +h +i +j +k +l +m +n +o +q"
	for written, want := range map[string]bool{
		`+sets(/p, a) +sets(/p, b)`:                       false,
		`+sets(/p, a) +sets(/q, b)`:                       true,
		`+sets(/p, a) +sets(/p, /other)`:                  true,
		`+sets(/p, a) +sets(/p, "/other")`:                true,
		`+sets(/p, a) +text_eq(/p, b)`:                    true,
		`+text_eq(/p, a) +text_eq(/p, b)`:                 false,
		`+text_eq(/p, a) +text_eq(/p, /q)`:                true,
		`+bool_true(/p) +bool_false(/p)`:                  false,
		`-bool_true(/p) -bool_false(/p)`:                  true,
		`+num_gt(/n, 5) +num_lte(/n, 5)`:                  false,
		`+num_gte(/n, 5) +num_lte(/n, 5)`:                 true,
		`-num_gt(/n, 5) -num_lte(/n, 5)`:                  true,
		`+num_gt(/n, 5) -num_gte(/n, 5)`:                  false,
		`+num_gte(/n, 5) -num_gt(/n, 5)`:                  true,
		`+num_gt(/n, /m) +num_lt(/n, 0)`:                  true,
		`+amount_in_range(/n, 1, 3) -num_lt(/n, 4)`:       false,
		`+amount_in_range(/n, 3, 1)`:                      false,
		`+sets(/a/b, x) -POST`:                            false,
		`+sets(/a/b, x) -modifies(/a)`:                    false,
		`+sets(/a/b, x) -modifies(/)`:                     true,
		`+sets(/a/b, x) -post_to_path(/a/)`:               true,
		`+sets(/a/b, x) -post_to_path("//a")`:             false,
		`+sets(/ab, x) -modifies(/a)`:                     true,
		`+modifies(/a) -modifies(/a/b)`:                   true,
		`+modifies(/a) -POST`:                             true,
		`+signed_by(/d/x.id) -any_signed(/d)`:             false,
		`+signed_by(/d/x.text) -any_signed(/d)`:           true,
		`+all_signed(/d) -any_signed(/d)`:                 false,
		`+threshold(1, /d) -any_signed(/d)`:               false,
		`+threshold(0, /d) -any_signed(/d)`:               true,
		`+signed_by(/d/x.id) +signed_by(/d/y.id) +ANYONE`: true,
	} {
		for _, more := range []string{"", padding} {
			standard, opaque := theory.New(theory.Standard), theory.New(theory.Opaque)
			if got := standard.Consistent(standard.Literals(labels(t, written+more))); got != want {
				t.Errorf("%s: consistent = %v, want %v", written+more, got, want)
			}
			if !opaque.Consistent(opaque.Literals(labels(t, written+more))) {
				t.Errorf("%s: the opaque theory knows too much", written+more)
			}
			if opaque.Consistent(opaque.Literals(labels(t, "+p "+written+more+" -p"))) {
				t.Errorf("%s: +p and -p are consistent", written+more)
			}
		}
	}
}

func TestExtendLeavesItsBaseAlone(t *testing.T) {
	base := theory.New(theory.Standard)
	known := base.Literals(labels(t, "+A +B +C"))
	one, other := base.Extend(), base.Extend()
	x, y := one.Literals(labels(t, "+X -B")), other.Literals(labels(t, "+Y"))
	if base.Len() != 3 || x[1] != known[1].Not() || one.Label(x[0]).String() != "+X" || other.Label(y[0]).String() != "+Y" {
		t.Errorf("base has %d atoms; the extensions have %v and %v", base.Len(), x, y)
	}
}
