package review

import (
	"fmt"
	"strings"

	"github.com/synthls/synthls/internal/base/lazy"
	"github.com/synthls/synthls/modality/check"
	"github.com/synthls/synthls/modality/syntax"
)

// Diagram is a model in Mermaid's language.
type Diagram struct {
	Model   string `json:"model"`
	Mermaid string `json:"mermaid"`
	// Warning says that Mermaid, as it is usually set up, will refuse the diagram.
	Warning string `json:"warning,omitempty"`
}

// Draw returns a diagram of each model of a file.
func Draw(file File) ([]Diagram, error) {
	parsed := file.parse()
	if err := requireModel(parsed); err != nil {
		return nil, err
	}
	var diagrams []Diagram
	for _, model := range parsed.Models() {
		diagram := Diagram{Model: model.Title(), Mermaid: mermaid(model, nil)}
		if tooLong(diagram.Mermaid) || len(model.Edges) > maxDrawnEdges {
			diagram.Warning = fmt.Sprintf("the diagram of %s has %d characters and %d edges, and by default Mermaid refuses more than "+
				"%d or %d; raise its maxTextSize and maxEdges", model.Title(), len(diagram.Mermaid), len(model.Edges), maxDrawnText, maxDrawnEdges)
		}
		diagrams = append(diagrams, diagram)
	}
	return diagrams, nil
}

const faultMark = "⚠"

// maxDrawnText is Mermaid's default maxTextSize. Bytes are never fewer than the UTF-16 units that it counts.
const maxDrawnText = 50_000

func tooLong(drawing string) bool { return len(drawing) > maxDrawnText }

// mermaid draws a model, and marks the edges at the given places.
func mermaid(model *syntax.Model, atFault map[Range]bool) string {
	return draw(model, atFault, func(edge *syntax.Edge) string { return mermaidText(syntax.LabelText(model.LabelSets[edge.LabelSet])) })
}

// outline is mermaid with line numbers in place of labels.
func outline(model *syntax.Model, atFault map[Range]bool) string {
	return draw(model, atFault, func(edge *syntax.Edge) string { return fmt.Sprint("line ", model.Line(edge)) })
}

func draw(model *syntax.Model, atFault map[Range]bool, captionOf func(*syntax.Edge) string) string {
	var out strings.Builder
	out.WriteString("stateDiagram-v2\n")
	ids := make([]string, len(model.States))
	for index, name := range model.States {
		ids[index] = name
		if mermaidReserved().MatchString(name) {
			ids[index] = fmt.Sprintf("s.%d", index) // no state's name has a dot
			fmt.Fprintf(&out, "    state \"%s\" as %s\n", mermaidText(name), ids[index])
		}
	}
	if start := check.NewGraph(model, check.Opaque).Start(); start >= 0 {
		fmt.Fprintf(&out, "    [*] --> %s\n", ids[start])
	}
	for _, arrow := range arrows(model, atFault, captionOf) {
		fmt.Fprintf(&out, "    %s --> %s: %s\n", ids[arrow.from], ids[arrow.to], strings.Join(arrow.captions, "<br>or "))
	}
	return out.String()
}

type arrow struct {
	from, to int32
	captions []string
}

// arrows gives each edge an arrow, except that the loops of a state share one: Mermaid would draw only the last.
func arrows(model *syntax.Model, atFault map[Range]bool, captionOf func(*syntax.Edge) string) []*arrow {
	var all []*arrow
	loops := map[int32]*arrow{}
	for i := range model.Edges {
		edge := &model.Edges[i]
		caption := captionOf(edge)
		if caption == "" {
			caption = "any commit"
		}
		if atFault[edge.Range] {
			caption = faultMark + " " + caption
		}
		from, to := edge.From.Index, edge.To.Index
		if loop := loops[from]; loop != nil && from == to {
			loop.captions = append(loop.captions, caption)
			continue
		}
		all = append(all, &arrow{from: from, to: to, captions: []string{caption}})
		if from == to {
			loops[from] = all[len(all)-1]
		}
	}
	return all
}

var (
	// Mermaid's keywords, the names of its own nodes, and those that every JavaScript object has. It finds
	// "direction" anywhere in a line.
	mermaidReserved = lazy.Regexp(`(?i)^(?:state|stateDiagram|note|end|as|class|classDef|style|default|click|href|` +
		`scale|hide|accTitle|accDescr|root|root_start|root_end|constructor|toString|toLocaleString|valueOf|hasOwnProperty|` +
		`isPrototypeOf|propertyIsEnumerable)$|direction|^_|_$`)
	// Words joined by underscores are matched only to be passed over.
	mermaidMarkup = lazy.Regexp(`[\pL\pN]+(?:_[\pL\pN]+)*|[^-+ ()/.,]`)
	mermaidWord   = lazy.Regexp(`^[\pL\pN]`)
	direction     = lazy.Regexp(`(?i)direction`)
)

// mermaidText writes as an entity each character that Mermaid, or the Markdown and HTML in its labels, would act on.
func mermaidText(s string) string {
	entity := func(char string) string { return fmt.Sprintf("#%d;", []rune(char)[0]) }
	return mermaidMarkup().ReplaceAllStringFunc(s, func(found string) string {
		if !mermaidWord().MatchString(found) {
			return entity(found)
		}
		return direction().ReplaceAllStringFunc(found, func(word string) string { return entity(word) + word[1:] })
	})
}
