package reach

import (
	"context"
	"fmt"
	"math/big"
	"path"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/syntax"
)

// Power is a move, and who can make it.
type Power struct {
	// Move follows "they can", as "send more than 100 usd" does. An amount is that of one commit.
	Move string `json:"move"`
	// Goal has its labels, as Question takes them.
	Goal string `json:"goal"`
	// Now is for the very next commit, and Eventually for any number of them.
	Now        Need `json:"now"`
	Eventually Need `json:"eventually"`
}

// Need is the fewest signers who can make a move.
type Need struct {
	Result Result `json:"result"`
	// Count and Signers are those of one smallest group, and Commits are its run. Count is nil without one.
	Count   *int         `json:"count"`
	Signers []string     `json:"signers"`
	Commits []TestCommit `json:"commits"`
	// Exact says that no smaller group can.
	Exact bool `json:"exact"`
	// Message says who, such as "3 of the members, including alice".
	Message string `json:"message"`
	// Reason says why the result is unknown.
	Reason string `json:"reason,omitempty"`
}

// census is a search for all powers.
type census struct {
	*space
	people   parties
	workLeft int
}

// Powers lists each move that the contract mentions, with the amounts at which its terms change.
func (c *Contract) Powers(ctx context.Context) (powers []Power, err error) {
	s := &census{space: c.open(newMeter(ctx, questionBudget), nil), workLeft: 2 * questionBudget}
	if s.problem != nil {
		return nil, s.problem
	}
	s.people, s.world = s.parties(), newWorld(s.stock, group{})
	assets, deeds := s.assets(), s.mentionedDeeds()
	for _, a := range assets { // the usual runs must know of every move's labels
		for _, limit := range a.limits {
			s.literal(call("sent_lte", a.name, limit.String()))
		}
	}
	var noneOfThose []syntax.Label
	for _, a := range assets {
		powers = append(powers, s.sendingPowers(a)...)
		noneOfThose = append(noneOfThose, call("sent_lte", a.name, "0"))
	}
	if assets != nil {
		powers = append(powers, s.power("send any amount of another asset", append([]syntax.Label{call("SEND")}, noneOfThose...)))
	}
	for _, deed := range deeds {
		if deed.Name.Text != "SEND" || assets == nil {
			powers = append(powers, s.power(s.deedOf(deed), []syntax.Label{deed}))
		}
	}
	return powers, ctx.Err()
}

// asset is one that labels name, with what they say of it in today's data.
type asset struct {
	name      string
	limits    []*big.Int // the highest amount of each tier but the last, after a zero
	receivers []string
}

func (s *census) assets() (assets []*asset) {
	byName := map[string]*asset{}
	for _, a := range s.atoms {
		if a.kind != sent {
			continue
		}
		name, argument := a.label.Args[0].Text, s.argument(a, 1)
		if byName[name] == nil {
			byName[name] = &asset{name: name, limits: []*big.Int{new(big.Int)}}
			assets = append(assets, byName[name])
		}
		own := byName[name]
		bound := number(argument)
		switch {
		case a.class == predicate.SentTo:
			if !theory.IsPath(argument) && !slices.Contains(own.receivers, argument) {
				own.receivers = append(own.receivers, argument)
			}
		case bound != nil && bound.IsInt() && bound.Sign() > 0:
			own.limits = append(own.limits, bound.Num())
			if predicate.Of(a.label.Name.Text).Order == predicate.Equal {
				own.limits = append(own.limits, new(big.Int).Sub(bound.Num(), big.NewInt(1)))
			}
		}
	}
	for _, a := range assets {
		slices.SortFunc(a.limits, (*big.Int).Cmp)
		a.limits = slices.CompactFunc(a.limits, func(x, y *big.Int) bool { return x.Cmp(y) == 0 })
	}
	return assets
}

// tier returns the move of sending more than one limit and at most another, which may lie past the last.
func (a *asset) tier(low, high int) (move string, labels []syntax.Label) {
	labels = []syntax.Label{call("SEND"), not(call("sent_lte", a.name, a.limits[low].String()))}
	switch {
	case high == len(a.limits) && low == 0:
		return "send any amount of " + a.name, labels
	case high == len(a.limits):
		return fmt.Sprintf("send more than %s %s", a.limits[low], a.name), labels
	}
	least, most := new(big.Int).Add(a.limits[low], big.NewInt(1)), a.limits[high]
	labels = append(labels, call("sent_lte", a.name, most.String()))
	switch {
	case least.Cmp(most) == 0:
		return fmt.Sprintf("send exactly %s %s", most, a.name), labels
	case low == 0:
		return fmt.Sprintf("send up to %s %s", most, a.name), labels
	}
	return fmt.Sprintf("send %s to %s %s", least, most, a.name), labels
}

