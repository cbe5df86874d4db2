package judge

import (
	"cmp"
	"slices"
)

// How often files are run before a result may rest on them. BenchmarkChance holds these to their purpose:
// a test that fails one time in three, or a broken candidate that passes one time in three, misleads in under 1 case in 40.
const (
	repeats          = 6  // in all, while no test is unsteady; canaries count among them
	repeatsOfWinner  = 4  // one fewer if there are canaries, or a runner-up that may have been unlucky
	runsOfLoser      = 3  // for unchanged, or the likeliest runner-up
	runsWhenUnsteady = 15 // once some test has both passed and failed
	runsAlone        = 4  // to blame a failure on the runs beside it
)

// decision is a contest with the tests in it that the best candidate passes and another does not.
type decision struct {
	*contest
	tests  []testNumber
	beaten []*candidateResult
}

// decidingContests has at least one contest, even if no test told the candidates apart.
func (a *assessment) decidingContests(best *candidateResult) (deciding []decision) {
	for index, c := range a.contests {
		if !slices.Contains(c.entrants, best) {
			continue
		}
		d, won := decision{contest: c}, a.got(best, c.set)
		isCommon := index < len(a.common)
		for _, s := range c.entrants {
			lost := a.got(s, c.set)
			tests := lost.with(failed)
			if !isCommon {
				tests = slices.Clone(c.fresh)
			}
			tests = slices.DeleteFunc(tests, func(t testNumber) bool {
				isBuilt := a.tests[t].kind == wholeSuite && won.of(t) == missing
				return won.of(t) != passed && !isBuilt || lost.of(t) == passed || a.flaky[t]
			})
			if len(tests) > 0 && (isCommon || len(s.lacks) > 0) {
				d.tests, d.beaten = append(d.tests, tests...), append(d.beaten, s)
			}
		}
		slices.Sort(d.tests)
		if len(d.tests) > 0 {
			d.tests = slices.Compact(d.tests)
			deciding = append(deciding, d)
		}
	}
	if len(deciding) == 0 {
		return []decision{{contest: a.contests[0]}}
	}
	return deciding
}

// confirm wants the repeats which show that the result is no accident. The winner's are of the whole suite, since it
// may break any test now and then. The others' are of the tests that decided.
func (a *assessment) confirm(best *candidateResult, deciding []decision, canaries int) {
	unchanged := a.results[0]
	if best == unchanged {
		// Where every run collides with another, all fail alike, and only a run alone shows it.
		if s := a.contender(best, deciding[0]); s != nil {
			a.alone = true
			a.want(a.historyOf(s.entry, deciding[0].set), runsOfLoser)
		}
	} else {
		ofWinner := repeatsOfWinner
		if canaries > 0 || a.contender(best, deciding[0]) != nil {
			ofWinner--
		}
		for index, d := range deciding {
			h, runs := a.historyOf(best.entry, d.set), 1+ofWinner
			if a.serial { // what was taken for a collision may have been chance
				runs = h.besideOthers() + 2*runsAlone
			}
			if index > 0 {
				a.want(h, runs, d.tests...)
			} else if a.want(h, runs) {
				a.wantFresh(h)
			}
			a.repeatLosers(best, d, max(repeats-ofWinner-canaries, 1))
		}
	}
	if len(a.wanted) == 0 {
		a.probeUnsteady(best)
	}
}

// repeatLosers spends a few runs on unchanged and on the loser that is most likely to have been unlucky. Runs that
// were recalled count, so that one more loser costs no more than its own run.
func (a *assessment) repeatLosers(best *candidateResult, d decision, left int) {
	if a.wholeOnly || a.serial {
		left *= 3
	}
	most := left
	// The winner's failures are harmless only if they are failures without it too.
	tests := slices.Concat(d.tests, a.got(best, d.set).with(failed))
	without := a.historyOf(a.unchanged(), d.set)
	counted := map[*history]bool{a.historyOf(best.entry, d.set): true}
	for _, s := range d.entrants {
		if h := a.historyOf(s.entry, d.set); !counted[h] {
			counted[h], left = true, left-(h.times()-1)
		}
	}
	s := a.contender(best, d)
	// An exit status that is flaky on unchanged is so with a runner-up too, whose repeats then serve for both.
	if without.times() == 1 && (s == nil || without.recognised()) {
		a.want(without, 2, tests...)
		left--
	}
	if s != nil {
		h := a.historyOf(s.entry, d.set)
		a.want(h, h.times()+left, tests...)
	} else if left > 0 {
		a.want(without, min(without.times()+a.pending(without)+left, max(most, runsOfLoser)), tests...)
	}
}

