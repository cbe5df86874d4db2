package ledger

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/synthls/synthls/internal/base/database"
)

// slotLocks are the locks that show a ticket's holder to be alive; the operating system ends them with the process.
// Their files are reused, since making and deleting one for each save would add to the cost of every sync.
type slotLocks struct {
	folder, session string
	held            map[int]*flock.Flock
}

func newSlotLocks(ledgerFolder, session string) slotLocks {
	return slotLocks{filepath.Join(ledgerFolder, "holders"), session, map[int]*flock.Flock{}}
}

func (s slotLocks) flock(slot int) *flock.Flock {
	return flock.New(filepath.Join(s.folder, fmt.Sprintf("%s-%d.lock", s.session, slot)))
}

// Lock takes a slot's lock if it is free. The lock ends with Unlock or with the process.
func (s slotLocks) Lock(slot int) (locked bool, err error) {
	if s.held[slot] != nil {
		return false, nil
	}
	lock := s.flock(slot)
	if locked, err = lock.TryLock(); errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(s.folder, 0o700); err == nil {
			locked, err = lock.TryLock()
		}
	}
	if err != nil {
		return false, fmt.Errorf("the ledger's folder: %w: %w", database.ErrUnwritable, err)
	}
	if locked {
		s.held[slot] = lock
	}
	return locked, nil
}

// Unlock releases a slot.
func (s slotLocks) Unlock(slot int) {
	if file := s.held[slot]; file != nil {
		file.Close()
		delete(s.held, slot)
	}
}

func (s slotLocks) unlockAll() {
	for slot := range s.held {
		s.Unlock(slot)
	}
}

// Locked takes a lock that cannot be examined for a free one: its ticket is then pending, which claims least.
func (s slotLocks) Locked(slot int) bool {
	if s.held[slot] != nil {
		return true
	}
	probe := s.flock(slot)
	defer probe.Close()
	free, err := probe.TryRLock()
	return err == nil && !free
}
