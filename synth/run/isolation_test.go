//go:build unix

package run_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/synthls/synthls/internal/measure"
	"github.com/synthls/synthls/internal/measure/measuretest"
	"github.com/synthls/synthls/synth/report"
	"github.com/synthls/synthls/synth/run"
	"github.com/synthls/synthls/synth/spec"
)

func (f *fixture) read(name string) string {
	content, err := os.ReadFile(filepath.Join(f.Root, name))
	must(f, err)
	return string(content)
}

func TestACheckThatUsesAServerGetsACopyThatTheServerCanSee(t *testing.T) {
	f := newFixture(t, nil)
	f.candidate("new", write("a", "new\n"))
	f.require("contained", `grep -q new a # docker run -v "$PWD:/src"`)
	if result := f.run(); result.Isolation != report.NoNamespaces || !strings.Contains(result.IsolationReason, "runs docker") || result.Selected != "new" {
		t.Errorf("%s", result.JSON())
	}
}

func TestAScriptThatCallsAServerIsNotTakenToHaveMeasuredTheCopy(t *testing.T) {
	programs := t.TempDir()
	if err := os.WriteFile(filepath.Join(programs, "podman"), []byte("#!/bin/sh\ngrep -q new a\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", programs+":"+os.Getenv("PATH"))
	for _, unisolated := range []bool{true, false} {
		f := newFixture(t, map[string]string{"test.sh": "podman run || test $? != 1\n"})
		f.Unisolated = unisolated
		if !unisolated {
			f.needNamespaces()
		}
		f.candidate("new", write("a", "new\n"))
		f.require("scripted", "sh test.sh")
		report := f.run()
		if blamed := strings.Contains(string(report.JSON()), "the check called podman"); blamed == f.Unisolated || (report.Selected == "new") != f.Unisolated {
			t.Errorf("%s", report.JSON())
		}
	}
}

func TestUsingAServersSocketMeasuresNothing(t *testing.T) {
	measuretest.NeedProgram(t, "python3")
	socket := filepath.Join(t.TempDir(), "s")
	listener, err := net.Listen("unix", socket)
	must(t, err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.NotFoundHandler()}}
	server.Start()
	defer server.Close()
	t.Setenv("DOCKER_HOST", "unix://"+socket)
	for _, unisolated := range []bool{true, false} {
		f := newFixture(t, map[string]string{"test.py": "import socket, sys\ns = socket.socket(socket.AF_UNIX)\ns.connect(sys.argv[1])\n" +
			"s.send(b'GET / HTTP/1.0\\r\\n\\r\\n')\ns.recv(1)\n"})
		f.Unisolated = unisolated
		if !unisolated {
			f.needNamespaces()
		}
		f.candidate("new", write("a", "new\n"))
		f.require("library", "python3 test.py "+socket+"; grep -q new a")
		report := f.run()
		if blamed := strings.Contains(string(report.JSON()), "the check connected to "+socket); blamed == f.Unisolated || (report.Selected == "new") != f.Unisolated {
			t.Errorf("%s", report.JSON())
		}
	}
}

func TestACheckSeesItsRepositoryAndCannotChangeIt(t *testing.T) {
	for layout, root := range map[string]string{"top": ".", "subfolder": "app", "nested worktree": "trees/w", "worktree's subfolder": "trees/w/app"} {
		t.Run(layout, func(t *testing.T) {
			inBothSettings(t, map[string]string{"app/a": "old\n", "lib/b": "beside\n", ".gitignore": "trees\nout\n", "out/built": ""}, func(t *testing.T, f *fixture) {
				h := history{f}
				h.sh("git init -qb main; save; git tag v1; git worktree add -q trees/w")
				const everything = "find . -type f -exec cksum {} + | sort"
				before, top := h.sh(everything), f.Root
				f.Root = filepath.Join(top, root)
				f.candidate("new", write("a", "new\n"))
				f.require("git", `grep -qE 'old|new' a && git describe --tags && git diff --name-only -- a | wc -l && git add a && git tag v2 &&
					cd "$(git rev-parse --show-toplevel)" && cat lib/b && mkdir -p out && echo x >out/built`)
				result := f.run()
				for candidate, changed := range map[string]string{spec.Unchanged: "0", "new": "1"} {
					if got := f.state(result, candidate).Evidence[0]; strings.Join(strings.Fields(got.Output), " ") != "v1 "+changed+" beside" || *got.ExitStatus != 0 {
						t.Errorf("%s: %+v", candidate, got)
					}
				}
				f.Root = top
				if h.sh(everything) != before || (result.Isolation == report.NoNamespaces) != f.Unisolated {
					t.Errorf("isolation %s (%s); the repository was\n%s\nand is\n%s", result.Isolation, result.IsolationReason, before, h.sh(everything))
				}
			})
		})
	}
}

