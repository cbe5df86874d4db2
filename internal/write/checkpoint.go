package write

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/synthls/synthls/internal/base/git"
	"github.com/synthls/synthls/internal/base/process"
)

const gitTimeout = time.Minute

// autoCheckpoint commits a completed write, if the user asked for that. It cannot fail the write.
func (t *turn) autoCheckpoint(ctx context.Context, source string, result *Result) {
	if inside := result.insideRoot(); t.AutoCheckpoint && len(inside) > 0 {
		var err error
		if command := git.UnderWay(ctx, t.Root); command != "" {
			result.Warnings = append(result.Warnings, "Auto-checkpoint warning: nothing was committed, as "+command+" is under way")
		} else if result.Checkpoint, err = checkpoint(ctx, t.Root, source, inside); err != nil {
			result.Warnings = append(result.Warnings, "Auto-checkpoint warning: "+err.Error())
		}
	}
}

// checkpoint commits the given paths and no others, and returns the commit. Whatever else the user has staged or
// changed stays as it is. There is no commit if git ignores the files, or already has them as they are.
func checkpoint(ctx context.Context, root, source string, paths []string) (string, error) {
	tracked, err := listFiles(ctx, root, paths, "--cached")
	if err != nil {
		return "", err
	}
	untracked, err := listFiles(ctx, root, paths, "--others", "--exclude-standard")
	if err != nil {
		return "", err
	}
	paths = slices.Concat(tracked, untracked)
	if len(paths) == 0 {
		return "", nil
	}
	if status, err := runGit(ctx, root, paths, "status", "--porcelain", "--untracked-files=all"); status == "" {
		return "", err
	}
	// A commit of named paths takes only those that the index knows.
	if len(untracked) > 0 {
		if _, err := runGit(ctx, root, untracked, "add", "--intent-to-add"); err != nil {
			return "", err
		}
	}
	if _, err := runGit(ctx, root, paths, "commit", "--quiet", "--only", "--message", "synthls: "+source); err != nil {
		if len(untracked) > 0 {
			_, _ = runGit(context.WithoutCancel(ctx), root, untracked, "rm", "--quiet", "--cached") // err says more
		}
		return "", err
	}
	commit, err := runGit(ctx, root, nil, "rev-list", "--max-count=1", "--abbrev-commit", "HEAD")
	return strings.TrimSpace(commit), err
}

// listFiles returns those of paths that `git ls-files` lists with the given options.
func listFiles(ctx context.Context, root string, paths []string, options ...string) ([]string, error) {
	output, err := runGit(ctx, root, paths, append([]string{"ls-files", "-z"}, options...)...)
	listed := strings.Split(output, "\x00")
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !slices.Contains(listed, path) }), err
}

func runGit(ctx context.Context, root string, paths []string, args ...string) (string, error) {
	command := slices.Concat([]string{"git"}, args, []string{"--"})
	for _, path := range paths {
		command = append(command, ":(literal)"+path) // --literal-pathspecs would reach the user's hooks too
	}
	result := process.Run(ctx, process.Command{
		Args:        command,
		Dir:         root,
		Timeout:     gitTimeout,
		OutputLimit: 16 << 20,
	})
	switch {
	case result.Err != nil:
		return "", fmt.Errorf("git %s: %w", args[0], result.Err)
	case result.ExitCode != 0:
		return "", fmt.Errorf("git %s exited with status %d: %s", args[0], result.ExitCode, strings.TrimSpace(result.Output))
	}
	return result.Output, nil
}
