package sandbox

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/synthls/synthls/internal/base/lazy"
	"github.com/synthls/synthls/internal/base/pathset"
)

// Landlock does not cover a file's mode, owner, times and attributes, and tells nobody what it refuses. So seccomp stops
// the command at such system calls, and the supervisor looks at the path before it lets each go on.

type effect int

const (
	setsMetadata effect = iota // the supervisor itself refuses it
	opens                      // its flags follow the path
	moves                      // it renames or links, and the new path follows the old
	creates
	removes
	connects
)

// A call is a system call, and which of its arguments name its subject.
type call struct {
	effect effect
	at     bool // the path is the second argument, and the first is the folder that it starts from
	link   bool // it acts on a link, and not on its target
	flags  int  // the argument that may have AT_SYMLINK_NOFOLLOW, if any
}

// commonCalls are those of every architecture.
var commonCalls = map[int32]call{
	unix.SYS_FCHMODAT:     {effect: setsMetadata, at: true},
	unix.SYS_FCHMODAT2:    {effect: setsMetadata, at: true, flags: 3},
	unix.SYS_FCHOWNAT:     {effect: setsMetadata, at: true, flags: 4},
	unix.SYS_UTIMENSAT:    {effect: setsMetadata, at: true, flags: 3},
	unix.SYS_TRUNCATE:     {effect: setsMetadata},
	unix.SYS_SETXATTR:     {effect: setsMetadata},
	unix.SYS_LSETXATTR:    {effect: setsMetadata, link: true},
	unix.SYS_REMOVEXATTR:  {effect: setsMetadata},
	unix.SYS_LREMOVEXATTR: {effect: setsMetadata, link: true},
	unix.SYS_OPENAT:       {effect: opens, at: true},
	unix.SYS_MKDIRAT:      {effect: creates, at: true, link: true},
	unix.SYS_UNLINKAT:     {effect: removes, at: true, link: true},
	unix.SYS_RENAMEAT2:    {effect: moves, at: true, link: true},
	unix.SYS_LINKAT:       {effect: moves, at: true, link: true},
	unix.SYS_CONNECT:      {effect: connects},
}

// notice and reply are the kernel's seccomp_notif and seccomp_notif_resp.
type notice struct {
	id        uint64
	pid, _    uint32
	number    int32
	_         uint32
	_         uint64
	arguments [6]uint64
}

type reply struct {
	id    uint64
	_     int64
	err   int32
	flags uint32
}

type interceptor struct {
	Cell
	started   time.Time
	calls     map[int32]call
	listening map[string]bool
	found     *findings
}

// intercept does nothing where the kernel will not, as under another supervisor, since a process can have only one.
func intercept(cell Cell, found *findings) {
	i := &interceptor{Cell: cell, started: fileClock(), calls: map[int32]call{}, found: found}
	for _, calls := range []map[int32]call{commonCalls, olderCalls} {
		for number, c := range calls {
			if cell.mustStopAt(c.effect) {
				i.calls[number] = c
			}
		}
	}
	if len(i.calls) == 0 || architecture == 0 {
		return
	}
	if cell.Audit {
		i.listening = listeningAddresses()
	}
	if cell.Namespaces == "" { // in them, the supervisor has the right to install a filter anyway
		_ = unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) // the installation reports a failure
	}
	// This thread waits at its own filter from now on, so another must be ready to answer. It is also beyond Landlock.
	listener := make(chan uintptr, 1)
	go func() { i.serve(<-listener) }()
	if descriptor, err := i.install(); err == nil {
		found.audited = cell.Audit
		listener <- descriptor
	}
}

func (c Cell) mustStopAt(e effect) bool {
	switch e {
	case setsMetadata:
		return c.isSet()
	case opens:
		return c.isSet() && c.Audit || c.KeepPackages
	case connects:
		return c.Audit
	}
	return c.Audit || c.KeepPackages
}

const writeFlags = unix.O_ACCMODE | unix.O_CREAT

func (i *interceptor) install() (listener uintptr, err error) {
	const load, equals, give = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, unix.BPF_RET | unix.BPF_K
	const numberAt, architectureAt, argumentsAt = 0, 4, 16
	allow, notify := unix.SockFilter{Code: give, K: unix.SECCOMP_RET_ALLOW}, unix.SockFilter{Code: give, K: unix.SECCOMP_RET_USER_NOTIF}
	filter := []unix.SockFilter{{Code: load, K: architectureAt}, {Code: equals, K: architecture, Jt: 1}, allow, {Code: load, K: numberAt}}
	for number, c := range i.calls {
		answer := []unix.SockFilter{notify}
		if c.effect == opens && !i.Audit { // reading, which is most of what a command does, goes on at full speed
			flagsAt := uint32(argumentsAt + 8)
			if c.at {
				flagsAt += 8
			}
			answer = []unix.SockFilter{{Code: load, K: flagsAt}, {Code: unix.BPF_JMP | unix.BPF_JSET | unix.BPF_K, K: writeFlags, Jf: 1}, notify, allow}
		}
		filter = append(append(filter, unix.SockFilter{Code: equals, K: uint32(number), Jf: uint8(len(answer))}), answer...)
	}
	filter = append(filter, allow)
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	// With WAIT_KILLABLE_RECV, a signal does not make a call fail with EINTR while the supervisor looks at it.
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	listener, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return 0, errno
	}
	return listener, nil
}

