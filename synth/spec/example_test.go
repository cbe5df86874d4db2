package spec_test

import (
	"fmt"
	"log"
	"strings"
	"testing/fstest"

	"github.com/synthls/synthls/synth/spec"
)

func ExampleDecode() {
	const source = `{
  "schema": "bmo-change-synthesis/v1", "id": "port", "contract_ref": "OPS-1", "policy": "minimax_then_total_then_change",
  "source_paths": ["*.conf"], "mutation_paths": ["web.conf"],
  "programs": [{"id": "tls", "operations": [{"kind": "replace_text", "path": "web.conf", "old": "80", "new": "443"}]}],
  "candidates": [{"id": "secure", "programs": ["tls"]}],
  "scenarios": [{"id": "baseline"}],
  "checks": [{"id": "uses-tls", "command": ["grep", "-q", "443", "web.conf"], "required": true}]
}`
	request, err := spec.Decode(source)
	if err != nil {
		log.Fatal(err)
	}
	files, err := request.Expand(fstest.MapFS{"web.conf": {}, "db.conf": {}, "notes.txt": {}})
	fmt.Println(files.All(), err)

	// A fault is a *schema.Error, which has each finding with its place.
	_, err = spec.Decode(strings.Replace(source, `["tls"]`, `["TLS"]`, 1))
	fmt.Println(err)
	// Output:
	// [db.conf web.conf] <nil>
	// 5:48: error: unknown program "TLS": no item of "programs" has this id; did you mean "tls"? [spec/unknown-program]
}
