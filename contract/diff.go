package contract

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/synthls/synthls/contract/ledger"
	"github.com/synthls/synthls/internal/base/gitfiles"
	"github.com/synthls/synthls/internal/base/patch"
	"github.com/synthls/synthls/internal/base/tree"
)

// MaxShownBytes is the largest text that a diff shows.
const MaxShownBytes = 8 << 20

// A Diff is what there is to read before settling obligations.
type Diff struct {
	ID     string     `json:"id,omitempty"` // the first of IDs, or the validation that was asked about
	IDs    []string   `json:"ids"`          // the reviews that are shown
	Diff   string     `json:"diff"`
	Files  []FileDiff `json:"files"`
	Notes  []string   `json:"notes,omitempty"`  // on doubts that no diff can show
	Output string     `json:"output,omitempty"` // of a validation's last run
}

// A FileDiff takes one file from its last reviewed text to its present one.
type FileDiff struct {
	patch.Change
	ChangedAt time.Time `json:"changed_at,omitzero"` // when the last change was recorded
	ChangedBy string    `json:"changed_by,omitempty"`
	Base      Base      `json:"base"`
	Commit    string    `json:"commit,omitempty"`
	Note      string    `json:"note,omitempty"` // why the texts are not all that they should be
	Summary   string    `json:"summary"`

	was, digest tree.Digest
}

// Base says where the earlier text of a diff came from.
type Base string

// The sources of an earlier text.
const (
	BaseKept Base = "kept"
	BaseGit  Base = "git"
	BaseNone Base = "none"
)

// Diff compares the disk, and then shows the obligation with an ID, or the pending reviews of the files at or under a
// path. With neither it shows all pending reviews.
func (o *Owner) Diff(ctx context.Context, id, path string) (Diff, error) {
	if _, err := o.compareFully(ctx); err != nil && !errors.Is(err, ErrPersistence) {
		return Diff{}, err
	}
	diff := Diff{IDs: []string{}, Files: []FileDiff{}}
	var files []diffedFile
	var base string
	err := o.view(func(s *state) (err error) {
		if !s.Active {
			return ErrNoContract
		}
		reviews := slices.DeleteFunc(s.open(), func(o obligation) bool { return o.Kind == Validation })
		if id != "" {
			asked, err := o.byID(s, id)
			switch {
			case err != nil:
				return err
			case asked.Kind == Validation:
				diff.ID = id
				diff.Output, err = o.outputOf(asked)
				return err
			case asked.Status != Pending:
				return fmt.Errorf("obligation %s is already %s", id, asked.Status)
			}
			reviews = []obligation{asked}
		}
		base = s.Base
		files, err = o.gather(s.draft(o, nil), &diff, reviews, o.tree.Name(path))
		return err
	})
	if err != nil {
		return Diff{}, err
	}
	o.readCommitted(ctx, files, base)
	for _, diffed := range files {
		diff.Files = append(diff.Files, o.show(diffed))
	}
	diff.Diff = Unified(diff.Files)
	return diff, ctx.Err()
}

// Unified returns the changes of some files as one diff that `git apply` reads.
func Unified(files []FileDiff) string {
	var changes []patch.Change
	for _, file := range files {
		changes = append(changes, file.Change)
	}
	return patch.Unified(changes)
}

func (o *Owner) outputOf(validation obligation) (string, error) {
	output, err := o.keptOutput(validation)
	output = cmp.Or(output, "No output is kept for it.\n")
	return fmt.Sprintf("%s %s %s: %s\n%s", validation.ID, validation.Target, validation.Status, validation.Explanation, output), err
}

func (o *Owner) keptOutput(validation obligation) (string, error) {
	kept, err := o.storage.Text(outputName(validation.Target))
	if !strings.HasPrefix(kept.Of, validation.ID+" ") {
		return "", err
	}
	return kept.Content, err
}

// diffedFile is what the contract has of one file.
type diffedFile struct {
	name string
	file
	kept      ledger.Text
	committed *gitfiles.Text // git's, if the kept text will not do
}

// readCommitted gets from git the earlier texts that the ledger lacks. A file's own base comes before the present one.
func (o *Owner) readCommitted(ctx context.Context, files []diffedFile, present string) {
	repository := o.repository(ctx)
	if repository == nil {
		return
	}
	byBase := map[string][]*diffedFile{}
	for i, s := range files {
		_, whole := imageOf(s.Was)
		if base := cmp.Or(s.Base, present); base != "" && s.Was != "" && !whole && !s.Was.Of(s.kept.Content) && filepath.IsLocal(s.name) {
			byBase[base] = append(byBase[base], &files[i])
		}
	}
	for base, files := range byBase {
		names, entries := make([]string, len(files)), make([]gitfiles.Entry, len(files))
		for i, s := range files {
			names[i] = s.name
		}
		blobs, err := repository.At(base).Lookup(ctx, names)
		if err != nil {
			continue // Each diff says that it has no earlier text.
		}
		for i, name := range names {
			entries[i] = gitfiles.Entry{Name: name, Blob: blobs[name]}
		}
		for i, text := range repository.Texts(ctx, entries, MaxShownBytes) {
			files[i].committed, files[i].Base = &text, base
		}
	}
}

