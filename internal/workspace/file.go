// Package workspace answers what a file says right now: the editor's buffer if there is one, else the disk. It also
// knows which analysis read which file. It parses nothing and writes nothing.
package workspace

import (
	"path/filepath"
	"sync"

	"github.com/synthls/synthls/internal/base/text"
)

// File is one immutable version of a text.
type File struct {
	// Path is absolute and spelt as the client spells it. A buffer that was never saved has its URI here.
	Path string
	// Text has no BOM when it comes from disk, since an editor's buffer has none either.
	Text string
	// LanguageID is the editor's name for the language, and empty for a file that is not open.
	LanguageID string
	Version    int32

	marked  bool         // on disk it begins with a byte order mark
	seen    *observation // nil for a buffer
	derived sync.Map
	latest  *sync.Map // shared by the versions of a buffer: what DeriveFromLatest last made of any of them
}

// HasLocation reports whether the file has a place on disk, and so a root and neighbours.
func (f *File) HasLocation() bool { return filepath.IsAbs(f.Path) }

// Edited returns a later version of the file.
func (f *File) Edited(content string, version int32) *File {
	return &File{Path: f.Path, Text: content, LanguageID: f.LanguageID, Version: version, latest: f.latest}
}

var lineIndex = Derive(func(f *File) *text.Lines { return text.NewLines(f.Text) })

// Lines returns the file's line index.
func (f *File) Lines() *text.Lines { return lineIndex(f) }

// Derive memoises a function of one file version, such as its parse tree. The value lives as long as the version,
// so compute must read nothing else.
func Derive[T any](compute func(*File) T) func(*File) T {
	key := new(byte)
	return func(f *File) T {
		value, ok := f.derived.Load(key)
		if !ok {
			value, _ = f.derived.LoadOrStore(key, sync.OnceValue(func() T { return compute(f) }))
		}
		return value.(func() T)()
	}
}

// DeriveFromLatest is Derive for a function that is quicker if it has its result for another version of the buffer. It
// gets the zero value where there is none, and must return the same either way.
func DeriveFromLatest[T any](compute func(file *File, latest T) T) func(*File) T {
	key := new(byte)
	return Derive(func(f *File) T {
		var none T
		if f.latest == nil {
			return compute(f, none)
		}
		latest, _ := f.latest.LoadOrStore(key, none)
		value := compute(f, latest.(T))
		f.latest.Store(key, value)
		return value
	})
}
