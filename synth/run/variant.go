package run

import (
	"context"
	"io/fs"
	"iter"
	"time"

	"github.com/synthls/synthls/internal/base/patch"
	"github.com/synthls/synthls/synth/capture"
)

// imageMaker returns what a path holds in some state.
type imageMaker func(ctx context.Context, path string) (patch.Image, error)

func textImage(content string) patch.Image { return patch.Image{Exists: true, Content: content} }

func fixedImage(image patch.Image) imageMaker {
	return func(context.Context, string) (patch.Image, error) { return image, nil }
}

// variant is the files that one check is run on: the capture, with some paths replaced.
type variant struct {
	*capture.Capture
	replaced map[string]imageMaker
}

// variantFile is one file of a variant, or the absence of one that the capture has.
type variantFile struct {
	path     string
	content  string
	mode     fs.FileMode
	modified time.Time
	deleted  bool
}

// regularFiles yields all but the links. Captured files keep their times, and replaced ones are newest, as they would
// be after an apply: make and its like go by that.
func (v variant) regularFiles(ctx context.Context) iter.Seq2[variantFile, error] {
	return func(yield func(variantFile, error) bool) {
		for _, file := range v.Captured {
			if v.RealPath(file.Path) == file.Path && v.replaced[file.Path] == nil && !v.InDependency(file.Path) && !yield(variantFile{
				path: file.Path, content: v.Image(file.Path).Content, mode: file.Mode, modified: v.Info(file.Path).ModTime(),
			}, nil) {
				return
			}
		}
		// The clock of a file system lags a little, and what the check writes must not seem older than its input.
		now := time.Now().Add(-clockLag)
		for _, file := range v.Captured {
			if at := v.Info(file.Path).ModTime(); !now.After(at) {
				now = at.Add(time.Microsecond)
			}
		}
		for path, maker := range v.replaced {
			mode := fs.FileMode(0o644)
			if v.Has(path) {
				mode = v.Info(path).Mode().Perm()
			}
			image, err := maker(ctx, path)
			if !yield(variantFile{path, image.Content, image.Mode.Applied(mode), now, !image.Exists}, err) {
				return
			}
		}
	}
}

const clockLag = 20 * time.Millisecond
