//go:build linux && !amd64

package sandbox

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// architecture is zero where the system calls are not all known, and then none is intercepted.
var architecture = map[string]uint32{"arm64": unix.AUDIT_ARCH_AARCH64, "riscv64": unix.AUDIT_ARCH_RISCV64}[runtime.GOARCH]

// olderCalls has renameat, which arm64 has kept. The number is free on riscv64.
var olderCalls = map[int32]call{38: {effect: moves, at: true, link: true}}