// toOthers returns the move of sending to none of the receivers that labels name.
func (a *asset) toOthers() (move string, labels []syntax.Label) {
	_, labels = a.tier(0, len(a.limits))
	for _, receiver := range a.receivers {
		labels = append(labels, not(call("sent_to", a.name, receiver)))
	}
	return fmt.Sprintf("send %s to others than %s", a.name, english.Series(a.receivers, "or")), labels
}

// sendingPowers joins neighbouring tiers that need the same signers.
func (s *census) sendingPowers(a *asset) (powers []Power) {
	low := 0
	for i := range a.limits {
		next := s.power(a.tier(i, i+1))
		if i == 0 || next.Now.Message != powers[len(powers)-1].Now.Message || next.Eventually.Message != powers[len(powers)-1].Eventually.Message {
			low, powers = i, append(powers, next)
			continue
		}
		move, labels := a.tier(low, i+1)
		powers[len(powers)-1].Move, powers[len(powers)-1].Goal = text.Visible(move), syntax.LabelText(labels)
	}
	if a.receivers != nil {
		powers = append(powers, s.power(a.toOthers()))
	}
	return powers
}

func (s *census) power(move string, labels []syntax.Label) Power {
	aim := s.goal(labels)
	if len(labels) == 1 && s.names != nil { // a variable may leave the signers only one part of a folder to write in
		aim.cases = append(aim.cases, s.partsOfFolder(labels[0])...)
	}
	return Power{OneLine(move), syntax.LabelText(labels), s.need(aim, means{oneCommit: true, attested: true}), s.need(aim, means{attested: true})}
}

// partsOfFolder returns, for a label about writes under a folder, the same label for each name in that folder.
func (s *census) partsOfFolder(label syntax.Label) (cases [][]lit) {
	whole := s.read(label)
	for i, a := range s.atoms {
		if a.kind == touch && a.class == whole.class && path.Dir(a.path) == whole.path && path.Ext(a.path) == "" {
			cases = append(cases, []lit{theory.Positive(i)})
		}
	}
	return cases
}

func (s *census) need(aim *goal, m means) Need {
	budget := min(2*probeBudget, s.workLeft)
	s.meter = newMeter(s.ctx, budget)
	defer func() { s.workLeft -= budget - s.left }()
	h, answer, exact := s.fewestFor(m, aim)
	need := Need{Result: answer.Result, Signers: []string{}, Commits: TestCommits(answer.Run), Reason: answer.Reason}
	switch answer.Result {
	case Impossible:
		need.Message = "nobody"
	case Unknown:
		need.Message = "unknown"
	case Reachable:
		need.Signers, need.Count, need.Exact = append(need.Signers, s.pathsOf(s.people.keys(h))...), new(h.size()), exact
		need.Message = text.Visible(s.whoCan(h, aim, m))
		if slices.ContainsFunc(answer.Run.Moves, func(move history.Move) bool { return move.Evidence != nil }) {
			need.Message += ", with outside evidence"
		}
		if !exact {
			need.Message += ", or perhaps fewer"
		}
	}
	return need
}

// fewestFor is fewest, for which the usual runs are tried first. If the smallest group that the proof lets through has
// no run, it looks among larger ones only where a usual run shows that everyone together can.
func (s *census) fewestFor(m means, aim *goal) (h headcount, answer Answer, exact bool) {
	everyone := s.people.everyone()
	h, allowed := s.smallestAllowed(s.people, everyone, m, aim)
	if !allowed {
		h = everyone
	}
	exact = s.err == nil
	if allowed && !m.sameModel && len(s.people) > fewClasses {
		h = s.onTodaysModel(h, m, aim)
	}
	answer = s.askFor(s.groupOf(s.people, h), m, aim)
	if answer.Result == Unknown && (m.oneCommit || s.byUsualRun(s.groupOf(s.people, everyone), m, aim).Result == Reachable) {
		return s.fewest(s.people, everyone, m, aim)
	}
	return h, answer, exact
}

