package winetest

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/textproto"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

func TestTheWindowsBuild(t *testing.T) {
	m := newMachine(t)
	for name, args := range map[string]string{
		"pure packages": "./modality/... ./schema/... ./synth/spec/... ./internal/base/manifest ./internal/base/text",
		"system":        "./internal/base/database ./internal/base/disk ./internal/base/process ./internal/base/shell ./internal/base/tree",
		// Their other tests need sh, or links, which Wine 8 only pretends to make.
		"case": "-run RenameOfCase|TakesForAnother|AnotherProgram|ListingOfStreams|SpeltAsOnTheDisk ./internal/write ./synth/branch",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m.goTool(t, "test", append([]string{"-exec=wine", "-vet=off", "-short", "-count=1"}, strings.Fields(args)...)...)
		})
	}
	// It runs alone, since one of its checks has a time limit.
	t.Run("from check to the gate", func(t *testing.T) { walk(user{t, m, m.path("C:/My Work/Proj")}) })
}

const config = `[[surfaces]]
id = "text"
paths = ["*.txt"]
commands = [["tool", "state.txt"]]
`

// Each candidate writes its own name into the file that tells the check what to do.
const spec = `{"schema": "bmo-change-synthesis/v1", "id": "s", "contract_ref": "C", "policy": "minimax_then_total_then_change",
	"source_paths": ["state.txt"], "mutation_paths": ["state.txt"], "scenarios": [{"id": "baseline"}],
	"programs": [
		{"id": "crash", "operations": [{"kind": "replace_text", "path": "state.txt", "old": "fail", "new": "crash"}]},
		{"id": "hang", "operations": [{"kind": "replace_text", "path": "state.txt", "old": "fail", "new": "hang"}]}],
	"candidates": [{"id": "crash", "programs": ["crash"]}, {"id": "hang", "programs": ["hang"]}],
	"checks": [{"id": "k", "command": ["tool", "state.txt"], "required": true, "timeout_seconds": 8}]}`

func walk(u user) {
	ok(u.T, os.CopyFS(filepath.Join(u.root, "../notebook"), os.DirFS("../../examples/notebook")))
	ok(u.T, os.Mkdir(u.root, 0o755))
	u.put(".synthls.toml", config)
	u.put("s.synth.json", spec)
	u.put("state.txt", "fail\r\n")
	u.put("Util.md", "a\n")
	u.sh(`git init -q -b main; git add -A; git commit -qm start
		git checkout -qb wrong; echo other > state.txt; git commit -qam wrong
		git checkout -qb fix main; echo pass > state.txt; echo > new.sh; chmod +x new.sh; git mv Util.md util.md
		git add -A; git commit -qm fix; git checkout -q main`)
	u.synthls(0, "check", `..\notebook`, "s.synth.json")
	u.synthls(0, "init")

	var run struct {
		States []struct {
			Evidence []struct{ Outcome, Cause string }
		}
	}
	ok(u.T, json.Unmarshal([]byte(u.synthls(0, "synthesize", "run", "s.synth.json")), &run))
	if got := fmt.Sprint(run.States); got != "[{[{failed }]} {[{unknown killed}]} {[{unknown timeout}]}]" {
		u.Errorf("a failure, a crash and a hang gave %s", got)
	}

	var compared struct {
		Selected string
		ID       string `json:"proposal_id"`
	}
	output := u.synthls(0, "synthesize", "compare", "--ref", "wrong", "--ref", "fix", "--", "tool", "state.txt")
	ok(u.T, json.Unmarshal([]byte(output), &compared))
	if compared.Selected != "fix" {
		u.Fatal(output)
	}
	u.synthls(0, "workstream", "proposals", "accept", compared.ID)
	u.synthls(0, "workstream", "proposals", "apply", compared.ID)
	u.sh(`grep -q pass state.txt; test -f new.sh -a -f util.md -a ! -e Util.md; git add -A`)

	u.save("notes.md", "saved in an editor\r\n")
	u.sh(`git add -A`)
	if owed := u.synthls(1, "--cwd", `c:\my work\PROJ`, "contract", "gate"); !strings.Contains(owed, "notes.md") {
		u.Errorf("the save is not owed a review:\n%s", owed)
	}
	u.synthls(0, "contract", "review", "--all")
	u.synthls(0, "contract", "rerun")
	u.synthls(0, "contract", "gate")

	// The staged files now differ from those on disk, so they are validated in a private copy.
	u.sh(`echo staged >> notes.md; echo > more.txt; git add -A; echo fail > state.txt`)
	u.synthls(1, "contract", "gate", "--staged", "--run")
	u.synthls(0, "contract", "review", "--all")
	u.synthls(0, "contract", "gate", "--staged", "--run")
}

