package process

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

const roleVariable = "PROCESS_TEST_ROLE"

// The test binary is also the command that is run.
func TestMain(m *testing.M) {
	switch os.Getenv(roleVariable) {
	case "":
		os.Exit(m.Run())
	case "exit":
		status, _ := strconv.ParseInt(os.Args[1], 0, 64)
		os.Exit(int(status))
	case "echo":
		fmt.Printf("%q", os.Args[1:])
	case "parent":
		child := exec.Command(os.Args[0])
		child.Env = append(os.Environ(), roleVariable+"=child")
		started, _ := child.StdoutPipe()
		if child.Start() == nil {
			_, _ = started.Read(make([]byte, 1))
		}
	case "child":
		if held, err := os.Create("held"); err == nil {
			defer held.Close()
			fmt.Println("holding")
			time.Sleep(time.Hour)
		}
	}
}

func playing(role string, args ...string) Command {
	self, _ := os.Executable()
	return Command{Args: append([]string{self}, args...), Env: append(os.Environ(), roleVariable+"="+role)}
}

func TestOnlyAStatusThatTheCommandChoseIsAnAnswer(t *testing.T) {
	for status, want := range map[string]Outcome{"3": Exited, "-1": Exited, "0xC0000005": Killed, "9009": NotStarted} {
		if got := Run(t.Context(), playing("exit", status)); got.Outcome != want {
			t.Errorf("%s: %+v", status, got)
		}
	}
}

func TestGrandchildrenAreGoneWhenRunReturns(t *testing.T) {
	command := playing("parent")
	command.Dir = t.TempDir()
	got := Run(t.Context(), command)
	if err := os.Remove(filepath.Join(command.Dir, "held")); err != nil || got.Outcome != Exited {
		t.Errorf("%v after %+v", err, got)
	}
}

func TestABatchFileGetsItsArgumentsWhole(t *testing.T) {
	args := []string{"a b", "x&exit", "a,b"}
	command := playing("echo", args...)
	script := filepath.Join(t.TempDir(), "my tool.cmd")
	if err := os.WriteFile(script, []byte(`@"`+command.Args[0]+"\" %*\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	command.Args[0] = strings.TrimSuffix(script, ".cmd")
	if got := Run(t.Context(), command); got.Output != fmt.Sprintf("%q", args) {
		t.Errorf("%+v", got)
	}
}
