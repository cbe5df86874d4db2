package reach

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/syntax"
)

func (c terms) with(edges []string, rules ...string) terms {
	c.edges = slices.Concat(c.edges, edges)
	c.rules = slices.Concat(c.rules, rules)
	return c
}

func (c terms) storing(name string, value any) terms {
	data := map[string]any{name: value}
	for other, kept := range c.data {
		if other != name {
			data[other] = kept
		}
	}
	c.data = data
	return c
}

func one(edge string) []string { return []string{edge} }

const (
	byAgent   = "+signed_by(/keys/agent.id)"
	ownerOnly = " -signed_by(/keys/owner.id)"
	confined  = " -modifies(/keys) -MODEL -RULE"
)

// governed is sound: an owner may do anything, and an agent nothing yet.
var governed = terms{
	keys: "/keys/owner.id /keys/agent.id", edges: one("+signed_by(/keys/owner.id)"), data: map[string]any{"/limit.num": json.Number("50")},
	rules: []string{"-signed_by(/keys/agent.id)" + ownerOnly, "+modifies(/keys)" + ownerOnly, "+MODEL" + ownerOnly, "+RULE" + ownerOnly},
}

// findingCase is a contract with the codes that it must get, in order.
type findingCase struct {
	terms
	want string
}

func findingCases() map[string]findingCase {
	const capped = `+SEND -sent_lte("usd", /limit.num)` + ownerOnly
	const spends = byAgent + ` +SEND +sent_lte("usd", /limit.num)` + confined
	const closing = `+sets(/phase.text, "closed")`
	open := terms{keys: "/owner.id", edges: one(byOwner), rules: one("+SEND -signed_by(/owner.id)")}
	roles := terms{keys: "/p/buyer.id /p/seller.id /p/judge.id", rules: []string{
		"-any_signed(/p)", "+SEND -signed_by(/p/judge.id)", "+MODEL -all_signed(/p)", "+RULE -all_signed(/p)",
	}, edges: one("+signed_by(/p/judge.id) -modifies(/p) -MODEL -RULE")}
	heirless := terms{keys: "/owner.id /heir.id", edges: []string{byOwner + frozenTerms, "+sets_from(/owner.id, /heir.id) -modifies(/heir.id) -SEND" + frozenTerms},
		rules: []string{"+SEND -signed_by(/owner.id)", "+modifies(/owner.id) -signed_by(/owner.id) -sets_from(/owner.id, /heir.id)", noNewTerms}}
	staged := governed.storing("/phase.text", "open")
	return map[string]findingCase{
		"an owner and an idle agent":        {governed, ""},
		"a treasury that guards its keys":   {treasury(5, 3, 3, 4), "escalation"}, // three can pack the board, and then amend
		"a treasury with one threshold":     {treasury(5, 3, 3, 3), ""},
		"keys are harder to get than money": {treasury(7, 2, 5, 5), ""},
		"one member admits":                 {treasury(5, 3, 1, 3), "escalation"},
		"three of two":                      {treasury(2, 3, 3, 3), "lockout"},
		"three of two, who can admit":       {treasury(2, 3, 2, 2), "escalation"},
		"an admin may name the members": {terms{keys: members(3) + " /admin.id", edges: []string{
			"+threshold(2, /members) -modifies(/members) -modifies(/admin.id)" + frozenTerms, "+signed_by(/admin.id) -SEND" + frozenTerms,
		}, rules: []string{"+SEND -threshold(2, /members)", "+modifies(/members) -signed_by(/admin.id)", "+modifies(/admin.id) -signed_by(/admin.id)", noNewTerms}}, "escalation"},
		"an owner may replace the second of two signers": {governed.with(nil, "+SEND -signed_by(/keys/agent.id)", "+SEND"+ownerOnly).
			replacingEdges("+signed_by(/keys/owner.id) -SEND", "+signed_by(/keys/owner.id) "+byAgent), "escalation"},
		"an owner may replace an agent who signs alone": {governed.with(nil, "+SEND -signed_by(/keys/agent.id)").
			replacingEdges("+signed_by(/keys/owner.id) -SEND", byAgent+confined), ""},
		"a member's subfolder counts": {treasury(3, 3, 3, 3).replacingRule(2, "+modifies(/members/m00.id) -threshold(3, /members)").
			replacingEdges("+threshold(3, /members)", "+any_signed(/members) -SEND -modifies(/members/m00.id) -MODEL -RULE"), "escalation"},

		"a party overwrites the judge":            {roles.with(one("+signed_by(/p/buyer.id) -SEND -MODEL -RULE")), "escalation key-overwrite"},
		"two parties overwrite the judge":         {roles.with(one("+signed_by(/p/buyer.id) +signed_by(/p/seller.id) -SEND -MODEL -RULE")), "escalation key-overwrite"},
		"a party reposts over the judge":          {roles.with(one("+signed_by(/p/buyer.id) -SEND -POST -MODEL -RULE")), "escalation key-overwrite"},
		"only all three can change the model":     {roles.with(one("+signed_by(/p/buyer.id) -SEND -modifies(/p) -MODEL -RULE")), ""},
		"a key that nobody has posted yet":        {terms{keys: "/a.id", edges: one("-SEND" + frozenTerms), rules: []string{"+SEND -signed_by(/b.id)", noNewTerms}}, "key-overwrite"},
		"a rule lets the first comer take a key":  {terms{keys: "/a.id", edges: one("-SEND -state_exists(/b.id)" + frozenTerms), rules: []string{"+SEND -signed_by(/b.id)", "+modifies(/b.id) +state_exists(/b.id)", noNewTerms}}, ""},
		"a stranger posts a model":                {open, "freeze replaceable-model"},
		"a path guards no model":                  {open.with(nil, "+modifies(/model) -signed_by(/owner.id)", "+modifies(/rules) -signed_by(/owner.id)", "+modifies(/owner.id) -signed_by(/owner.id)"), "freeze"},
		"whatever other rules there are":          {open.with(nil, "eventually(<+POST> true)"), "freeze replaceable-model"},
		"a party posts a model":                   {roles.replacingRule(2, "+CREATE -any_signed(/p)"), "escalation replaceable-model"},
		"a member freezes the others":             {terms{keys: members(3), edges: one("+any_signed(/members) -modifies(/members)"), rules: []string{"-any_signed(/members)", "+modifies(/members) -all_signed(/members)"}}, "freeze"},
		"two of five freeze the others":           {terms{keys: members(5), edges: one("+threshold(2, /members) -modifies(/members)"), rules: []string{"-threshold(2, /members)", "+modifies(/members)"}}, "freeze"},
		"three of five could stop them anyway":    {terms{keys: members(5), edges: one("+threshold(3, /members) -modifies(/members)"), rules: []string{"-threshold(3, /members)", "+modifies(/members)"}}, ""},
		"a sole owner may freeze her own":         {open.with(nil, "-signed_by(/owner.id)"), ""},
		"a rule keeps a commit possible":          {terms{keys: "/owner.id", edges: one("-modifies(/owner.id)"), rules: []string{"always(<+POST> true)", "+modifies(/owner.id)"}}, ""},
		"an agent throws a switch for good":       {governed.with(nil, "+bool_true(/halt.bool)").replacingEdges("+signed_by(/keys/owner.id) -bool_true(/halt.bool)", byAgent+" -bool_true(/halt.bool)"+confined), "freeze"},
		"an edge is for closing":                  {staged.with(nil, `+text_eq(/phase.text, "closed")`, "+REPOST").replacingEdges(byAgent+" "+closing+` -text_eq(/phase.text, "closed") -REPOST`+confined, `+signed_by(/keys/owner.id) -modifies(/phase.text) -text_eq(/phase.text, "closed") -REPOST`), ""},
		"only the model asks for the editor":      {terms{keys: "/p/author.id /p/editor.id", rules: []string{"-any_signed(/p)", "+modifies(/p) -all_signed(/p)", "+RULE -all_signed(/p)"}, edges: []string{"+any_signed(/p) -modifies(/p) -modifies(/out) -RULE", "+modifies(/out) +signed_by(/p/editor.id) -modifies(/p) -RULE"}}, "model-only-guard"},
		"only the model asks for three to send":   {terms{keys: members(3), rules: []string{"-any_signed(/members)", "+modifies(/members) -threshold(3, /members)", "+RULE -threshold(3, /members)"}, edges: []string{"+any_signed(/members) -modifies(/members) -SEND -RULE -MODEL", "+threshold(3, /members)"}}, "model-only-guard"},
		"an agent raises its limit":               {governed.with(one(spends), capped), "own-limit"},
		"an agent reposts its limit":              {governed.with(one(spends+" -POST"), capped, "+post_to_path(/limit.num)"+ownerOnly), "own-limit path-guard"},
		"an agent raises the model's limit":       {governed.with(one(spends)), "own-limit"},
		"an agent cannot write its limit":         {governed.with(one(spends+" -modifies(/limit.num)"), capped), ""},
		"a rule lets the agent set its limit":     {governed.with(one(spends), capped, "+modifies(/limit.num) -any_signed(/keys)"), ""},
		"an agent refills its budget":             {governed.with(one(byAgent+" +SEND +num_gt(/limit.num, 0)"+confined), "+SEND -num_gt(/limit.num, 0)"+ownerOnly), "own-limit"},
		"an agent picks its payee":                {governed.storing("/payee.text", "shop").with(one(byAgent+` +SEND +sent_to("usd", /payee.text)`+confined), `+SEND -sent_to("usd", /payee.text)`+ownerOnly), "own-limit"},
		"an agent grants itself the shell":        {governed.with([]string{byAgent + " -modifies(/shell)" + confined, byAgent + " +bool_true(/may.bool)" + confined}, "+modifies(/shell) -bool_true(/may.bool)"+ownerOnly), "own-limit"},
		"an agent may pause itself":               {governed.with(one(byAgent+" -bool_true(/paused.bool)"+confined), "+bool_true(/paused.bool)"+ownerOnly), ""},
		"only the model counts the members":       {terms{keys: members(3), rules: one(noNewTerms), edges: []string{"+any_signed(/members) -SEND" + frozenTerms, "+threshold(3, /members)" + frozenTerms}}, "escalation"},
		"only the model knows the owner":          {terms{keys: "/owner.id /agent.id", rules: one(noNewTerms), edges: []string{"+signed_by(/agent.id) -SEND" + frozenTerms, byOwner + frozenTerms}}, "key-overwrite"},
		"the model keeps the agent from the keys": {terms{keys: "/owner.id /agent.id", rules: []string{noNewTerms, "+modifies(/owner.id) -signed_by(/owner.id)"}, edges: []string{"+signed_by(/agent.id) -SEND -modifies(/owner.id)" + frozenTerms, byOwner + frozenTerms}}, ""},
		"a member throws all the keys away":       {terms{keys: members(3), rules: []string{"-any_signed(/members)", noNewTerms}, edges: one("+any_signed(/members)" + frozenTerms)}, "freeze"},
		"each member owns a folder, and three rotate keys": {terms{keys: members(5), edges: []string{
			"+signed_by(/members/$k.id) -modifies(/data/!$k) -modifies(/members)" + frozenTerms, "+threshold(3, /members) -modifies(/data)" + frozenTerms,
		}, rules: []string{"+modifies(/members) -threshold(3, /members)", "+modifies(/data/$k) -signed_by(/members/$k.id)", noNewTerms}}, ""},
		"a member takes over another's folder": {terms{keys: members(5), edges: one("+signed_by(/members/$k.id) -modifies(/data/!$k)" + frozenTerms),
			rules: []string{"+modifies(/data/$k) -signed_by(/members/$k.id)", noNewTerms}}, "key-overwrite"},
		"anyone names the heir":                   {heirless.with(one("+modifies(/heir.id) -modifies(/owner.id) -SEND" + frozenTerms)), "key-overwrite"},
		"only the owner names the heir":           {heirless, ""},
		"the terms are guarded only once locked":  {open.with(nil, "+modifies(/owner.id) -signed_by(/owner.id)", "+MODEL +bool_true(/locked.bool) -signed_by(/owner.id)"), "freeze"},
		"a stranger may post any model":           {open.with(nil, "+modifies(/owner.id) -signed_by(/owner.id)", "+RULE -signed_by(/owner.id)"), "model-only-guard"},
		"a bound reads the old value":             {governed.with(one(byAgent + " +post_to_path(/limit.num) +amount_in_range(/limit.num, 1, 99)" + confined)), "own-limit"},
		"a counter moves in steps":                {governed.with(one(byAgent + ` +sets(/limit.num, "51") +num_lt(/limit.num, 51) -REPOST` + confined)), ""},
		"a repost gets past post_to_path":         {governed.with(one(byAgent+" -post_to_path(/prices)"+confined), "+post_to_path(/prices)"+ownerOnly), "path-guard"},
		"a second post gets past sets":            {staged.with(one(byAgent+" -"+closing[1:]+" -REPOST"+confined), closing+ownerOnly), "path-guard"},
		"a repost overwrites what an edge sets":   {staged.with(one(byAgent + " " + closing + ` +text_eq(/phase.text, "open")` + confined)), "path-guard"},
		"modifies sees every write":               {governed.with(one(byAgent+" -modifies(/prices)"+confined), "+modifies(/prices)"+ownerOnly), ""},
		"a value ends in a line break":            {staged.storing("/phase.text", "open\n").with(nil, "+modifies(/phase.text)").replacingEdges(`+signed_by(/keys/owner.id) +text_eq(/phase.text, "open") -modifies(/phase.text)`), "lockout"},
		"a key is missing for good":               {roles.with(one("+signed_by(/p/clerk.id) -SEND -modifies(/p) -MODEL -RULE"), "+modifies(/p)"), "lockout"},
		"a limit is missing for good":             {governed.with(nil, "+modifies(/cap.num)").replacingEdges(byAgent + ` +SEND +sent_lte("usd", /cap.num) -modifies(/cap.num)` + confined), "lockout"},
		"the owner can still post what is needed": {governed.with(one(byAgent + " +bool_true(/ready.bool) -modifies(/ready.bool)" + confined)), ""},
		"a path is written only once":             {governed.with(nil, "+modifies(/limit.num) +state_exists(/limit.num)").replacingEdges("+signed_by(/keys/owner.id) -modifies(/limit.num)"), ""},
		"one member has two seats":                {treasury(4, 3, 3, 3).storing("/members/m01.id", "key of /members/m00.id"), "duplicate-key"},
		"the buyer is the judge":                  {roles.storing("/p/judge.id", "key of /p/buyer.id").with(one("+signed_by(/p/buyer.id) -SEND -modifies(/p) -MODEL -RULE")), "duplicate-key"},
		"a member is also the clerk":              {treasury(4, 3, 3, 3).storing("/clerk.id", "key of /members/m00.id").with(one("+signed_by(/clerk.id) +modifies(/minutes) +threshold(3, /members) -MODEL")), "duplicate-key"},
		"a member has a role besides":             {treasury(4, 3, 3, 3).storing("/clerk.id", "key of /members/m00.id").with(nil, "+CREATE +RECV -signed_by(/clerk.id)", "+modifies(/clerk.id)").replacingEdges("+threshold(3, /members) -CREATE -modifies(/clerk.id)"), ""},
	}
}

