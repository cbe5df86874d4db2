package app

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/synthls/synthls/internal/diag"
	"github.com/synthls/synthls/internal/text"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/syntax"
	"github.com/synthls/synthls/synth/run"
)

// checkCandidateModel is the modality validator: every model of the file must satisfy every rule. A file without a
// model fails, or a candidate could pass by deleting it.
func checkCandidateModel(ctx context.Context, model run.File, rules []run.File) ([]string, error) {
	formulas, err := validatorRules(rules)
	if err != nil {
		return nil, err
	}
	file, err := parseCapturedContract(model)
	if err != nil {
		return []string{err.Error()}, nil
	}
	if len(file.Models) == 0 && !slices.Contains(rules, model) {
		return []string{model.Path + ": the file declares no model"}, nil
	}
	var findings []string
	var doubts []error
	for _, declared := range file.Models {
		for _, result := range check.Model(ctx, declared, formulas, check.Standard, check.Options{}) {
			verdict := fmt.Sprintf("%s on model %s: %s", result.Formula.Title(), declared.Title(), result.Message)
			switch result.Verdict {
			case check.Holds:
			case check.Fails, check.HoldsAfterFirstCommit:
				findings = append(findings, placeInCapture(model, result.Place.Start)+": "+verdict)
			default:
				doubts = append(doubts, errors.New("undecided: "+verdict))
			}
		}
	}
	if len(findings) > 0 || len(doubts) == 0 {
		return findings, nil
	}
	return nil, doubts[0]
}

func validatorRules(rules []run.File) ([]*syntax.Formula, error) {
	var formulas []*syntax.Formula
	for _, rule := range rules {
		file, err := parseCapturedContract(rule)
		if err != nil {
			return nil, err
		}
		isQuery := func(formula *syntax.Formula) bool { return check.IsQuery(file, formula) }
		binding := slices.DeleteFunc(slices.Clone(file.Formulas), isQuery)
		if len(binding) == 0 {
			return nil, fmt.Errorf("%s declares no rule", rule.Path)
		}
		formulas = append(formulas, binding...)
	}
	return formulas, nil
}

func parseCapturedContract(captured run.File) (*syntax.File, error) {
	file, findings := syntax.Parse(captured.Text)
	for _, finding := range findings {
		if finding.Severity == diag.Error {
			return nil, fmt.Errorf("%s: %s", placeInCapture(captured, finding.Range.Start), finding.Message)
		}
	}
	return file, nil
}

func placeInCapture(file run.File, offset int) string {
	line, column := text.NewLines(file.Text).Position(offset)
	return fmt.Sprintf("%s:%d:%d", file.Path, line, column)
}
