package write

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"unsafe"
)

// durableDisk is what a power cut would leave of a folder: each file as it was when last synced, and each folder likewise.
type durableDisk struct {
	t       *testing.T
	top     uint64
	texts   map[uint64][]byte
	folders map[uint64]map[string]node
}

type node struct {
	inode uint64
	mode  os.FileMode
}

func newDisk(t *testing.T, dir string) *durableDisk {
	d := &durableDisk{t: t, texts: map[uint64][]byte{}, folders: map[uint64]map[string]node{}}
	d.top = d.sync(dir)
	d.must(filepath.WalkDir(dir, func(path string, _ os.DirEntry, err error) error {
		d.sync(path)
		return err
	}))
	return d
}

func (d *durableDisk) must(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

// pin holds a file open until the test ends, so that no other file can get its inode.
func (d *durableDisk) pin(path string) (*os.File, node) {
	file, err := os.Open(path)
	d.must(err)
	d.t.Cleanup(func() { file.Close() })
	info, err := file.Stat()
	d.must(err)
	return file, node{info.Sys().(*syscall.Stat_t).Ino, info.Mode()}
}

func (d *durableDisk) sync(path string) (inode uint64) {
	file, n := d.pin(path)
	if !n.mode.IsDir() {
		text, err := io.ReadAll(file)
		d.must(err)
		d.texts[n.inode] = text
		return n.inode
	}
	names, err := file.Readdirnames(0)
	d.must(err)
	d.folders[n.inode] = map[string]node{}
	for _, name := range names {
		_, d.folders[n.inode][name] = d.pin(filepath.Join(path, name))
	}
	return n.inode
}

// cut returns the disk as it is now. With eager, every name has reached it, as on file systems that write those early.
func (d *durableDisk) cut(dir string, eager bool) *durableDisk {
	left := &durableDisk{d.t, d.top, maps.Clone(d.texts), maps.Clone(d.folders)}
	if eager {
		d.must(filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				left.sync(path)
			}
			return err
		}))
	}
	return left
}

func (d *durableDisk) restore(dir string) {
	d.must(os.RemoveAll(dir))
	var put func(path string, n node)
	put = func(path string, n node) {
		if !n.mode.IsDir() {
			d.must(os.WriteFile(path, d.texts[n.inode], n.mode))
			return
		}
		d.must(os.Mkdir(path, 0o700))
		for name, child := range d.folders[n.inode] {
			put(filepath.Join(path, name), child)
		}
	}
	put(dir, node{d.top, os.ModeDir})
}

// traceSyncs runs a command, and holds it before each fsync or fdatasync while it tells syncing of the file.
func traceSyncs(cmd *exec.Cmd, syncing func(path string)) error {
	const getSyscallInfo, exitKill, entry = 0x420e, 0x100000, 1
	runtime.LockOSThread() // Only the thread that started a process may trace it.
	defer runtime.UnlockOSThread()
	cmd.SysProcAttr = &syscall.SysProcAttr{Ptrace: true, Setpgid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	defer cmd.Process.Release() //nolint:errcheck // it has been waited for below
	for first := true; ; first = false {
		var status syscall.WaitStatus
		thread, err := syscall.Wait4(-cmd.Process.Pid, &status, syscall.WALL, nil)
		signal := status.StopSignal()
		switch {
		case errors.Is(err, syscall.EINTR):
			continue
		case err != nil:
			return err
		case !status.Stopped() && thread == cmd.Process.Pid && status.ExitStatus() != 0:
			return fmt.Errorf("the child ended with status %#x", status)
		case !status.Stopped() && thread == cmd.Process.Pid:
			return nil
		case first:
			signal = 0
			if err := syscall.PtraceSetOptions(thread, syscall.PTRACE_O_TRACECLONE|syscall.PTRACE_O_TRACESYSGOOD|exitKill); err != nil {
				return err
			}
		case signal == syscall.SIGTRAP|0x80:
			signal = 0
			var call struct {
				op                 uint8
				_                  [23]byte
				number, descriptor uint64
			}
			_, _, _ = syscall.Syscall6(syscall.SYS_PTRACE, getSyscallInfo, uintptr(thread), unsafe.Sizeof(call), uintptr(unsafe.Pointer(&call)), 0, 0)
			if call.op == entry && (call.number == syscall.SYS_FSYNC || call.number == syscall.SYS_FDATASYNC) {
				syncing(fmt.Sprintf("/proc/%d/fd/%d", thread, call.descriptor))
			}
		case signal == syscall.SIGTRAP || signal == syscall.SIGSTOP: // a new thread
			signal = 0
		}
		_ = syscall.PtraceSyscall(thread, int(signal)) // fails for a thread that has ended
	}
}