// contender returns the candidate with the fewest failures among those that might have won without them, or nil.
func (a *assessment) contender(best *candidateResult, d decision) *candidateResult {
	failures := map[*candidateResult]int{}
	var contenders []*candidateResult
	for _, s := range d.entrants {
		got, won := a.got(s, d.set), a.got(best, d.set)
		for _, t := range got.with(failed) {
			if (best.isUnchanged() || won.of(t) == passed) && (len(s.notRun) == 0 || a.tests[t].isReal()) {
				failures[s]++
			}
		}
		mayHaveMore := slices.ContainsFunc(won.with(failed), func(t testNumber) bool { return got.of(t) != failed })
		if failures[s] > 0 && len(s.code) > 0 && !s.Excluded && (best.isUnchanged() || mayHaveMore || compareSizes(s, best) <= 0) {
			contenders = append(contenders, s)
		}
	}
	if len(contenders) == 0 {
		return nil
	}
	return slices.MinFunc(contenders, func(x, y *candidateResult) int {
		return cmp.Or(cmp.Compare(failures[x], failures[y]), cmp.Compare(len(y.fixes), len(x.fixes)), compareSizes(x, y))
	})
}

// probeUnsteady follows up a test that passed only sometimes with some candidate. If it does so without any too, it is
// flaky, and otherwise the fault is the candidate's. A winner must also be seen to pass a flaky test.
func (a *assessment) probeUnsteady(best *candidateResult) {
	for _, c := range a.contests {
		var unsteady []testNumber
		for _, s := range c.entrants {
			var own []testNumber
			for t, outcome := range a.got(s, c.set).all {
				if outcome.unsteady() && outcome.has(failed) {
					own = append(own, t)
				}
			}
			unsteady = append(unsteady, own...)
			own = slices.DeleteFunc(own, func(t testNumber) bool { return a.flaky[t] })
			if len(own) > 0 {
				a.warn("with %s, %s passed in some runs and failed in others, which counts as failing", s.Name, a.name(own))
			}
		}
		for _, s := range c.entrants {
			if slices.ContainsFunc(unsteady, func(t testNumber) bool { return a.mayBeLuck(s, best, c, t) }) {
				h := a.historyOf(s.entry, c.set)
				enough := runsWhenUnsteady
				if a.serial { // of the runs beside others only the passes were kept, so they show nothing
					enough += h.besideOthers()
				}
				a.alone = true
				a.want(h, min(h.times()+1, enough))
			}
		}
	}
}

// mayBeLuck reports whether the verdict rests on what an unsteady test has always done with one candidate so far.
func (a *assessment) mayBeLuck(s, best *candidateResult, c *contest, t testNumber) bool {
	got, won := a.got(s, c.set), a.got(best, c.set)
	switch {
	case s != best && got.of(t) == failed && !s.Excluded && a.hasNamesBeyond(won, got): // it may have stopped the run
		return true
	case a.flaky[t]:
		return s == best && got.of(t) == failed
	case s == best:
		return got.of(t) == passed
	}
	return s.isUnchanged() && (got.of(t) == passed || won.of(t) == failed)
}

// retryTimeouts runs alone what timed out beside other runs, which may only show a busy machine.
func (a *assessment) retryTimeouts() {
	for _, h := range a.histories {
		h.drop(func(index int) bool {
			return h.runs[index].Beside && slices.ContainsFunc(h.runs[index].Checks, func(c CheckRun) bool { return c.TimedOut })
		})
		if h.attempts > 0 && !a.want(h, 1) {
			a.alone = true
			return
		}
		if a.baseline().unknown() != "" { // the others' results would be of no use
			return
		}
	}
}

// traceCollisions tells a flaky test from one that fails only beside other runs, as when it listens on a fixed port.
// The failures of such a test are taken back, and all further runs are made alone.
func (a *assessment) traceCollisions() {
	for _, h := range a.histories {
		if h.unknown() != "" || a.isSteady(h) {
			continue
		}
		suspects := slices.DeleteFunc(h.all.with(failed), func(t testNumber) bool { return h.all.of(t) == failed || !a.tests[t].isReal() && h.recognised() })
		for index, run := range h.runs {
			if !run.Beside {
				suspects = slices.DeleteFunc(suspects, func(t testNumber) bool { return h.each[index].of(t) == failed })
			}
		}
		if len(suspects) == 0 {
			continue
		}
		a.alone = true
		if len(h.runs)-h.besideOthers() < runsAlone {
			a.want(h, h.times()+1)
			return
		}
		a.serial, a.colliding = true, append(a.colliding, suspects...)
		for _, other := range a.histories {
			a.outcomesOf(other)
			other.drop(func(index int) bool {
				return other.runs[index].Beside && slices.ContainsFunc(suspects, func(t testNumber) bool { return other.each[index].of(t) == failed })
			})
			if other.attempts > 0 {
				a.want(other, 1)
			}
		}
		a.runEach()
		if len(a.wanted) > 0 {
			return
		}
	}
}
