package check_test

import (
	"context"

	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/syntax"
)

// failer is what testing.TB and rapid.T share.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
	Context() context.Context
}

func parse(t failer, source string) *syntax.File {
	t.Helper()
	file, findings := syntax.Parse(source)
	if len(findings) > 0 {
		t.Fatalf("%s\n%v", source, findings)
	}
	return file
}

// checkText checks the first formula of a text on its first model.
func checkText(t failer, source string, theory check.Theory, options check.Options) check.Result {
	t.Helper()
	file := parse(t, source)
	return check.NewGraph(file.Models[0], theory).Check(t.Context(), file.Formulas[0], options)
}

// replay checks that a result's trace is a run of the model from a state, and that its loop closes.
func replay(t failer, result check.Result, from string) {
	t.Helper()
	model, at := result.Model, from
	for _, index := range result.Trace {
		edge := model.Edges[index]
		if model.States[edge.From.Index] != at {
			t.Fatalf("%s\ntrace %v breaks off at %s", model.Source, result.Trace, at)
		}
		at = model.States[edge.To.Index]
	}
	if result.Loop >= 0 && model.States[model.Edges[result.Trace[result.Loop]].From.Index] != at {
		t.Fatalf("%s\nthe loop of %v from step %d does not close", model.Source, result.Trace, result.Loop)
	}
}
