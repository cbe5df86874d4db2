package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// landlock restricts this thread and what it starts. Landlock can only allow, so it allows all that stands beside the
// way from the root to each protected folder. Nothing can then be created directly in a folder on that way.
func (d Denial) landlock() error {
	version, err := ll.LandlockGetABIVersion()
	if err != nil {
		return fmt.Errorf("this kernel has no Landlock: %w", err)
	}
	if version < 2 {
		return errors.New("before Linux 5.19, Landlock lets no file move to another folder")
	}
	var folders, files []string
	for _, way := range d.ways() {
		entries, _ := os.ReadDir(way) // what the user cannot list stays out of reach
		for _, entry := range entries {
			switch name := filepath.Join(way, entry.Name()); {
			case entry.Type() == fs.ModeSymlink || d.protects(name) || d.leadsToProtected(name): // a link is judged by its target
			case entry.IsDir():
				folders = append(folders, name)
			default:
				files = append(files, name)
			}
		}
	}
	ruleset, flags, err := landlock.V3.BestEffort().NewRulesetFD(
		landlock.PathAccess(ll.AccessFSReadDir, "/"), // bundlers list every folder above the one that they start in
		landlock.RWDirs(slices.Concat(folders, d.Writable)...).WithRefer().IgnoreIfMissing(),
		landlock.RWFiles(files...).IgnoreIfMissing(),
		landlock.RODirs(d.ReadOnly...).IgnoreIfMissing(),
	)
	if err != nil {
		return err
	}
	defer unix.Close(ruleset)
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	return ll.LandlockRestrictSelf(ruleset, flags)
}

// ways returns the folders above the protected ones that are not protected themselves.
func (d Denial) ways() (ways []string) {
	for _, folder := range slices.Concat(d.Hidden, d.ReadOnly) {
		for folder != "/" {
			folder = filepath.Dir(folder)
			if !d.protects(folder) && !slices.Contains(ways, folder) {
				ways = append(ways, folder)
			}
		}
	}
	return ways
}

func (d Denial) leadsToProtected(folder string) bool {
	return slices.ContainsFunc(slices.Concat(d.Hidden, d.ReadOnly), func(protected string) bool {
		return folder == "/" || holds([]string{folder}, protected)
	})
}

// Refuses reports whether the denial keeps a command from changing or creating a path.
func (d Denial) Refuses(path string) bool {
	if above := filepath.Dir(path); d.leadsToProtected(above) && unix.Access(above, unix.W_OK) == nil {
		if _, err := os.Lstat(path); err != nil {
			return !holds(d.Writable, path)
		}
	}
	return d.protects(path)
}

func (d Denial) refusesToRead(path string) bool {
	if !d.protects(path) {
		return false
	}
	info, err := os.Lstat(path)
	return err == nil && !info.IsDir()
}
