package workspace

import (
	"fmt"
	"hash/maphash"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/internal/base/tree"
	"github.com/synthls/synthls/schema"
)

const maxFileBytes = 64 << 20

// ReadFile returns the bytes of a text file exactly as saved. It refuses, unread, a file past the size limit and
// anything that is not a plain file, such as a pipe that would block for ever.
func ReadFile(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", fmt.Errorf("%s is not a regular file", path)
	case info.Size() > maxFileBytes:
		limit := maxFileBytes
		if filepath.Ext(path) == ".json" {
			limit = schema.MaxBytes // its reader enforces that on smaller files
		}
		return "", fmt.Errorf("%s is larger than the limit of %d MiB", path, limit>>20)
	}
	content, err := os.ReadFile(path)
	return string(content), err
}

// observation is what a file or folder on disk held when it was read. It can tell cheaply whether that is still so.
type observation struct {
	path string
	look func(path string) (string, error) // reads it again
	sum  uint64

	mu      sync.Mutex
	stamp   tree.Stamp
	settled bool // the stamp is old enough for any later write to alter it
	differs bool

	polled atomic.Bool // Poll has returned it
}

var seed = maphash.MakeSeed()

func sumOf(content string, err error) uint64 {
	if err != nil {
		return ^maphash.String(seed, err.Error())
	}
	return maphash.String(seed, content)
}

// observe takes the stamp before it looks, so that a write in between is noticed later.
func observe(path string, look func(path string) (string, error)) (*observation, string, error) {
	o := &observation{path: path, look: look}
	o.stamp, o.settled = tree.StampOf(path)
	content, err := look(path)
	o.sum = sumOf(content, err)
	return o, content, err
}

// changed reads again only if the stamp gives it cause, and does not count a write of the same content.
func (o *observation) changed() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.differs {
		return true
	}
	stamp, settled := tree.StampOf(o.path)
	if stamp != o.stamp || !o.settled {
		o.stamp, o.settled, o.differs = stamp, settled, sumOf(o.look(o.path)) != o.sum
	}
	return o.differs
}

// diskCache keeps a file, with what was derived from it, while its text stays the same and someone still holds it.
type diskCache struct {
	files   sync.Map   // from path to weak.Pointer[File]
	storing sync.Mutex // so that those who read a file at once get the same version
}

func (c *diskCache) read(path string) (*File, *observation, error) {
	if file := c.current(path); file != nil {
		return file, file.seen, nil
	}
	seen, saved, err := observe(path, ReadFile)
	if err != nil {
		return nil, seen, err
	}
	c.storing.Lock()
	defer c.storing.Unlock()
	if file := c.current(path); file != nil {
		return file, file.seen, nil
	}
	file := &File{Path: path, seen: seen}
	file.Text, file.marked = strings.CutPrefix(saved, text.BOM)
	held := weak.Make(file)
	c.files.Store(path, held)
	runtime.AddCleanup(file, func(path string) { c.files.CompareAndDelete(path, held) }, path)
	return file, seen, nil
}

// current returns nil unless the file is known, and still says the same.
func (c *diskCache) current(path string) *File {
	if known, ok := c.files.Load(path); ok {
		if file := known.(weak.Pointer[File]).Value(); file != nil && !file.seen.changed() {
			return file
		}
	}
	return nil
}