// gather notes the reviews under a folder or file in diff, and returns their files. A shared review is listed only if
// all its files are shown, as settling it settles them all.
func (o *Owner) gather(d *draft, diff *Diff, reviews []obligation, under string) (files []diffedFile, err error) {
	names := map[string]bool{}
	for _, review := range reviews {
		whole := under == WholeWorkspace || len(d.filesOf(review)) > 0
		for _, name := range d.filesOf(review) {
			if under == WholeWorkspace || name == under || strings.HasPrefix(name, under+"/") {
				names[name] = true
			} else {
				whole = false
			}
		}
		if whole {
			diff.ID, diff.IDs = cmp.Or(diff.ID, review.ID), append(diff.IDs, review.ID)
		}
		if whole && review.Protected {
			diff.Notes = append(diff.Notes, fmt.Sprintf("%s %s: %s", review.ID, review.Target, review.Explanation))
		}
	}
	for _, name := range sortedNames(names) {
		diffed := diffedFile{name: name}
		diffed.file, _ = d.file(name)
		diffed.Was = d.lastReviewed(name)
		if diffed.kept, err = o.storage.Text(name); err != nil {
			return nil, err
		}
		files = append(files, diffed)
	}
	return files, nil
}

func (o *Owner) show(s diffedFile) FileDiff {
	shown := FileDiff{Change: patch.Change{Path: s.name}, ChangedAt: s.At, ChangedBy: s.By, Base: BaseKept, was: s.Was, digest: s.Digest}
	against := "against the text last reviewed, or first seen"
	after, readable := o.image(s.name, s.Digest)
	switch {
	case s.Was == "":
		shown.Note = "this is the text last reviewed"
	case !readable:
		shown.Base, shown.Note = BaseNone, "its text is not shown: it is unreadable, is over 8 MiB, or has just changed again"
	default:
		var before patch.Image
		before, shown.Base, shown.Note = s.earlier(after)
		if shown.Base == BaseGit {
			shown.Commit, against = s.Base, fmt.Sprintf("against git's text at %.12s", s.Base)
		}
		shown.SetTexts(before, after)
	}
	parts := []string{s.name + ": " + whatHappened(s.Digest)}
	if !s.At.IsZero() {
		parts[0] += fmt.Sprintf(" %s, recorded at %s", s.By, s.At.Local().Format(time.DateTime))
	}
	if shown.Base != BaseNone && s.Was != "" && !shown.Created {
		parts = append(parts, against)
	}
	if shown.Note != "" {
		parts = append(parts, shown.Note)
	}
	shown.Summary = strings.Join(parts, "; ")
	return shown
}

// SetTexts makes the diff that of two images of its file. It notes a difference that would be easy to overlook.
func (f *FileDiff) SetTexts(before, after patch.Image) {
	withLF := func(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }
	switch {
	case !before.Exists || !after.Exists:
	case before.Content == after.Content && before.Mode != after.Mode:
		f.Note = fmt.Sprintf("only its mode changed, from %s to %s", before.Mode, after.Mode)
	case before.Content != after.Content && withLF(before.Content) == withLF(after.Content):
		f.Note = "only its line ends changed"
		if before.Mode != after.Mode {
			f.Note = "only its mode and its line ends changed"
		}
	}
	if strings.Contains(before.Content, "\x00") || strings.Contains(after.Content, "\x00") {
		if before.Content != after.Content {
			f.Note = fmt.Sprintf("it is binary, so it is not shown; it has %d bytes", len(after.Content))
		}
		before.Content, after.Content = "", ""
	}
	f.Change = patch.Between(f.Path, before, after)
}

// image returns the disk's text of a file, if that is the one with the digest.
func (o *Owner) image(name string, digest tree.Digest) (patch.Image, bool) {
	if image, whole := imageOf(digest); whole {
		return image, true
	}
	text, ok := o.tree.Text(name, digest, MaxShownBytes)
	return imageWith(digest, text), ok
}

// earlier finds the text that a review starts from.
func (s diffedFile) earlier(after patch.Image) (image patch.Image, base Base, note string) {
	if image, whole := imageOf(s.Was); whole {
		return image, BaseKept, ""
	}
	if s.Was.Of(s.kept.Content) {
		return imageWith(s.Was, s.kept.Content), BaseKept, ""
	}
	if text := s.committed; text != nil && !text.Omitted {
		for _, content := range []string{text.Content, text.With("\n"), text.With("\r\n")} {
			if text.Exists && s.Was.Of(content) {
				return imageWith(s.Was, content), BaseGit, ""
			}
		}
		switch image := (patch.Image{Exists: text.Exists, Mode: text.Mode, Content: text.With(after.Content)}); {
		case s.Was == asCommitted:
			return image, BaseGit, ""
		case image.Exists && image.Content != after.Content: // An empty diff would say that nothing had changed.
			return image, BaseGit, "the text last reviewed was not kept, and may have been another"
		}
	}
	return imageWith(s.Digest, ""), BaseNone, "there is no earlier text to compare with, so all of it is shown as new"
}

// imageOf returns the image of what a digest describes whole: no file, or a link.
func imageOf(digest tree.Digest) (image patch.Image, whole bool) {
	if target, isLink := digest.Link(); isLink {
		return patch.Image{Exists: true, Mode: patch.Link, Content: target}, true
	}
	return patch.Image{}, digest == tree.Absent
}

func imageWith(digest tree.Digest, text string) patch.Image {
	if digest.Executable() {
		return patch.Image{Exists: true, Mode: patch.Executable, Content: text}
	}
	return patch.Image{Exists: true, Mode: patch.Plain, Content: text}
}
