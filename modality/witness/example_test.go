package witness_test

import (
	"context"
	"fmt"

	"github.com/synthls/synthls/modality/syntax"
	"github.com/synthls/synthls/modality/witness"
)

func ExampleSearch() {
	file, _ := syntax.Parse("rule reviewed { formula { always([+POST -signed_by(/users/reviewer.id)] false) } }")
	result, err := witness.Search(context.Background(), file.Formulas, witness.Options{})
	if err != nil {
		panic(err)
	}
	fmt.Println(result.Outcome)
	fmt.Print(result.Model)
	// Output:
	// found
	// model Contract {
	//   initial q0
	//   part flow {
	//     q0 --> q0: +POST +signed_by(/users/reviewer.id)
	//   }
	// }
}
