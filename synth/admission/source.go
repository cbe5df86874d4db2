package admission

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strings"

	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/schema"
	"github.com/synthls/synthls/synth/capture"
)

// sourceDigest identifies the files that a contract's source paths take in now, as a run's report would.
func (c *Controller) sourceDigest(ctx context.Context, contract Contract) (string, error) {
	files, err := c.survey(ctx, contract.SourcePaths)
	if err != nil {
		return "", fmt.Errorf("the contract's source cannot be read: %w", err)
	}
	return capture.Digest(files), nil
}

// survey leaves out the data directory, or storing a piece of evidence would make it stale.
func (c *Controller) survey(ctx context.Context, entries []string) ([]capture.File, error) {
	root, err := os.OpenRoot(c.workspace)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	paths, err := pathset.Expand(root.FS(), entries)
	if err != nil {
		return nil, err
	}
	data := pathset.Inside(c.workspace, c.dataDir)
	var files []capture.File
	for _, path := range paths {
		if data != "" && strings.HasPrefix(path, data+"/") {
			continue
		}
		hash := sha256.New()
		if err := cmp.Or(context.Cause(ctx), copyFile(hash, root, path, math.MaxInt64)); err != nil {
			return nil, err
		}
		files = append(files, capture.File{Path: path, Digest: hex.EncodeToString(hash.Sum(nil))})
	}
	if len(files) == 0 {
		return nil, errors.New("all of it lies in the data directory")
	}
	return files, nil
}

// readDocument reads enough of a workspace's file for a decoder to refuse one that is too large.
func (c *Controller) readDocument(path string) (string, error) {
	root, err := os.OpenRoot(c.workspace)
	if err != nil {
		return "", err
	}
	defer root.Close()
	var content strings.Builder
	err = copyFile(&content, root, path, schema.MaxBytes+1)
	return content.String(), err
}

func copyFile(to io.Writer, root *os.Root, path string, limit int64) error {
	if info, err := root.Stat(path); err == nil && !info.Mode().IsRegular() { // opening a pipe would wait for ever
		return fmt.Errorf("%s is not a regular file", path)
	}
	file, err := root.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(to, io.LimitReader(file, limit))
	return err
}
