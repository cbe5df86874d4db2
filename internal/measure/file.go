package measure

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/synthls/synthls/internal/base/disk"
)

// largestRecord bounds the files in which paths are re-aimed. A larger one is no tool's note.
const largestRecord = 8 << 20

func (it *item) laidTime() time.Time { return cmp.Or(it.laidAs, it.Modified) }

// writeTo creates a file or link, and returns the permissions that the disk gave it.
func (it *item) writeTo(name string, m moves) (fs.FileMode, error) {
	if it.Mode.Type() == fs.ModeSymlink {
		return 0, disk.Link(m.inLink(it.Content), name)
	}
	if it.Mode&0o111 != 0 {
		// A process forked meanwhile would hold the file open for writing, and running it would fail as "text file busy".
		syscall.ForkLock.RLock()
		defer syscall.ForkLock.RUnlock()
	}
	perm, err := it.fill(name, m)
	if it.belongsTo != nil && errors.Is(err, errUnreadable) {
		return 0, nil // it has gone since it was listed, or the user cannot read it either
	}
	if err != nil {
		return 0, err
	}
	return perm, os.Chtimes(name, it.laidTime(), it.laidTime())
}

var errUnreadable = errors.New("cannot copy a file")

func (it *item) fill(name string, m moves) (fs.FileMode, error) {
	var content io.Reader = strings.NewReader(it.Content)
	if it.Source != "" {
		// O_NONBLOCK means nothing for a regular file, but spares four system calls in which os would set and clear it.
		source, err := os.OpenFile(it.Source, os.O_RDONLY|syscall.O_NONBLOCK, 0)
		if err != nil {
			return 0, fmt.Errorf("%w: %w", errUnreadable, err)
		}
		defer source.Close()
		if it.belongsTo == nil && !it.isStill(source) {
			return 0, fmt.Errorf("%s changed during the run; run it again", it.Source)
		}
		content = source // io.Copy then has Linux share the blocks, where the disk can
		if it.hasPaths && m != nil && it.Size <= largestRecord {
			if content, err = reaimed(source, m); err != nil {
				return 0, err
			}
		} else if clone(source, name) {
			return it.Mode.Perm(), nil
		}
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL|syscall.O_NONBLOCK, 0o600)
	if err != nil {
		return 0, err
	}
	_, err = io.Copy(file, content)
	err = errors.Join(err, file.Chmod(it.Mode.Perm()))
	info, statErr := file.Stat()
	if err = errors.Join(err, statErr, file.Close()); err != nil {
		return 0, err
	}
	return info.Mode().Perm(), nil
}

func (f File) isStill(source *os.File) bool {
	info, err := source.Stat()
	return err == nil && info.Size() == f.Size && info.ModTime().Equal(f.Modified)
}

// reaimed leaves a binary file as it is, since a path of another length would break it.
func reaimed(source io.Reader, m moves) (io.Reader, error) {
	content, err := io.ReadAll(source)
	if bytes.IndexByte(content, 0) >= 0 {
		return bytes.NewReader(content), err
	}
	return strings.NewReader(m.inText(string(content))), err
}

// holds reports whether a path has a link's target, or a file's content and some permissions.
func holds(name string, file File, perm fs.FileMode) bool {
	if file.Mode.Type() == fs.ModeSymlink {
		target, err := os.Readlink(name)
		return err == nil && filepath.Clean(target) == filepath.Clean(file.Content)
	}
	info, err := os.Lstat(name)
	if err != nil || !info.Mode().IsRegular() || info.Mode().Perm() != perm || info.Size() != max(file.Size, int64(len(file.Content))) {
		return false
	}
	if file.Source != "" {
		return sumOf(name) == sumOf(file.Source)
	}
	content, err := os.ReadFile(name)
	return err == nil && string(content) == file.Content
}

func sumOf(name string) [sha256.Size]byte {
	hash := sha256.New()
	if file, err := os.Open(name); err == nil {
		_, _ = io.Copy(hash, file) // a part of a file has another sum
		_ = file.Close()
	}
	return [sha256.Size]byte(hash.Sum(nil))
}
