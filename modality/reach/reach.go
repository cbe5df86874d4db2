// Package reach answers what some signers can get done to a contract, in any number of commits, with new keys, values,
// models and rules.
//
// It has two halves, which share a solver for one commit. A proof lets the data that the signers may have written only
// grow, up to a fixed point, and so rules out runs of any length. Where it does not, a search tries real commits, and
// history.Step judges the run that it finds. Whatever neither half settles is unknown.
package reach

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/predicate"
	"github.com/synthls/synthls/modality/syntax"
)

// Contract is where runs begin. Any number of goroutines may ask it questions.
type Contract struct {
	start       *history.State
	entries     []history.Entry
	sketch      bool
	sketchRules []*syntax.Formula
	fileOf      func(*syntax.Formula) string // see Filed
	weakened    Weakening                    // see Replacing
	doubt       string
}

// New returns a contract that has a model, and that is bound by the rules which its commits have posted.
func New(start *history.State) *Contract { return &Contract{start: start, entries: start.Entries()} }

// Sketch returns a contract that no network could run, from a state that history.Sketch began. Only its model judges a
// commit, and its rules only tell Findings what to look for.
func Sketch(start *history.State, rules []*syntax.Formula) *Contract {
	return &Contract{start: start, entries: start.Entries(), sketch: true, sketchRules: rules}
}

// InDoubt returns the contract for a start that has more rules than the real one may, for some reason. Its runs are still
// real, but nothing is proved impossible.
func (c *Contract) InDoubt(reason string) *Contract {
	doubted := *c
	doubted.doubt = reason
	return &doubted
}

// vouch takes back a proof that rests on a doubtful start.
func (c *Contract) vouch(answer Answer) Answer {
	if answer.Result == Impossible && c.doubt != "" {
		return Answer{Reason: c.doubt}
	}
	return answer
}

// Result is what is known of a question.
type Result uint8

// The results. The zero value claims nothing.
const (
	Unknown    Result = iota
	Reachable         // by a run that has been replayed
	Impossible        // in runs of any length
)

func (r Result) String() string { return [...]string{"unknown", "reachable", "impossible"}[r] }

// MarshalText writes the result's name.
func (r Result) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// Answer is a result with its evidence.
type Answer struct {
	Result Result
	// Run reaches the goal, if that is reachable.
	Run history.Run
	// Reason says why the result is unknown.
	Reason string
}

// DefaultDepth is the most commits of a run, unless a question says otherwise.
const DefaultDepth = 64

// Question asks whether some signers can make a commit.
type Question struct {
	// Signers are the paths of their keys. With none, the signer is a stranger. They may make any number of new keys.
	Signers []string
	// Goal are the labels that one accepted commit must meet.
	Goal []syntax.Label
	// Depth bounds the commits of a run, and not the proof that there is none. Zero means DefaultDepth.
	Depth int
}

// Reach answers a question. It fails if a signer's path holds no key.
func (c *Contract) Reach(ctx context.Context, q Question) (Answer, error) {
	g, err := c.groupAt(q.Signers)
	if err != nil {
		return Answer{}, err
	}
	s, depth := c.open(newMeter(ctx, questionBudget), q.Goal), cmp.Or(q.Depth, DefaultDepth)
	aim := s.goal(q.Goal)
	answer := s.ask(g, means{attested: c.sketch}, aim, depth)
	if answer.Reason != errNotFound.Error() {
		return c.vouch(answer), nil
	}
	answer.Reason = fmt.Sprintf("no run of up to %s was found, and none was ruled out", english.Count(depth, "commit"))
	if slices.ContainsFunc(s.atoms, func(a *atom) bool { return a.class == predicate.Attests }) {
		if attested := s.ask(g, means{attested: true}, aim, depth); attested.Result == Reachable {
			answer.Reason = "it takes an oracle's attestation; to count on that, name the oracle's key among the signers"
		}
	}
	return answer, nil
}

