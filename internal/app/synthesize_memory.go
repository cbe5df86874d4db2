package app

import (
	"runtime"
	"runtime/debug"
	"sync"
)

// captureAllowance is about what the largest capture needs, with its changes and their diff.
const captureAllowance = 80 << 20

// frugality is the state of the one collector that all apps in a process share.
var frugality struct {
	sync.Mutex
	holders    int
	usualLimit int64
}

// collectEarly is for use cases that hold a whole capture: left alone, the collector would let as much again pile up
// as garbage. The soft limit comes on top of what is in use and ends with the work, as a server has other things to hold.
func collectEarly() (done func()) {
	frugality.Lock()
	defer frugality.Unlock()
	if frugality.holders++; frugality.holders == 1 {
		frugality.usualLimit = debug.SetMemoryLimit(-1)
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	inUse := int64(memory.Sys - memory.HeapIdle)
	debug.SetMemoryLimit(min(inUse+captureAllowance, frugality.usualLimit))
	return func() {
		frugality.Lock()
		defer frugality.Unlock()
		if frugality.holders--; frugality.holders == 0 {
			debug.SetMemoryLimit(frugality.usualLimit)
		}
	}
}