// A user works in one workspace.
type user struct {
	*testing.T
	machine *machine
	root    string
}

func (u user) put(name, content string) {
	ok(u.T, os.WriteFile(filepath.Join(u.root, name), []byte(content), 0o644))
}

func (u user) command(args ...string) *exec.Cmd {
	command := u.machine.command(args...)
	command.Dir = u.root
	return command
}

// sh runs a script on Linux.
func (u user) sh(script string) {
	u.Helper()
	const identity = `git() { command git -c user.name=Test -c user.email=test@example.invalid "$@"; }; `
	if output, err := u.command("sh", "-exc", identity+script).CombinedOutput(); err != nil {
		u.Fatalf("%v\n%s", err, output)
	}
}

func (u user) synthls(status int, args ...string) string {
	u.Helper()
	var stderr strings.Builder
	command := u.command(append([]string{"wine", "synthls.exe"}, args...)...)
	command.Stderr = &stderr
	output, err := command.Output()
	if command.ProcessState.ExitCode() != status {
		u.Fatalf("synthls %q: %v, want status %d\n%s%s", args, err, status, output, &stderr)
	}
	return string(output)
}

// save writes a file as VS Code does, under a ticket.
func (u user) save(name, content string) {
	server := u.command("wine", "synthls.exe", "serve")
	input, err := server.StdinPipe()
	ok(u.T, err)
	output, err := server.StdoutPipe()
	ok(u.T, err)
	ok(u.T, server.Start())
	replies := textproto.NewReader(bufio.NewReader(output))
	send := func(members, method, params string) {
		body := fmt.Sprintf(`{"jsonrpc": "2.0", %s"method": %q, "params": %s}`, members, method, params)
		fmt.Fprintf(input, "Content-Length: %d\r\n\r\n%s", len(body), body)
	}
	call := func(method, params string) string {
		for send(`"id": 1, `, method, params); ; {
			header, err := replies.ReadMIMEHeader()
			ok(u.T, err)
			size, err := strconv.ParseInt(header.Get("Content-Length"), 10, 64)
			ok(u.T, err)
			body, err := io.ReadAll(io.LimitReader(replies.R, size))
			var reply struct{ Method string }
			ok(u.T, err)
			if json.Unmarshal(body, &reply) == nil && reply.Method == "" {
				return string(body)
			}
		}
	}
	const root = "file:///c%3A/My%20Work/Proj"
	document := fmt.Sprintf(`{"uri": "%s/%s"}`, root, name)
	call("initialize", `{"rootUri": "`+root+`", "capabilities": {}, "initializationOptions": {"reserve_timeout_ms": 60000}}`)
	send("", "initialized", "{}")
	if answer := call("synthls/reserve", document); !strings.Contains(answer, `"admitted":true,"message":""`) {
		u.Errorf("the save got no ticket: %s", answer)
	}
	u.put(name, content)
	send("", "textDocument/didSave", `{"textDocument": `+document+`}`)
	call("shutdown", "null")
	send("", "exit", "null")
	ok(u.T, server.Wait())
}
