package config

import (
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/synthls/synthls/internal/base/lazy"
	"github.com/synthls/synthls/internal/base/shell"
	"github.com/synthls/synthls/internal/base/text"
	"github.com/synthls/synthls/internal/workspace"
)

// Detect proposes a surface for each language among a workspace's files, given by sorted slash paths. It runs nothing.
func Detect(root string, names []string) (surfaces []Surface) {
	p := project{root, slices.DeleteFunc(slices.Clone(names), foreign().MatchString)}
	for _, surface := range []Surface{p.golang(), p.rust(), p.node(), p.python(), p.java(), p.c(), p.shell()} {
		if len(surface.Commands) > 0 {
			surfaces = append(surfaces, surface)
		}
	}
	return surfaces
}

// foreign matches what is not the project's own code.
var foreign = lazy.Regexp(`(^|/)(\.[^/]+|node_modules|vendor|third_party|testdata|fixtures|venv)/`)

type project struct {
	root  string
	names []string
}

func (p project) has(pattern string) bool {
	return slices.ContainsFunc(p.names, func(name string) bool {
		matched, _ := path.Match(pattern, path.Base(name))
		return matched
	})
}

// text returns nothing for a file that cannot be read.
func (p project) text(name string) string {
	content, _ := workspace.ReadFile(filepath.Join(p.root, name))
	return content
}

// foldersWith returns the folders that hold a manifest.
func (p project) foldersWith(manifest string) (folders []string) {
	for _, name := range p.names {
		if path.Base(name) == manifest {
			folders = append(folders, path.Dir(name))
		}
	}
	return folders
}

// outermost leaves out the folders that lie in another, whose tool takes care of them.
func outermost(folders []string) []string {
	return slices.DeleteFunc(slices.Clone(folders), func(inner string) bool {
		return slices.ContainsFunc(folders, func(outer string) bool {
			return outer != inner && (outer == "." || strings.HasPrefix(inner, outer+"/"))
		})
	})
}

// in returns a command, with the flag that leads its program to a folder other than the root.
func in(folder, program, flag string, args ...string) []string {
	if folder == "." {
		return append([]string{program}, args...)
	}
	return append([]string{program, flag, "./" + folder}, args...)
}

// forEach returns a command that gives all the files of a pattern to another.
func forEach(pattern string, command ...string) []string {
	find := []string{"find", ".", "(", "-name", ".?*", "-o", "-name", "node_modules", "-o", "-name", "venv", ")", "-prune", "-o"}
	return slices.Concat(find, []string{"-type", "f", "-name", pattern, "-exec"}, command, []string{"{}", "+"})
}

func (p project) golang() Surface {
	surface := Surface{ID: "go", Paths: []string{"**/*.go", "**/go.mod", "**/go.sum", "**/testdata"}}
	for _, folder := range p.foldersWith("go.mod") {
		surface.Commands = append(surface.Commands, in(folder, "go", "-C", "vet", "./..."), in(folder, "go", "-C", "test", "./..."))
	}
	return surface
}

func (p project) rust() Surface {
	surface := Surface{ID: "rust", Paths: []string{"**/*.rs", "**/Cargo.toml", "**/Cargo.lock"}}
	for _, folder := range outermost(p.foldersWith("Cargo.toml")) {
		command := []string{"cargo", "test", "--workspace"}
		if folder != "." {
			command = append(command, "--manifest-path", "./"+folder+"/Cargo.toml")
		}
		surface.Commands = append(surface.Commands, command)
	}
	return surface
}

func (p project) node() Surface {
	surface := Surface{ID: "node", Paths: []string{"**/*.{js,cjs,mjs,jsx,ts,cts,mts,tsx,vue,svelte}", "**/package.json", "**/tsconfig*.json"}}
	tested := slices.DeleteFunc(p.foldersWith("package.json"), func(folder string) bool {
		var manifest struct{ Scripts struct{ Test string } }
		err := json.Unmarshal([]byte(strings.TrimPrefix(p.text(folder+"/package.json"), text.BOM)), &manifest)
		return err != nil || manifest.Scripts.Test == "" || strings.Contains(manifest.Scripts.Test, "no test specified")
	})
	for _, folder := range outermost(tested) {
		program, flag := "npm", "--prefix"
		if p.has("pnpm-lock.yaml") {
			program, flag = "pnpm", "--dir"
		} else if p.has("yarn.lock") {
			program, flag = "yarn", "--cwd"
		}
		surface.Commands = append(surface.Commands, in(folder, program, flag, "test"))
	}
	if len(tested) == 0 && p.has("package.json") && p.has("*.js") {
		surface.Paths = []string{"**/*.js"}
		surface.Commands = [][]string{forEach("*.js", "sh", "-c", `for f; do node --check "$f" || exit; done`, "sh")}
	}
	return surface
}

