package measure

import (
	_ "embed"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/internal/base/tree"
)

// Without namespaces the copy has another path than the workspace. All that leads to the real one is re-aimed at it: the
// command, its variables, links, and what package managers and build tools have written down.

// moves are the real folders that a copy stands in for.
type moves []move

type move struct{ from, to string }

func (w *Workspace) movesTo(holder string) moves {
	all := moves{{w.top, filepath.Join(holder, w.plan.top)}}
	if root := filepath.Clean(w.Root); filepath.IsAbs(root) && pathset.Real(root) != root { // it was named through a link
		all = append(all, move{root, filepath.Join(holder, w.plan.root)})
	}
	for _, d := range w.plan.dependencies {
		if pathset.Inside(w.top, d.source) == "" {
			all = append(all, move{d.source, filepath.Join(holder, d.name)})
		}
	}
	if runtime.GOOS == "windows" { // CMake writes forward slashes, and VS Code a small drive letter.
		for _, m := range slices.Clone(all) {
			small := strings.ToLower(m.from[:1]) + m.from[1:]
			all = append(all, move{small, m.to}, move{filepath.ToSlash(m.from), filepath.ToSlash(m.to)}, move{filepath.ToSlash(small), filepath.ToSlash(m.to)})
		}
	}
	return all
}

// inText re-aims each path in a text. It leaves alone a longer path that merely contains one, or starts like it.
func (all moves) inText(text string) string {
	for _, m := range all {
		var moved strings.Builder
		done := 0
		for start := 0; ; {
			found := strings.Index(text[start:], m.from)
			if found < 0 {
				break
			}
			at := start + found
			start = at + len(m.from)
			if startsPath(text[:at]) && (start == len(text) || !isNameByte(text[start])) && !strings.HasPrefix(text[at:], m.to) {
				moved.WriteString(text[done:at] + m.to)
				done = start
			}
		}
		if done > 0 {
			text = moved.String() + text[done:]
		}
	}
	return text
}

// startsPath reports whether a path can begin after some text, as it does after a flag such as -I.
func startsPath(before string) bool {
	n := len(before)
	return n == 0 || !isNameByte(before[n-1]) || n > 1 && before[n-2] == '-' && (n == 2 || !isNameByte(before[n-3]))
}

func isNameByte(b byte) bool {
	return b >= utf8.RuneSelf || unicode.IsLetter(rune(b)) || unicode.IsDigit(rune(b)) || strings.IndexByte("._-+~", b) >= 0
}

// isInstallRecord reports whether a package manager wrote a file for the place where it installed. Packages' own files
// are left alone: where the workspace is /app, many of them mean something else by that.
func isInstallRecord(name string) bool {
	folder, base := path.Split(name)
	switch path.Base(folder) {
	case "bin", ".bin", "Scripts":
		return true
	}
	switch path.Ext(base) {
	case ".pth", ".egg-link":
		return true
	}
	return strings.HasPrefix(base, "__editable__") || strings.HasPrefix(base, ".pnpm-workspace-state") ||
		base == "direct_url.json" || base == "pyvenv.cfg" || base == ".modules.yaml"
}

func isPackageFolder(name string) bool { return name == "node_modules" || name == "site-packages" }

// marksBuildFolder reports whether a file shows that CMake, Ninja, Autoconf or Cargo has configured its folder.
func marksBuildFolder(file tree.Node) bool {
	return slices.Contains([]string{"CMakeCache.txt", "build.ninja", "config.status", ".rustc_info.json"}, file.Name)
}

// forPlainCopy returns the overrides for a copy that does not lie at the real path.
func (p *plan) forPlainCopy() map[string]*item {
	// What stands beside the real folder is linked, so that a path such as ../library leads where it did.
	holder := &item{File: plainFolder, children: []string{p.top}}
	overrides, beside := map[string]*item{".": holder}, &dependency{}
	siblings, _ := os.ReadDir(filepath.Dir(p.real)) // a command will say what it lacks
	for _, sibling := range siblings {
		if name := sibling.Name(); name != p.top && name != ".git" && runtime.GOOS != "windows" { // there, few may make links
			holder.children = append(holder.children, name)
			overrides[name] = &item{File: File{Mode: fs.ModeSymlink, Content: filepath.Join(filepath.Dir(p.real), name)}, belongsTo: beside}
		}
	}
	for name, it := range p.items {
		if it.Mode.Type() == fs.ModeSymlink && !filepath.IsAbs(it.Content) && !pathset.Under(p.top, path.Join(path.Dir(name), filepath.ToSlash(it.Content))) {
			overrides[name] = &item{File: File{Mode: fs.ModeSymlink, Content: filepath.Join(p.realPath(path.Dir(name)), it.Content)}, belongsTo: it.belongsTo}
		}
	}
	if p.configured {
		p.renew(overrides)
	}
	return overrides
}

// renew makes the measured files newer than all that was built from them, so that it is built again for the new path.
// They keep their order among themselves.
func (p *plan) renew(overrides map[string]*item) {
	files := slices.DeleteFunc(slices.Clone(p.given), func(name string) bool { return !p.items[name].Mode.IsRegular() })
	slices.SortStableFunc(files, func(a, b string) int { return p.items[b].Modified.Compare(p.items[a].Modified) })
	at := time.Now().Add(-clockLag)
	for index, name := range files {
		if index > 0 && p.items[name].Modified.Before(p.items[files[index-1]].Modified) {
			at = at.Add(-time.Microsecond)
		}
		renewed := *p.items[name]
		renewed.laidAs = at
		overrides[name] = &renewed
	}
}

//go:embed sitecustomize.py
var pythonRedirect []byte

func (w *Workspace) pythonRedirectFolder() string { return filepath.Join(w.shared.private(), "python") }

func (w *Workspace) installPythonRedirect() error {
	if err := os.MkdirAll(w.pythonRedirectFolder(), 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(w.pythonRedirectFolder(), "sitecustomize.py"), pythonRedirect, 0o600)
}

// redirectPython reaches an editable install in an environment that lies outside the workspace, and so is not copied.
func (d *WorkDir) redirectPython(environment []string) []string {
	search := append([]string{d.workspace.pythonRedirectFolder()}, filepath.SplitList(lookup(environment, "PYTHONPATH"))...)
	return append(environment, "PYTHONPATH="+strings.Join(search, string(os.PathListSeparator)),
		"SYNTHLS_REAL="+d.moves[0].from, "SYNTHLS_COPY="+d.moves[0].to)
}

func (all moves) inLink(target string) string {
	if !filepath.IsAbs(target) {
		return target
	}
	return all.inText(target)
}
