package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// Top returns the nearest folder with a .git at or above dir, or false if there is none. It starts no process.
func Top(dir string) (string, bool) {
	for ; !hasRepository(dir); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return "", false
		}
	}
	return dir, true
}

func hasRepository(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

// Head returns the commit that is checked out, or "" if there is none.
func Head(ctx context.Context, dir string) string {
	if _, ok := Top(dir); !ok {
		return ""
	}
	commit, _ := Run(ctx, dir, "rev-parse", "--quiet", "--verify", "HEAD^{commit}")
	return strings.TrimSpace(commit)
}
