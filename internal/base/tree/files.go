package tree

import (
	"context"
	"errors"
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/synthls/synthls/internal/base/disk"
	"github.com/synthls/synthls/internal/base/git"
	"github.com/synthls/synthls/internal/base/lazy"
)

// The files that count are those under the root, less .git, the excluded folders and what git ignores.

// gitPatience ends a git that hangs, as it does on an ignore file that is a pipe.
const gitPatience = time.Minute

// Files lists the files that count, in no order. Where git is not installed, it ignores nothing.
func (t Tree) Files(ctx context.Context) ([]git.File, error) {
	ctx, cancel := context.WithTimeout(ctx, gitPatience)
	defer cancel()
	files, err := git.Files(ctx, t.Root)
	if errors.Is(err, exec.ErrNotFound) {
		files, err = t.walk(), nil
	}
	excluded := t.excludedNames()
	return slices.DeleteFunc(files, func(file git.File) bool { return isUnder(file.Name, excluded) }), err
}

// filesOrAll is Files for a caller that cannot fail. Without git's answer, it errs on the side of observing.
func (t Tree) filesOrAll() []git.File {
	files, err := t.Files(context.Background())
	if err != nil {
		return t.walk()
	}
	return files
}

func (t Tree) walk() (files []git.File) {
	// The callback returns no error: what cannot be listed is not observed.
	_ = filepath.WalkDir(t.Root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && path != t.Root && (entry.Name() == ".git" || slices.Contains(t.Exclude, path)):
			return fs.SkipDir
		case !entry.IsDir() && entry.Name() != ".git":
			files = append(files, git.File{Name: t.Name(path)})
		}
		return nil
	})
	return files
}

// Counted returns those of the names whose change matters. Without git's answer, it errs on the side of observing.
func (t Tree) Counted(names []string) []string {
	excluded := t.excludedNames()
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return !filepath.IsLocal(name) || name == "." || strings.Contains("/"+name+"/", "/.git/") || isUnder(name, excluded)
	})
	questions := slices.Clone(names)
	for _, name := range names {
		if t.Stamp(name) == (Stamp{}) { // What is gone may have been a folder.
			questions = append(questions, name+"/")
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), gitPatience)
	defer cancel()
	ignored, _ := git.Ignored(ctx, t.Root, questions)
	return slices.DeleteFunc(names, func(name string) bool { return ignored[name] || ignored[name+"/"] })
}

// Under returns the files that count in those of the names that are folders, in order.
func (t Tree) Under(names ...string) (inside []string) {
	folders := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" || !t.HasFolder(name) })
	if len(folders) == 0 {
		return nil
	}
	for _, file := range t.filesOrAll() {
		if isUnder(file.Name, folders) && t.HasFile(file.Name) {
			inside = append(inside, file.Name)
		}
	}
	slices.Sort(inside)
	return inside
}

// Excludes reports whether a name lies in one of the excluded folders.
func (t Tree) Excludes(name string) bool { return isUnder(name, t.excludedNames()) }

func (t Tree) excludedNames() (names []string) {
	for _, folder := range t.Exclude {
		names = append(names, t.Name(folder))
	}
	return names
}

func isUnder(name string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool {
		rest, ok := strings.CutPrefix(name, folder)
		return ok && (rest == "" || rest[0] == '/')
	})
}

// Aliases finds the names that are only another spelling of a listed file, on a disk that ignores case or accents.
// It returns the listed spelling of each. After `git mv Util.txt util.txt` the old name still opens the file, but git
// no longer lists it, and so it is gone.
func (t Tree) Aliases(names []string, listed []git.File) map[string]string {
	unlisted := make(map[string]bool, len(names))
	for _, name := range names {
		unlisted[name] = true
	}
	for _, file := range listed {
		delete(unlisted, file.Name)
	}
	byFold := map[string][]string{}
	for name := range unlisted {
		if t.HasFile(name) {
			byFold[disk.Fold(name)] = append(byFold[disk.Fold(name)], name)
		}
	}
	if len(byFold) == 0 {
		return nil
	}
	aliases := map[string]string{}
	for _, file := range listed {
		for _, name := range byFold[disk.Fold(file.Name)] {
			if disk.SameName(t.Path(name), t.Path(file.Name)) {
				aliases[name] = file.Name
			}
		}
	}
	return aliases
}

var scratchName = lazy.Regexp(`^(` + strings.Join([]string{
	`\.synthls-.*\.tmp`,      // the writer's temporary files
	`.*~`,                    // backups
	`\..*\.sw[a-px]`, `4913`, // Vim's swap files, and its test of whether a folder is writable
	`\.#.*`, `#.*#`, // Emacs's locks and auto-saves
	`.*\.vsctmp`,           // VS Code
	`.*___jb_(tmp|old)___`, // JetBrains
	`\..*\.kate-swp`,       // Kate
	`\._.*`,                // what macOS keeps of a file's attributes on a foreign disk
}, "|") + `)$`)

// IsScratch reports whether a file is named as those that programs keep beside one that is being edited or written.
func IsScratch(name string) bool { return scratchName().MatchString(filepath.Base(name)) }
