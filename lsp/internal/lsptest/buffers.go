package lsptest

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

type buffer struct {
	text    string
	version int
}

// Path returns the absolute path of a name.
func (e *Editor) Path(name string) string { return filepath.Join(e.Root, filepath.FromSlash(name)) }

// URI returns the URI of a name. A URI stays as it is.
func (e *Editor) URI(name string) string {
	if strings.HasPrefix(name, "file:") || strings.HasPrefix(name, "untitled:") {
		return name
	}
	return string(uri.File(e.Path(name)))
}

// In returns the parameters of a request about a document.
func (e *Editor) In(name string) Object { return Object{"textDocument": Object{"uri": e.URI(name)}} }

// At returns the parameters of a request at the first occurrence of a text in a buffer. A ‸ in the text marks the
// cursor, which is otherwise at its start.
func (e *Editor) At(name, text string) Object {
	e.t.Helper()
	params := e.In(name)
	start := e.find(name, strings.Replace(text, "‸", "", 1))
	params["position"] = positionOf(e.Text(name), start+max(strings.Index(text, "‸"), 0))
	return params
}

// Read returns a file's text on disk.
func (e *Editor) Read(name string) string {
	e.t.Helper()
	content, err := os.ReadFile(e.Path(name))
	e.must(err)
	return string(content)
}

// Write writes a file on disk, and tells the server nothing.
func (e *Editor) Write(name, text string) {
	e.t.Helper()
	e.must(os.MkdirAll(filepath.Dir(e.Path(name)), 0o755))
	e.must(os.WriteFile(e.Path(name), []byte(text), 0o644))
}

// Text returns the text of a buffer, or else of the file.
func (e *Editor) Text(name string) string {
	e.t.Helper()
	if open := e.buffers[e.URI(name)]; open != nil {
		return open.text
	}
	return strings.TrimPrefix(e.Read(name), "\uFEFF")
}

// Open opens a file from disk.
func (e *Editor) Open(name string) {
	e.t.Helper()
	e.OpenText(name, e.Text(name))
}

// OpenText opens a buffer, whatever the disk holds. The name's extension gives the language.
func (e *Editor) OpenText(name, text string) {
	e.t.Helper()
	language := strings.TrimPrefix(filepath.Ext(name), ".")
	language = cmp.Or(map[string]string{"txt": "plaintext", "md": "markdown"}[language], language)
	e.buffers[e.URI(name)] = &buffer{text: text, version: 1}
	e.Notify("textDocument/didOpen", Object{"textDocument": Object{
		"uri": e.URI(name), "languageId": language, "version": 1, "text": text,
	}})
}

// Replace types text over the first occurrence of old.
func (e *Editor) Replace(name, old, text string) {
	e.t.Helper()
	start := e.find(name, old)
	e.Splice(name, start, start+len(old), text)
}

// Splice types text over a range of bytes, as one incremental change.
func (e *Editor) Splice(name string, start, end int, text string) {
	e.t.Helper()
	open := e.buffers[e.URI(name)]
	replaced := protocol.Range{Start: positionOf(open.text, start), End: positionOf(open.text, end)}
	open.text = open.text[:start] + text + open.text[end:]
	open.version++
	e.Notify("textDocument/didChange", Object{
		"textDocument":   Object{"uri": e.URI(name), "version": open.version},
		"contentChanges": []Object{{"range": replaced, "text": text}},
	})
}

// Edit is a text edit from the server.
type Edit struct {
	Range   protocol.Range
	NewText string
}

// Apply makes the server's edits in a buffer.
func (e *Editor) Apply(name string, edits []Edit) {
	e.t.Helper()
	text := e.Text(name)
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b Edit) int { return offsetOf(text, a.Range.Start) - offsetOf(text, b.Range.Start) })
	for _, edit := range slices.Backward(edits) {
		e.Splice(name, offsetOf(text, edit.Range.Start), offsetOf(text, edit.Range.End), edit.NewText)
	}
}

// Save saves a buffer as a standard client does, and waits until the server has seen it.
func (e *Editor) Save(name string) {
	e.t.Helper()
	params := e.In(name)
	params["reason"] = 1
	e.Request("textDocument/willSaveWaitUntil", params, nil)
	e.Write(name, e.Text(name))
	e.Notify("textDocument/didSave", e.In(name))
	e.Sync()
}

// Close closes a buffer.
func (e *Editor) Close(name string) {
	e.t.Helper()
	delete(e.buffers, e.URI(name))
	e.Notify("textDocument/didClose", e.In(name))
}

// Watched reports files as a file watcher does.
func (e *Editor) Watched(kind protocol.FileChangeType, names ...string) {
	e.t.Helper()
	var changes []Object
	for _, name := range names {
		changes = append(changes, Object{"uri": e.URI(name), "type": kind})
	}
	e.Notify("workspace/didChangeWatchedFiles", Object{"changes": changes})
}

// Covered returns the text under a range.
func (e *Editor) Covered(name string, r protocol.Range) string {
	e.t.Helper()
	text := e.Text(name)
	return text[offsetOf(text, r.Start):offsetOf(text, r.End)]
}

func (e *Editor) find(name, text string) int {
	e.t.Helper()
	start := strings.Index(e.Text(name), text)
	if start < 0 {
		e.t.Fatalf("%s does not hold %q", name, text)
	}
	return start
}

// positionOf and offsetOf count UTF-16 without the server's mapper, so that the two check each other.
func positionOf(text string, offset int) protocol.Position {
	before := text[:offset]
	line := strings.Count(before, "\n") + strings.Count(before, "\r") - strings.Count(before, "\r\n")
	column := len(utf16.Encode([]rune(before[strings.LastIndexAny(before, "\r\n")+1:])))
	return protocol.Position{Line: uint32(line), Character: uint32(column)}
}

func offsetOf(text string, position protocol.Position) int {
	start := 0
	for range position.Line {
		start += strings.IndexAny(text[start:], "\r\n") + 1
		if strings.HasPrefix(text[start-1:], "\r\n") {
			start++
		}
	}
	return start + len(string(utf16.Decode(utf16.Encode([]rune(text[start:]))[:position.Character])))
}
