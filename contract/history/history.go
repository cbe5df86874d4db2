// Package history answers what a git repository has already settled: which texts are committed or were reviewed before,
// which commands the user has approved, and which files have passed them. All its worktrees share the answers.
package history

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/synthls/synthls/internal/base/git"
	"github.com/synthls/synthls/internal/base/gitfiles"
	"github.com/synthls/synthls/internal/base/moves"
	"github.com/synthls/synthls/internal/base/tree"
)

// A Finder leads from a workspace to its repository, which may come into being at any time. It is safe for concurrent use.
type Finder struct {
	Files   tree.Tree
	Session string
	Folder  string // holds the records of all repositories; if it is empty, none are kept

	mu    sync.Mutex
	top   string // the folder with a .git that was last asked about
	found *git.Checkout
	name  string // under which the records of found are filed
}

// A Repository is the one that holds a workspace. While Filters is false, it starts no program that git's configuration
// names, and so may explain less.
type Repository struct {
	gitfiles.Disk
	git.Checkout
	Records
	name string
}

// Open returns nil if the workspace is in no repository, and an error if it is in one that git will not use.
func (f *Finder) Open(ctx context.Context) (*Repository, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	top, marked := git.Top(f.Files.Root)
	if !marked {
		return nil, nil
	}
	if top != f.top || f.found == nil && top == f.Files.Root {
		found, err := git.Open(ctx, f.Files.Root)
		if err != nil && !errors.Is(err, exec.ErrNotFound) {
			return nil, err
		}
		f.top, f.found = top, found
		if found != nil && f.Folder != "" {
			f.name = Moves(f.Folder).Name(found.Common)
		}
	}
	if f.found == nil {
		return nil, nil
	}
	r := &Repository{Disk: gitfiles.Disk{Tree: f.Files}, Checkout: *f.found}
	if f.Folder != "" {
		key := sha256.Sum256([]byte(strings.Join([]string{f.name, git.Prefix(f.Files.Root), f.Session}, "\x00")))
		r.folder = filepath.Join(f.Folder, fmt.Sprintf("%x", key[:8]))
		r.name = f.name
	}
	return r, nil
}

// Moves returns the index, within the folder of all records, by which workspaces and repositories are followed.
func Moves(folder string) moves.Index { return moves.Index(filepath.Join(folder, "moves")) }

// Start notes that the user has set the repository up.
func (r *Repository) Start() error {
	if r.folder == "" {
		return nil
	}
	return errors.Join(r.write(nil, startedFile), Moves(filepath.Dir(r.folder)).Note(r.Common, r.name))
}

// IsNewWorktree reports whether this is a linked worktree of a repository that has been set up, so that it needs no
// setting up of its own.
func (r *Repository) IsNewWorktree() bool { return r.Own != r.Common && r.Started() }

// At returns the workspace's files in a commit or tree.
func (r *Repository) At(tree string) gitfiles.Set { return gitfiles.Set{Dir: r.Root, Tree: tree} }

// A Base is the text that is owed no review, because git already has it.
type Base struct {
	// Head is the commit that is checked out, or the empty tree before the first commit.
	Head string
	// Tree is Head, except during a merge, a cherry-pick, a revert or a rebase. It is then git's automatic merge.
	Tree string
	// Unmerged says that the automatic merge could not be worked out, so that Tree is Head all the same.
	Unmerged bool
}

// Base returns the present one.
func (r *Repository) Base(ctx context.Context) (Base, error) {
	head, err := r.git(ctx, "rev-parse", "--quiet", "--verify", "HEAD^{commit}")
	if git.Exited(err, 1) {
		head, err = r.EmptyTree(ctx)
	}
	base := Base{Head: head, Tree: head}
	if incoming := r.incoming(); err == nil && len(incoming) > 0 {
		if merged, err := r.merge(ctx, head, incoming); err == nil {
			base.Tree = merged
		} else {
			base.Unmerged = true
		}
	}
	return base, err
}

// EmptyTree returns the ID of the tree with no files.
func (r *Repository) EmptyTree(ctx context.Context) (string, error) {
	return r.git(ctx, "hash-object", "-t", "tree", "--stdin")
}

