package branch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/synthls/synthls/internal/base/git"
	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/internal/base/text"
)

// result is the workspace with a source merged in.
type result struct {
	tree      string
	conflicts []string // by path from the repository's top
}

var (
	errPlainCopy   = errors.New("it shares no history with the workspace")
	errNoMergeBase = unusable("it has no history in common with the workspace, so there is no merge base")
)

func (m *merger) mergeRef(ctx context.Context, ref string) (result, error) {
	if m.head == "" {
		return result{}, fmt.Errorf("%q cannot be a ref here: the workspace is in no git repository that has a commit", ref)
	}
	commit, err := git.Run(ctx, m.top, "rev-parse", "--quiet", "--verify", "--end-of-options", ref+"^{commit}")
	if err != nil {
		return result{}, m.unknownRef(ctx, ref)
	}
	return m.mergeCommit(ctx, strings.TrimSpace(commit))
}

func (m *merger) unknownRef(ctx context.Context, ref string) error {
	branches, _ := git.Unmerged(ctx, m.top) // they only feed a suggestion
	var names []string
	likely := ""
	for _, branch := range branches {
		names = append(names, branch.Name)
		if strings.HasSuffix(branch.Name, "/"+ref) {
			likely = branch.Name
		}
	}
	likely = cmp.Or(likely, text.Suggest(ref, names))
	if likely != "" {
		return fmt.Errorf("unknown ref %q; did you mean %q?", ref, likely)
	}
	return fmt.Errorf("unknown ref %q: it names no commit of this repository", ref)
}

func (m *merger) mergeCommit(ctx context.Context, commit string) (result, error) {
	s := m.in(m.top)
	output, err := s.run(ctx, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", m.workspace, commit)
	switch records := git.Split(output); {
	case err == nil:
		return result{tree: records[0]}, nil
	case git.Exited(err, 1) && len(records) > 1:
		return result{records[0], records[1:]}, nil
	case git.Exited(err, 1) && len(records) == 1: // such as a folder that was renamed in two ways
		return result{records[0], []string{m.prefix + "."}}, nil
	case git.Exited(err, 129):
		return result{}, errors.New("merging needs git 2.38 or later")
	}
	if _, baseErr := s.run(ctx, "merge-base", m.workspace, commit); !git.Exited(baseErr, 1) {
		return result{}, unusable("it cannot be merged: %w", err)
	}
	if shallow, _ := s.object(ctx, "rev-parse", "--is-shallow-repository"); shallow == "true" {
		return result{}, unusable("it has no merge base in this shallow clone; get the history with `git fetch --unshallow`")
	}
	return result{}, errNoMergeBase
}

// workerTop returns the top of a worker's own repository, or errPlainCopy.
func (r *Reader) workerTop(ctx context.Context, dir string) (string, error) {
	absolute, err := filepath.Abs(dir)
	if err == nil {
		_, err = os.ReadDir(absolute)
	}
	if err != nil {
		return "", fmt.Errorf("the worker directory cannot be read: %w", err)
	}
	dir = pathset.Real(absolute)
	// Taken for a plain copy, a worktree that git cannot open would undo all newer work.
	theirs, err := git.Open(ctx, dir)
	if err != nil || theirs == nil {
		return "", cmp.Or(err, errPlainCopy)
	}
	ours, err := git.Open(ctx, r.Root)
	if err != nil || ours == nil || theirs.Top == ours.Top || theirs.Top != dir && git.Prefix(dir) != git.Prefix(r.Root) ||
		git.Head(ctx, theirs.Top) == "" || git.Head(ctx, ours.Top) == "" {
		return "", cmp.Or(err, errPlainCopy)
	}
	return theirs.Top, nil
}

func (m *merger) mergeWorker(ctx context.Context, top string) (result, error) {
	index, err := m.borrow(ctx, top)
	if err != nil {
		return result{}, err
	}
	commit, err := m.snapshot(ctx, top, index, git.Head(ctx, top))
	if err != nil {
		return result{}, err
	}
	merged, err := m.mergeCommit(ctx, commit)
	if errors.Is(err, errNoMergeBase) {
		err = errPlainCopy
	}
	return merged, err
}
