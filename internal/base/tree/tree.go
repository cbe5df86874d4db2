// Package tree looks at the files of a workspace: what one holds, which ones count, and which have changed. It
// writes nothing.
package tree

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/synthls/synthls/internal/base/disk"
)

// A Digest stands for what a path held when it was looked at.
type Digest string

// The digests of paths that have no content to hash.
const (
	Absent  Digest = "absent"  // no file is there, though a folder may be
	Unknown Digest = "unknown" // unreadable, or a device or pipe, whose reading could block
)

// Same reports whether both digests are known and equal. Two unknowns prove nothing.
func (d Digest) Same(other Digest) bool { return d == other && d != Unknown }

// A Tree is a workspace. It names files by slash paths relative to Root, and files outside it by absolute ones.
type Tree struct {
	Root    string
	Exclude []string // absolute folders that never count, such as the data directory
}

// Name returns the tree's name for an absolute or root-relative path.
func (t Tree) Name(path string) string {
	path = t.Path(path)
	if name, inside := disk.Within(t.Root, path); inside {
		return name
	}
	return filepath.ToSlash(path)
}

// Path returns the absolute path of a name.
func (t Tree) Path(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(t.Root, name)
}

// HasFile reports whether something other than a folder has the name.
func (t Tree) HasFile(name string) bool {
	info, err := os.Lstat(t.Path(name))
	return err == nil && !info.IsDir()
}

// HasFolder reports whether a folder has the name.
func (t Tree) HasFolder(name string) bool {
	info, err := os.Lstat(t.Path(name))
	return err == nil && info.IsDir()
}

// Digests looks at each of the named files. A name that is only one of the [Tree.Aliases] is absent.
func (t Tree) Digests(names []string) map[string]Digest {
	digests := make(map[string]Digest, len(names))
	for _, name := range names {
		digests[name] = t.Digest(name)
	}
	// A save of one file, by its name on the disk, is the common case, and does not wait for git.
	if len(names) > 0 && disk.IgnoresCase(t.Root) && (len(names) > 1 || t.Name(disk.Spelling(t.Path(names[0]))) != names[0]) {
		for name := range t.Aliases(names, t.filesOrAll()) {
			digests[name] = Absent
		}
	}
	return digests
}

// Digest looks at one file. It covers what git does: the bytes, whether the file is executable, and of a symbolic link
// only the target.
func (t Tree) Digest(name string) Digest {
	path := t.Path(name)
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return Absent
	case err != nil:
		return Unknown
	case info.IsDir():
		return Absent
	case !info.Mode().IsRegular():
		if target, err := os.Readlink(path); err == nil {
			return Digest(linkPrefix + target)
		}
		return Unknown
	}
	sum, err := hashFile(path, info.Size())
	if err != nil {
		return Unknown
	}
	if info.Mode()&0o100 != 0 {
		sum += executableSuffix
	}
	return Digest(sum)
}

// openFile lets a test count the files that are read.
var openFile = os.Open

func hashFile(path string, size int64) (string, error) {
	file, err := openFile(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return hashContent(file, size)
}

func hashContent(file *os.File, size int64) (string, error) {
	hash := sha256.New()
	// Hiding the file's WriteTo makes the copy use this buffer, which for most sources is far below the default.
	_, err := io.CopyBuffer(hash, struct{ io.Reader }{file}, make([]byte, min(size+1, 64<<10)))
	return hex.EncodeToString(hash.Sum(nil)), err
}

const (
	executableSuffix = "+x"
	linkPrefix       = "link "
)

// Executable reports whether the digest is that of an executable file.
func (d Digest) Executable() bool {
	return !strings.HasPrefix(string(d), linkPrefix) && strings.HasSuffix(string(d), executableSuffix)
}

// Link returns the target of the symbolic link that the digest stands for, if it is one.
func (d Digest) Link() (target string, ok bool) { return strings.CutPrefix(string(d), linkPrefix) }

// Of reports whether the digest is that of a regular file with this text.
func (d Digest) Of(text string) bool {
	return strings.TrimSuffix(string(d), executableSuffix) == fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
}

// Text returns the text of a regular file, if that is still the one with the digest and has at most limit bytes.
func (t Tree) Text(name string, digest Digest, limit int) (string, bool) {
	if info, err := os.Lstat(t.Path(name)); err != nil || !info.Mode().IsRegular() || info.Size() > int64(limit) {
		return "", false
	}
	content, err := os.ReadFile(t.Path(name))
	text := string(content)
	return text, err == nil && digest.Of(text)
}