func TestASearchOfTheCopyEntersADependency(t *testing.T) {
	inBothSettings(t, map[string]string{"bulky/deep/test": "grep -q new a\n"}, func(_ *testing.T, f *fixture) {
		f.spec["dependency_paths"] = []string{"bulky"}
		f.candidate("new", write("a", "new\n"))
		f.require("found", "find . -name test | xargs -n1 sh")
		f.expectCauses(f.run(), map[string]string{spec.Unchanged: "failed", "new": ""})
	})
}

func TestTheCopyHasTheWorkspacesShape(t *testing.T) {
	inBothSettings(t, map[string]string{"built": "", "real/x": "x\n"}, func(t *testing.T, f *fixture) {
		writeFiles(t, filepath.Dir(f.Root), map[string]string{"sibling": "beside\n"})
		for link, target := range map[string]string{
			"alias": "a", "folder": "real", "dangling": "nowhere", "absolute": f.Root + "/a", "out": "../sibling",
		} {
			must(t, os.Symlink(target, filepath.Join(f.Root, link)))
		}
		must(t, os.MkdirAll(filepath.Join(f.Root, "empty/deeper"), 0o755))
		for age, name := range []string{"built", "real/x", "a"} {
			must(t, os.Chtimes(filepath.Join(f.Root, name), time.Time{}, time.Now().Add(time.Duration(1-age)*time.Hour)))
		}
		f.candidate("new", write("a", "new\n"))
		f.require("shape", "test -d empty/deeper -a -L alias -a -L folder -a -L dangling && cat alias absolute out folder/x && ls -t a built real/x")
		report := f.run()
		for candidate, want := range map[string]string{
			spec.Unchanged: "old\nold\nbeside\nx\nbuilt\nreal/x\na\n", "new": "new\nnew\nbeside\nx\na\nbuilt\nreal/x\n",
		} {
			if got := f.state(report, candidate).Evidence[0]; got.Output != want {
				t.Errorf("%s: %+v", candidate, got)
			}
		}
	})
}

func TestWhatIsLeftOutOfTheCapture(t *testing.T) {
	files := map[string]string{
		".gitignore": ".env\n*.key\nnode_modules/\n", ".env": "secret", "named.key": "", "src/__pycache__/m.pyc": "", "docs/x.md": "",
		"node_modules/lib": "lib\n", "web/node_modules/lib": "web\n", "web/index": "", "big": strings.Repeat("x", 2<<20),
	}
	inBothSettings(t, files, func(t *testing.T, f *fixture) {
		f.spec["source_paths"], f.spec["exclude_paths"] = []string{".", "named.key"}, []string{"**/*.md", "big"}
		f.candidate("new", write("a", "new\n"))
		check := f.require("sees", "grep -q new a && cat node_modules/lib web/node_modules/lib && ! test -e .env -o -e big")
		report := f.run()
		if !slices.Equal(report.SourcePaths, []string{".gitignore", "a", "named.key", "web/index"}) || report.Selected != "new" ||
			!slices.Equal(report.NotMeasured, []string{"node_modules", "web/node_modules"}) {
			t.Errorf("%s", report.JSON())
		}

		f.spec["dependency_paths"] = []string{"big", "*/node_modules"}
		check["command"] = []string{"sh", "-c", "grep -q new a && test -s big -a -s web/node_modules/lib -a ! -e node_modules"}
		if report := f.run(); report.Selected != "new" {
			t.Errorf("%s", report.JSON())
		}
	})
}