// python's commands leave no cache behind, which would be a change to review.
func (p project) python() Surface {
	surface := Surface{ID: "python", Paths: []string{"**/*.py", "**/pyproject.toml", "**/setup.cfg", "**/requirements*.txt"}}
	program := "python3"
	for _, environment := range []string{"venv", ".venv"} {
		if p.text(environment+"/pyvenv.cfg") != "" {
			program = environment + "/bin/python"
		}
	}
	switch {
	case p.has("test_*.py") || p.has("*_test.py"):
		surface.Commands = [][]string{{program, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider"}}
		if start, ok := p.unittestFolder(); ok {
			surface.Commands = [][]string{{program, "-B", "-m", "unittest", "discover", "-s", start}}
		}
	case p.has("*.py"):
		surface.Commands = [][]string{forEach("*.py", program, "-c", `import ast, sys; [ast.parse(open(f, "rb").read(), f) for f in sys.argv[1:]]`)}
	}
	return surface
}

// unittestFolder returns the folder of the tests, if they are all in one and need nothing but the standard library.
func (p project) unittestFolder() (folder string, ok bool) {
	for _, name := range p.names {
		if base := path.Base(name); strings.HasSuffix(base, "_test.py") || base == "conftest.py" {
			return "", false
		} else if !strings.HasPrefix(base, "test_") || path.Ext(base) != ".py" {
			continue
		}
		if source := p.text(name); !strings.Contains(source, "TestCase") || strings.Contains(source, "pytest") || ok && folder != path.Dir(name) {
			return "", false
		}
		folder, ok = path.Dir(name), true
	}
	return folder, ok
}

func (p project) java() Surface {
	surface := Surface{ID: "jvm", Paths: []string{"**/*.{java,kt,kts,gradle}", "**/pom.xml"}}
	switch at := func(name string) bool { return slices.Contains(p.names, name) }; {
	case at("gradlew"):
		surface.Commands = [][]string{{"./gradlew", "test"}}
	case at("pom.xml"):
		surface.Commands = [][]string{{"mvn", "-q", "test"}}
	case at("build.gradle") || at("build.gradle.kts"):
		surface.Commands = [][]string{{"gradle", "test"}}
	}
	return surface
}

var testTarget = lazy.Regexp(`(?m)^(test|check) *:`)

// buildApart configures and builds in a new folder, and runs its arguments there. One that was kept would be a change to
// review, and would remember where the sources were, which is wrong for a private copy of them.
const buildApart = `build=$(mktemp -d) && trap 'rm -rf "$build"' EXIT && cmake -S . -B "$build" && ` +
	`cmake --build "$build" --parallel "$(getconf _NPROCESSORS_ONLN)" && cd "$build" && "$@"`

var enablesTests = lazy.Regexp(`(?im)^[^#\n]*(enable_testing *\(|include *\( *CTest)`)

// cmake comes before make, since a makefile beside CMakeLists.txt often builds only a demo, or is CMake's own output.
func (p project) cmake() Surface {
	surface := Surface{ID: "cmake", Paths: []string{"**/*.{c,h,cc,cpp,cxx,hh,hpp,cmake,in}", "**/CMakeLists.txt"}}
	command := []string{"sh", "-c", buildApart}
	if slices.ContainsFunc(p.foldersWith("CMakeLists.txt"), func(folder string) bool { return enablesTests().MatchString(p.text(folder + "/CMakeLists.txt")) }) {
		command = append(command, "sh", "ctest", "--output-on-failure")
	}
	surface.Commands = [][]string{command}
	return surface
}

func (p project) c() Surface {
	if slices.Contains(p.names, "CMakeLists.txt") {
		return p.cmake()
	}
	surface := Surface{ID: "make", Paths: []string{"**/*.{c,h,cc,cpp,cxx,hpp,mk}", "**/Makefile"}}
	if makefile := p.text("Makefile"); makefile != "" && (p.has("*.c") || p.has("*.cc") || p.has("*.c[px][px]")) {
		surface.Commands = [][]string{{"make"}}
		if target := testTarget().FindStringSubmatch(makefile); target != nil {
			surface.Commands = append(surface.Commands, []string{"make", target[1]})
		}
	}
	return surface
}

func (p project) shell() Surface {
	surface := Surface{ID: "shell", Paths: []string{"**/*.sh"}}
	if p.has("*.sh") {
		surface.Commands = [][]string{forEach("*.sh", "sh", "-c", `for f; do bash -n "$f" || exit; done`, "sh")}
	}
	return surface
}

// Render returns the text of a workspace's file with these surfaces.
func Render(surfaces []Surface) string {
	var file strings.Builder
	file.WriteString("# A change to a surface's paths is owed a run of its commands, by the gate or `synthls contract rerun`.\n")
	if len(surfaces) == 0 {
		file.WriteString("\n# [[surfaces]]\n# id = \"project\"\n# paths = [\"src\"]\n# commands = [[\"make\", \"test\"]]\n")
	}
	for _, surface := range surfaces {
		fmt.Fprintf(&file, "\n[[surfaces]]\nid = %q\npaths = %s\ncommands = [\n", surface.ID, list(surface.Paths))
		for _, command := range surface.Commands {
			fmt.Fprintf(&file, "  %s,\n", list(command))
		}
		file.WriteString("]\n")
	}
	return file.String()
}

func list(items []string) string {
	line, _ := toml.Marshal(map[string][]string{"k": items}) // strings always encode
	return strings.TrimSpace(strings.TrimPrefix(string(line), "k = "))
}

// TestCommand returns as one command line those commands of the surfaces that run tests, or nothing.
func TestCommand(surfaces []Surface) string {
	var lines []string
	for _, surface := range surfaces {
		for _, command := range surface.Commands {
			if slices.ContainsFunc(command, runsTests) && !slices.Contains(lines, shell.Join(command)) {
				lines = append(lines, shell.Join(command))
			}
		}
	}
	return strings.Join(lines, " && ")
}

func runsTests(word string) bool {
	return slices.Contains([]string{"test", "check", "pytest", "unittest", "ctest", "jest", "vitest", "mocha", "--test"}, path.Base(word))
}
