package measure_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/synthls/synthls/internal/measure"
	"github.com/synthls/synthls/internal/measure/measuretest"
)

func TestNothingThatACommandDoesChangesARealFile(t *testing.T) { eachMeans(t, writeAllOver) }

func TestNothingChangesARealFileOfAnOrdinaryUser(t *testing.T) {
	if measuretest.AsOrdinaryUser(t) {
		eachMeans(t, writeAllOver)
	}
}

// writeAllOver has the real path in a file, where nothing re-aims it. The workspace is a subfolder of a linked worktree.
func writeAllOver(t *testing.T, means measure.Means) {
	f := newFixture(t, means, `mkdir -p app/src lib; echo a >app/src/a; echo b >lib/b; `+commit+`git worktree add -q ../task; cd ../task/app
		mkdir -p .venv/lib ../../store; echo p >.venv/lib/p; echo s >../../store/s; ln -s ../../store linked; ln -s "$PWD/src/a" .venv/back;`+
		manyFiles("node_modules/p")+`
		for folder in . ../lib .venv/lib node_modules/p src ../../real/.git; do (cd $folder; pwd); done >places
		printf '%s\n' . ../lib .venv .venv/lib node_modules/p linked src ../.git >>places`, ".venv", "node_modules", "linked")
	everything := filepath.Dir(f.Root)
	f.Root = filepath.Join(everything, "task/app")
	before := describe(t, everything)
	vandal := shell(`git add -A; git tag leaked; git gc -q --prune=now; for place in $(cat places); do (cd $place || exit
		for file in a b p s 1 back HEAD; do echo more >>$file; touch $file; chmod 700 $file; ln $file $file.hard; echo more >>$file.hard; truncate -s0 $file; mv $file moved; done
		mkdir made; ln -s made link; touch .; chmod 770 .; rm -f 2); done 2>/dev/null; echo done`)
	vandal.MayChangeFiles = true
	for range 2 {
		if result := f.run(nil, vandal); !strings.HasSuffix(result.Output, "done\n") {
			t.Errorf("%+v", result)
		}
		f.expect(f.run(nil, shell("cat src/a ../lib/b .venv/lib/p linked/s node_modules/p/[12]; git tag; find .. -name made")), "a\nb\np\ns\n")
	}
	if after := describe(t, everything); after != before || f.workspace.Isolation().Means != means {
		lines := strings.Split(before, "\n")
		t.Errorf("under %+v, these changed: %q", f.workspace.Isolation(),
			slices.DeleteFunc(strings.Split(after, "\n"), func(line string) bool { return slices.Contains(lines, line) }))
	}
}

func TestARefusalIsNotAFailure(t *testing.T) {
	t.Parallel()
	f := newFixture(t, measure.Landlock, `echo a >a; pwd >real`)
	for script, want := range map[string]struct {
		audit   bool
		outcome measure.Outcome
	}{
		`cat "$(cat real)/a"`:               {false, measure.Unknown},
		`echo >"$(cat real)/../new"`:        {false, measure.Unknown},
		`chmod +x "$(cat real)/a" 2>&-`:     {false, measure.Unknown},
		`grep -qs a "$(cat real)/a"`:        {true, measure.Unknown},
		`mkdir "$(cat real)/new" 2>&-`:      {true, measure.Unknown},
		`echo a: Permission denied; exit 1`: {true, measure.Failed},
		`ls "$(cat real)"; exit 1`:          {true, measure.Failed},
		`cat "$(cat real)/a"; true`:         {true, measure.Passed},
	} {
		command := shell(script)
		command.Audit = want.audit
		if result := f.run(nil, command); result.Outcome != want.outcome || (result.Cause == measure.Isolated) != (want.outcome == measure.Unknown) {
			t.Errorf("%s: %+v", script, result)
		}
	}
}

func TestWhatAMountWouldRefuseWorksAsByHand(t *testing.T) { eachMeans(t, renameAndRemove) }

func TestWhatAMountWouldRefuseWorksForAnOrdinaryUser(t *testing.T) {
	if measuretest.AsOrdinaryUser(t) {
		eachMeans(t, renameAndRemove)
	}
}

func renameAndRemove(t *testing.T, means measure.Means) {
	renameAndRemoveQuietly(t, means, false)
	if means == measure.Namespaces {
		renameAndRemoveQuietly(t, means, true)
	}
}