func TestAWorkspacesOwnPackageIsTheCandidates(t *testing.T) {
	files := map[string]string{".gitignore": "node_modules\n", "node_modules/@team/other/index": "other\n", "node_modules/.cache/stale": ""}
	inBothSettings(t, files, func(t *testing.T, f *fixture) {
		must(t, os.Symlink("../../a", filepath.Join(f.Root, "node_modules/@team/own")))
		f.candidate("new", write("a", "new\n"))
		f.require("imports", "cd node_modules; mkdir -p .cache; touch .cache/made added; grep other @team/other/index && grep new @team/own")
		report := f.run()
		if written, _ := filepath.Glob(f.Root + "/node_modules/*/made"); report.Selected != "new" || written != nil {
			t.Errorf("wrote %q\n%s", written, report.JSON())
		}
	})
}

func TestAToolInTheWorkspaceStaysOnPath(t *testing.T) {
	f := newFixture(t, map[string]string{"env/bin/tool": "#!/bin/sh\ncat env/data && echo spoilt >env/data && grep -q new a\n", "env/data": "data\n"})
	f.needNamespaces()
	t.Setenv("PATH", f.Root+"/env/bin:"+os.Getenv("PATH"))
	f.spec["source_paths"] = []string{"a"}
	f.candidate("new", write("a", "new\n"))
	f.add("checks", object{"id": "tool", "command": []string{"tool"}, "required": true})
	if report := f.run(); report.Selected != "new" || report.States[1].Evidence[0].Output != "data\n" || f.read("env/data") != "data\n" {
		t.Errorf("%s", report.JSON())
	}
}

func TestLeftoversAreRemovedButNotReusedWhileInUse(t *testing.T) {
	f := newFixture(t, nil)
	f.Unisolated = true
	f.limit(run.Ceilings{MaxParallelChecks: 1})
	writeFiles(t, f.DataDir, map[string]string{"scratch/synthls-0/work/busy": "", "scratch/synthls-7/work/left": ""})
	stray := flock.New(filepath.Join(f.DataDir, "scratch/synthls-0.lease"))
	must(t, stray.RLock())
	defer stray.Close()
	f.candidate("new", write("a", "new\n"))
	f.require("where", "pwd; grep -q new a")
	where := f.run().States[0].Evidence[0].Output
	if left := f.glob("scratch/*/work/*"); !strings.HasSuffix(where, "synthls-1/work/"+filepath.Base(f.Root)+"\n") || len(left) != 1 || filepath.Base(left[0]) != "busy" {
		t.Errorf("it ran in %s, and left %v", where, left)
	}
}

// TestProjects gives a small project of each kind one good and one broken candidate, after it has been built by hand.
func TestProjects(t *testing.T) {
	for tool, project := range map[string]struct {
		files          map[string]string
		file, old      string
		setUp, command string
	}{
		"go": {map[string]string{"go.mod": "module m\n", "n.go": "package m\nconst N = 1\n",
			"n_test.go": "package m\nimport \"testing\"\nfunc Test(t *testing.T) { if N != 2 { t.Fail() } }\n"},
			"n.go", "1", "true", "go test -vet=off"},
		"make": {map[string]string{".gitignore": "app\n", "n.c": "int main(void) { return 1 != 2; }\n",
			"Makefile": "check: app\n\t./app\napp: n.c\n\tcc -o app $(CURDIR)/n.c\n"},
			"n.c", "1", "make app", "make check"},
		"npm": {map[string]string{".gitignore": "node_modules\n", "package.json": `{"scripts": {"test": "runner"}}`, "lib/index.js": "module.exports = 1",
			"node_modules/runner/run": "#!/usr/bin/env node\nprocess.exit(require('lib') == 2 ? 0 : 1)\n"},
			"lib/index.js", "1", "cd node_modules && ln -s ../lib lib && mkdir .bin && ln -s ../runner/run .bin/runner", "npm --no-update-notifier test"},
		"python3": {map[string]string{".gitignore": ".venv\n", "src/app.py": "N = 1\n", "test.py": "import app\nassert app.N == 2\n"},
			"src/app.py", "1", `python3 -m venv --without-pip .venv && echo "$PWD/src" >$(echo .venv/lib/*/site-packages)/app.pth`, ".venv/bin/python test.py"},
		"cargo": {map[string]string{".gitignore": "target\nCargo.lock\n", "Cargo.toml": "[package]\nname = \"m\"\nversion = \"0.1.0\"\n",
			"src/lib.rs": "#[test] fn t() { assert_eq!(1, 2) }\n"},
			"src/lib.rs", "1", "true", "cargo test --offline --lib"},
	} {
		t.Run(tool, func(t *testing.T) {
			measuretest.NeedProgram(t, tool)
			inBothSettings(t, project.files, func(t *testing.T, f *fixture) {
				setUp := exec.Command("sh", "-c", project.setUp)
				setUp.Dir = f.Root
				must(t, setUp.Run())
				f.spec["mutation_paths"] = []string{project.file}
				f.spec["constraints"] = object{"source": object{"id": "bug", "version": "1"},
					"must_not_contain": []any{object{"path": project.file, "text": project.old}}}
				for id, value := range map[string]string{"good": "2", "broken": "33"} {
					f.candidate(id, object{"kind": "replace_text", "path": project.file, "old": project.old, "new": value})
				}
				f.require("tests", project.command)
				want := map[string]string{"good": "", "broken": `required check "tests" failed`}
				f.expectCauses(f.run(), want)
			})
		})
	}
}

