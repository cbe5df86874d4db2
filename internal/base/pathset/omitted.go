package pathset

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/synthls/synthls/internal/base/sorted"
)

// Omitted lists, sorted, what a build or test of the captured Go code would read but the capture leaves out: Go files
// and testdata beside that code, and its go.mod and go.sum. A forgotten test file lets a bug pass. What lies in one of
// the entries of leftOut was not forgotten.
func Omitted(workspace fs.FS, captured []string, leftOut ...string) []string {
	meant := NewSet(leftOut).Covers
	var folders, wanted []string
	for _, file := range captured {
		if isGoSource(file) {
			folders = append(folders, path.Dir(file))
		}
	}
	left := func(file string) bool {
		_, found := slices.BinarySearch(captured, file)
		return !found
	}
	for _, folder := range sorted.Set(folders) {
		wanted = append(wanted, moduleFiles(workspace, folder)...)
		beside, _ := fs.ReadDir(workspace, folder) // a folder that cannot be listed leaves nothing to warn of
		for _, entry := range beside {
			switch file := path.Join(folder, entry.Name()); {
			case meant(file):
			case !entry.IsDir() && isGoSource(file):
				wanted = append(wanted, file)
			case entry.IsDir() && entry.Name() == "testdata":
				data := slices.DeleteFunc(List(workspace, []string{file}, nil).Files, meant)
				if len(data) > 1 && !slices.ContainsFunc(data, func(file string) bool { return !left(file) }) {
					data = []string{file} // one name says it all
				}
				wanted = append(wanted, data...)
			}
		}
	}
	return slices.DeleteFunc(sorted.Set(wanted), func(file string) bool { return !left(file) })
}

// isGoSource reports whether the go command would take a file as part of a package.
func isGoSource(file string) bool {
	name := path.Base(file)
	return path.Ext(name) == ".go" && name[0] != '_' && name[0] != '.' &&
		!slices.Contains(strings.Split(file, "/"), "testdata")
}

// moduleFiles returns the nearest go.mod at or above a folder, and the go.sum beside it.
func moduleFiles(workspace fs.FS, folder string) []string {
	for ; ; folder = path.Dir(folder) {
		var files []string
		for _, name := range []string{"go.mod", "go.sum"} {
			if _, err := fs.Stat(workspace, path.Join(folder, name)); err != nil {
				break
			}
			files = append(files, path.Join(folder, name))
		}
		if files != nil || folder == "." {
			return files
		}
	}
}
