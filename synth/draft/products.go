package draft

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/synthls/synthls/internal/base/git"
	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/synth/spec/scope"
)

// buildProducts returns the programs and object files that lie untracked in a project which does not ignore them. A
// check would build them anew, and one that changes a captured file is unknown.
func buildProducts(ctx context.Context, root string, changed []string) (products []string, err error) {
	files, err := git.Files(ctx, root)
	for _, file := range files {
		if file.Tracked || slices.Contains(changed, file.Name) || pathset.HasSegment(file.Name, scope.IsToolFolder) {
			continue
		}
		name := filepath.Join(root, file.Name)
		if info, err := os.Lstat(name); err == nil && info.Mode().IsRegular() && isCompiled(name) {
			products = append(products, file.Name)
		}
	}
	slices.Sort(products)
	return products, err
}

// isCompiled knows ELF, Mach-O, archives of objects and Java classes by their first bytes.
func isCompiled(name string) bool {
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	var magic [4]byte
	_, _ = io.ReadFull(file, magic[:]) // a shorter file is none of them
	return slices.Contains([]string{"\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe", "!<ar"}, string(magic[:]))
}
