package source_test

import (
	"fmt"

	"github.com/synthls/synthls/modality/source"
)

func ExampleParse() {
	document := source.Parse("F1: Posts are signed.\nSource fact: +sets(/posts/{id})\nExternal assumption: DNS is honest.")
	fmt.Println(document.Clauses[0].Name(), document.Clauses[0].Text)
	fmt.Println(document.Facts[0].Shape)
	fmt.Println(document.Assumptions[0].Boundary)
	// Output:
	// F1 Posts are signed.
	// path-write template
	// external-world boundary
}
