package check_test

import (
	"context"
	"fmt"

	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/syntax"
)

func ExampleModel() {
	file, _ := syntax.Parse(`
		model Door { closed -> open [+OPEN]  open -> open [-OPEN] }
		formula opens_again { always(eventually(<+OPEN> true)) }`)
	for _, result := range check.Model(context.Background(), file.Models[0], file.Formulas, check.Standard, check.Options{}) {
		fmt.Println(result.Formula.Title(), result.Verdict)
		fmt.Println(result.Message)
	}
	// Output:
	// opens_again fails
	// the edge closed -> open (line 2) leads to open, and no path from open reaches an edge that allows +OPEN
}