// onTodaysModel returns a group as small as another that may need no new model, or else that other. Its run is plainer,
// and spares the check of every rule on that model.
func (s *census) onTodaysModel(h headcount, m means, aim *goal) headcount {
	m.sameModel = true
	if other, allowed := s.smallestAllowed(s.people, s.people.everyone(), m, aim); allowed && other.size() == h.size() {
		return other
	}
	return h
}

// askFor is ask, for which the usual runs are tried first.
func (s *census) askFor(g group, m means, aim *goal) Answer {
	longer := proofKey{g.name, m}
	longer.means.oneCommit = false
	if answer, found := aim.atOnce[longer]; found {
		return answer
	}
	if !m.oneCommit && s.allows(s.prove(g, m), aim) {
		if answer := s.byUsualRun(g, m, aim); answer.Result == Reachable {
			return answer
		}
	}
	answer := s.ask(g, m, aim, DefaultDepth)
	if m.oneCommit && answer.Result == Reachable {
		aim.atOnce[longer] = answer
	}
	return answer
}

func (s *census) byUsualRun(g group, m means, aim *goal) Answer {
	for n := range s.usualNodes(g, m) {
		for end := range s.endings(n, g, m, aim) {
			run, err := s.replay(end, false)
			if err != nil {
				return Answer{}
			}
			return Answer{Result: Reachable, Run: run}
		}
	}
	return Answer{}
}

// mostGroups bounds the kinds of group of one size that are told apart.
const mostGroups = 32

// whoCan describes the groups that reach a goal, of the size of one that is known to.
func (s *census) whoCan(known headcount, aim *goal, m means) string {
	if known.size() == 0 {
		return "anyone"
	}
	able, others, decided := s.sortGroups(known, aim, m)
	if !decided {
		return fmt.Sprintf("%d, such as %s", known.size(), s.namesOf(known))
	}
	needed := make(headcount, len(known))
	for class, keys := range s.people {
		if !slices.ContainsFunc(able, func(h headcount) bool { return h[class] < len(keys) }) {
			needed[class] = len(keys)
		}
	}
	for _, f := range s.folders {
		fits := func(h headcount) bool {
			isOutside := func(key commit.Key) bool { return !s.stock.HasKey(f.path, key) }
			for class := range h {
				if h[class] < needed[class] {
					return false
				}
			}
			return !slices.ContainsFunc(s.people.keys(h), isOutside)
		}
		switch {
		case slices.ContainsFunc(others, fits) || slices.ContainsFunc(able, func(h headcount) bool { return !fits(h) }):
		case known.size() > 2 && known.size() == s.stock.KeyCount(f.path):
			return "all " + countOf(known.size(), f.path)
		case needed.size() == 0:
			return countOf(known.size(), f.path)
		case needed.size() < known.size():
			return countOf(known.size(), f.path) + ", including " + s.namesOf(needed)
		}
	}
	return s.alternatives(able)
}

// sortGroups tells the groups that reach a goal from the others, of the size of one that is known to.
func (s *census) sortGroups(known headcount, aim *goal, m means) (able, others []headcount, decided bool) {
	for h := range s.people.everyone().above(s.required(s.people, m, aim), known.size()) {
		if s.allows(s.prove(s.groupOf(s.people, h), m), aim) {
			able = append(able, h)
		} else {
			others = append(others, h)
		}
		if s.err != nil || len(able) > mostGroups || len(others) > mostGroups+len(s.people) {
			return nil, nil, false
		}
	}
	lacksRun := func(h headcount) bool {
		return !slices.Equal(h, known) && s.askFor(s.groupOf(s.people, h), m, aim).Result != Reachable
	}
	return able, others, !slices.ContainsFunc(able, lacksRun)
}

func (s *census) alternatives(able []headcount) string {
	var groups []string
	for _, h := range able {
		var parts []string
		for class, count := range h {
			if count == 0 {
				continue
			}
			if names := s.stock.shortNames(s.pathsOf(s.people[class])); count == len(names) {
				parts = append(parts, names...)
			} else {
				parts = append(parts, fmt.Sprintf("%d of (%s)", count, strings.Join(english.Abridge(names, mostNamed), ", ")))
			}
		}
		groups = append(groups, english.And(english.Abridge(parts, mostNamed)))
	}
	if able[0].size() == 1 {
		return english.Series(english.Abridge(groups, mostNamed), "or")
	}
	return strings.Join(english.Abridge(groups, 4), ", or ")
}

func (s *census) namesOf(h headcount) string {
	return english.And(english.Abridge(s.stock.shortNames(s.pathsOf(s.people.keys(h))), mostNamed))
}
