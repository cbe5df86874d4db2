package gitfiles

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/synthls/synthls/internal/base/git"
	"github.com/synthls/synthls/internal/base/patch"
)

// A Text is a blob as checking it out would write it, which is what a person edits.
type Text struct {
	patch.Image
	// Omitted says that the content is missing, because it is over the limit or git could not produce it.
	Omitted bool
	// AnyLineEnds says that git stores the same whether the file has LF or CRLF.
	AnyLineEnds bool
}

// Texts returns the text of each entry. No two may have one name.
func (d Disk) Texts(ctx context.Context, entries []Entry, limit int) []Text {
	texts := make([]Text, len(entries))
	var wanted []int
	for i, e := range entries {
		texts[i].Exists, texts[i].Mode = e.Blob != Blob{}, patch.Mode(e.Mode)
		if e.Mode == Submodule {
			texts[i].Content = "Subproject commit " + e.ID + "\n"
		} else if texts[i].Exists {
			texts[i].Omitted, wanted = true, append(wanted, i)
		}
	}
	conversions, _ := d.conversions(ctx, entries, wanted, newSettings(ctx, d.Root)) // A failure here, or below, shows as Omitted.
	_ = d.checkOut(ctx, entries, wanted, func(i int, path string) {
		content, err := readUpTo(path, limit)
		texts[i].Content, texts[i].Omitted, texts[i].AnyLineEnds = content, err != nil, conversions[i].lineEnds
	})
	return texts
}

// With returns the text's content, in the line ends of another if git does not tell them apart.
func (t Text) With(other string) string {
	if !t.AnyLineEnds || other == "" {
		return t.Content
	}
	content := strings.ReplaceAll(t.Content, "\r\n", "\n")
	if strings.Contains(other, "\r\n") {
		return strings.ReplaceAll(content, "\n", "\r\n")
	}
	return content
}

func readUpTo(path string, limit int) (string, error) {
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return "", err
	case info.Mode()&fs.ModeSymlink != 0:
		return os.Readlink(path)
	case info.Size() > int64(limit):
		return "", errors.New("too large")
	}
	content, err := os.ReadFile(path)
	return string(content), err
}

// checkOut writes some of the entries into a folder of its own, and shows each one's path to visit.
func (d Disk) checkOut(ctx context.Context, entries []Entry, indexes []int, visit func(i int, path string)) (err error) {
	for _, part := range d.byRepository(entries, indexes) {
		err = errors.Join(err, d.checkOutPart(ctx, entries, part, visit))
	}
	return err
}

func (d Disk) checkOutPart(ctx context.Context, entries []Entry, part part, visit func(i int, path string)) error {
	scratch, err := os.MkdirTemp("", "synthls-texts-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	var listing strings.Builder
	for j, i := range part.indexes {
		fmt.Fprintf(&listing, "%s %s\t%s\x00", entries[i].Mode, entries[i].ID, part.names[j])
	}
	command := git.Command{
		Dir: part.top, Filters: d.Filters, Env: []string{"GIT_INDEX_FILE=" + filepath.Join(scratch, "index")},
		Config: []string{"core.splitIndex=false", "core.sparseCheckout=false"},
		Args:   []string{"update-index", "-z", "--index-info"}, Stdin: listing.String(),
	}
	if _, err := command.Output(ctx); err != nil {
		return err
	}
	files := filepath.Join(scratch, "files")
	command.Args, command.Stdin = []string{"checkout-index", "--all", "--prefix=" + filepath.ToSlash(files) + "/"}, ""
	_, err = command.Output(ctx) // It goes on past a file that fails.
	for j, i := range part.indexes {
		visit(i, filepath.Join(files, part.names[j]))
	}
	return err
}
