package write

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"syscall"

	"github.com/synthls/synthls/internal/base/patch"
)

// temporaryName is where the next content of a file waits, and where a deleted file waits until the write can no longer be
// taken back. It is beside the file, as a rename cannot cross devices.
func temporaryName(id, name string) string {
	return path.Join(path.Dir(name), fmt.Sprintf(".synthls-%s-%.6x.tmp", id, sha256.Sum256([]byte(name))))
}

// writeTemporary writes an image durably, with the owner, permissions and extended attributes of
// the file that it will replace.
func (t tree) writeTemporary(temporary, name string, image patch.Image) error {
	old, err := t.at(name).OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // or opening a pipe would wait for ever
	if errors.Is(err, fs.ErrNotExist) {
		folder, err := t.makeFolder(path.Dir(name))
		if err != nil {
			return err
		}
		return t.create(temporary, image.Mode.Applied(0o666), image.Content, func(file *os.File) error { return handOver(file, folder) })
	} else if err != nil {
		return err
	}
	defer old.Close()
	like, err := old.Stat()
	if err != nil {
		return err
	}
	if hardLinks(old) > 1 {
		return errors.New("it has another hard link, which would keep the old text; replace one of them with a copy")
	}
	// It starts out private, as the content may be secret.
	return t.create(temporary, 0o600, image.Content, func(file *os.File) error {
		err := errors.Join(copyOwner(file, like), copyAttributes(file, old))
		if refused := file.Chmod(image.Mode.Applied(like.Mode())); refused != nil && t.keepsModes() {
			return errors.Join(err, refused)
		}
		return err
	})
}

// create writes a new file, lets finish set its metadata, and syncs it. On macOS, Go's sync is the full one.
func (t tree) create(name string, permissions fs.FileMode, content string, finish func(*os.File) error) error {
	file, err := t.at(name).OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, permissions)
	if err != nil {
		return err
	}
	if _, err = file.WriteString(content); err == nil {
		err = finish(file)
	}
	return errors.Join(err, file.Sync(), file.Close())
}

// makeFolder creates a folder and those above it, and describes it.
func (t tree) makeFolder(name string) (fs.FileInfo, error) {
	info, err := t.at(name).Stat(name)
	if !errors.Is(err, fs.ErrNotExist) || name == path.Dir(name) {
		return info, err
	}
	parent, err := t.makeFolder(path.Dir(name))
	if err == nil {
		err = t.at(name).Mkdir(name, 0o777)
	}
	if err != nil {
		return nil, err
	}
	folder, err := t.at(name).OpenFile(name, os.O_RDONLY, 0)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	if err := errors.Join(handOver(folder, parent), t.syncFolder(path.Dir(name))); err != nil {
		return nil, err
	}
	return folder.Stat()
}

// handOver gives what root creates to the owner of its folder, who could not otherwise change it.
func handOver(created *os.File, folder fs.FileInfo) error {
	if os.Geteuid() != 0 {
		return nil
	}
	return copyOwner(created, folder)
}
