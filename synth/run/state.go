package run

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/synthls/synthls/internal/base/patch"
	"github.com/synthls/synthls/synth/capture"
	"github.com/synthls/synthls/synth/judge"
	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/spec"
)

// keptBytes bounds the changed text that a run holds in memory. Past it, a file is made again whenever it is needed,
// for 32 candidates that each rewrite 16 MiB would otherwise hold 512 MiB.
const keptBytes = 8 << 20

// recipe makes one candidate, a file at a time.
type recipe struct {
	id     string
	paths  []string // those that it may change, sorted
	make   imageMaker
	faults []string // why it is ineligible from the outset

	conflicts []string // the paths that it leaves as they are, because it cannot be merged there
}

// fixedRecipe is a candidate whose files are already known.
func fixedRecipe(id string, files map[string]patch.Image, faults []string) recipe {
	known := func(_ context.Context, path string) (patch.Image, error) { return files[path], nil }
	return recipe{id: id, paths: slices.Sorted(maps.Keys(files)), make: known, faults: faults[:min(len(faults), maxFindings)]}
}

// state is a State with the means to produce its files.
type state struct {
	report.State
	source      *capture.Capture
	recipe      recipe
	kept        map[string]patch.Image
	hasOwnTests bool            // the tests that it would be applied with are not the ones that rank every state
	testsOnly   bool            // and no check with per_test will look into that
	examined    map[string]bool // the changed files that a validator has judged
	jobs        []*job          // in the order of Evidence
	judged      *judge.Result   // what the checks with per_test showed
}

func contains(sorted []string, path string) bool {
	_, found := slices.BinarySearch(sorted, path)
	return found
}

func (s *state) changed(path string) bool {
	path = s.source.RealPath(path)
	return contains(s.ChangedPaths, path) || contains(s.ChangedTests, path)
}

// image returns what a path would hold after the state was applied.
func (s *state) image(ctx context.Context, path string) (patch.Image, error) {
	path = s.source.RealPath(path)
	if image, ok := s.kept[path]; ok {
		return image, nil
	}
	if s.changed(path) {
		return s.recipe.make(ctx, path)
	}
	return s.source.Image(path), nil
}

func (s *state) changes(ctx context.Context) ([]patch.Change, error) {
	if s.judged != nil {
		return s.judged.Proposal, nil
	}
	return changesOf(ctx, s.source, s.Paths(), s.image)
}

func changesOf(ctx context.Context, source *capture.Capture, paths []string, maker imageMaker) ([]patch.Change, error) {
	var changes []patch.Change
	for _, path := range paths {
		after, err := maker(ctx, path)
		if err != nil {
			return nil, err
		}
		if before := source.Image(path); !after.Fits(before) {
			changes = append(changes, patch.Between(path, before, after))
		}
	}
	return changes, nil
}

// plan makes the candidates, and joins those with the same result in one state.
func (t *trial) plan(ctx context.Context, propose proposer) error {
	recipes, err := propose(ctx)
	if err != nil {
		return err
	}
	room := keptBytes
	sound := map[string]*state{}
	for _, candidate := range slices.Concat([]recipe{{id: spec.Unchanged}}, recipes) {
		s := &state{source: t.source, recipe: candidate, kept: map[string]patch.Image{}, examined: map[string]bool{}}
		s.Candidates, s.Causes, s.Conflicts = []string{candidate.id}, candidate.faults, candidate.conflicts
		changes, err := changesOf(ctx, t.source, candidate.paths, candidate.make)
		if err != nil {
			s.Disqualify("%v", err)
			t.states = append(t.states, s)
			continue
		}
		s.Digest = patch.Digest(changes)
		if len(changes) == 0 && len(s.Conflicts) > 0 { // nothing is left to measure
			s.Disqualify("%s", conflictCause(s.Conflicts))
		}
		if len(s.Causes)+len(s.Conflicts) == 0 {
			if twin := sound[s.Digest]; twin != nil {
				twin.Candidates = append(twin.Candidates, candidate.id)
				continue
			}
			sound[s.Digest] = s
		}
		for _, change := range changes {
			if len(change.After) <= room {
				s.kept[change.Path], room = change.New(), room-len(change.After)
			}
		}
		t.describe(s, changes)
		t.checkSize(s, changes)
		t.states = append(t.states, s)
	}
	return t.checkRunCount(slices.Collect(maps.Values(sound)))
}

// describe keeps a state's changes to tests out of its size.
func (t *trial) describe(s *state, changes []patch.Change) {
	var counted, tests []patch.Change
	for _, change := range changes {
		if t.rules.Tests.Covers(change.Path) {
			tests = append(tests, change)
		} else {
			counted = append(counted, change)
		}
	}
	s.ChangedPaths, s.ChangedBytes, s.ChangedTests = patch.Paths(counted), patch.Size(counted), patch.Paths(tests)
	s.hasOwnTests = len(changes) > 0 && !slices.Equal(tests, t.commonTests)
	s.testsOnly = len(counted) == 0 && len(tests) > 0 && !t.judgesByTests()
}

func (t *trial) checkSize(s *state, changes []patch.Change) {
	total := t.source.Size
	for _, change := range changes {
		total += len(change.After) - len(change.Before)
		if len(change.After) > t.limits.MaxFileBytes {
			s.Disqualify("%s would have %d bytes, above the max_file_bytes limit of %d", change.Path, len(change.After),
				t.limits.MaxFileBytes)
		}
	}
	if total > t.limits.MaxSourceBytes {
		s.Disqualify("the files would have %d bytes, above the max_source_bytes limit of %d", total, t.limits.MaxSourceBytes)
	}
}

// checkRunCount counts a state's own tests as one more state.
func (t *trial) checkRunCount(sound []*state) error {
	states, scenarios, checks := len(sound), len(t.request.Scenarios), len(t.request.Checks)
	for _, s := range sound {
		if s.hasOwnTests {
			states++
		}
	}
	subject := fmt.Sprintf("the number of check runs (%d states × %d scenarios × %d checks)", states, scenarios, checks)
	return within(t.Resources, subject, states*scenarios*checks, "max_check_runs", t.Resources.MaxCheckRuns)
}
