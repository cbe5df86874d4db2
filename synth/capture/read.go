package capture

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/synthls/synthls/internal/base/manifest"
	"github.com/synthls/synthls/synth/spec"
)

// heldBytes is how much of a capture stays in memory. Only a comparison, which has no ceiling, can be larger.
const heldBytes = spec.MaxSourceBytes

// OversizedError refuses a request for its size, before a run directory exists.
type OversizedError struct{ error }

// Oversized returns an OversizedError.
func Oversized(format string, args ...any) error { return OversizedError{fmt.Errorf(format, args...)} }

func (c *Capture) readFiles(ctx context.Context, root *os.Root, limits spec.Limits) error {
	paths, buffer := c.All(), make([]byte, 64<<10)
	for _, path := range paths {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if c.RealPath(path) != path {
			continue
		}
		file, err := c.readFile(root, path, limits, buffer)
		if err != nil {
			return err
		}
		c.entries[path] = file
	}
	for _, path := range paths {
		file := c.entries[c.RealPath(path)]
		c.entries[path] = file
		c.Captured = append(c.Captured, File{Path: path, Digest: file.digest, Mode: file.info.Mode().Perm(), Size: int(file.info.Size())})
	}
	return nil
}

func (c *Capture) readFile(root *os.Root, path string, limits spec.Limits, buffer []byte) (*entry, error) {
	file, err := root.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // or opening a pipe would wait for ever
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", path)
	case info.Size() > int64(limits.MaxFileBytes):
		return nil, Oversized("%s has %d bytes, above the max_file_bytes limit of %d; list it in exclude_paths or, if "+
			"checks need it, in dependency_paths", path, info.Size(), limits.MaxFileBytes)
	case info.Size() > int64(limits.MaxSourceBytes-c.Size):
		return nil, Oversized("the captured files pass the max_source_bytes limit of %d at %s; leave some out with "+
			"exclude_paths or dependency_paths, or raise the limit or the resource profile", limits.MaxSourceBytes, path)
	}
	c.Size += int(info.Size())
	held, hash := c.Size <= heldBytes, sha256.New()
	var content strings.Builder
	var readers io.Writer = hash
	if held {
		content.Grow(int(info.Size()))
		readers = io.MultiWriter(hash, &content)
	}
	read, err := io.CopyBuffer(readers, io.LimitReader(file, info.Size()), buffer)
	if err == nil && read < info.Size() {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	return &entry{info: info, digest: hex.EncodeToString(hash.Sum(nil)), content: content.String(), held: held}, nil
}

func (c *Capture) readAgain(path string, file *entry) error {
	content, err := os.ReadFile(filepath.Join(c.root, path))
	if err != nil {
		return err
	}
	if manifest.Sum(content) != file.digest {
		return fmt.Errorf("%s changed during the run; run it again", path)
	}
	file.content, file.held = string(content), true
	return nil
}
