package run

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/synthls/synthls/synth/spec"
)

// capture is the workspace as a run sees it. It is read once, so that later edits cannot reach a measurement.
type capture struct {
	files   []CapturedFile // sorted by path
	content map[string]string
	size    int
}

func (c *capture) file(path string) (File, error) {
	content, ok := c.content[path]
	if !ok {
		return File{}, fmt.Errorf("%s is not a captured file", path)
	}
	return File{Path: path, Text: content}, nil
}

var surveyLimits = spec.Limits{MaxSourceBytes: spec.MaxSourceBytes, MaxFileBytes: spec.MaxSourceBytes}

// Survey identifies the files that a list of clean files, folders and globs names under root, sorted by path.
func Survey(ctx context.Context, root string, paths []string) ([]CapturedFile, error) {
	folder, err := os.OpenRoot(root)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	listed, err := spec.ExpandPaths(folder.FS(), paths)
	if err != nil {
		return nil, err
	}
	files := make([]CapturedFile, len(listed))
	for index := range listed { // one at a time, so that a tree of any size fits in memory
		one, err := readFiles(ctx, folder, listed[index:index+1], surveyLimits)
		if err != nil {
			return nil, err
		}
		files[index] = one.files[0]
	}
	return files, nil
}

func (t *trial) capture(ctx context.Context) error {
	root, err := os.OpenRoot(t.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	listed, err := t.request.Expand(root.FS())
	if err != nil {
		return err
	}
	if data := t.dataFolder(); data != "" {
		ours := func(path string) bool {
			return strings.HasPrefix(path, data+"/") && !slices.Contains(t.request.MutationPaths, path)
		}
		listed.Source, listed.Oracle = slices.DeleteFunc(listed.Source, ours), slices.DeleteFunc(listed.Oracle, ours)
	}
	if t.source, err = readFiles(ctx, root, listed.All(), t.limits); err != nil {
		return err
	}
	t.report.SourcePaths, t.report.OraclePaths = listed.Source, listed.Oracle
	t.report.Source, t.report.SourceDigest = t.source.files, SourceDigest(t.source.files)
	if omitted := t.request.Omitted(root.FS(), listed); len(omitted) > 0 {
		t.warn("no check sees these files, which are left out beside captured Go code: %s", listSome(omitted))
	}
	for _, path := range t.Unsaved {
		if _, captured := t.source.content[path]; captured {
			t.warn("%s has unsaved changes; the run measures the file on disk", path)
		}
	}
	return t.checkAliases(root)
}

// dataFolder returns the data directory as a path in the workspace, or "" if it lies elsewhere. A glob must not capture
// it: every run changes it, so no proposal could be applied.
func (t *trial) dataFolder() string {
	root, rootErr := filepath.EvalSymlinks(t.Root)
	data, dataErr := filepath.EvalSymlinks(t.DataDir)
	relative, err := filepath.Rel(root, data)
	if errors.Join(rootErr, dataErr, err) != nil || !filepath.IsLocal(relative) {
		return ""
	}
	return filepath.ToSlash(relative)
}

func (t *trial) warn(format string, args ...any) {
	warning := fmt.Sprintf(format, args...)
	t.report.Warnings = append(t.report.Warnings, warning)
	if t.Warn != nil {
		t.Warn(warning)
	}
}

// checkAliases refuses a second name for a file that may change. In the copy each name is a file of its own, so a
// change that reaches both in the workspace is not the change that was measured.
func (t *trial) checkAliases(root *os.Root) error {
	mutable := map[string]fs.FileInfo{}
	for _, path := range t.request.MutationPaths {
		info, err := root.Stat(path)
		if err != nil {
			return err
		}
		mutable[path] = info
	}
	for _, file := range t.source.files {
		info, err := root.Stat(file.Path)
		if err != nil {
			return err
		}
		for path, other := range mutable {
			if path != file.Path && os.SameFile(info, other) {
				return fmt.Errorf("the mutation path %s and the captured %s are one file; capture it under one name",
					path, file.Path)
			}
		}
	}
	return nil
}

func readFiles(ctx context.Context, root *os.Root, paths []string, limits spec.Limits) (*capture, error) {
	source := &capture{content: make(map[string]string, len(paths))}
	for _, path := range paths {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		content, mode, err := readFile(root, path, limits.MaxFileBytes)
		if err != nil {
			return nil, err
		}
		if source.size += len(content); source.size > limits.MaxSourceBytes {
			return nil, oversized("the captured files pass the max_source_bytes limit of %d at %s; capture fewer, or raise "+
				"the limit or the resource profile", limits.MaxSourceBytes, path)
		}
		source.content[path] = content
		source.files = append(source.files, CapturedFile{Path: path, Digest: sum(content), Mode: mode, Size: len(content)})
	}
	return source, nil
}

func readFile(root *os.Root, path string, limit int) (string, fs.FileMode, error) {
	content, mode, err := readInto(nil, root, path, limit)
	return string(content), mode, err
}

// readInto reads a regular file of at most limit bytes, into buffer if that has room.
func readInto(buffer []byte, root *os.Root, path string, limit int) ([]byte, fs.FileMode, error) {
	file, err := root.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // or opening a pipe would wait for ever
	if err != nil {
		return nil, 0, err
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, 0, err
	case !info.Mode().IsRegular():
		return nil, 0, fmt.Errorf("%s is not a regular file", path)
	case info.Size() > int64(limit):
		return nil, 0, oversized("%s has %d bytes, above the max_file_bytes limit of %d", path, info.Size(), limit)
	}
	buffer = slices.Grow(buffer[:0], int(info.Size()))[:info.Size()]
	if _, err := io.ReadFull(file, buffer); err != nil {
		return nil, 0, fmt.Errorf("read %s: %w", path, err)
	}
	return buffer, info.Mode().Perm(), nil
}

// listSome names the first few of what may be thousands.
func listSome(names []string) string {
	const shown = 10
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}
