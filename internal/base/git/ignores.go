package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/internal/base/text"
)

// Ignores tells a walk from the top what to pass over. It asks git once for each repository that the walk enters, and
// git does not look inside an ignored folder. Where git is not installed, the .gitignore files are read here.
type Ignores struct {
	ctx     context.Context
	dir     string
	names   map[string]bool
	entered map[string]bool // the folders that have been looked at for a repository of their own
	folders []string
	further []string
	err     error
}

// NewIgnores starts no process yet. The further names count as ignored too.
func NewIgnores(ctx context.Context, dir string, further ...string) *Ignores {
	i := &Ignores{ctx: ctx, dir: dir, further: further, names: map[string]bool{}, entered: map[string]bool{}}
	for _, name := range further {
		i.names[name] = true
	}
	return i
}

// Has reports whether a file or folder, given as a slash path, is ignored although the folder above it is not.
func (i *Ignores) Has(name string) bool {
	i.enter(path.Dir(name))
	return i.names[name]
}

// Folders returns the ignored folders of the repositories seen so far, and those whose files are all ignored.
func (i *Ignores) Folders() []string {
	i.enter(".")
	return i.folders
}

// Generated returns, sorted, what tools have made in the repositories seen so far: the ignored folders but for caches, and
// the ignored files of a folder in which any file would be, as with "dist/*". It leaves out the other ignored files,
// such as .env, which may hold secrets.
func (i *Ignores) Generated() []string {
	i.enter(".")
	var generated, questions []string
	loose, anyFile := map[string][]string{}, "/synthls-any-file"
	for name := range i.names {
		switch info, err := os.Stat(filepath.Join(i.dir, name)); {
		case err != nil || name == "" || slices.Contains(i.further, name) || pathset.HasSegment(name, IsCache):
		case info.IsDir():
			generated = append(generated, name)
		case path.Dir(name) != ".":
			loose[path.Dir(name)] = append(loose[path.Dir(name)], name)
		}
	}
	for folder := range loose {
		questions = append(questions, folder+anyFile)
	}
	ignored, err := Ignored(i.ctx, i.dir, questions)
	if !errors.Is(err, exec.ErrNotFound) {
		i.err = errors.Join(i.err, err)
	}
	for folder, files := range loose {
		if ignored[folder+anyFile] && slices.Contains(i.folders, folder) {
			generated = append(generated, folder)
		} else if ignored[folder+anyFile] {
			generated = append(generated, files...)
		}
	}
	return pathset.Outermost(generated)
}

// IsCache reports whether a name is that of a folder which the very tests that read it rewrite.
func IsCache(name string) bool {
	return slices.Contains([]string{"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"}, name)
}

// Err returns why an answer so far may have been wrong.
func (i *Ignores) Err() error { return i.err }

func (i *Ignores) enter(folder string) {
	if i.entered[folder] {
		return
	}
	i.entered[folder] = true
	dir := filepath.Join(i.dir, folder)
	if folder != "." {
		i.enter(path.Dir(folder))
		if !hasRepository(dir) {
			return
		}
	}
	output, err := ask(i.ctx, Command{Dir: dir, Args: []string{"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"}})
	listed := Split(output)
	if errors.Is(err, exec.ErrNotFound) {
		listed, err = listIgnored(os.DirFS(dir), ".", nil), nil
	}
	i.err = errors.Join(i.err, err)
	slices.Sort(listed)
	for index, name := range listed {
		isFolder := strings.HasSuffix(name, "/")
		if isFolder {
			i.folders = append(i.folders, path.Join(folder, name))
		}
		// A folder that is listed with its contents is not ignored itself: it only holds nothing else.
		if !isFolder || index+1 == len(listed) || !strings.HasPrefix(listed[index+1], name) {
			i.names[path.Join(folder, name)] = true
		}
	}
}

// An ignoreRule is one line of a .gitignore.
type ignoreRule struct {
	folder, glob         string
	negated, foldersOnly bool
}

// listIgnored lists what the .gitignore files ignore, as `git ls-files --directory` would.
func listIgnored(files fs.FS, folder string, rules []ignoreRule) (ignored []string) {
	content, _ := fs.ReadFile(files, path.Join(folder, ".gitignore")) // most folders have none
	rules = slices.Clip(rules)
	for line := range strings.Lines(strings.TrimPrefix(string(content), text.BOM)) {
		line = strings.TrimRight(line, " \r\n")
		if line != "" && line[0] != '#' {
			rules = append(rules, parseIgnoreRule(folder, line))
		}
	}
	entries, _ := fs.ReadDir(files, folder) // whoever walks it reports that
	for _, entry := range entries {
		name, matched := path.Join(folder, entry.Name()), false
		for _, rule := range rules {
			if (entry.IsDir() || !rule.foldersOnly) && doublestar.MatchUnvalidated(rule.glob, strings.TrimPrefix(name, rule.folder+"/")) {
				matched = !rule.negated
			}
		}
		switch {
		case matched && entry.IsDir():
			ignored = append(ignored, name+"/")
		case matched:
			ignored = append(ignored, name)
		case entry.IsDir() && entry.Name() != ".git":
			ignored = append(ignored, listIgnored(files, name, rules)...)
		}
	}
	return ignored
}

func parseIgnoreRule(folder, line string) ignoreRule {
	rule := ignoreRule{folder: folder}
	line, rule.negated = strings.CutPrefix(line, "!")
	line, rule.foldersOnly = strings.CutSuffix(line, "/")
	if !strings.Contains(line, "/") {
		line = "**/" + line
	}
	if strings.HasSuffix(line, "/**") { // to git that is what is in a folder, and not the folder
		line += "/*"
	}
	rule.glob = strings.NewReplacer("{", `\{`, "}", `\}`).Replace(strings.TrimPrefix(line, "/"))
	return rule
}
