package specs

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/english"
	"github.com/synthls/synthls/internal/ide/feature"
	"github.com/synthls/synthls/schema/jsondoc"
	"github.com/synthls/synthls/synth/spec"
	"github.com/synthls/synthls/synth/transform/godecl"
)

// maxPathOffers bounds the walk of a large workspace. Typing a folder's name starts it again from there.
const maxPathOffers = 500

// offerFromWorkspace offers the strings that name something: in this document, or in the files beside it.
func (c *completer) offerFromWorkspace() {
	switch c.field {
	case "candidates.programs":
		c.offerPrograms()
	case "programs.operations.path", "inputs.paths":
		for file := range requestOf(c.doc.File).Get("mutation_paths").Items() {
			c.offerUnlisted(feature.Completion{Label: file.Text(), Kind: feature.Path})
		}
		if c.offers == nil {
			c.offerPaths()
		}
	case "programs.operations.function":
		for _, function := range godecl.Functions(c.readFile("path")) {
			if function.Returns > 0 {
				c.offerString(feature.Completion{Label: function.Name, Kind: feature.Function, Detail: english.Count(function.Returns, "return")})
			}
		}
	case "programs.operations.import":
		if c.container.Get("kind").Text() == string(spec.GoImportRemove) {
			for _, imported := range godecl.Imports(c.readFile("path")) {
				c.offerString(feature.Completion{Label: imported.Path, Kind: feature.Namespace, Detail: imported.Name})
			}
		}
	case "synthesis_profile.spec_digest":
		if pinned, err := spec.Decode(c.readFile("spec_path")); err == nil {
			c.offerString(feature.Completion{Label: pinned.Digest(), Kind: feature.String, Detail: "the digest of " + pinned.ID})
		}
	case "workspace":
		if c.doc.HasLocation() {
			c.offerString(feature.Completion{Label: c.doc.Root(), Kind: feature.Folder, Detail: "this workspace"})
		}
	default:
		if strings.HasSuffix(c.field, "path") || strings.HasSuffix(c.field, "paths") {
			c.offerPaths()
		}
	}
}

func (c *completer) offerPrograms() {
	for program := range Parse(c.doc.File).Root().Get("programs").Items() {
		c.offerUnlisted(feature.Completion{Label: program.Get("id").Text(), Kind: feature.Variable,
			Detail: english.Count(program.Get("operations").Len(), "operation")})
	}
}

// offerUnlisted offers a string unless the list or object under the cursor has it already.
func (c *completer) offerUnlisted(completion feature.Completion) {
	for item := range c.container.Items() {
		if item != c.value && item.Text() == completion.Label {
			return
		}
	}
	if key, _ := c.container.Member(completion.Label); completion.Label != "" && (!c.onKey || !key.Exists() || key == c.key) {
		c.offerString(completion)
	}
}

// readFile returns the file that a key beside the cursor names, or "".
func (c *completer) readFile(key string) string {
	f := openFiles(c.doc)
	if f == nil {
		return ""
	}
	defer f.close()
	content, _ := f.read(c.container.Get(key).Text())
	return content
}

// offerPaths offers what lies under the folder typed so far, nearest first.
func (c *completer) offerPaths() {
	f := openFiles(c.doc)
	if f == nil {
		return
	}
	defer f.close()
	typed := ""
	if c.inQuotes {
		typed = c.doc.Text[c.token().Inside().Start:c.offset]
	}
	start, partial := path.Split(typed)
	if info, err := f.root.Stat(path.Clean(start)); err != nil || !info.IsDir() {
		return // to list a pipe would block
	}
	takesFolders := slices.Contains(
		[]string{"source_paths", "oracle_paths", "test_paths", "exclude_paths", "dependency_paths", "validators.paths"}, c.field)
	for folders := []string{start}; len(folders) > 0 && len(c.offers) < maxPathOffers; folders = folders[1:] {
		entries, _ := fs.ReadDir(f.root.FS(), path.Clean(folders[0])) // a folder that cannot be read offers nothing
		crowded := len(entries) > maxPathOffers
		for _, entry := range entries {
			name, file := entry.Name(), folders[0]+entry.Name()
			hidden := name[0] == '.' && !strings.HasPrefix(typed, folders[0]+".") || name == ".git"
			switch {
			case hidden || crowded && !strings.HasPrefix(name, partial) || len(c.offers) == maxPathOffers:
			case !entry.IsDir():
				c.offerUnlisted(feature.Completion{Label: file, Kind: feature.Path})
			case name != "node_modules":
				folders = append(folders, file+"/")
				if takesFolders {
					c.offerUnlisted(feature.Completion{Label: file, Kind: feature.Folder})
				}
			}
		}
	}
}

// describeOperation says in a few words what an operation changes.
func describeOperation(operation jsondoc.Value) string {
	target := operation.Get("function").Text() + operation.Get("import").Text()
	return strings.TrimSpace(operation.Get("path").Text() + " " + target)
}

// Foreign is a JSON format that another language serves, and that is completed as a spec is.
type Foreign struct {
	Format *jsondoc.Format
	// Whole is offered in an empty document. Its Text is an object, with each placeholder between two bars.
	Whole feature.Completion
	// Names returns the strings that fit at a field such as "tests.commits.do": its values or, for a map, its keys.
	Names func(field string, onKey bool) []feature.Completion
}

// Complete offers the keys or values that fit at the cursor.
func (f *Foreign) Complete(doc feature.Document, offset int) []feature.Completion {
	return complete(completer{cursor: cursorIn(f.Format, doc.File, offset), doc: doc, foreign: f})
}

func (f *Foreign) whole() (feature.Completion, template) {
	return f.Whole, template(strings.ReplaceAll(f.Whole.Text, "|", marker))
}

func (c *completer) offerForeignNames() {
	for _, name := range c.foreign.Names(c.field, c.onKey) {
		c.offerUnlisted(name)
	}
}
