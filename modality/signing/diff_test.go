package signing_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/synthls/synthls/modality/signing"
)

func diffOf(t *testing.T, before, after terms) *signing.Diff {
	t.Helper()
	diff, err := signing.Against(t.Context(), analyse(t, before.texts()), analyse(t, after.texts()))
	if err != nil || diff.Refused != "" || len(diff.Unknown) > 0 {
		t.Fatalf("got %v, %v", diff, err)
	}
	return diff
}

func TestAVetoIsFoundHoweverItIsSpelt(t *testing.T) {
	const three, m1, audit = "+threshold(3, /members)", "signed_by(/members/m1.id)", "any_signed(/audit)"
	board := func(members int, edges []string, rules ...string) terms {
		rules = append(rules, "-threshold(3, /members)")
		return terms{members: members, edges: edges, rules: rules}
	}
	withAuditor := func(c terms) terms {
		c.files = map[string]string{"state/audit/firm.id": peerID("1")}
		return c
	}
	plain := board(4, []string{three})
	guarded := board(4, []string{three + " +" + m1, three + " -modifies(/members)"}, "+modifies(/members) -"+m1)
	everyMember := func(members int, move string) (messages []string) {
		for i := range members {
			messages = append(messages, "m"+string(rune('0'+i))+", without whom nobody can ever "+move)
		}
		return messages
	}
	for _, c := range []struct {
		name          string
		before, after terms
		want          []string
	}{
		{"by name", plain, guarded, []string{"m1, without whom nobody can ever change the members"}},
		{"over every commit", plain, board(4, []string{three + " +" + m1}, "-"+m1), []string{"m1, without whom nobody can ever make a commit"}},
		{"above an amount", guarded,
			board(4, []string{three + " +" + m1, three + ` -modifies(/members) +sent_lte("usd", 100)`}, "+modifies(/members) -"+m1, `-sent_lte("usd", 100) -`+m1),
			[]string{"m1, without whom nobody can ever send more than 100 usd"}},
		{"by a folder with one key", withAuditor(plain),
			withAuditor(board(4, []string{three + " +" + audit, three + " -SEND -modifies(/audit)"}, "+SEND -"+audit, "+modifies(/audit) -"+audit)),
			[]string{"firm (whose key is also that of m1), without whom nobody can ever send an asset or change /audit"}},
		{"by unanimity", plain, board(4, []string{three + " +all_signed(/members)", three + " -modifies(/members)"}, "+modifies(/members) -all_signed(/members)"),
			everyMember(4, "change the members")},
		{"by the loss of a member", plain, board(3, []string{three}), everyMember(3, "make a commit")},
		{"none, as the others can replace the key", plain, board(4, []string{three + " +" + m1, three + " -SEND"}, "+SEND -"+m1), nil},
		{"none, as nobody at all can", plain, board(4, []string{three + " -SEND"}, "+SEND"), nil},
		{"none that is new", guarded, board(4, []string{three + " +" + m1 + " -SEND", three + " -modifies(/members)"}, "+modifies(/members) -"+m1, "+modifies(/members) +SEND"), nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			diff := diffOf(t, c.before, c.after)
			var got []string
			for _, veto := range diff.Vetoes {
				got = append(got, veto.Message)
			}
			if !slices.Equal(got, c.want) || len(diff.NewlyForbidden) == 0 {
				t.Errorf("want %q, got\n%s", c.want, diff)
			}
		})
	}
}

func TestAChangeDeepInALongValueIsShown(t *testing.T) {
	filler := strings.Repeat("é and so on, ", 200)
	for _, c := range []struct{ before, after, want string }{
		{"rent 100", "rent 900", `/lease.text from "rent 100" to "rent 900"`},
		{filler + "rent 100" + filler, filler + "rent 900" + filler,
			"/lease.text from … and so on, é and so on, rent 100é and so on, é and so on, é … to … and so on, é and so on, rent 900é and so on, é and so on, é …"},
		{filler, filler + "No refund.", `No refund."`},
		{"1" + filler + "rent 100", "2" + filler + "rent 900", "…; more differs than is shown, so compare the two in full"},
	} {
		before, after := treasury(3), treasury(3)
		before.files["state/lease.text"], after.files["state/lease.text"] = c.before, c.after
		if got := diffOf(t, before, after).Values; len(got) != 1 || !strings.HasSuffix(got[0].Message, c.want) {
			t.Errorf("want an end of %q, got %+v", c.want, got)
		}
	}
}

func TestADamagedKeyIsNotTakenForANewOne(t *testing.T) {
	key := peerID("0")
	for written, damaged := range map[string]bool{key + "\n": true, key[:len(key)-1]: true, peerID("another"): false} {
		after := treasury(4)
		after.files["state/members/m0.id"] = written
		told := diffOf(t, treasury(4), after).String()
		if strings.Contains(told, "/members/m0.id, with a damaged key") != damaged || strings.Contains(told, "nobody can sign as m0") != damaged ||
			strings.Contains(told, "signs as m0 from now on") == damaged {
			t.Errorf("%q gives\n%s", written, told)
		}
	}
}

func TestASecondStateFolderHidesNoChange(t *testing.T) {
	before, after := treasury(3), treasury(3)
	before.files["state/limit.num"], after.files["state/limit.num"] = "50", "5000"
	for name, content := range before.texts() {
		if inner, isData := strings.CutPrefix(name, "state/"); isData {
			after.files["State/"+inner] = content
		}
	}
	if got := diffOf(t, before, after).Values; len(got) != 1 || got[0].Message != "/limit.num from 50 to 5000" {
		t.Errorf("got %+v", got)
	}
}
