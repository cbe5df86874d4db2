//go:build unix

package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"syscall"

	"github.com/synthls/synthls/internal/base/process"
)

// Run is process.Run under a supervisor. A command without arguments only sets up the cell.
func Run(ctx context.Context, command process.Command, cell Cell) Result {
	program, selfErr := self()
	// The supervisor ends everything when the lifeline closes, which the kernel does for a killed process.
	lifeline, held, lifelineErr := os.Pipe()
	answer, answering, answerErr := os.Pipe()
	defer closeAll(lifeline, held, answer, answering)
	if err := errors.Join(selfErr, lifelineErr, answerErr); err != nil {
		return Result{Result: process.Result{Outcome: process.NotStarted, ExitCode: -1, Err: err}}
	}

	command.Args = append([]string{program}, order{command.Dir, cell, command.Args}.arguments()...)
	command.Dir = "/"
	adjust := command.Adjust
	command.Adjust = func(cmd *exec.Cmd) {
		if adjust != nil {
			adjust(cmd)
		}
		cmd.Args[0], cmd.ExtraFiles, cmd.Cancel = supervisorName, []*os.File{lifeline, answering}, held.Close
		cell.Namespaces.request(cmd.SysProcAttr)
	}
	result := Result{Result: process.Run(ctx, command)}
	if result.Outcome != process.Exited {
		return result
	}
	closeAll(answering)
	said, _ := io.ReadAll(answer) // what cannot be read is no status
	var number int
	_, err := fmt.Sscanf(string(said), answerFormat, &number, &result.Audited, &result.Refused, &result.Server)
	switch status := syscall.WaitStatus(number); {
	case len(said) == 0:
		result.Outcome, result.ExitCode, result.Err = process.Killed, -1, errors.New("its supervisor was ended")
	case err != nil:
		result.Outcome, result.ExitCode, result.Err = process.NotStarted, -1, errors.New(string(said))
	case status.Signaled():
		result.Signal = status.Signal()
		result.Outcome, result.ExitCode, result.Err = process.Killed, -1, fmt.Errorf("signal: %s", status.Signal())
	default:
		result.ExitCode = status.ExitStatus()
	}
	return result
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close() // they are pipes, and some are closed already
	}
}

// order is what a supervisor is told. It travels as arguments, which may hold any path.
type order struct {
	dir     string
	cell    Cell
	command []string
}

func (o order) arguments() []string {
	cell := o.cell
	var mounts []string
	for _, m := range cell.Mounts {
		mounts = append(mounts, m.From, m.To, strconv.FormatBool(m.ReadOnly), m.Layer)
	}
	arguments := []string{o.dir, cell.Lease, string(cell.Namespaces), strconv.FormatBool(cell.Audit), strconv.FormatBool(cell.KeepPackages)}
	for _, list := range [][]string{mounts, cell.Hidden, cell.ReadOnly, cell.Writable} {
		arguments = append(append(arguments, strconv.Itoa(len(list))), list...)
	}
	return append(arguments, o.command...)
}

func readOrder(arguments []string) order {
	cell := Cell{Lease: arguments[1], Namespaces: Namespaces(arguments[2]), Audit: arguments[3] == "true", KeepPackages: arguments[4] == "true"}
	var mounts []string
	rest := arguments[5:]
	for _, list := range []*[]string{&mounts, &cell.Hidden, &cell.ReadOnly, &cell.Writable} {
		length, _ := strconv.Atoi(rest[0])
		*list, rest = rest[1:1+length], rest[1+length:]
	}
	for m := range slices.Chunk(mounts, 4) {
		cell.Mounts = append(cell.Mounts, Mount{From: m[0], To: m[1], ReadOnly: m[2] == "true", Layer: m[3]})
	}
	return order{dir: arguments[0], cell: cell, command: rest}
}
