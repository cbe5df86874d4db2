package syntax_test

import (
	"fmt"

	"github.com/synthls/synthls/modality/syntax"
)

func ExampleParse() {
	file, findings := syntax.Parse("model Door { shut -> open [+OPEN -LOCK]  open -> }")
	door := file.Models[0]
	fmt.Println(door.States, door.Labels(&door.Edges[0]))
	fmt.Println(findings[0].Message)
	// Output:
	// [shut open] [+OPEN -LOCK]
	// expected the state that the edge leads to, found "}"
}

func ExampleFormat() {
	formatted, _ := syntax.Format("model Door{shut->open[+OPEN]// no way back\n}")
	fmt.Print(formatted)
	// Output:
	// model Door {
	//   shut -> open [+OPEN] // no way back
	// }
}
