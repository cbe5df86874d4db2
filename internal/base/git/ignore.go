package git

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/synthls/synthls/internal/base/patch"
)

// A File is one that git does not ignore. A tracked one may be missing from the disk.
type File struct {
	Name    string // a slash path from the folder that was asked about
	Tracked bool
}

// Files lists what git does not ignore under dir, in no order. Submodules and nested repositories are listed by their
// own rules.
func Files(ctx context.Context, dir string) ([]File, error) {
	output, err := ask(ctx, Command{Dir: dir, Args: []string{"ls-files", "-z", "-t", "--stage", "--others", "--exclude-standard"}})
	if err != nil {
		return nil, err
	}
	files, previous := make([]File, 0, strings.Count(output, "\x00")), ""
	for record := range strings.SplitSeq(output, "\x00") {
		if record == "" {
			break
		}
		// A record is "? NAME", or "TAG MODE OBJECT STAGE\tNAME".
		file := File{Name: record[2:], Tracked: record[0] != '?'}
		if file.Tracked {
			_, file.Name, _ = strings.Cut(record, "\t")
		}
		folder, nested := strings.CutSuffix(file.Name, "/")
		nested = nested || file.Tracked && strings.HasPrefix(record[2:], string(patch.Submodule))
		switch {
		case file.Name == previous: // A conflict has a record for each side.
		case !nested:
			files = append(files, file)
		case folder != "." && hasRepository(filepath.Join(dir, folder)):
			inside, err := Files(ctx, filepath.Join(dir, folder))
			if err != nil {
				return nil, err
			}
			for _, file := range inside {
				files = append(files, File{folder + "/" + file.Name, file.Tracked})
			}
		}
		previous = file.Name
	}
	return files, nil
}

// Ignored returns those of the names that git ignores. They are clean slash paths from dir, of files or folders that
// need not exist; end one with a slash to ask about a folder that is gone. A tracked file is never ignored, nor is a
// folder that holds one.
func Ignored(ctx context.Context, dir string, names []string) (map[string]bool, error) {
	// Each name is judged by the repository that holds it, unless this one ignores that repository whole.
	own, nested, boundaries := map[string]bool{}, map[string][]string{}, map[string]string{}
	for _, name := range names {
		if folder := boundary(dir, path.Dir(strings.TrimSuffix(name, "/")), boundaries); folder == "" {
			own[name] = true
		} else {
			own[folder], nested[folder] = true, append(nested[folder], name[len(folder)+1:])
		}
	}
	matched, err := ignoredHere(ctx, dir, own)
	if err != nil {
		return nil, err
	}
	for folder, names := range nested {
		var inside map[string]bool
		if !matched[folder] {
			if inside, err = Ignored(ctx, filepath.Join(dir, folder), names); err != nil {
				return nil, err
			}
		}
		for _, name := range names {
			matched[folder+"/"+name] = matched[folder] || inside[name]
		}
	}
	ignored := map[string]bool{}
	for _, name := range names {
		if matched[name] {
			ignored[name] = true
		}
	}
	return ignored, nil
}

// boundary returns the outermost of folder and its parents that git does not look past: a repository, or a link.
func boundary(dir, folder string, known map[string]string) string {
	found, ok := known[folder]
	if ok || folder == "." {
		return found
	}
	found = boundary(dir, path.Dir(folder), known)
	if found == "" {
		if _, err := os.Readlink(filepath.Join(dir, folder)); err == nil || hasRepository(filepath.Join(dir, folder)) {
			found = folder
		}
	}
	known[folder] = found
	return found
}

func ignoredHere(ctx context.Context, dir string, names map[string]bool) (map[string]bool, error) {
	ignored := map[string]bool{}
	if len(names) == 0 {
		return ignored, nil
	}
	var questions strings.Builder
	for name := range names {
		questions.WriteString("./" + name + "\x00") // or a leading colon would be pathspec magic
	}
	// With the index, git would read each name as a glob, and match it against every tracked file.
	output, err := ask(ctx, Command{Dir: dir, Args: []string{"check-ignore", "-z", "--stdin", "--no-index"}, Stdin: questions.String()})
	if Exited(err, 1) {
		return ignored, nil
	} else if err != nil {
		return nil, err
	}
	for _, name := range Split(output) {
		ignored[strings.TrimPrefix(name, "./")] = true
	}
	output, err = ask(ctx, Command{Dir: dir, Args: []string{"ls-files", "-z", "--cached", "--ignored", "--exclude-standard"}})
	for _, tracked := range Split(output) {
		for name := tracked; name != "."; name = path.Dir(name) {
			delete(ignored, name)
			delete(ignored, name+"/")
		}
	}
	return ignored, err
}

// ask runs a question about ignored files. A folder that is no repository, or that one ignores whole, is lent an empty
// one, so that its .gitignore files mean what they would after `git init`.
func ask(ctx context.Context, c Command) (string, error) {
	if top, ok := Top(c.Dir); ok && (top == c.Dir || !ignoredWhole(ctx, c.Dir)) {
		if output, err := c.Output(ctx); !Exited(err, 128) || !disowned(ctx, c.Dir) {
			return output, err
		}
	}
	lent, err := os.MkdirTemp("", "synthls-git-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(lent)
	if err := errors.Join(
		os.WriteFile(filepath.Join(lent, "HEAD"), []byte("ref: refs/heads/none\n"), 0o600),
		os.Mkdir(filepath.Join(lent, "objects"), 0o700),
		os.Mkdir(filepath.Join(lent, "refs"), 0o700),
	); err != nil {
		return "", err
	}
	c.Env = []string{"GIT_DIR=" + lent, "GIT_WORK_TREE=" + c.Dir}
	return c.Output(ctx)
}

func ignoredWhole(ctx context.Context, dir string) bool {
	_, err := Run(ctx, dir, "check-ignore", "--quiet", ".")
	return err == nil
}

// disowned reports whether git finds no repository that it will use, though there is a .git.
func disowned(ctx context.Context, dir string) bool {
	_, err := Run(ctx, dir, "rev-parse", "--git-dir")
	return Exited(err, 128)
}
