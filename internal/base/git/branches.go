package git

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Branch is one that could be merged.
type Branch struct {
	Name    string `json:"name"`
	Subject string `json:"subject"` // of its last commit
	Date    string `json:"date"`    // RFC 3339
	Remote  bool   `json:"remote"`
}

// Unmerged returns the branches that have commits which HEAD lacks: the local ones first, and the newest first.
func Unmerged(ctx context.Context, dir string) ([]Branch, error) {
	output, err := Run(ctx, dir, "for-each-ref", "--no-merged=HEAD", "--sort=-committerdate",
		"--format=%(symref)%00%(refname)%00%(refname:short)%00%(committerdate:iso-strict)%00%(subject)", "refs/heads", "refs/remotes")
	var local, remote []Branch
	for line := range strings.Lines(output) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\x00")
		if len(fields) < 5 || fields[0] != "" {
			continue
		}
		branch := Branch{Name: fields[2], Date: fields[3], Subject: fields[4], Remote: strings.HasPrefix(fields[1], "refs/remotes/")}
		if branch.Remote {
			remote = append(remote, branch)
		} else {
			local = append(local, branch)
		}
	}
	return append([]Branch{}, slices.Concat(local, remote)...), err
}

// MatchRefs returns the short names of the refs that a pattern matches, but for the branch that is checked out. As for
// `git branch --list`, a star also matches a slash. Only if no local branch matches does it look among the other refs, and
// then among the remote branches without the remote's name.
func MatchRefs(ctx context.Context, dir, pattern string) ([]string, error) {
	output, err := Run(ctx, dir, "for-each-ref", "--sort=version:refname", "--format=%(HEAD)%(symref)%00%(refname)%00%(refname:short)")
	matches := func(name string) bool {
		matched, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00")) // a bad pattern matches nothing
		return matched
	}
	var found [3][]string
	for line := range strings.Lines(output) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\x00")
		if len(fields) < 3 || fields[0] != " " || fields[1] == "refs/stash" {
			continue
		}
		full, short := fields[1], fields[2]
		_, onRemote, _ := strings.Cut(short, "/")
		switch local, isLocal := strings.CutPrefix(full, "refs/heads/"); {
		case isLocal && matches(local):
			found[0] = append(found[0], short)
		case matches(short) || matches(full):
			found[1] = append(found[1], short)
		case strings.HasPrefix(full, "refs/remotes/") && matches(onRemote):
			found[2] = append(found[2], short)
		}
	}
	for _, names := range found {
		if len(names) > 0 {
			return names, nil
		}
	}
	return nil, err
}

// Keeper is Top, but for a repository that ignores dir whole, and so has nothing of it.
func Keeper(ctx context.Context, dir string) (string, bool) {
	top, found := Top(dir)
	return top, found && (top == dir || !ignoredWhole(ctx, dir))
}

// Prefix returns what git puts before the names of dir's files: "" at a repository's top or outside one, and
// otherwise a slash path that ends in a slash. The path dir has no links.
func Prefix(dir string) string {
	top, found := Top(dir)
	relative, err := filepath.Rel(top, dir)
	if !found || err != nil || relative == "." {
		return ""
	}
	return filepath.ToSlash(relative) + "/"
}