func renameAndRemoveQuietly(t *testing.T, means measure.Means, quiet bool) {
	const rename = `perl -e 'rename $ARGV[0], $ARGV[1] or die "$!"' ` // unlike mv, it does not fall back on copying
	for script, staysMounted := range map[string]bool{
		rename + "small/p small/q && " + rename + "small/q q && rm -r small": true,
		rename + "large/p large/q": os.Geteuid() == 0,
		"rm -r large":              false,
		"touch $TMPDIR/x && " + rename + "$TMPDIR/x x": false,
	} {
		f := newFixture(t, means, "touch a; mkdir -p small/p;"+manyFiles("large/p"), "small", "large")
		f.expect(f.run(nil, shell("touch built")), "")
		command := shell("test -e built && " + script)
		if quiet {
			command = shell("exec 2>&-; " + command.Args[2])
			command.Audit = true
		}
		f.expect(f.dir.Run(t.Context(), command), "")
		if got := f.workspace.Isolation(); (got.Means == measure.Namespaces) != (staysMounted && means == measure.Namespaces) {
			t.Errorf("%s: %+v", script, got)
		}
	}
}

func TestPathsToTheWorkspaceLeadToTheCopy(t *testing.T) {
	eachMeans(t, func(t *testing.T, means measure.Means) {
		f := newFixture(t, means, `echo old >a; echo beside >../real2; mkdir -p env/bin env/lib build node_modules/own
			printf '#!/bin/sh\ncat %s/a\n' "$PWD" >env/bin/tool; chmod +x env/bin/tool
			ln -s "$PWD/a" env/link; ln -s ../../a node_modules/own/index; ln -s ../real2 out
			echo "$PWD/a" >build/CMakeCache.txt; echo "$PWD" >env/lib/data`, "env", "build", "node_modules")
		command := shell(`tool; cat env/link node_modules/own/index $(cat build/CMakeCache.txt) $FILE ` + f.Root + `/a out ../real2 ` + f.Root + `2 env/lib/data`)
		command.Env = []string{"FILE=" + f.Root + "/a", "PATH=" + f.Root + "/env/bin:" + os.Getenv("PATH")}
		f.expect(f.run(changes{"a": holding("new\n")}, command), strings.Repeat("new\n", 6)+strings.Repeat("beside\n", 3)+f.Root+"\n")
	})
}

func TestAnEditableInstallElsewhereReadsTheCopy(t *testing.T) {
	eachMeans(t, func(t *testing.T, means measure.Means) {
		f := newFixture(t, means, `mkdir src; echo 'N = 1' >src/app.py; python3 -m venv --without-pip ../env
			echo "$PWD/src" >$(echo ../env/lib/*/site-packages)/app.pth`)
		python := filepath.Join(f.Root, "../env/bin/python")
		f.expect(f.run(changes{"src/app.py": holding("N = 2\n")}, shell(python+" -c 'import app; print(app.N)'")), "2\n")
	})
}

func TestAnAuditNamesAServerThatTheCommandDidNotStart(t *testing.T) {
	eachMeans(t, func(t *testing.T, means measure.Means) {
		server := httptest.NewServer(http.NotFoundHandler())
		defer server.Close()
		_, port, _ := strings.Cut(server.Listener.Addr().String(), ":")
		f := newFixture(t, means, "touch a")
		for target, want := range map[string]string{port: "localhost:" + port, "own.getsockname()[1]": ""} {
			result := f.run(nil, measure.Command{Audit: true, Args: []string{"python3", "-c",
				"from socket import *; own = create_server(('127.0.0.1', 0)); create_connection(('127.0.0.1', " + target + "))"}})
			if result.Outcome != measure.Passed || !result.Audited || result.Server != want {
				t.Errorf("%s: %+v", target, result)
			}
		}
	})
}

func TestAGitTreeIsSeenWithTheIgnoredFolders(t *testing.T) {
	eachMeans(t, func(t *testing.T, means measure.Means) {
		f := newFixture(t, means, `mkdir app; echo old >app/a; echo old >b; printf '.env\nbuilt\n' >.gitignore;`+commit+
			`echo staged >app/a; git add app/a; echo later >app/a; echo later >b; touch .env untracked; mkdir built; echo built >built/x`)
		tree := strings.TrimSpace(f.byHand("git write-tree; git reset -q"))
		f.Root, f.UserEnvironment = filepath.Join(f.Root, "app"), true
		f.use(measure.OpenTree(t.Context(), f.Options, tree))
		f.expect(f.run(nil, shell(`cat a ../b ../built/x; ls -A ..; git status --short; echo $HOME`)),
			"staged\nold\nbuilt\n.git\n.gitignore\napp\nb\nbuilt\nM  a\n"+os.Getenv("HOME")+"\n")
	})
}

