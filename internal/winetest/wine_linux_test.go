// Package winetest runs the Windows build under Wine. Set SYNTHLS_WINE=1 to run it; .ci/run installs what it needs.
// Whatever only Wine needs stays here, and reaches the build through an overlay.
package winetest

import (
	"bufio"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"
)

// deleteShim has Go delete files in its older way. Wine 8 refuses the newer with a status that Go does not expect.
const deleteShim = `package %s

import _ "unsafe"

//go:linkname deleteInTheOlderWay internal/syscall/windows.TestDeleteatFallback
var deleteInTheOlderWay bool

func init() { deleteInTheOlderWay = true }
`

// A machine is a new installation of Wine, with git and synthls on its PATH.
type machine struct {
	prefix  string
	env     []string
	overlay string
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newMachine(t *testing.T) *machine {
	if os.Getenv("SYNTHLS_WINE") == "" {
		t.Skip("set SYNTHLS_WINE=1 to run the Windows build under Wine")
	}
	m := &machine{prefix: t.TempDir()}
	m.env = append(os.Environ(), "WINEPREFIX="+m.prefix, "WINEDEBUG=-all", "WINEDLLOVERRIDES=mscoree=;mshtml=", "LC_ALL=C.UTF-8",
		"GOOS=windows", "GOARCH=amd64", "SYNTHLS_CORPUS=", "XDG_DATA_HOME=", "XDG_CONFIG_HOME=", "WINETEST_GIT="+m.serveGit(t))
	t.Cleanup(func() { _ = m.command("wineserver", "--kill").Run() }) // that of this prefix alone
	// These leave processes behind, which would hold a pipe open.
	ok(t, m.command("wineserver", "--persistent").Run())
	ok(t, m.command("wineboot", "--init").Run())

	windows := m.path("C:/windows")
	m.must(t, "x86_64-w64-mingw32-gcc", "-shared", "-o", windows+"/system32/bcryptprimitives.dll", "internal/winetest/testdata/prng.c", "-ladvapi32")
	m.writeOverlay(t)
	m.goTool(t, "build", "-o", windows, "./cmd/synthls", "./internal/winetest/testdata/git", "./internal/winetest/testdata/tool")
	return m
}

// command runs on Linux, at the top of the repository.
func (m *machine) command(args ...string) *exec.Cmd {
	command := exec.Command(args[0], args[1:]...)
	command.Dir, command.Env, command.WaitDelay = "../..", m.env, 5*time.Second
	return command
}

func (m *machine) must(t *testing.T, args ...string) string {
	t.Helper()
	output, err := m.command(args...).CombinedOutput()
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		t.Fatalf("%q: %v\n%s", args, err, output)
	}
	return string(output)
}

func (m *machine) goTool(t *testing.T, verb string, args ...string) {
	t.Helper()
	m.must(t, append([]string{"go", verb, "-overlay", m.overlay, "-ldflags=-checklinkname=0 -s -w"}, args...)...)
}

// writeOverlay adds the shim to the program, and to the tests of every other package.
func (m *machine) writeOverlay(t *testing.T) {
	folder, replace := t.TempDir(), map[string]string{}
	for line := range strings.Lines(m.must(t, "go", "list", "-f", "{{.Name}} {{.Dir}}", "./...")) {
		name, dir, _ := strings.Cut(strings.TrimSpace(line), " ")
		shim, file := filepath.Join(folder, name+".go"), "wine_shim_test.go"
		if name == "main" {
			file = "wine_shim.go"
		}
		ok(t, os.WriteFile(shim, fmt.Appendf(nil, deleteShim, name), 0o600))
		replace[filepath.Join(dir, file)] = shim
	}
	encoded, err := json.Marshal(map[string]any{"Replace": replace})
	ok(t, err)
	m.overlay = filepath.Join(folder, "overlay.json")
	ok(t, os.WriteFile(m.overlay, encoded, 0o600))
}

var windowsPath = regexp.MustCompile(`\b[CcZz]:[\\/][^\x00\n;"]*`)

// path rewrites each Windows path in a text as the Linux one.
func (m *machine) path(text string) string {
	return windowsPath.ReplaceAllStringFunc(text, func(path string) string {
		drive := map[string]string{"c": m.prefix + "/drive_c", "z": ""}[strings.ToLower(path[:1])]
		return drive + strings.ReplaceAll(path[2:], `\`, "/")
	})
}

// serveGit runs git for the stand-in in testdata, and returns how that reaches it.
func (m *machine) serveGit(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	ok(t, err)
	t.Cleanup(func() { listener.Close() })
	secret := rand.Text()
	go func() {
		for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
			go m.runGit(connection, secret)
		}
	}()
	return listener.Addr().String() + " " + secret
}

func (m *machine) runGit(connection net.Conn, secret string) {
	defer connection.Close()
	var request struct {
		Secret, Dir string
		Args, Env   []string
	}
	input := bufio.NewReader(connection)
	if line, _ := input.ReadBytes('\n'); json.Unmarshal(line, &request) != nil || request.Secret != secret {
		return
	}
	// Git for Windows gives every repository these two settings.
	git := exec.Command("git", "-c", "core.filemode=false", "-c", "core.ignorecase=true")
	for _, arg := range request.Args {
		git.Args = append(git.Args, strings.Replace(m.path(arg), "=NUL", "=/dev/null", 1))
	}
	git.Dir, git.Env = m.path(request.Dir), []string{"PATH=" + os.Getenv("PATH")}
	for _, variable := range request.Env {
		if strings.HasPrefix(variable, "GIT_") {
			git.Env = append(git.Env, strings.Replace(m.path(variable), "=NUL", "=/dev/null", 1))
		}
		if objects, found := strings.CutPrefix(m.path(variable), "GIT_OBJECT_DIRECTORY="); found {
			if alternates, err := os.ReadFile(objects + "/info/alternates"); err == nil && windowsPath.Match(alternates) {
				_ = os.WriteFile(objects+"/info/alternates", []byte(m.path(string(alternates))), 0o600) // or git complains
			}
		}
	}
	var sending sync.Mutex
	send := func(key string, value any) error {
		sending.Lock()
		defer sending.Unlock()
		return json.NewEncoder(connection).Encode(map[string]any{key: value})
	}
	stream := func(key string) writerFunc {
		return func(chunk []byte) (int, error) {
			return len(chunk), send(key, []byte(strings.ReplaceAll(string(chunk), m.prefix+"/drive_c", "C:")))
		}
	}
	git.Stdout, git.Stderr = stream("Stdout"), stream("Stderr")
	if stdin, err := git.StdinPipe(); err == nil {
		go func() {
			defer stdin.Close()
			_, _ = input.WriteTo(stdin) // git need not read it all
		}()
	}
	_ = git.Run() // its status says the rest
	_ = send("Status", git.ProcessState.ExitCode())
}

type writerFunc func([]byte) (int, error)

func (w writerFunc) Write(chunk []byte) (int, error) { return w(chunk) }
