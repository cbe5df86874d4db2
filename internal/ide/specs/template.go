package specs

import (
	"fmt"
	"strings"

	"github.com/synthls/synthls/internal/base/lazy"
	"github.com/synthls/synthls/schema/jsondoc"
)

// template is JSON to insert, in which each placeholder stands between two NULs. JSON itself never holds one.
type template string

const marker = "\x00"

// stop returns a placeholder. Those with the same name are filled in together.
func stop(name string) template { return template(marker + name + marker) }

var snippetEscapes = strings.NewReplacer(`\`, `\\`, `$`, `\$`, `}`, `\}`)

// render returns the template as plain text and, if it has placeholders, as an LSP snippet.
func (t template) render() (text, snippet string) {
	parts := strings.Split(string(t), marker)
	if len(parts) == 1 {
		return string(t), ""
	}
	var out strings.Builder
	numbers, last := map[string]int{}, 0
	for i, part := range parts {
		if i%2 == 0 {
			out.WriteString(snippetEscapes.Replace(part))
			continue
		}
		if numbers[part] == 0 || part == "" {
			last++
			numbers[part] = last
		}
		if part == "" {
			fmt.Fprintf(&out, "${%d}", last)
		} else {
			fmt.Fprintf(&out, "${%d:%s}", numbers[part], snippetEscapes.Replace(part))
		}
	}
	return strings.Join(parts, ""), out.String()
}

// skeleton returns the least that a value needs, with placeholders for what only its author knows.
func skeleton(d *jsondoc.Definition) template {
	example := d.Example()
	switch {
	case len(d.Choices) == 1:
		return template(example)
	case d.Type == "object":
		return objectSkeleton(d, "")
	case example == `""`:
		return `"` + stop("") + `"`
	case example == "[]" && d.Item().Key("kind") != nil:
		return "[" + stop("") + "]" // completion there offers each kind
	case example == "[]":
		return "[" + skeleton(d.Item()) + "]"
	}
	return fillable(example)
}

// scalar matches a string, with its colon if it is a key, or any other value that holds no other.
var scalar = lazy.Regexp(`"(?:[^"\\]|\\.)*":?|[-+.\w]+`)

// fillable makes each value in an example a placeholder, so that typing over one keeps its quotes and brackets.
func fillable(example string) template {
	return template(scalar().ReplaceAllStringFunc(example, func(written string) string {
		switch written[len(written)-1] {
		case ':':
			return written
		case '"':
			return string(`"` + stop(written[1:len(written)-1]) + `"`)
		}
		return string(stop(written))
	}))
}

func objectSkeleton(d *jsondoc.Definition, kind string) template {
	var members []string
	for _, key := range d.OfKind(kind).Keys {
		switch {
		case key.Name == "kind" && kind != "":
			members = append(members, `"kind": `+jsondoc.Quote(kind))
		case key.Required:
			members = append(members, jsondoc.Quote(key.Name)+": "+string(skeleton(key)))
		}
	}
	if members == nil {
		return "{" + stop("") + "}"
	}
	return template("{" + strings.Join(members, ", ") + "}")
}

var newSpec = `{
  "schema": "bmo-change-synthesis/v1",
  "id": "` + stop("my-change") + `",
  "contract_ref": "` + stop("TICKET-1") + `",
  "policy": "minimax_then_total_then_change",
  "source_paths": ["` + stop(".") + `"],
  "mutation_paths": ["` + stop("main.go") + `"],
  "programs": [
    {"id": "` + stop("edit") + `", "operations": [
      {"kind": "replace_text", "path": "` + stop("main.go") + `", "old": "` + stop("old text") + `", "new": "` + stop("new text") + `"}
    ]}
  ],
  "candidates": [{"id": "` + stop("first") + `", "programs": ["` + stop("edit") + `"]}],
  "scenarios": [{"id": "baseline"}],
  "checks": [{"id": "tests", "command": ` + fillable(`["go", "test", "./..."]`) + `, "required": true}]
}`
