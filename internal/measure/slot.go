package measure

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/synthls/synthls/internal/base/manifest"
	"github.com/synthls/synthls/internal/base/pathset"
)

// A slot is emptied unasked, so its name must not be one that a user has in a shared data directory.
const slotPrefix = "synthls-"

// A slot is the folders of one work directory. Their paths are the same from run to run, because build caches are keyed
// by path; a lock keeps other workers and other processes away from them.
type slot struct {
	folder string
	lock   *flock.Flock
}

// claimSlot locks the first free slot, and leaves it empty.
func claimSlot(dataDir string) (*slot, error) {
	parent := filepath.Join(dataDir, "scratch")
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return nil, err
	}
	for number := 0; ; number++ {
		s, err := trySlot(filepath.Join(parent, slotPrefix+strconv.Itoa(number)))
		if err != nil {
			return nil, err
		}
		if s == nil {
			continue
		}
		if err := errors.Join(s.clear(), os.Mkdir(s.folder, 0o700), os.Mkdir(s.private(), 0o700)); err != nil {
			return nil, errors.Join(err, s.lock.Unlock())
		}
		return s, nil
	}
}

// trySlot returns nil for a slot that is not free.
func trySlot(folder string) (*slot, error) {
	s := &slot{folder: folder, lock: flock.New(folder + ".lock")}
	if locked, err := s.lock.TryLock(); !locked {
		return nil, err
	}
	if s.inUse() {
		return nil, s.lock.Unlock()
	}
	return s, nil
}

// inUse reports whether a process of an earlier command is still alive, and so may write here.
func (s *slot) inUse() bool {
	lease := flock.New(s.lease())
	free, err := lease.TryLock()
	_ = lease.Unlock() // closing the file unlocks it too
	return !free && err == nil
}

// sweep removes the copies that killed runs have left. What cannot be removed now is tried again next time.
func sweep(dataDir string) {
	parent := filepath.Join(dataDir, "scratch")
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		number, ours := strings.CutPrefix(entry.Name(), slotPrefix)
		if _, err := strconv.Atoi(number); ours && err == nil {
			if s, _ := trySlot(filepath.Join(parent, entry.Name())); s != nil {
				_ = s.release()
			}
		}
	}
}

func (s *slot) release() error { return errors.Join(s.clear(), s.lock.Unlock()) }

func (s *slot) lease() string { return s.folder + ".lease" }

// private lies outside the data directory, which may be in the workspace and so out of a command's reach. Its path is
// short, because that of a socket may have only about 100 bytes.
func (s *slot) private() string {
	parent := os.TempDir()
	if runtime.GOOS != "windows" && (len(parent) > len("/scratch/tmp") || !filepath.IsAbs(parent)) {
		parent = "/tmp"
	}
	return filepath.Join(parent, "sy"+manifest.Sum(fmt.Sprint(os.Getuid(), s.folder))[:8])
}

func (s *slot) temp() string    { return filepath.Join(s.private(), "t") }
func (s *slot) home() string    { return filepath.Join(s.private(), "home") }
func (s *slot) decoys() string  { return filepath.Join(s.private(), "decoys") }
func (s *slot) reports() string { return filepath.Join(s.private(), "reports") }

// store returns where the large things go: in the data directory if that will do. In a repository, a tool that searches
// the folders above would find the real files, and a space would split the path in the first line of a script.
func (s *slot) store(top string) string {
	if pathset.Inside(top, s.folder) != "" || strings.Contains(s.folder, " ") {
		return pathset.Real(s.private())
	}
	return pathset.Real(s.folder)
}

// clear removes the slot's own folder last, since a sweep goes by that.
func (s *slot) clear() error { return errors.Join(removeAll(s.private()), removeAll(s.folder)) }

// removeAll copes with what commands leave: read-only folders, and a daemon that is still writing as it ends.
func removeAll(folder string) error {
	err := os.RemoveAll(folder)
	for pause := 100 * time.Microsecond; err != nil && pause < 2*time.Second; pause *= 4 {
		time.Sleep(pause)
		_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				_ = os.Chmod(path, 0o700) // the removal reports what matters
			}
			return nil
		})
		err = os.RemoveAll(folder)
	}
	return err
}