func (c terms) replacingEdges(edges ...string) terms {
	c.edges = edges
	return c
}

func (c terms) replacingRule(index int, rule string) terms {
	c.rules = slices.Clone(c.rules)
	c.rules[index] = rule
	return c
}

func codesOf(findings []Finding) string {
	var codes []string
	for _, f := range findings {
		codes = append(codes, strings.TrimPrefix(f.Code, "modality/"))
	}
	slices.Sort(codes)
	return strings.Join(slices.Compact(codes), " ")
}

func TestFindings(t *testing.T) {
	for name, c := range findingCases() {
		t.Run(name, func(t *testing.T) {
			start := c.start(t)
			findings := New(start).Findings(t.Context(), false)
			for _, f := range findings {
				t.Log(f.Code, f.Message, Steps(f.Run))
				var entries []history.Entry
				for _, move := range f.Run.Moves {
					entries = append(entries, move.Entry)
				}
				if refused := history.Play(t.Context(), start, entries...).Refusal() != nil; f.Code != CodeLockout && (refused || entries == nil) {
					t.Errorf("%s has no run that the validator accepts", f.Code)
				}
				if f.Remedy != nil {
					mended := New(c.mended(f.Remedy).start(t)).Findings(t.Context(), false)
					if slices.ContainsFunc(mended, func(g Finding) bool { return g.Code == f.Code && g.About == f.About }) {
						t.Errorf("%s is still there after %+v", f.Code, f.Remedy)
					}
				}
			}
			if got := codesOf(findings); got != c.want {
				t.Errorf("want %q, got %q", c.want, got)
			}
		})
	}
}

