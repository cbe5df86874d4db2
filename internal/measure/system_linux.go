package measure

import (
	"encoding/binary"
	"errors"
	"maps"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/synthls/synthls/internal/base/tree"
)

// canLayer reports whether an overlay of a folder would show a file in it, and let the user change it. It shows nothing of
// a disk that is mounted inside, and a user namespace knows only one user and one group.
func canLayer(folder tree.Stamp, file *tree.Node) bool {
	return (file.Stamp.SameDisk(folder) || !file.Type.IsDir()) && (user == 0 || file.Stamp.OwnedBy(user, group))
}

var user, group = os.Geteuid(), os.Getegid()

// A watcher learns from inotify which folders have been written in, so that a large copy need not be searched after each
// command. It does not see a write through a hard link that a command makes outside the copy. A nil watcher knows nothing,
// and nor does one that has reached the user's limit.
type watcher struct {
	descriptor int // negative once it has given up
	folders    map[int32]string
	buffer     []byte
}

func newWatcher() *watcher {
	descriptor, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil
	}
	return &watcher{descriptor, map[int32]string{}, make([]byte, 64<<10)}
}

func (w *watcher) works() bool { return w != nil && w.descriptor >= 0 }

func (w *watcher) close() {
	if w.works() {
		go unix.Close(w.descriptor) // it waits for the kernel, and nothing is lost if it fails
		w.descriptor = -1
	}
}

func (w *watcher) add(folder, name string) {
	if !w.works() {
		return
	}
	// A write to mapped memory shows only when the file is closed.
	const writes = unix.IN_MODIFY | unix.IN_CLOSE_WRITE | unix.IN_ATTRIB | unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE | unix.IN_DELETE_SELF | unix.IN_MOVE_SELF
	number, err := unix.InotifyAddWatch(w.descriptor, folder, writes|unix.IN_DONT_FOLLOW)
	if err != nil {
		w.close()
		return
	}
	w.folders[int32(number)] = name
}

// written returns the folders written in since it was last asked, or false if it cannot tell.
func (w *watcher) written() (folders []string, known bool) {
	if !w.works() {
		return nil, false
	}
	seen, known := map[string]bool{}, true
	for {
		size, err := unix.Read(w.descriptor, w.buffer)
		if err != nil {
			return slices.Collect(maps.Keys(seen)), known && errors.Is(err, unix.EAGAIN)
		}
		for events := w.buffer[:size]; len(events) > 0; {
			var event unix.InotifyEvent
			header, _ := binary.Decode(events, binary.NativeEndian, &event) // the kernel gives whole events
			events = events[header+int(event.Len):]
			known = known && event.Mask&unix.IN_Q_OVERFLOW == 0
			seen[w.folders[event.Wd]] = true
		}
	}
}