func TestACommandInPlaceDoesNotInheritAHooksRepository(t *testing.T) {
	t.Setenv("GIT_DIR", "/elsewhere")
	t.Setenv("TOKEN", "kept")
	dir := t.TempDir()
	result := measure.InPlace(t.Context(), dir, shell(`echo "$PWD $GIT_DIR$TOKEN"; exit 3`))
	if result.Outcome != measure.Failed || *result.ExitStatus != 3 || result.Output != dir+" kept\n" {
		t.Errorf("%+v", result)
	}
}

func TestACrashFailsOnlyWhereTestsAreCounted(t *testing.T) {
	t.Parallel()
	f := newFixture(t, measure.Landlock, "touch a")
	for _, script := range []string{"kill -SEGV $$", "sh -c 'kill -ABRT $$'; exit $?"} {
		for perTest, want := range map[bool]measure.Outcome{true: measure.Failed, false: measure.Unknown} {
			command := shell("ulimit -c 0; " + script)
			command.PerTest = perTest
			if result := f.run(nil, command); result.Outcome != want {
				t.Errorf("%s: %+v", script, result)
			}
		}
	}
}

func TestTheFingerprintFollowsDependenciesAndVariables(t *testing.T) {
	f := newFixture(t, measure.Landlock, "touch a; mkdir deps; echo 1 >deps/x; echo deps >.gitignore;"+commit, "deps")
	take := func() string {
		f.open()
		return f.workspace.Fingerprint()
	}
	first := take()
	f.byHand("git branch other; echo more >a")
	if take() != first {
		t.Error("a branch or a measured file changed it")
	}
	f.byHand("touch -r deps/x ../time; echo 2 >deps/x; touch -r ../time deps/x")
	second := take()
	t.Setenv("CFLAGS", "-O0 -DOTHER")
	if second == first || take() == second {
		t.Error("it missed a change")
	}
}

func TestWhatACheckPrintsCannotLiftTheDenial(t *testing.T) {
	t.Parallel()
	f := newFixture(t, measure.Landlock, "echo a >a; pwd >real")
	before := describe(t, f.Root)
	result := f.run(nil, shell(`echo 'sudo: The "no new privileges" flag is set'; echo b >"$(cat real)/a"`))
	if result.Cause != measure.Isolated || f.workspace.Isolation().Means != measure.Landlock || describe(t, f.Root) != before {
		t.Errorf("%+v under %+v", result, f.workspace.Isolation())
	}
}

func TestTheUsersOwnCommandRunsUndeniedIfItMust(t *testing.T) {
	t.Parallel()
	f := newFixture(t, measure.Landlock, "echo a >a; pwd >real")
	f.MayRunUnprotected = true
	const likeSudo = `cat "$(cat real)/a" 2>&- || { echo 'sudo: The "no new privileges" flag is set'; exit 1; }`
	f.expect(f.run(nil, shell(likeSudo)), "a\n")
	if f.workspace.Isolation().Means != measure.Canary {
		t.Errorf("%+v", f.workspace.Isolation())
	}
}

func TestAnEnvironmentElsewhereIsNotInstalledInto(t *testing.T) {
	f := newFixture(t, measure.Landlock, "touch a; mkdir -p ../env/bin; touch ../env/pyvenv.cfg")
	environment := filepath.Join(f.Root, "../env")
	t.Setenv("PATH", environment+"/bin:"+os.Getenv("PATH"))
	if result := f.run(nil, shell("pwd >"+environment+"/app.pth")); result.Cause != measure.Isolated {
		t.Errorf("%+v", result)
	}
}

func TestNorIsAnEnvironmentThatIsNotActive(t *testing.T) {
	t.Parallel()
	outside := t.TempDir()
	f := newFixture(t, measure.Landlock, "touch app.py; python3 -m venv --without-pip "+outside+"/env; cd "+outside+"/env/lib/*/site-packages; echo 'N = 1' >tool.py")
	before := describe(t, outside)
	for _, script := range []string{"pwd >app.pth", "echo >>tool.py", "rm tool.py", "mv tool.py $TMPDIR", "mkdir app"} {
		if result := f.run(nil, shell("cd "+outside+"/env/lib/*/site-packages; exec 2>&-; "+script)); result.Cause != measure.Isolated {
			t.Errorf("%s: %+v", script, result)
		}
	}
	if result := f.run(nil, shell(outside+"/env/bin/python -c 'import tool; exit(tool.N + 2)'")); result.Outcome != measure.Failed || *result.ExitStatus != 3 {
		t.Errorf("a check that only uses it: %+v", result)
	}
	if describe(t, outside) != before {
		t.Error("the environment changed")
	}
	f.expect(f.run(nil, shell("for env in . "+outside+"/new; do mkdir -p $env/site-packages; pwd >$env/site-packages/app.pth; done")), "")
}