func (c terms) mended(r *Remedy) terms {
	if r.Path != "" {
		return c.storing(r.Path, r.Text)
	}
	c = c.with(nil, r.Formula)
	for edge, labels := range r.Labels {
		c.edges[edge-1] += " " + syntax.LabelText(labels)
	}
	return c
}

func TestAFreezeRefusesEveryoneAfterIt(t *testing.T) {
	for name, c := range findingCases() {
		for _, f := range New(c.start(t)).Findings(t.Context(), false) {
			if f.Code != CodeFreeze {
				continue
			}
			var signers []string
			for name := range strings.FieldsSeq(c.keys) {
				key, _ := f.Run.From.Data.Key(name)
				signers = append(signers, f.Run.End().Data.PathsOf(key)...)
			}
			answer, _ := New(f.Run.End()).Reach(t.Context(), Question{Signers: signers})
			if answer.Result != Impossible {
				t.Errorf("%s: after %s, a further commit is %v", name, Outline(f.Run), answer.Result)
			}
		}
	}
}

func TestAPhaseThatIsOverIsNoLockout(t *testing.T) {
	step := func(from, to string) string {
		return fmt.Sprintf(`%s +text_eq(/phase.text, %q) +sets(/phase.text, %q) -modifies(/owner.id)%s`, byOwner, from, to, frozenTerms)
	}
	c := terms{keys: "/owner.id", data: map[string]any{"/phase.text": "open"}, rules: one(noNewTerms),
		edges: []string{step("open", "paid"), step("open", "void"), step("paid", "done"), step("void", "done")}}
	paying := history.Entry{Commit: commit.Commit{Body: []commit.Action{post("/phase.text", "paid")}, Signers: []commit.Key{"key of /owner.id"}}}
	run := history.Play(t.Context(), c.start(t), paying)
	if got := codesOf(New(run.End()).Findings(t.Context(), false)); got != "" || run.Refusal() != nil {
		t.Errorf("got %q, %v", got, run.Refusal().Err())
	}
	misspelt := c.with(one(step("pajd", "refunded"))).with(one(step("refunded", "done")))
	if findings := New(misspelt.start(t)).Findings(t.Context(), false); len(findings) != 1 || !strings.Contains(findings[0].Message, "pajd") {
		t.Errorf("want one finding about the cause, got %+v", findings)
	}
}

func TestTheWorstEscalationOfAFolderIsTheOneReported(t *testing.T) {
	const kept = " -modifies(/members/m00.id) -modifies(/members/m01.id) -modifies(/members/m02.id) -modifies(/members/m03.id)"
	c := terms{keys: members(4), rules: []string{"+SEND -all_signed(/members)", "+CREATE -threshold(3, /members)", noNewTerms}, edges: []string{
		"+all_signed(/members) -CREATE" + frozenTerms,
		"+threshold(3, /members) +signed_by(/members/m00.id) +signed_by(/members/m01.id) +signed_by(/members/m02.id) -SEND" + frozenTerms,
		"+threshold(3, /members) -SEND" + kept + frozenTerms,
		"+threshold(2, /members) -SEND -CREATE" + kept + frozenTerms,
	}}
	var numbers []int
	for _, f := range New(c.start(t)).Findings(t.Context(), false) {
		if f.Code == CodeEscalation && f.About == "/members" {
			numbers = append(numbers, f.Signers)
		}
	}
	if !slices.Equal(numbers, []int{2}) {
		t.Errorf("three can send and two can create, and the real numbers are %v", numbers)
	}
}
