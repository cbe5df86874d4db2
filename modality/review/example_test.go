package review_test

import (
	"context"
	"fmt"

	"github.com/synthls/synthls/modality/review"
)

func ExampleCheck() {
	ctx := context.Background()
	rules := review.File{Name: "rules", Link: "../rules/quiet.modality", Text: "rule quiet { formula { [+POST] false } }"}
	model := review.File{Name: "model", Text: "model Blog { a -> a [-POST] }"}
	made, err := review.Check(ctx, review.Request{Rules: []review.File{rules}}, model, "")
	if err != nil {
		panic(err)
	}
	fmt.Println(made.Outcome, "-", made.Summary())

	bundle, _ := made.Bundle(ctx) // it fails only if ctx ends
	record := review.Read(bundle).Records[0]
	fmt.Println(record.Link, record.Matches(rules.Text), record.Matches("rule loud { formula { true } }"))
	// Output:
	// passed - Checked 1 formula: 1 holds.
	// ../rules/quiet.modality true false
}