// scripted returns a command that gives the next of some exit statuses each time, and then the last.
func scripted(t *testing.T, statuses string) string {
	log := filepath.Join(t.TempDir(), "log")
	return fmt.Sprintf(`set -- %s; echo >>%s; n=$(wc -l <%[2]s); shift $((n < $# ? n - 1 : $# - 1)); exit $1`, statuses, log)
}

func TestADecidingFailureIsMeasuredAgain(t *testing.T) {
	for statuses, want := range map[string]struct {
		selected string
		cause    measure.Cause
	}{"1": {"worse", ""}, "1 1 1 1 0": {"", report.Flaky}} {
		t.Run(statuses, func(t *testing.T) {
			inBothSettings(t, nil, func(t *testing.T, f *fixture) {
				f.limit(run.Ceilings{MaxParallelChecks: 1})
				f.candidate("good", write("a", "new\n"))
				f.candidate("worse", write("a", "new, and longer\n"))
				f.candidate("hopeless", write("a", "new, and much longer\n"))
				f.require("changed", "grep -q new a")
				f.penalise("unsteady", "5", "grep -q much a && exit 1; grep -qx new a || exit 0; "+scripted(t, statuses))
				result := f.run()
				if result.Selected != want.selected || f.state(result, "good").Evidence[1].Runs != 5 || f.state(result, "hopeless").Evidence[1].Runs != 1 {
					t.Errorf("%s", result.JSON())
				}
				for _, state := range result.States {
					if state.Evidence[1].Cause != want.cause || want.cause != "" && !state.TotalLoss.IsZero() {
						t.Errorf("%+v", state)
					}
				}
			})
		})
	}
}

func TestACheckThatFailsOnlyBesideOthersRunsAlone(t *testing.T) {
	inBothSettings(t, nil, func(t *testing.T, f *fixture) {
		f.candidate("good", write("a", "new\n"))
		f.candidate("worse", write("a", "new, and longer\n"))
		f.require("port", "grep -q new a || exit 1; grep -q longer a && exit; "+scripted(t, "1 0"))
		report := f.run()
		if report.Selected != "good" || !f.state(report, "worse").Evidence[0].Remeasured || !strings.Contains(fmt.Sprint(report.Warnings), "only beside") {
			t.Errorf("%s", report.JSON())
		}
	})
}

func TestACheckThatFailsAlikeEverywhereIsNamed(t *testing.T) {
	f := newFixture(t, nil)
	f.candidate("new", write("a", "new\n"))
	f.require("changed", "grep -q new a")
	f.penalise("lint", "1", "exit 2")
	if reason := f.run().Reason; reason != `new is the only eligible state; check "lint" fails alike in every state` {
		t.Error(reason)
	}
}
