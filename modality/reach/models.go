package reach

import (
	"fmt"
	"slices"
	"strings"

	"github.com/synthls/synthls/modality/commit"
	"github.com/synthls/synthls/modality/history"
	"github.com/synthls/synthls/modality/internal/theory"
	"github.com/synthls/synthls/modality/syntax"
)

// Of all the models that signers could post, few matter: today's with their run added, and one that replays the log and
// then allows only that run. This file writes those, and lets the validator judge.

// The rule that freezes a contract. Its path sets its commit apart, so that this takes no other edge.
const (
	freezingRule = "rule frozen {\n  formula { always([] false) }\n}\n"
	freezingPath = "/frozen.modality"
)

// replay puts the commits that lead to a node before the validator.
func (s *space) replay(end *node, freezes bool) (run history.Run, err error) {
	nodes := end.path()
	first := slices.IndexFunc(nodes, func(n *node) bool { return n.state == nil })
	models := []func() string{func() string { return "" }}
	switch {
	case freezes:
		end.commit = freezing(end.commit)
		models = []func() string{
			func() string { return s.withChain(nodes[first:], true) },
			func() string { return s.onlyChain(nodes) },
		}
	case first >= 0:
		models = []func() string{
			func() string { return s.withLoops(nodes[first:], false) },
			func() string { return s.withLoops(nodes[first:], true) },
			func() string { return s.withChain(nodes[first:], false) },
			func() string { return s.onlyChain(nodes) },
		}
	}
	for _, model := range models {
		if s.ctx.Err() != nil {
			return run, errCancelled
		}
		run = s.play(nodes, model())
		refusal := run.Refusal()
		if refusal == nil {
			return run, nil
		}
		if err == nil {
			err = fmt.Errorf("no run was ruled out, but the validator refuses the one that was tried: %w", refusal)
		}
	}
	return run, err
}

func freezing(c *commit.Commit) *commit.Commit {
	frozen := *c
	frozen.Body = append(slices.DeleteFunc(slices.Clone(c.Body), func(a commit.Action) bool { return a.Is("rule") && a.Path == "" }),
		commit.Action{Method: "rule", Path: freezingPath, Value: freezingRule})
	return &frozen
}

// play stops at the first commit that is refused.
func (s *space) play(nodes []*node, model string) history.Run {
	run := history.Run{From: s.start}
	for i, n := range nodes {
		run = run.Then(s.ctx, s.entryOf(n, model))
		if run.Moves[i].Refusal != nil {
			break
		}
	}
	return run
}

// entryOf returns a node's commit with the text of any model that it posts: today's, or else the one that replaces that.
func (s *space) entryOf(n *node, model string) history.Entry {
	entry := history.Entry{Commit: *n.commit, Name: fmt.Sprintf("commit %d of the run", n.depth)}
	entry.Body = slices.Clone(entry.Body)
	for k, action := range entry.Body {
		if !action.Is("model") {
			continue
		}
		entry.Body[k].Value = model
		if n.state != nil {
			entry.Body[k].Value = s.today().String()
		}
	}
	return entry
}

// draft is a model that is being written.
type draft struct {
	name, start string
	edges       []string
}

func (d *draft) add(from, to string, labels []syntax.Label) {
	edge := from + " --> " + to
	if len(labels) > 0 {
		labels = slices.Clone(labels)
		for i, label := range labels {
			if slices.ContainsFunc(label.Args, func(a syntax.Arg) bool { return a.Kind == syntax.PathArg && !barePath().MatchString(a.Text) }) {
				labels[i] = quoted(label)
			}
		}
		edge += ": " + syntax.LabelText(labels)
	}
	d.edges = append(d.edges, edge)
}

// quoted is for a label in which a variable has become a name that a bare path cannot have.
func quoted(label syntax.Label) syntax.Label {
	label.Args = slices.Clone(label.Args)
	for i := range label.Args {
		if label.Args[i].Kind == syntax.PathArg {
			label.Args[i].Kind = syntax.StringArg
		}
	}
	return label
}

func (d *draft) String() string {
	return fmt.Sprintf("model %s {\n  initial %s\n  %s\n}\n", d.name, d.start, strings.Join(d.edges, "\n  "))
}

func (s *space) today() *draft {
	if s.unchanged == nil {
		s.unchanged = s.todayWith(func(int) []syntax.Label { return nil })
	}
	return &draft{s.unchanged.name, s.unchanged.start, slices.Clone(s.unchanged.edges)}
}

// todayWith returns today's model, with some more labels on each edge.
func (s *space) todayWith(more func(edge int) []syntax.Label) *draft {
	model := s.start.Model
	d := &draft{name: model.Title(), start: model.States[s.start.Graph.Start()]}
	for i, edge := range model.Edges {
		if s.start.Graph.Live(i) {
			d.add(model.States[edge.From.Index], model.States[edge.To.Index], slices.Concat(model.LabelSets[edge.LabelSet], more(i)))
		}
	}
	return d
}

// stateBefore returns a state of today's model from which a node's commit is made.
func (s *space) stateBefore(n *node) string { return s.start.Model.States[n.parent.state.States[0]] }

