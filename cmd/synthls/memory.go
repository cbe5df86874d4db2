package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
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

// frugal is for commands that hold a whole capture.
func frugal(group *cobra.Command) *cobra.Command {
	group.PersistentPreRunE = func(cmd *cobra.Command, args []string) error {
		new(frugality).hold() // until the process ends
		return cmd.Root().PersistentPreRunE(cmd, args)
	}
	return group
}

// frugality limits memory while captures are held: left alone, the collector would let as much again pile up as garbage.
// The limit comes on top of what is in use. It is soft, and a lower one from GOMEMLIMIT stays.
type frugality struct {
	sync.Mutex
	holders           int
	usualLimit, floor int64
	following         bool // it is told of the next collection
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
	f.floor = int64(memory.Sys-memory.HeapIdle) + captureAllowance
	f.setLimit()
	return func() {
		f.Lock()
		defer f.Unlock()
		f.holders--
		if f.holders == 0 {
			debug.SetMemoryLimit(f.usualLimit)
		}
	}
}

// setLimit runs again after each collection, and leaves room in step with the pointers that one has to follow. A capture's
// text has none, but the lists of a large repository's files and tests would keep the collector busy at a fixed limit.
func (f *frugality) setLimit() {
	pointers := []metrics.Sample{{Name: "/gc/scan/heap:bytes"}}
	metrics.Read(pointers)
	debug.SetMemoryLimit(min(max(f.floor, 8*int64(pointers[0].Value.Uint64())), f.usualLimit))
	if f.following {
		return
	}
	f.following = true
	runtime.AddCleanup(new([]byte), func(f *frugality) {
		f.Lock()
		defer f.Unlock()
		f.following = false
		if f.holders > 0 {
			f.setLimit()
		}
	}, f)
}
