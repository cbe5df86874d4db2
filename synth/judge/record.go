package judge

import (
	"context"
	"slices"

	"github.com/synthls/synthls/internal/base/patch"
	"github.com/synthls/synthls/internal/measure/runner"
)

// record is every run of a case, and the runs that are wanted next.
type record struct {
	naming
	lab       Lab
	histories []*history
	byDigest  map[string]*history
	runs      int

	wanted []wish
	alone  bool // the wanted runs must not overlap

	serial    bool // runs have been seen to collide
	colliding []testNumber
	wholeOnly bool // a test came out differently when it was selected
	forgotten bool
}

// history is the runs of one set of files.
type history struct {
	candidate string
	files     Files
	digest    string
	selection []testNumber // if set, the only tests for which these files are ever run

	runs []Run
	// echoes counts further runs that agreed with the first: those of an earlier case, and those of selected tests.
	echoes   int
	recalled bool // the first run is from an earlier case
	fresh    bool // a whole run was made for this case
	attempts int

	each    []outcomes // for each of runs, as far as they have been read
	all     outcomes
	version int // of the naming by which they were read
}

type wish struct {
	*history
	only []testNumber
}

func (h *history) times() int { return len(h.runs) + h.echoes }

// besideOthers counts the runs that were not made alone.
func (h *history) besideOthers() (count int) {
	for _, run := range h.runs {
		if run.Beside {
			count++
		}
	}
	return count
}

// unknown says why the files have no result, or nothing.
func (h *history) unknown() string {
	if len(h.runs) == 0 {
		return "the run ended before the check started"
	}
	for _, run := range h.runs {
		if why := run.unknown(); why != "" {
			return why
		}
	}
	return ""
}

// outputOf returns what a test printed in the first run.
func (h *history) outputOf(t Test) string {
	if len(h.runs) == 0 {
		return ""
	}
	return h.runs[0].outputOf(t)
}

func (h *history) recognised() bool {
	return len(h.runs) > 0 && slices.ContainsFunc(h.runs[0].Checks, func(c CheckRun) bool { return len(c.Runners) > 0 })
}

// drop takes back the runs that are no evidence.
func (h *history) drop(unfit func(index int) bool) {
	var kept []Run
	for index, run := range h.runs {
		if !unfit(index) {
			kept = append(kept, run)
		} else if index == 0 {
			h.echoes, h.recalled = 0, false
		}
	}
	if len(kept) < len(h.runs) {
		h.runs, h.each, h.all = kept, nil, nil
	}
}

// historyOf returns the runs of a candidate's code with a set of tests.
func (j *judge) historyOf(e *entry, set *testSet) *history {
	if e.histories[set] == nil {
		e.histories[set] = j.historyOfFiles(e.Name, j.combine(e, set))
	}
	return e.histories[set]
}

func (j *judge) historyOfFiles(candidate string, files Files) *history {
	key := patch.Digest(j.Layout.changesTo(files))
	if j.byDigest[key] == nil {
		h := &history{candidate: candidate, files: files, digest: key}
		if run, times := j.lab.Recall(key); times > 0 && len(run.Checks) == j.Checks && !j.forgotten {
			h.runs, h.echoes, h.recalled = []Run{run}, times-1, true
		}
		j.byDigest[key], j.histories = h, append(j.histories, h)
	}
	return j.byDigest[key]
}

// outcomesOf returns what the tests did in all the runs of some files.
func (r *record) outcomesOf(h *history) outcomes {
	if h.version != r.version {
		h.each, h.all, h.version = nil, nil, r.version
	}
	if len(h.each) == len(h.runs) {
		return h.all
	}
	for _, run := range h.runs[len(h.each):] {
		h.each = append(h.each, r.read(run))
	}
	h.all = r.together(h.each)
	return h.all
}

