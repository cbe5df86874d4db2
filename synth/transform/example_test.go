package transform_test

import (
	"fmt"

	"github.com/synthls/synthls/synth/spec"
	"github.com/synthls/synthls/synth/transform"
)

// Nothing but the literal changes, however the file is formatted.
func ExampleApply() {
	const source = "package retry\n\nfunc  Max( ) int { return 0 /* for now */ }\n"
	operation := spec.Operation{Kind: spec.GoReturnLiteral, Path: "retry.go", Function: "Max", Value: "3"}
	changed, _ := transform.Apply(source, operation)
	fmt.Print(changed)

	operation.Function = "Maxx"
	_, err := transform.Apply(source, operation)
	fmt.Println(err)
	// Output:
	// package retry
	//
	// func  Max( ) int { return 3 /* for now */ }
	// retry.go has no function "Maxx"; did you mean "Max"?
}
