package lint_test

import (
	"context"
	"fmt"

	"github.com/synthls/synthls/modality/lint"
	"github.com/synthls/synthls/modality/syntax"
)

func ExampleFile() {
	file, _ := syntax.Parse("rule no_pay { formula { always([+PAY] true) } }")
	for _, finding := range lint.File(context.Background(), file, lint.Options{}) {
		fmt.Println(finding.Code, finding.Range.In(file.Text))
	}
	// Output: modality/vacuous-box-guard [+PAY] true
}
