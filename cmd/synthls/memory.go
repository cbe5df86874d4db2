package main

import "runtime/debug"

// collectEarly is for commands that hold a whole capture. The largest needs about this much; left alone, the collector
// would let as much again pile up as garbage.
func collectEarly() { debug.SetMemoryLimit(96 << 20) }
