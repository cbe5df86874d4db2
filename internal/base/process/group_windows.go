package process

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/synthls/synthls/internal/base/shell"
)

// A group is a command with all that it starts: here, a job object, which also ends if this process is killed.
type group struct {
	cmd *exec.Cmd
	job windows.Handle
}

func newGroup(cmd *exec.Cmd) *group {
	// It waits until it is in the job, or a child that it starts at once would escape.
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_SUSPENDED | windows.CREATE_NEW_PROCESS_GROUP}
	return &group{cmd: cmd}
}

// resumeProcess stands in for ResumeThread, since os/exec does not hand out the main thread.
var resumeProcess = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")

func (g *group) start() (err error) {
	if g.job, err = windows.CreateJobObject(nil, nil); err != nil {
		return err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	// The second flag keeps a crash from waiting behind a dialog.
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | windows.JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION
	_, err = windows.SetInformationJobObject(g.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return err
	}
	if err := wrapBatchFile(g.cmd); err != nil {
		return err
	}
	if err := g.cmd.Start(); err != nil {
		return err
	}
	if err := g.enrol(); err != nil {
		_, _ = g.cmd.Process.Kill(), g.cmd.Wait()
		return fmt.Errorf("put the command in a job object: %w", err)
	}
	return nil
}

func (g *group) enrol() error {
	const access = windows.PROCESS_SET_QUOTA | windows.PROCESS_TERMINATE | windows.PROCESS_SUSPEND_RESUME
	handle, err := windows.OpenProcess(access, false, uint32(g.cmd.Process.Pid))
	if err != nil {
		return err
	}
	defer windows.CloseHandle(handle) //nolint:errcheck // it is open
	if err := windows.AssignProcessToJobObject(g.job, handle); err != nil {
		return err
	}
	if status, _, _ := resumeProcess.Call(uintptr(handle)); status != 0 {
		return windows.NTStatus(status)
	}
	return nil
}

// kill also names the command itself, which may not be in the job yet.
func (g *group) kill() error {
	return errors.Join(g.cmd.Process.Kill(), windows.TerminateJobObject(g.job, 1))
}

// close waits for the last process to be gone, as its files and its folder cannot be removed before.
func (g *group) close() {
	if g.job == 0 {
		return
	}
	_ = windows.TerminateJobObject(g.job, 1)
	for deadline := time.Now().Add(5 * time.Second); g.running() && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
	}
	_ = windows.CloseHandle(g.job)
}

func (g *group) running() bool {
	var accounting struct { // JOBOBJECT_BASIC_ACCOUNTING_INFORMATION
		times                                 [4]int64
		pageFaults, total, active, terminated uint32
	}
	err := windows.QueryInformationJobObject(g.job, windows.JobObjectBasicAccountingInformation,
		uintptr(unsafe.Pointer(&accounting)), uint32(unsafe.Sizeof(accounting)), nil)
	return err == nil && accounting.active > 0
}

// wrapBatchFile starts a script such as npm.cmd through cmd.exe, quoted by its rules. Left to itself, Windows does
// that with the quoting of other programs, so that an argument with & runs a second command.
func wrapBatchFile(cmd *exec.Cmd) error {
	program := cmd.Path
	if !filepath.IsAbs(program) {
		program, _ = filepath.Abs(filepath.Join(cmd.Dir, program))
	}
	program, _ = exec.LookPath(program) // Start says why if there is none.
	if extension := strings.ToLower(filepath.Ext(program)); cmd.Err != nil || extension != ".cmd" && extension != ".bat" {
		return nil
	}
	if strings.ContainsAny(strings.Join(cmd.Args, ""), "\r\n") {
		return fmt.Errorf("%s is a batch file, which cannot be given an argument with a line break", program)
	}
	system, err := windows.GetSystemDirectory()
	cmd.Path = filepath.Join(system, "cmd.exe")
	cmd.SysProcAttr.CmdLine = `cmd.exe /d /s /c "` + shell.Cmd(append([]string{program}, cmd.Args[1:]...)) + `"`
	return err
}

// interpret tells the statuses with which Windows speaks for a command from those that the command chose. Small
// negative ones, such as that of exit(-1), are the command's.
func interpret(status int) (Outcome, error) {
	const (
		notFound        = 9009
		breakpoint      = 0x80000003
		dotNetException = 0xE0434352
		cppException    = 0xE06D7363
	)
	switch code := uint32(status); {
	case code == notFound:
		return NotStarted, errors.New("exit status 9009, which means that a program was not found")
	case code>>24 == 0xC0, code == breakpoint, code == dotNetException, code == cppException:
		return Killed, fmt.Errorf("exit status %#x, which means that a program crashed or was ended by the system", code)
	}
	return Exited, nil
}

// systemVariables describe the machine and its compilers. Many programs do not start without them.
var systemVariables = strings.Fields(`
	SystemRoot SystemDrive windir ComSpec PATHEXT OS USERNAME USERDOMAIN COMPUTERNAME PUBLIC PSModulePath
	NUMBER_OF_PROCESSORS PROCESSOR_ARCHITECTURE PROCESSOR_ARCHITEW6432 PROCESSOR_IDENTIFIER
	ProgramData ALLUSERSPROFILE ProgramFiles ProgramFiles(x86) ProgramW6432
	CommonProgramFiles CommonProgramFiles(x86) CommonProgramW6432
	INCLUDE LIB LIBPATH VCINSTALLDIR VSINSTALLDIR VCToolsInstallDir VisualStudioVersion VSCMD_ARG_TGT_ARCH
	WindowsSdkDir WindowsSDKVersion MSYSTEM`)

func systemEnvironment(home, temp string) (environment []string, err error) {
	for _, name := range systemVariables {
		if value, ok := os.LookupEnv(name); ok {
			environment = append(environment, name+"="+value)
		}
	}
	home, temp = filepath.Clean(home), filepath.Clean(temp)
	drive, roaming, local := filepath.VolumeName(home), filepath.Join(home, "AppData", "Roaming"), filepath.Join(home, "AppData", "Local")
	environment = append(environment, "TEMP="+temp, "TMP="+temp, "USERPROFILE="+home, "HOMEDRIVE="+drive,
		"HOMEPATH="+home[len(drive):], "APPDATA="+roaming, "LOCALAPPDATA="+local)
	return environment, errors.Join(os.MkdirAll(roaming, 0o700), os.MkdirAll(local, 0o700))
}
