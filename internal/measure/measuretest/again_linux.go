package measuretest

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// These functions run the calling test again in a process of another kind. Each returns true in that process, where the
// test should go on, and false in the first, once the other has ended.

const inChild = "SYNTHLS_TEST_AGAIN"

// AsOrdinaryUser runs a test without root's rights.
func AsOrdinaryUser(t *testing.T) bool {
	if os.Geteuid() != 0 {
		return true
	}
	const nobody = 65534
	home, err := os.MkdirTemp("/tmp", "") //nolint:usetesting // another user cannot enter the test's own folder
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(home)
	program := filepath.Join(home, "test") // go builds it where only root can reach it
	if err := errors.Join(exec.Command("cp", os.Args[0], program).Run(), os.Chown(home, nobody, nobody)); err != nil {
		t.Fatal(err)
	}
	cmd := again(t, program)
	cmd.Dir, cmd.Env = home, append(cmd.Env, "HOME="+home, "TMPDIR=/tmp")
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
	return false
}

// WithoutLandlock runs a test as on a system that can deny nothing, by using up the sixteen rulesets that a process may have.
func WithoutLandlock(t *testing.T) bool {
	if os.Getenv(inChild) != "" {
		return true
	}
	var output []byte
	ended := make(chan error)
	go func() {
		runtime.LockOSThread() // for good, so that the thread ends with this goroutine
		ruleset, _, err := landlock.V2.NewRulesetFD(landlock.RWDirs("/").WithRefer())
		for err == nil {
			err = errors.Join(unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), ll.LandlockRestrictSelf(ruleset, 0))
		}
		output, err = again(t, os.Args[0]).CombinedOutput()
		ended <- err
	}()
	if err := <-ended; err != nil {
		t.Errorf("%v\n%s", err, output)
	}
	return false
}

func again(t *testing.T, program string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), program, "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), inChild+"=1")
	return cmd
}
