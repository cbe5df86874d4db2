package main

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/synthls/synthls/synth/run"
)

const eraseLine = "\r\x1b[K"

// checkMeter keeps a run's progress on one line of a terminal. Anywhere else it writes nothing.
type checkMeter struct {
	out   io.Writer
	width int
}

func newCheckMeter(out io.Writer) checkMeter {
	if file, ok := out.(*os.File); ok && os.Getenv("TERM") != "dumb" {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil {
			return checkMeter{out: out, width: max(width, 40)}
		}
	}
	return checkMeter{out: io.Discard, width: 1}
}

func (m checkMeter) show(progress run.Progress) {
	fmt.Fprintf(m.out, "%s%.*s", eraseLine, m.width-1, progress)
}

func (m checkMeter) erase() { fmt.Fprint(m.out, eraseLine) }
