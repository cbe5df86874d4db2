package main

import (
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/spf13/cobra"
)

// postponeCollection lets the heap reach 10 MB before the first collection. Starting up makes 6 MB, and to collect twice on
// the way takes a seventh of the time to a first answer.
func postponeCollection() {
	usual := debug.SetGCPercent(250)
	runtime.AddCleanup(new([]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}

// captureAllowance is about what the largest capture needs, with its changes and their diff.
const captureAllowance = 88 << 20

// frugal is for commands that hold a whole capture: left alone, the collector would let as much again pile up as
// garbage. The limit is soft, and a lower one from GOMEMLIMIT stays.
func frugal(group *cobra.Command) *cobra.Command {
	group.PersistentPreRunE = func(cmd *cobra.Command, args []string) error {
		debug.SetMemoryLimit(min(captureAllowance, debug.SetMemoryLimit(-1)))
		return cmd.Root().PersistentPreRunE(cmd, args)
	}
	return group
}

// frugality does the same for a server. It has other things to hold, so its limit comes on top of what is in use, and
// ends with the work.
type frugality struct {
	sync.Mutex
	holders    int
	usualLimit int64
}

func (f *frugality) hold() (done func()) {
	f.Lock()
	defer f.Unlock()
	f.holders++
	if f.holders == 1 {
		f.usualLimit = debug.SetMemoryLimit(-1)
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	debug.SetMemoryLimit(min(int64(memory.Sys-memory.HeapIdle)+captureAllowance, f.usualLimit))
	return func() {
		f.Lock()
		defer f.Unlock()
		f.holders--
		if f.holders == 0 {
			debug.SetMemoryLimit(f.usualLimit)
		}
	}
}