// withLoops returns today's model with a loop for each commit. Frames say what the commits leave alone, which a rule
// about what stays possible needs to know.
func (s *space) withLoops(nodes []*node, frames bool) string {
	d, state := s.today(), s.stateBefore(nodes[0])
	for _, n := range nodes {
		labels := s.describe(n.commit, n.parent.data, n.parent.duties)
		if frames {
			labels = append(labels, s.untouched(n.commit)...)
		}
		if !s.loopsAlready(nodes[0].parent.state, n) {
			d.add(state, state, labels)
		}
	}
	return d.String()
}

func (s *space) loopsAlready(from *history.State, n *node) bool {
	place := from.Place()
	place.States, place.Data = place.States[:1], n.parent.data
	after, refusal := from.At(place).Follow(history.Entry{Commit: *n.commit})
	return refusal == nil && slices.Contains(after.States, place.States[0])
}

func (s *space) untouched(c *commit.Commit) (frames []syntax.Label) {
	var paths []string
	for _, f := range s.folders {
		paths = append(paths, f.path)
	}
	for _, cell := range s.cells {
		paths = append(paths, cell.path)
	}
	for _, name := range paths {
		if frame := not(call("modifies", name)); c.Satisfies(frame, s.start.Data) {
			frames = append(frames, frame)
		}
	}
	return frames
}

// withChain returns today's model with a branch that the commits take.
func (s *space) withChain(nodes []*node, freezes bool) string {
	d, marked := s.today(), call("modifies", freezingPath)
	if freezes {
		d = s.todayWith(func(int) []syntax.Label { return []syntax.Label{not(marked)} })
	}
	from := s.stateBefore(nodes[0])
	for i, n := range nodes {
		to := fmt.Sprint("step", i+1)
		for slices.Contains(s.start.Model.States, to) {
			to += "_"
		}
		labels := s.describe(n.commit, n.parent.data, n.parent.duties)
		if freezes && i == len(nodes)-1 {
			labels = append(labels, marked)
		} else if freezes {
			labels = append(labels, not(marked))
		}
		d.add(from, to, labels)
		from = to
	}
	return d.String()
}

// onlyChain returns a model with one edge for each commit of the log, and then of the run.
func (s *space) onlyChain(nodes []*node) string {
	d := &draft{name: s.start.Model.Title(), start: "step0"}
	step := func(c *commit.Commit, data *commit.Data, now *duties) {
		d.add(fmt.Sprint("step", len(d.edges)), fmt.Sprint("step", len(d.edges)+1), s.describe(c, data, now))
	}
	data := &commit.Data{}
	for i := 0; i < len(s.entries) && s.ctx.Err() == nil; i++ {
		c := &s.entries[i].Commit
		if c.TakesStep() {
			step(c, data, s.past[i])
		}
		data = data.After(c)
	}
	for _, n := range nodes {
		step(n.commit, n.parent.data, n.parent.duties)
	}
	return d.String()
}

// describe returns labels that are true of a commit, and that show the validator that it meets no ban, and no trigger
// that it does not meet.
func (s *space) describe(c *commit.Commit, data *commit.Data, now *duties) (labels []syntax.Label) {
	seen := map[string]bool{}
	for _, d := range now.all {
		for _, label := range s.excuses(d, c, data) {
			if text := label.String(); !seen[text] {
				seen[text] = true
				labels = append(labels, label)
			}
		}
	}
	return labels
}

// excuses returns labels that are true of a commit and that contradict a duty's under every naming, or nil.
func (s *space) excuses(d *duty, c *commit.Commit, data *commit.Data) []syntax.Label {
	for _, label := range d.labels {
		if theory.Placeholders(label) == nil && c.Satisfies(not(label), data) {
			return []syntax.Label{not(label)}
		}
	}
	for _, label := range d.labels {
		if placeholders := theory.Placeholders(label); placeholders != nil && !label.Negative && classOf(label).Writes() {
			return s.excusesByName(d, label, c, data)
		}
	}
	return nil
}

// excusesByName is for a duty about writes under a variable. It says which names the commit touches, and excuses those.
func (s *space) excusesByName(d *duty, written syntax.Label, c *commit.Commit, data *commit.Data) (labels []syntax.Label) {
	p := theory.Placeholders(written)[0]
	folder := "/" + strings.Join(theory.Segments(subjectOf(written))[:p.Position], "/")
	var touched []string
	for _, action := range c.Body {
		if segments := theory.Segments(action.Path); len(segments) > p.Position && (p.Position == 0 || theory.Under(action.Path, folder)) {
			touched = append(touched, segments[p.Position])
		}
	}
	if touched == nil && p.Position > 0 {
		return []syntax.Label{not(call("modifies", folder))}
	}
	folder = strings.TrimSuffix(folder, "/")
	// The validator tries every name for the variable of the hole, and only the touched one is consistent with these.
	labels = []syntax.Label{not(call("modifies", folder+"/!$"+p.Variable))}
	for _, segment := range touched {
		labels = append(labels, call("modifies", folder+"/"+segment))
		for _, label := range d.labels {
			instance := theory.Substitute(label, theory.Names{p.Variable: theory.Stem(segment)})
			if theory.Placeholders(instance) == nil && c.Satisfies(not(instance), data) {
				labels = append(labels, not(instance))
				break
			}
		}
	}
	return labels
}