func (i *interceptor) serve(listener uintptr) {
	// Since Linux 6.6, this hands the processor straight over, which is several times as quick.
	_, _, _ = unix.Syscall(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	for {
		var n notice
		_, _, errno := unix.Syscall(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&n)))
		if errno != 0 {
			continue // the caller has been interrupted or killed
		}
		answer := reply{id: n.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
		if !i.allows(n) {
			answer = reply{id: n.id, err: -int32(unix.EACCES)}
		}
		_, _, _ = unix.Syscall(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&answer)))
	}
}

func (i *interceptor) allows(n notice) bool {
	c := i.calls[n.number]
	if c.effect == connects {
		if address := socketAddress(n.read(n.arguments[1], min(n.arguments[2], unix.SizeofSockaddrAny))); i.listening[address] {
			i.note(&i.found.server, address)
		}
		return true
	}
	path, rest, err := n.path(c, n.arguments[:])
	var refused bool
	changed := []string{path}
	switch {
	case err != nil: // the call will fail by itself
		return true
	case c.effect == setsMetadata:
		refused = i.protects(path)
	case c.effect == opens && rest[0]&writeFlags == 0:
		refused, changed = rest[0]&unix.O_PATH == 0 && i.refusesToRead(path), nil
	case c.effect == moves:
		to, _, err := n.path(c, rest)
		refused = i.Audit && err == nil && (i.Refuses(path) || i.Refuses(to) || i.mountRefusesMove(path, to))
		changed = append(changed, to)
	default:
		refused = i.Audit && (i.Refuses(path) || c.effect == removes && i.isMounted(path))
	}
	if i.KeepPackages && slices.ContainsFunc(changed, i.isInstalled) {
		if !strings.Contains(path, "/__pycache__") { // Python goes on without its cache
			i.note(&i.found.refused, path)
		}
		return false
	}
	// Programs try to keep caches up to date in what is read-only, and go on if they cannot.
	if refused && !holds(i.ReadOnly, path) {
		i.note(&i.found.refused, path)
	}
	return !refused || c.effect != setsMetadata
}

var packageFolder = lazy.Regexp(`^.*?/(?:site|dist)-packages/`)

// isInstalled reports whether a path lies among Python packages that were there before the command, and are not its copy.
func (i *interceptor) isInstalled(path string) bool {
	folder := packageFolder().FindString(path)
	if folder == "" || holds(i.Writable, path) {
		return false
	}
	var stat unix.Statx_t // where the disk keeps no time of birth, that stays zero
	err := unix.Statx(unix.AT_FDCWD, folder, 0, unix.STATX_BTIME, &stat)
	return err == nil && time.Unix(stat.Btime.Sec, int64(stat.Btime.Nsec)).Before(i.started)
}

// fileClock returns the time that a file would get now, which lags behind the real one.
func fileClock() time.Time {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_REALTIME_COARSE, &now) // every kernel with seccomp's listeners has this clock
	return time.Unix(now.Unix())
}

func (i *interceptor) note(finding *string, value string) {
	i.found.mu.Lock()
	defer i.found.mu.Unlock()
	*finding = cmp.Or(*finding, value)
}

// read returns as much of the caller's memory as there is at an address.
func (n notice) read(address, size uint64) []byte {
	memory, err := unix.Open(fmt.Sprintf("/proc/%d/mem", n.pid), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer unix.Close(memory)
	content := make([]byte, size)
	read, _ := unix.Pread(memory, content, int64(address))
	return content[:max(read, 0)]
}

// path returns the path without links that the first of some arguments name, and those that follow it.
func (n notice) path(c call, arguments []uint64) (path string, rest []uint64, err error) {
	start := "cwd"
	if c.at {
		if folder := int32(arguments[0]); folder != unix.AT_FDCWD {
			start = fmt.Sprint("fd/", folder)
		}
		arguments = arguments[1:]
	}
	name, _, _ := bytes.Cut(n.read(arguments[0], unix.PathMax), []byte{0})
	path = string(name)
	if !filepath.IsAbs(path) {
		folder, err := os.Readlink(fmt.Sprintf("/proc/%d/%s", n.pid, start))
		if err != nil || !filepath.IsAbs(folder) {
			return "", nil, errors.New("it starts from no folder")
		}
		path = folder + "/" + path
	}
	if c.link || c.flags > 0 && n.arguments[c.flags]&unix.AT_SYMLINK_NOFOLLOW != 0 {
		folder, base := filepath.Split(path)
		return filepath.Join(pathset.Real(folder), base), arguments[1:], nil
	}
	return pathset.Real(path), arguments[1:], nil
}
