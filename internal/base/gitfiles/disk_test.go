//go:build unix

package gitfiles

import (
	"os"
	"os/exec"
	"testing"

	"github.com/synthls/synthls/internal/base/pathset"
	"github.com/synthls/synthls/internal/base/tree"
)

func TestTheDiskIsListedAsGitWouldAddIt(t *testing.T) {
	const files = `
		printf '%s\n' '*.bat eol=crlf' '*.id ident' '*.up filter=up' '*.16 working-tree-encoding=UTF-16LE' > .gitattributes
		git config filter.up.clean 'tr a-z A-Z'; mkdir sub; cd sub
		echo 1 | tee same edited gone assumed mode; git add -A; git commit -qm first
		git update-index --assume-unchanged assumed; echo 2 | tee edited assumed "$(printf '"odd\nname')"; rm gone; chmod +x mode
		printf 'a\r\n' | tee a.bat crlf; echo '$Id: 1 $' > a.id; echo a > a.up; printf 'a\0' > a.16; ln -s same link`
	for _, start := range []string{
		"git init -q", "git init -q --object-format=sha256", "git init -q; git config core.autocrlf input", "git init -q; git config core.fileMode false",
	} {
		t.Run(start, func(t *testing.T) {
			t.Parallel()
			top := pathset.Real(t.TempDir())
			sh := func(script string) {
				cmd := exec.Command("sh", "-ec", script)
				cmd.Dir = top
				cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_AUTHOR_NAME=t", "GIT_COMMITTER_NAME=t", "EMAIL=t@example.invalid")
				if output, err := cmd.CombinedOutput(); err != nil {
					t.Fatalf("%v\n%s", err, output)
				}
			}
			sh(start + files)
			listed, err := Disk{tree.Tree{Root: top + "/sub"}, true}.List(t.Context(), "")
			if err != nil {
				t.Fatal(err)
			}
			sh("git update-index --no-assume-unchanged sub/assumed; git add -A")
			added, err := Set{Dir: top + "/sub"}.List(t.Context())
			if differences := Compare(listed, added); err != nil || len(differences) > 0 || len(added) != 11 {
				t.Errorf("%v, %+v, of %d", err, differences, len(added))
			}
		})
	}
}