// together returns what the tests did in several runs. A run with a failure may have stopped there, so it says nothing
// about the tests that it lacks.
func (c *catalogue) together(runs []outcomes) outcomes {
	if len(runs) == 1 {
		return runs[0]
	}
	all := make(outcomes, len(c.tests))
	for _, run := range runs {
		mayHaveStopped := slices.Contains(run, failed)
		for t := range testNumber(len(all)) {
			if outcome := run.of(t); outcome != missing || !mayHaveStopped || c.tests[t].kind != named {
				all[t] |= outcome
			}
		}
	}
	return all
}

// want asks for runs until the files have had some number, and reports whether they have had it already. A repeat may
// be narrowed to some tests.
func (r *record) want(h *history, times int, only ...testNumber) bool {
	if len(h.runs) > 0 && h.unknown() != "" {
		return true
	}
	if r.wholeOnly || len(only) > maxSelected || slices.ContainsFunc(only, func(t testNumber) bool { return r.tests[t].kind != named }) {
		only = nil
	}
	for range times - h.times() - r.pending(h) {
		r.wanted = append(r.wanted, wish{h, only})
	}
	return h.times() >= times
}

// maxSelected keeps a selection within what a command line or a variable can hold.
const maxSelected = 50

func (r *record) pending(h *history) (count int) {
	for _, w := range r.wanted {
		if w.history == h {
			count++
		}
	}
	return count
}

// wantFresh asks for a run that is not recalled.
func (r *record) wantFresh(h *history) {
	if !h.fresh && r.pending(h) == 0 {
		r.wanted = append(r.wanted, wish{history: h})
	}
}

func (j *judge) runWanted(ctx context.Context) error {
	var requests []Request
	for _, w := range j.wanted {
		request := Request{Candidate: w.candidate, Files: w.files, Digest: w.digest, Earlier: w.attempts}
		w.attempts++
		if only := slices.Concat(w.only, w.selection); only != nil {
			request.Only = make([][]runner.ID, j.Checks)
			for _, t := range j.list(only) {
				request.Only[t.Check] = append(request.Only[t.Check], t.ID)
			}
		}
		requests = append(requests, request)
	}
	runs, err := j.lab.Run(ctx, requests, j.alone)
	for index, run := range runs {
		if len(run.Checks) > 0 { // a canceled run may not have started
			j.runs++
			j.note(j.wanted[index], run)
		}
	}
	return err
}

func (j *judge) note(w wish, run Run) {
	if w.only == nil {
		w.runs, w.fresh = append(w.runs, run), true
		return
	}
	// A test may depend on those before it, so a different outcome proves nothing until whole runs show it too.
	expected, got := j.outcomesOf(w.history), j.read(run)
	if run.unknown() == "" && !slices.ContainsFunc(w.only, func(t testNumber) bool { return got.of(t) != expected.of(t) }) {
		w.echoes++
	} else {
		j.wholeOnly = true
	}
}

func (r *record) isSteady(h *history) bool {
	return !slices.ContainsFunc(r.outcomesOf(h), func(s seen) bool { return s&(s-1) != 0 })
}

// forgetIfChanged drops all that was recalled if the unchanged state has come out differently, since then something
// outside the files has changed.
func (r *record) forgetIfChanged(unchanged *history) {
	if !unchanged.recalled || !unchanged.fresh || unchanged.unknown() == "" && r.isSteady(unchanged) {
		return
	}
	r.lab.Forget()
	r.forgotten = true
	for _, h := range r.histories {
		if h.recalled {
			h.drop(func(index int) bool { return index == 0 })
		}
	}
}

// rememberRuns keeps nothing of a case in which a test was flaky, as any single result may then be an accident.
func (r *record) rememberRuns() {
	known := slices.DeleteFunc(slices.Clone(r.histories), func(h *history) bool { return h.unknown() != "" })
	if slices.ContainsFunc(known, func(h *history) bool { return !r.isSteady(h) }) || r.histories[0].unknown() != "" {
		r.lab.Forget()
		return
	}
	for _, h := range known {
		if h.attempts > 0 {
			r.lab.Remember(h.digest, h.runs[0], h.times())
		}
	}
}
