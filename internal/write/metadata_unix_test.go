//go:build unix

package write

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

func TestAWriteKeepsExtendedAttributes(t *testing.T) {
	f := newFixture(t, false)
	want := map[string]string{"user.origin": "a\x00b", "user.empty": ""}
	for name, value := range want {
		if err := unix.Setxattr(f.path("a.txt"), name, []byte(value), 0); err != nil {
			t.Skip("this disk has no extended attributes: ", err)
		}
	}
	f.ok(os.Chmod(f.path("a.txt"), 0o444))
	_, err := f.Write(t.Context(), request())
	f.ok(err)
	f.equal("files", f.files(), newFiles)
	f.equal("mode", f.mode("a.txt"), os.FileMode(0o444))
	for name, value := range want {
		got, err := readSized(func(buffer []byte) (int, error) { return unix.Getxattr(f.path("a.txt"), name, buffer) })
		f.ok(err)
		f.equal(name, string(got), value)
	}
}
