package admission

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/git"
	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/internal/base/tree"
	"github.com/synthls/synthls/schema"
	"github.com/synthls/synthls/synth/internal/store"
)

// sourceDigest identifies the files that evidence for a contract is about, as they are now: its source, what it lets
// a repair change, and what a repair has changed.
func (c *Controller) sourceDigest(ctx context.Context, from store.Reader, contract Contract) (digest string, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("the contract's source cannot be read: %w", err)
		}
	}()
	root, err := os.OpenRoot(c.workspace)
	if err != nil {
		return "", err
	}
	defer root.Close()
	source, err := pathset.Expand(root.FS(), contract.SourcePaths)
	if err != nil {
		return "", err
	}
	repaired, err := c.repairedPaths(ctx, from, contract)
	if err != nil {
		return "", err
	}
	// The data directory stays out, or storing a piece of evidence would make it stale.
	data := pathset.Inside(c.workspace, c.dataDir)
	isData := func(path string) bool { return data != "" && strings.HasPrefix(path, data+"/") }
	source = slices.DeleteFunc(source, isData)
	if len(source) == 0 {
		return "", errors.New("all of it lies in the data directory")
	}
	// These need not exist yet, and may be so wide as to hold build output.
	ignores := git.NewIgnores(ctx, c.workspace, data)
	mutable := pathset.List(root.FS(), contract.MutationPaths, ignores.Has).Files
	if ignores.Err() != nil {
		return "", ignores.Err()
	}
	names := slices.Concat(source, slices.DeleteFunc(mutable, isData), repaired)
	slices.Sort(names)
	files, err := tree.Tree{Root: c.workspace}.Manifest(ctx, slices.Compact(names))
	if err != nil {
		return "", err
	}
	return files.Digest(), nil
}

// repairedPaths returns what the applied proposals of a contract's pinned spec have changed. A person may apply one
// that goes beyond the signed paths.
func (c *Controller) repairedPaths(ctx context.Context, from store.Reader, contract Contract) ([]string, error) {
	if contract.Profile == nil {
		return nil, nil
	}
	return store.Records[string](ctx, from, `
		SELECT DISTINCT json_quote(path) FROM proposals JOIN changes ON changes.proposal = id
		WHERE status IN ('applied', 'conflicted') AND owner IN ('', ?)
		AND id IN (SELECT proposal FROM events WHERE event ->> 'spec_digest' = ?)`, c.owner, contract.Profile.SpecDigest)
}

// readDocument reads enough of a workspace's file for a decoder to refuse one that is too large.
func (c *Controller) readDocument(path string) (string, error) {
	root, err := os.OpenRoot(c.workspace)
	if err != nil {
		return "", err
	}
	defer root.Close()
	if info, err := root.Stat(path); err == nil && !info.Mode().IsRegular() { // opening a pipe would wait for ever
		return "", fmt.Errorf("%s is not a regular file", path)
	}
	file, err := root.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, schema.MaxBytes+1))
	return string(content), err
}