// CheckSigner returns why nobody can sign with the key at a path, or nil.
func (c *Contract) CheckSigner(name string) error {
	if _, isKey := c.start.Data.Key(name); isKey {
		return nil
	}
	message := fmt.Sprintf("no key is stored at %s, so nobody can sign with it", text.Visible(cmp.Or(name, `""`)))
	if meant := text.Suggest(name, slices.DeleteFunc(c.start.Data.Paths(), func(p string) bool { return !isKeyPath(p) })); meant != "" {
		message += "; did you mean " + text.Visible(meant) + "?"
	}
	return errors.New(message)
}

func (c *Contract) groupAt(paths []string) (group, error) {
	var keys []commit.Key
	for _, name := range paths {
		if err := c.CheckSigner(name); err != nil {
			return group{}, err
		}
		key, _ := c.start.Data.Key(name)
		keys = append(keys, key)
	}
	return groupOf(keys), nil
}

// SignersFor returns the paths of a smallest group whose very next commit can meet a goal, if one is found.
func (c *Contract) SignersFor(ctx context.Context, goal []syntax.Label) []string {
	s := c.open(newMeter(ctx, questionBudget), goal)
	people := s.parties()
	h, answer, _ := s.fewest(people, people.everyone(), means{oneCommit: true}, s.goal(goal))
	if answer.Result != Reachable {
		return nil
	}
	return s.pathsOf(people.keys(h))
}

func (s *space) pathsOf(keys []commit.Key) (paths []string) {
	for _, key := range keys {
		paths = append(paths, s.stock.PathsOf(key)[0])
	}
	return paths
}

// Start returns where runs begin.
func (c *Contract) Start() *history.State { return c.start }

func (s *space) edgeGoal(edge int) *goal {
	aim := s.goal(nil)
	aim.edge, aim.onEdge = edge, true
	return aim
}

// ParseGoal reads a list of labels, such as "+SEND -sent_lte(usd, 100)". It refuses a name that no commit of the contract
// could meet, since a slip in a goal would otherwise be proved impossible.
func (c *Contract) ParseGoal(written string) ([]syntax.Label, error) {
	file, findings := syntax.Parse("model m { a --> a: " + written + "\n}")
	findings = append(findings, check.Validate(file)...)
	if diag.HasErrors(findings) || len(file.Models) != 1 || len(file.Models[0].Edges) != 1 ||
		file.Models[0].Edges[0].LabelSet == 0 {
		return nil, errors.New(`a goal is a list of labels, each with its sign, such as "+SEND" or "+modifies(/members) -MODEL"`)
	}
	labels := file.Models[0].Labels(&file.Models[0].Edges[0])
	for _, label := range labels {
		if err := c.checkGoal(label); err != nil {
			return nil, err
		}
	}
	return labels, nil
}

func (c *Contract) checkGoal(label syntax.Label) error {
	name := label.Name.Text
	entry, known := predicate.Lookup(name)
	if !known {
		var names []string
		for entry := range predicate.All() {
			names = append(names, entry.Name)
		}
		for _, used := range slices.Concat(c.start.Model.LabelSets...) {
			names = append(names, used.Name.Text)
		}
		for _, formula := range c.sketchRules {
			for e := range formula.Expr.All() {
				for _, used := range e.Labels {
					names = append(names, used.Name.Text)
				}
			}
		}
		if slices.Contains(names, name) {
			return nil
		}
		if meant := text.Suggest(name, names); meant != "" {
			return fmt.Errorf("%s is no method or predicate; did you mean %s?", name, meant)
		}
		return fmt.Errorf("%s is no method or predicate, and the contract does not use it", name)
	}
	if len(label.Args) < entry.Required() || len(label.Args) > len(entry.Params) && !entry.Open {
		return fmt.Errorf("%s is written %s", name, entry.Signature())
	}
	for i, param := range entry.Params[:min(len(entry.Params), len(label.Args))] {
		if !param.Accepts(label.Args[i].Text) {
			return fmt.Errorf("in %s, %s must be %s", name, param.Name, param.Expects())
		}
	}
	return nil
}
