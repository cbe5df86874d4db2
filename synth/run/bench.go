package run

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

// bench is where one worker runs its checks. Its path is the same from run to run, because Go's build cache is keyed
// by path; a lock keeps other workers and other processes away from it.
type bench struct {
	folder string
	lock   *flock.Flock
	buffer []byte // for reading files back
}

// claimBench locks the first free bench.
func claimBench(dataDir string) (*bench, error) {
	parent := filepath.Join(dataDir, "scratch")
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return nil, err
	}
	for number := 0; ; number++ {
		// A bench is emptied unasked, so its name must not be one that a user has in a shared data directory.
		folder := filepath.Join(parent, "synthls-"+strconv.Itoa(number))
		lock := flock.New(folder + ".lock")
		if locked, err := lock.TryLock(); err != nil {
			return nil, err
		} else if locked {
			return &bench{folder: folder, lock: lock}, nil
		}
	}
}

func (b *bench) release() error { return errors.Join(b.clear(), b.lock.Unlock()) }

func (b *bench) work() string { return filepath.Join(b.folder, "work") }
func (b *bench) home() string { return filepath.Join(b.folder, "home") }
func (b *bench) temp() string { return filepath.Join(b.folder, "tmp") }

// clear copes with what checkers leave: read-only folders, and a daemon that is still writing as it ends.
func (b *bench) clear() error {
	err := os.RemoveAll(b.folder)
	for pause := time.Millisecond; err != nil && pause < 2*time.Second; pause *= 4 {
		time.Sleep(pause)
		_ = filepath.WalkDir(b.folder, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				_ = os.Chmod(path, 0o700) // the removal reports what matters
			}
			return nil
		})
		err = os.RemoveAll(b.folder)
	}
	return err
}

// lay replaces all that is on the bench with fresh copies of the files.
func (b *bench) lay(files []CapturedFile, content func(path string) (string, error)) error {
	if err := b.clear(); err != nil {
		return err
	}
	for _, folder := range []string{b.folder, b.work(), b.home(), b.temp()} {
		if err := os.Mkdir(folder, 0o700); err != nil {
			return err
		}
	}
	made := map[string]bool{b.work(): true}
	for _, file := range files {
		text, err := content(file.Path)
		if err != nil {
			return err
		}
		path := filepath.Join(b.work(), file.Path)
		if folder := filepath.Dir(path); !made[folder] {
			if err := os.MkdirAll(folder, 0o755); err != nil {
				return err
			}
			made[folder] = true
		}
		if err := writeCopy(path, text, file.Mode); err != nil {
			return err
		}
	}
	return nil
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

// altered returns the files whose content or mode is no longer what was laid. New files do not count.
func (b *bench) altered(files []CapturedFile, content func(path string) (string, error)) ([]string, error) {
	root, err := os.OpenRoot(b.work())
	if err != nil {
		return []string{"the whole folder"}, nil
	}
	defer root.Close()
	var altered []string
	for _, file := range files {
		laid, err := content(file.Path)
		if err != nil {
			return nil, err
		}
		var mode fs.FileMode
		b.buffer, mode, err = readInto(b.buffer, root, file.Path, len(laid))
		if err != nil || string(b.buffer) != laid || mode != file.Mode {
			altered = append(altered, file.Path)
		}
	}
	return altered, nil
}
