package run

import (
	"context"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/spec"
)

// maxFindings bounds what a report keeps of one validator's findings in one state.
const maxFindings = 20

// qualify applies the hard conditions that need no process. A state that breaks one is not run.
func (t *trial) qualify(ctx context.Context) {
	var validators []*validator
	for _, declared := range t.request.Validators {
		v := t.newValidator(declared)
		if len(v.paths) == 0 {
			t.warn("validator %q matches no captured file to examine", v.ID)
		}
		validators = append(validators, v)
	}
	for _, s := range t.states {
		if len(s.Causes) > 0 {
			continue
		}
		if t.request.Constraints != nil {
			s.constrain(ctx, t.request.Constraints)
		}
		for _, v := range validators {
			v.validate(ctx, s)
		}
	}
}

func (s *state) constrain(ctx context.Context, constraints *spec.Constraints) {
	if most := constraints.MaxChangedPaths; most != nil && len(s.ChangedPaths) > *most {
		s.Disqualify("constraint max_changed_paths is %d, and it changes %d", *most, len(s.ChangedPaths))
	}
	if most := constraints.MaxChangedBytes; most != nil && s.ChangedBytes > *most {
		s.Disqualify("constraint max_changed_bytes is %d, and it changes %d", *most, s.ChangedBytes)
	}
	for _, rule := range constraints.MustContain {
		if found, err := s.contains(ctx, rule); err != nil {
			s.Disqualify("constraint must_contain is unknown: %v", err)
		} else if !found {
			s.Disqualify("constraint must_contain: %s lacks %.80q", rule.Path, rule.Text)
		}
	}
	for _, rule := range constraints.MustNotContain {
		if found, err := s.contains(ctx, rule); err != nil {
			s.Disqualify("constraint must_not_contain is unknown: %v", err)
		} else if found {
			s.Disqualify("constraint must_not_contain: %s has %.80q", rule.Path, rule.Text)
		}
	}
}

// contains lets "\n" stand for CRLF too, so that a checkout's line endings cannot hide a text.
func (s *state) contains(ctx context.Context, rule spec.TextRule) (bool, error) {
	image, err := s.image(ctx, rule.Path)
	return strings.Contains(image.Content, rule.Text) || strings.Contains(strings.ReplaceAll(image.Content, "\r\n", "\n"), rule.Text), err
}

// validator is a declared validator, ready for one capture.
type validator struct {
	spec.Validator
	takes    func(path string) bool
	paths    []string // the captured files that it takes
	examine  examiner
	original map[string]examination // files that no candidate changes are examined once
}

type examination struct {
	absent   bool
	findings []string
	err      error
}

func (t *trial) newValidator(declared spec.Validator) *validator {
	v := &validator{Validator: declared, examine: t.examinerFor(declared), original: map[string]examination{}}
	// A rule file has no model, so it would pass with nothing checked; a schema would be held to itself.
	wanted, judges := pathset.NewSet(declared.Paths), slices.Sorted(slices.Values(declared.RulePaths))
	v.takes = func(path string) bool {
		return path != declared.SchemaPath && !contains(judges, path) && wanted.Covers(path)
	}
	for _, file := range t.source.Captured {
		if v.takes(file.Path) {
			v.paths = append(v.paths, file.Path)
		}
	}
	return v
}

func (v *validator) validate(ctx context.Context, s *state) {
	validation := report.Validation{Validator: v.ID, Outcome: report.Passed}
	created := slices.DeleteFunc(s.Paths(), func(path string) bool { return s.source.Has(path) || !v.takes(path) })
	var doubts []string
	covered := map[string]bool{}
	for _, path := range slices.Concat(v.paths, created) {
		result := v.examineFile(ctx, s, path)
		if result.err != nil {
			doubts = append(doubts, path+": "+result.err.Error())
			continue
		}
		covered[s.source.RealPath(path)] = true
		if result.absent {
			continue
		}
		validation.Examined++
		if s.changed(path) {
			s.examined[s.source.RealPath(path)] = true
		}
		validation.Findings = append(validation.Findings, result.findings...)
	}
	if validation.Examined+len(doubts) == 0 {
		doubts = []string{"no captured file matches its paths"}
	}
	switch {
	case len(validation.Findings) > 0:
		validation.Outcome = report.Failed
	case len(doubts) > 0:
		validation.Outcome = report.Unknown
	}
	findings := slices.Concat(validation.Findings, doubts)
	validation.Findings = slices.Clone(findings[:min(len(findings), maxFindings)])
	s.Validations = append(s.Validations, validation)

	if v.Blocking && validation.Outcome == report.Failed {
		s.Disqualify("blocking validator %q failed: %s%s", v.ID, findings[0], andMore(len(findings)))
	} else if v.Blocking && len(doubts) > 0 {
		s.Disqualify("blocking validator %q is unknown: %s", v.ID, doubts[0])
	}
	if !v.RequiredCoverage {
		return
	}
	missed := slices.DeleteFunc(s.Paths(), func(path string) bool { return covered[path] })
	if len(missed) > 0 {
		s.Disqualify("validator %q requires coverage and did not examine %s", v.ID, english.Some(missed))
	}
}

func (v *validator) examineFile(ctx context.Context, s *state, path string) examination {
	if result, ok := v.original[path]; ok && !s.changed(path) {
		return result
	}
	if ctx.Err() != nil {
		return examination{err: context.Cause(ctx)}
	}
	var result examination
	image, err := s.image(ctx, path)
	if err != nil || !image.Exists {
		return examination{absent: true, err: err}
	}
	result.findings, result.err = v.examine(ctx, s, File{Path: path, Text: image.Content})
	if !s.changed(path) && v.Kind != spec.Modality { // a model is judged with the files around it
		v.original[path] = result
	}
	return result
}
