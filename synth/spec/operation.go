package spec

import "github.com/go-json-experiment/json"

// OperationKind says how an operation changes its file.
type OperationKind string

// The kinds of operation.
const (
	ReplaceFile     OperationKind = "replace_file"
	ReplaceText     OperationKind = "replace_text"
	GoReturnLiteral OperationKind = "go_return_literal"
	GoImportAdd     OperationKind = "go_import_add"
	GoImportRemove  OperationKind = "go_import_remove"
)

// Operation is one change to one file. Only the fields of its kind are set.
type Operation struct {
	Kind OperationKind `json:"kind"`
	Path string        `json:"path"`

	// ReplaceFile
	Content string `json:"content,omitzero"`

	// ReplaceText
	Old   string `json:"old,omitzero"`
	New   string `json:"new,omitzero"`
	Count int    `json:"count,omitzero"` // zero if absent, which means once

	// GoReturnLiteral
	Function   string `json:"function,omitzero"`
	Value      string `json:"value,omitzero"`
	Occurrence int    `json:"occurrence,omitzero"` // from 1; zero if absent, which means the only return

	// GoImportAdd and GoImportRemove
	Import string `json:"import,omitzero"`
	Name   string `json:"name,omitzero"`
}

// MarshalJSON keeps an empty content or new where the kind requires the key, so that the result decodes again.
func (o Operation) MarshalJSON() ([]byte, error) {
	type fields Operation
	written := struct {
		fields
		Content *string `json:"content,omitzero"`
		New     *string `json:"new,omitzero"`
	}{fields: fields(o)}
	switch o.Kind {
	case ReplaceFile:
		written.Content = &o.Content
	case ReplaceText:
		written.New = &o.New
	}
	return json.Marshal(written, encoding)
}
