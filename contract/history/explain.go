package history

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/synthls/synthls/contract/ledger"
	"github.com/synthls/synthls/internal/base/gitfiles"
	"github.com/synthls/synthls/internal/base/patch"
	"github.com/synthls/synthls/internal/base/tree"
)

// A Reason says why a text is owed no review. The zero Reason says that it is.
type Reason struct {
	Commit   string // the commit that has it
	Merged   bool   // git's automatic merge has it
	Reviewed bool   // the same change was reviewed before
}

func (r Reason) String() string {
	switch {
	case r.Merged:
		return "git's automatic merge has that text"
	case r.Reviewed:
		return "that change was reviewed before"
	}
	return fmt.Sprintf("commit %.12s has that text", r.Commit)
}

// LastReviews returns the last reviewed text of each of the files that has one.
type LastReviews func(names []string) map[string]ledger.Text

// changesOnDisk returns the way from a tree to each of the files. It goes by the digests as to which are gone.
func (r *Repository) changesOnDisk(ctx context.Context, from string, files map[string]tree.Digest) ([]gitfiles.Change, error) {
	names := slices.Sorted(maps.Keys(files))
	committed, err := r.At(from).Lookup(ctx, names)
	if err != nil {
		return nil, err
	}
	var present []gitfiles.Entry
	var onDisk map[string]gitfiles.Blob
	for _, name := range names {
		if files[name] != tree.Absent {
			present = append(present, gitfiles.Entry{Name: name, Blob: committed[name]})
		} else if onDisk == nil && committed[name] != (gitfiles.Blob{}) {
			if onDisk, err = r.Sparse(ctx); err != nil {
				return nil, err
			}
		}
	}
	blobs, err := r.Blobs(ctx, present)
	if err != nil {
		return nil, err
	}
	changes := make([]gitfiles.Change, len(names))
	for i, name := range names {
		changes[i] = gitfiles.Change{Name: name, Old: committed[name], New: onDisk[name]}
		if files[name] != tree.Absent {
			changes[i].New, blobs = blobs[0], blobs[1:]
		}
	}
	return changes, nil
}

// NoteReviewed records that a person has read the way from a tree to some files, if those still have their digests.
func (r *Repository) NoteReviewed(ctx context.Context, from string, files map[string]tree.Digest) error {
	if r.folder == "" {
		return nil
	}
	changes, err := r.changesOnDisk(ctx, from, files)
	if err != nil {
		return err
	}
	return r.AddReviewed(slices.DeleteFunc(changes, func(c gitfiles.Change) bool {
		return files[c.Name] != tree.Absent && !r.Digest(c.Name).Same(files[c.Name])
	}))
}

// ExplainDisk returns the reasons of those of the files on disk that are owed no review.
func (r *Repository) ExplainDisk(ctx context.Context, base Base, files map[string]tree.Digest, last LastReviews) (map[string]Reason, error) {
	changes, err := r.changesOnDisk(ctx, base.Tree, files)
	if err != nil {
		return nil, err
	}
	read := func(entries []gitfiles.Entry) (texts []gitfiles.Text) {
		for _, e := range entries {
			content, ok := r.Text(e.Name, files[e.Name], ledger.MaxTextBytes)
			texts = append(texts, gitfiles.Text{Image: patch.Image{Content: content}, Omitted: !ok})
		}
		return texts
	}
	return r.explain(ctx, base, changes, last, read, false), nil
}

// ExplainStaged returns the reasons of those of a commit's changes that are owed no review. Part of a reviewed change
// counts as reviewed.
func (r *Repository) ExplainStaged(ctx context.Context, base Base, changes []gitfiles.Change, last LastReviews) map[string]Reason {
	read := func(entries []gitfiles.Entry) []gitfiles.Text { return r.Texts(ctx, entries, ledger.MaxTextBytes) }
	return r.explain(ctx, base, changes, last, read, true)
}

type reader func([]gitfiles.Entry) []gitfiles.Text

