//go:build unix

package write

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// hardLinks returns how many names a file has.
func hardLinks(file *os.File) int {
	var stat unix.Stat_t
	_ = unix.Fstat(int(file.Fd()), &stat) // it is open
	return int(stat.Nlink)
}

// copyOwner gives a new file the owner and group of another.
func copyOwner(file *os.File, like fs.FileInfo) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	has, wants := info.Sys().(*syscall.Stat_t), like.Sys().(*syscall.Stat_t)
	if has.Uid == wants.Uid && has.Gid == wants.Gid {
		return nil
	}
	if err := file.Chown(int(wants.Uid), int(wants.Gid)); err != nil {
		return fmt.Errorf("it belongs to user %d and group %d, and you may not keep it so: %w", wants.Uid, wants.Gid, err)
	}
	return nil
}

// accessList is the attribute in which Linux keeps who may use a file, beyond its mode.
const accessList = "system.posix_acl_access"

// ofContent are the attributes that vouch for the old content. The kernel too drops or renews them on a write.
var ofContent = []string{"security.capability", "security.ima", "security.evm"}

// copyAttributes gives a new file the extended attributes of the one that it replaces.
func copyAttributes(file, old *os.File) error {
	from, to := int(old.Fd()), int(file.Fd())
	list, err := readSized(func(buffer []byte) (int, error) { return unix.Flistxattr(from, buffer) })
	if errors.Is(err, errors.ErrUnsupported) {
		return nil
	} else if err != nil {
		return fmt.Errorf("list its extended attributes: %w", err)
	}
	if !bytes.Contains(list, []byte(accessList)) {
		_ = unix.Fremovexattr(to, accessList) // It has one only if its folder hands one down.
	}
	for name := range strings.SplitSeq(string(list), "\x00") {
		if name == "" || slices.Contains(ofContent, name) {
			continue
		}
		value, err := readSized(func(buffer []byte) (int, error) { return unix.Fgetxattr(from, name, buffer) })
		if err == nil {
			err = unix.Fsetxattr(to, name, value, 0)
		}
		// The system gives a new file its own labels, and may let nobody else choose them.
		isLabel := strings.HasPrefix(name, "security.") || strings.HasPrefix(name, "com.apple.")
		refused := errors.Is(err, fs.ErrPermission) || errors.Is(err, errors.ErrUnsupported)
		if err != nil && (!isLabel || !refused) {
			return fmt.Errorf("keep its extended attribute %s: %w", name, err)
		}
	}
	return nil
}

// readSized makes a system call that, given no buffer, says how large a one it needs.
func readSized(call func(buffer []byte) (int, error)) ([]byte, error) {
	size, err := call(nil)
	if err != nil || size == 0 {
		return nil, err
	}
	buffer := make([]byte, size)
	if size, err = call(buffer); err != nil {
		return nil, err
	}
	return buffer[:size], nil
}
