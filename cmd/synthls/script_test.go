package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/synthls/synthls/internal/app"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"synthls": main})
}

// TestScripts runs each file of testdata/script against the real binary, in a home of its own. $REPO is the
// checkout, and the condition [corpus] says that $SYNTHLS_CORPUS is set.
func TestScripts(t *testing.T) {
	testscript.Run(t, scriptParams(t, "testdata/script"))
}

func scriptParams(t *testing.T, folder string) testscript.Params {
	goEnv, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	buildCache, moduleCache, _ := strings.Cut(strings.TrimSpace(string(goEnv)), "\n")
	return testscript.Params{
		Dir:                 folder,
		RequireExplicitExec: true,
		Condition:           func(name string) (bool, error) { return name == "corpus" && os.Getenv("SYNTHLS_CORPUS") != "", nil },
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "jsonenv": jsonenv, "cptree": cptree, "resave": resave,
		},
		Setup: func(env *testscript.Env) error {
			home := t.TempDir()
			env.Setenv("HOME", home)
			env.Setenv("XDG_CONFIG_HOME", filepath.Join(home, "config"))
			env.Setenv("XDG_DATA_HOME", filepath.Join(home, "data"))
			env.Setenv("XDG_CACHE_HOME", filepath.Join(home, "cache"))
			env.Setenv("GOCACHE", buildCache)
			env.Setenv("GOMODCACHE", moduleCache)
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			env.Setenv("REPO", app.FromCurrentFolder("../.."))
			env.Setenv("SYNTHLS_CORPUS", os.Getenv("SYNTHLS_CORPUS"))
			return nil
		},
	}
}

// exits STATUS PROGRAM ARGS... is exec with an exact exit status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		failure, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		status = failure.ExitCode()
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// jsonenv NAME KEY.0.KEY sets a variable from the JSON on stdout.
func jsonenv(ts *testscript.TestScript, _ bool, args []string) {
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &value))
	for step := range strings.SplitSeq(args[1], ".") {
		index, err := strconv.Atoi(step)
		if list, ok := value.([]any); ok && err == nil && index < len(list) {
			value = list[index]
		} else if object, ok := value.(map[string]any); ok && object[step] != nil {
			value = object[step]
		} else {
			ts.Fatalf("stdout has no %s", args[1])
		}
	}
	ts.Setenv(args[0], fmt.Sprint(value))
}

// cptree FROM TO copies a folder.
func cptree(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.CopyFS(ts.MkAbs(args[1]), os.DirFS(ts.MkAbs(args[0]))))
}

// resave FILE... saves files as Windows editors do: with a BOM, CRLF and no final line break.
func resave(ts *testscript.TestScript, _ bool, args []string) {
	for _, name := range args {
		content := "\uFEFF" + strings.ReplaceAll(strings.TrimSuffix(ts.ReadFile(name), "\n"), "\n", "\r\n")
		ts.Check(os.WriteFile(ts.MkAbs(name), []byte(content), 0o644))
	}
}