// A side is the change from one commit to another that is being merged. Without from, that is their common ancestor.
type side struct{ from, to string }

// incoming returns what an unfinished command is merging. Only such a command leaves a message for the next commit.
func (r *Repository) incoming() (sides []side) {
	read := func(name string) []string {
		content, _ := os.ReadFile(filepath.Join(r.Own, name))
		return strings.Fields(string(content))
	}
	has := func(name string) bool {
		_, err := os.Lstat(filepath.Join(r.Own, name))
		return err == nil
	}
	switch {
	case has("MERGE_HEAD"):
		for _, commit := range read("MERGE_HEAD") {
			sides = append(sides, side{to: commit})
		}
		return sides
	case !has("MERGE_MSG"):
		return nil
	case has("REVERT_HEAD"):
		return []side{{"REVERT_HEAD", "REVERT_HEAD^"}}
	case has("CHERRY_PICK_HEAD"):
		return []side{{"CHERRY_PICK_HEAD^", "CHERRY_PICK_HEAD"}}
	case has("REBASE_HEAD") && has("rebase-merge"):
		return []side{{"REBASE_HEAD^", "REBASE_HEAD"}}
	}
	return nil
}

var errNoPrograms = errors.New("merging may start a merge driver")

// merge returns the tree of git's automatic merge. Its conflict markers name commits by ID, as those on disk do not, so
// a file that is staged with its markers differs from it.
func (r *Repository) merge(ctx context.Context, ours string, sides []side) (merged string, err error) {
	if !r.Filters {
		return "", errNoPrograms
	}
	commit := func(tree string, parents ...string) (id string) {
		args := []string{"commit-tree", "-m", "merge", tree + "^{tree}"}
		for _, parent := range parents {
			args = append(args, "-p", parent)
		}
		if err == nil {
			id, err = r.git(ctx, args...)
		}
		return id
	}
	for _, s := range sides {
		theirs := s.to
		if s.from != "" { // Before 2.40, git takes no merge base but the common ancestor.
			ours, theirs = commit(ours, s.from), commit(s.to, s.from)
		}
		if err != nil {
			return "", err
		}
		output, failure := r.git(ctx, "merge-tree", "--write-tree", "--no-messages", "--allow-unrelated-histories", ours, theirs)
		merged, _, _ = strings.Cut(output, "\n")
		if failure != nil && (!git.Exited(failure, 1) || merged == "") { // 1 is for conflicts
			return "", failure
		}
		if len(sides) > 1 {
			ours = commit(merged, ours, theirs)
		}
	}
	return merged, err
}

// fixedAuthor makes a commit's ID depend only on its tree and parents.
var fixedAuthor = []string{
	"GIT_AUTHOR_NAME=synthls", "GIT_AUTHOR_EMAIL=", "GIT_AUTHOR_DATE=@1000000000 +0000",
	"GIT_COMMITTER_NAME=synthls", "GIT_COMMITTER_EMAIL=", "GIT_COMMITTER_DATE=@1000000000 +0000",
}

func (r *Repository) git(ctx context.Context, args ...string) (string, error) {
	output, err := git.Command{Dir: r.Top, Args: args, Env: fixedAuthor, Filters: r.Filters}.Output(ctx)
	return strings.TrimSpace(output), err
}

// MergedByGit reports whether this process runs in the hook of a merge that git has made without help, and is about to
// commit. git has not yet written MERGE_HEAD then, but names the merged commits in the environment.
func (r *Repository) MergedByGit(ctx context.Context) bool {
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if commit, named := strings.CutPrefix(name, "GITHEAD_"); named && len(r.incoming()) == 0 {
			// A later hook of the same merge has the variable too.
			if _, err := r.git(ctx, "merge-base", "--is-ancestor", "--", commit, "HEAD"); git.Exited(err, 1) {
				return true
			}
		}
	}
	return false
}

// A reset is one that took a commit off the present branch.
type reset struct {
	commit string
	ended  time.Time // no later than this
}