// explain asks the cheap questions first, and each only about the changes that are still left.
func (r *Repository) explain(ctx context.Context, base Base, changes []gitfiles.Change, last LastReviews, read reader, parts bool) map[string]Reason {
	reasons, left := map[string]Reason{}, slices.Clone(changes)
	give := func(reason Reason, applies func(gitfiles.Change) bool) {
		left = slices.DeleteFunc(left, func(c gitfiles.Change) bool {
			if applies(c) {
				reasons[c.Name] = reason
			}
			return reasons[c.Name] == reason
		})
	}
	inBase := Reason{Commit: base.Head, Merged: base.Tree != base.Head}
	give(inBase, func(c gitfiles.Change) bool { return c.Old == c.New })

	reviewed := r.Reviewed(left)
	give(Reason{Reviewed: true}, func(c gitfiles.Change) bool { return reviewed[c.Name] })
	if len(left) == 0 {
		return reasons
	}

	for _, undo := range r.resets(ctx, base.Head) {
		uncommitted := r.leftBy(ctx, undo, left)
		give(Reason{Commit: undo.commit}, func(c gitfiles.Change) bool { return uncommitted[c.Name] })
	}
	if squash := r.reviewedSquash(ctx, base.Head); squash != "" {
		if blobs, err := r.At(squash).Lookup(ctx, gitfiles.Names(left)); err == nil {
			give(Reason{Reviewed: true}, func(c gitfiles.Change) bool { return blobs[c.Name] == c.New })
		}
	}

	reviewed = r.likeLastReviews(ctx, left, last(gitfiles.Names(left)), read, parts)
	give(Reason{Reviewed: true}, func(c gitfiles.Change) bool { return reviewed[c.Name] })
	return reasons
}

// likeLastReviews finds the changes that make the edits of their file's last review, though perhaps from another text.
func (r *Repository) likeLastReviews(ctx context.Context, changes []gitfiles.Change, reviews map[string]ledger.Text, read reader, parts bool) map[string]bool {
	byBase := map[string][]gitfiles.Change{}
	for _, c := range changes {
		review := reviews[c.Name]
		keepsMode := c.New.Mode == c.Old.Mode || (c.New.Mode == gitfiles.Executable) == tree.Digest(review.Of).Executable()
		if review.Base != "" && c.New.IsRegular() && keepsMode {
			byBase[review.Base] = append(byBase[review.Base], c)
		}
	}
	alike := map[string]bool{}
	for base, changes := range byBase {
		blobs, err := r.At(base).Lookup(ctx, gitfiles.Names(changes))
		if err != nil {
			continue // git no longer has it
		}
		before, after := gitfiles.Sides(changes)
		starts := slices.Clone(before)
		for i := range starts {
			starts[i].Blob = blobs[starts[i].Name]
		}
		olds, news := r.Texts(ctx, before, ledger.MaxTextBytes), read(after)
		reviewedFrom := olds
		if !slices.Equal(starts, before) {
			reviewedFrom = r.Texts(ctx, starts, ledger.MaxTextBytes)
		}
		for i, c := range changes {
			text := reviews[c.Name].Content
			alike[c.Name] = !olds[i].Omitted && !news[i].Omitted && !reviewedFrom[i].Omitted &&
				repeats(edit{reviewedFrom[i].With(text), text}, edit{olds[i].With(text), news[i].With(text)}, parts)
		}
	}
	return alike
}

type edit struct{ from, to string }

// repeats reports whether an edit is the reviewed one, or what is left of it to commit, or with parts any part of that.
func repeats(reviewed, e edit, parts bool) bool {
	if patch.Within(reviewed.from, e.from, reviewed.to) && (e.to == reviewed.to || parts && patch.Within(e.from, e.to, reviewed.to)) {
		return true
	}
	// Other lines of the file have changed since, as when a stash is popped after a pull.
	known, hunks := patch.Hunks(reviewed.from, reviewed.to), patch.Hunks(e.from, e.to)
	if !parts && len(hunks) != len(known) {
		return false
	}
	for _, hunk := range hunks {
		i := slices.Index(known, hunk)
		if i < 0 {
			return false
		}
		known = known[i+1:]
	}
	return len(hunks) > 0
}
