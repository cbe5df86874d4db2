package history

import (
	"context"
	"slices"
	"sync"

	"github.com/synthls/synthls/internal/base/diag"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/lint"
	"github.com/synthls/synthls/modality/syntax"
)

// texts has the models and rules that commits have posted, so that a search that posts one often has it read once.
// All the states that follow from one share them.
type texts struct {
	models memo[string, *postedModel]
	rules  memo[string, postedRule]
	parsed memo[string, *syntax.File]
}

// memo is a map for concurrent use that forgets everything when it is full.
type memo[K comparable, V any] struct {
	mutex  sync.Mutex
	values map[K]V
}

const memoSize = 1024

func (m *memo[K, V]) find(key K) (value V, found bool) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	value, found = m.values[key]
	return value, found
}

func (m *memo[K, V]) keep(key K, value V) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.values == nil || len(m.values) == memoSize {
		m.values = map[K]V{}
	}
	m.values[key] = value
}

type postedRule struct {
	file    *syntax.File
	refusal *Refusal
}

func (t *texts) rule(content string) (*syntax.File, *Refusal) {
	rule, found := t.rules.find(content)
	if !found {
		rule.file, rule.refusal = parsePosted(BadRule, "rule", lint.AsRules, content)
		t.rules.keep(content, rule)
	}
	return rule.file, rule.refusal
}

// Parsed returns the tree of a text that one of the contract's commits posts, whether or not the validator would take it.
func (s *State) Parsed(content string) *syntax.File {
	file, found := s.texts.parsed.find(content)
	if !found {
		file, _ = syntax.Parse(content)
		s.texts.parsed.keep(content, file)
	}
	return file
}

type postedModel struct {
	start   *State
	refusal *Refusal
	replays memo[*link, *State] // by the last commit replayed
	// passed has the commits up to which every rule is known to hold on it.
	passed memo[*link, struct{}]
}

// modelOf returns the first model of the last model text that a commit posts, or nil.
func (t *texts) modelOf(c *commit.Commit) (*postedModel, *Refusal) {
	for _, action := range slices.Backward(c.Body) {
		if !action.Is("model") {
			continue
		}
		content, _ := action.Value.(string)
		model, found := t.models.find(content)
		if !found {
			model = &postedModel{}
			model.start, model.refusal = t.startOf(content)
			t.models.keep(content, model)
		}
		return model, model.refusal
	}
	return nil, nil
}

func (t *texts) startOf(content string) (*State, *Refusal) {
	file, refusal := parsePosted(BadModel, "model", lint.AsModel, content)
	if refusal != nil {
		return nil, refusal
	}
	if len(file.Models) == 0 {
		return nil, because(BadModel, "its model text declares no model")
	}
	model, graph := file.Models[0], check.NewGraph(file.Models[0], check.Network)
	if problem := graph.Problem(); problem != "" {
		return nil, because(BadModel, "its model is refused: %s", problem)
	}
	for edge := range model.Edges {
		if !graph.Live(edge) {
			return nil, because(BadModel, "its model is refused: no commit can take %s", graph.EdgeName(edge))
		}
	}
	start := Start(model, graph)
	start.texts = t
	return start, nil
}

// replay follows a contract's commits on the model, from the last of them at which an earlier replay ended.
func (m *postedModel) replay(ctx context.Context, contract *State) (*State, *Refusal) {
	from := m.start
	var links []*link
	for l := contract.last; l != nil; l = l.parent {
		if replayed, found := m.replays.find(l); found {
			from = replayed
			break
		}
		links = append(links, l)
	}
	slices.Reverse(links)
	replayed, cause := from.replay(ctx, links)
	if cause != nil {
		refusal := *cause
		refusal.cause = because(cause.Kind, "under its model, %w", cause).cause
		return nil, &refusal
	}
	m.replays.keep(contract.last, replayed)
	return replayed, nil
}

func parsePosted(kind Kind, what string, role lint.Role, content string) (*syntax.File, *Refusal) {
	file, findings := syntax.Parse(content)
	for _, finding := range slices.Concat(findings, check.Validate(file), lint.Refusals(file, role)) {
		if finding.Severity == diag.Error {
			return nil, because(kind, "its %s is refused: %s", what, finding.Message)
		}
	}
	return file, nil
}