// resets returns the last few since the branch was checked out. The commits of a branch that was merely visited are no part
// of this one's history, so their text is as new here as any other.
func (r *Repository) resets(ctx context.Context, head string) (resets []reset) {
	lately, _ := r.git(ctx, "log", "--walk-reflogs", "--no-show-signature", "--max-count=12", "--date=unix", "--format=%H %gd %gs", "HEAD", "--")
	var ended time.Time
	for move := range strings.Lines(lately) { // The newest comes first, so each line names the commit that the one before left.
		var commit, how string
		var second int64
		_, _ = fmt.Sscanf(move, "%s HEAD@{%d} %s", &commit, &second, &how) // A move may have no reason.
		if !ended.IsZero() && commit != head {
			if _, err := r.git(ctx, "merge-base", "--is-ancestor", head, commit); err == nil {
				resets = append(resets, reset{commit, r.whenLeft(commit, ended)})
			}
		}
		ended = time.Time{}
		switch how {
		case "checkout:":
			return resets
		case "reset:":
			ended = time.Unix(second+1, 0)
		}
	}
	return resets
}

// whenLeft improves on the log's whole seconds, by the file in which git has noted the commit that the last reset left.
func (r *Repository) whenLeft(commit string, logged time.Time) time.Time {
	note := filepath.Join(r.Own, "ORIG_HEAD")
	content, _ := os.ReadFile(note)
	if info, err := os.Stat(note); err == nil && strings.TrimSpace(string(content)) == commit {
		return info.ModTime()
	}
	return logged
}

// leftBy returns the names of those changes that a reset has uncommitted and left in the working files. git does not log
// whether a reset was hard. But after one that was, the text can be there only because someone has written it anew.
func (r *Repository) leftBy(ctx context.Context, undo reset, changes []gitfiles.Change) map[string]bool {
	committed, err := r.At(undo.commit).Lookup(ctx, gitfiles.Names(changes))
	if err != nil {
		return nil
	}
	_, texts := gitfiles.Sides(changes)
	texts = slices.DeleteFunc(texts, func(e gitfiles.Entry) bool {
		name := e.Name
		for _, err := os.Lstat(r.Path(name)); err != nil && name != "."; _, err = os.Lstat(r.Path(name)) {
			name = path.Dir(name) // A deletion shows in the time of its folder.
		}
		return committed[e.Name] != e.Blob || !r.RestedSince(name, undo.ended)
	})
	onDisk, _ := r.Blobs(ctx, texts) // Without an answer, nothing is excused.
	left := map[string]bool{}
	for i, blob := range onDisk {
		left[texts[i].Name] = blob == texts[i].Blob
	}
	return left
}

// reviewedSquash returns the tree that `git merge --squash` has made, if a person has read every change of the commits
// that went into it, and otherwise "". A squash makes their text the user's own, and leaves no trace of them in the history.
func (r *Repository) reviewedSquash(ctx context.Context, head string) string {
	message, _ := os.ReadFile(filepath.Join(r.Own, "SQUASH_MSG"))
	words := strings.Fields(string(message)) // It begins "Squashed commit of the following: commit ID".
	if len(words) < 7 || words[5] != "commit" || strings.HasPrefix(words[6], "-") {
		return ""
	}
	commits, err := r.git(ctx, "rev-list", "--parents", words[6], "^"+head, "--")
	if err != nil {
		return ""
	}
	for line := range strings.Lines(commits) {
		if ids := strings.Fields(line); len(ids) < 2 || !r.wasReviewed(ctx, ids[0], ids[1:]) {
			return ""
		}
	}
	merged, _ := r.merge(ctx, head, []side{{to: words[6]}})
	return merged
}

// wasReviewed reports whether a person has read all in which a commit differs from the automatic merge of its parents.
func (r *Repository) wasReviewed(ctx context.Context, commit string, parents []string) bool {
	from := parents[0]
	for _, parent := range parents[1:] {
		var err error
		if from, err = r.merge(ctx, from, []side{{to: parent}}); err != nil {
			return false
		}
	}
	changes, err := r.At(commit).Since(ctx, from)
	return err == nil && len(r.Reviewed(changes)) == len(changes)
}
