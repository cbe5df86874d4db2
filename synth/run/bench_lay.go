package run

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/synthls/synthls/synth/capture"
)

// lay replaces all that is on the bench with a fresh copy of the files, and with links by their paths. The links come
// last, so that nothing is written through one.
func (b *bench) lay(ctx context.Context, files variant, links map[string]string) error {
	if err := b.reset(); err != nil {
		return err
	}
	made, emptied := map[string]bool{".": true}, map[string]bool{}
	makeFolder := func(folder string) error {
		if made[folder] {
			return nil
		}
		made[folder] = true
		return os.MkdirAll(filepath.Join(b.work(), folder), 0o755)
	}
	for file, err := range files.regularFiles(ctx) {
		if err != nil {
			return err
		}
		if file.deleted { // an apply, like git, removes the folders that a deletion leaves empty
			for folder := path.Dir(file.path); folder != "."; folder = path.Dir(folder) {
				emptied[folder] = true
			}
		} else if err := errors.Join(makeFolder(path.Dir(file.path)), b.write(file)); err != nil {
			return err
		}
	}
	for _, folder := range files.Folders {
		if !emptied[folder] {
			if err := makeFolder(folder); err != nil {
				return err
			}
		}
	}
	for link := range links {
		if err := makeFolder(path.Dir(link)); err != nil {
			return err
		}
	}
	for link, target := range links {
		if err := os.Symlink(target, filepath.Join(b.work(), link)); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) write(file variantFile) error {
	name := filepath.Join(b.work(), file.path)
	if err := writeCopy(name, file.content, file.mode); err != nil {
		return err
	}
	return os.Chtimes(name, file.modified, file.modified)
}

func writeCopy(path, text string, mode fs.FileMode) error {
	if mode&0o111 != 0 {
		// A process forked meanwhile would hold the file open for writing, and running it would fail as "text file busy".
		syscall.ForkLock.RLock()
		defer syscall.ForkLock.RUnlock()
	}
	// O_NONBLOCK means nothing for a regular file, but spares four system calls in which os would set and clear it.
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL|syscall.O_NONBLOCK, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Chmod(mode), file.Close())
}

// altered returns, sorted, the files and links that are no longer what was laid. New files do not count.
func (b *bench) altered(ctx context.Context, files variant, links map[string]string) ([]string, error) {
	root, err := os.OpenRoot(b.work())
	if err != nil {
		return []string{"the whole folder"}, nil
	}
	defer root.Close()
	var altered []string
	for file, err := range files.regularFiles(ctx) {
		if err != nil {
			return nil, err
		}
		if file.deleted {
			continue
		}
		var info fs.FileInfo
		b.buffer, info, err = readInto(b.buffer, root, file.path, len(file.content))
		if err != nil || string(b.buffer) != file.content || info.Mode().Perm() != file.mode {
			altered = append(altered, file.path)
		}
	}
	for link, laid := range links {
		if target, err := root.Readlink(link); err != nil || target != laid {
			altered = append(altered, link)
		}
	}
	slices.Sort(altered)
	return altered, nil
}

// readInto reads a regular file of at most limit bytes, into buffer if that has room.
func readInto(buffer []byte, root *os.Root, path string, limit int) ([]byte, fs.FileInfo, error) {
	file, err := root.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // or opening a pipe would wait for ever
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, nil, err
	case !info.Mode().IsRegular():
		return nil, nil, fmt.Errorf("%s is not a regular file", path)
	case info.Size() > int64(limit):
		return nil, nil, capture.Oversized("%s has %d bytes, above the max_file_bytes limit of %d; list it in exclude_paths or, if "+
			"checks need it, in dependency_paths", path, info.Size(), limit)
	}
	buffer = slices.Grow(buffer[:0], int(info.Size()))[:info.Size()]
	if _, err := io.ReadFull(file, buffer); err != nil {
		return nil, nil, fmt.Errorf("read %s: %w", path, err)
	}
	return buffer, info, nil
}
