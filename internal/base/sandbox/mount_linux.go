package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

func mountAll(cell Cell) error {
	// Without this the mounts would spread to the namespace that the user is in.
	if err := mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return err
	}
	if err := mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""); err != nil {
		return err
	}
	for _, m := range cell.Mounts {
		show := m.bind
		if m.Layer != "" {
			show = func() error { return m.overlay(cell.Namespaces) }
		}
		if err := show(); err != nil {
			return err
		}
	}
	return nil
}

func (m Mount) bind() error {
	if err := mount(m.From, m.To, "", unix.MS_BIND|unix.MS_REC, ""); err != nil || !m.ReadOnly {
		return err
	}
	// A user namespace may not drop the restrictions that a mount came with.
	var disk unix.Statfs_t
	if err := unix.Statfs(m.To, &disk); err != nil {
		return err
	}
	kept := uintptr(disk.Flags) & (unix.MS_NOSUID | unix.MS_NODEV | unix.MS_NOEXEC)
	return mount("", m.To, "", unix.MS_REMOUNT|unix.MS_BIND|unix.MS_RDONLY|kept, "")
}

// overlay names the folders by descriptor, since a comma or a colon in a path would end the option.
func (m Mount) overlay(namespaces Namespaces) error {
	upper := filepath.Join(m.Layer, Upper)
	if err := os.MkdirAll(upper, 0o755); err != nil {
		return err
	}
	// "volatile" spares a sync of the whole disk at the end, and then its work folder cannot serve again.
	work, err := os.MkdirTemp(m.Layer, "work")
	if err != nil {
		return err
	}
	options := "volatile,userxattr"
	if namespaces == Privileged {
		options = "volatile,redirect_dir=on" // only root may have the redirects by which a folder is renamed
	}
	for option, folder := range map[string]string{"lowerdir": m.From, "upperdir": upper, "workdir": work} {
		opened, err := unix.Open(folder, unix.O_PATH|unix.O_CLOEXEC, 0)
		if err != nil {
			return err
		}
		defer unix.Close(opened)
		options += fmt.Sprintf(",%s=/proc/self/fd/%d", option, opened)
	}
	return mount("overlay", m.To, "overlay", 0, options)
}

func mount(source, target, kind string, flags uintptr, options string) error {
	if err := unix.Mount(source, target, kind, flags, options); err != nil {
		return &os.PathError{Op: "mount", Path: target, Err: err}
	}
	return nil
}

// mountRefusesMove reports whether a rename or a link fails only because of the cell's mounts.
func (i *interceptor) mountRefusesMove(from, to string) bool {
	if i.Namespaces == "" {
		return false
	}
	source, target := statMount(from), statMount(filepath.Dir(to))
	if source.Mnt_id == 0 || target.Mnt_id == 0 { // one does not exist
		return false
	}
	// Without redirects, an overlay can rename only a folder that was made in it.
	var disk unix.Statfs_t
	isOldFolder := source.Mode&unix.S_IFMT == unix.S_IFDIR && time.Unix(source.Ctime.Sec, int64(source.Ctime.Nsec)).Before(i.started)
	return source.Mnt_id != target.Mnt_id ||
		i.Namespaces == Unprivileged && isOldFolder && unix.Statfs(from, &disk) == nil && disk.Type == unix.OVERLAYFS_SUPER_MAGIC
}

// isMounted reports whether a path is an overlay's top, which cannot be removed.
func (i *interceptor) isMounted(path string) bool {
	var disk unix.Statfs_t
	return i.Namespaces != "" && path != "/" && statMount(path).Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0 &&
		unix.Statfs(path, &disk) == nil && disk.Type == unix.OVERLAYFS_SUPER_MAGIC
}

func statMount(path string) (stat unix.Statx_t) {
	_ = unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_BASIC_STATS|unix.STATX_MNT_ID, &stat) // it stays zero
	return stat
}
