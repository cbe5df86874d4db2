package sandbox

import "golang.org/x/sys/unix"

const architecture = unix.AUDIT_ARCH_X86_64

// olderCalls are those that newer architectures have left out.
var olderCalls = map[int32]call{
	unix.SYS_CHMOD:     {effect: setsMetadata},
	unix.SYS_CHOWN:     {effect: setsMetadata},
	unix.SYS_LCHOWN:    {effect: setsMetadata, link: true},
	unix.SYS_UTIME:     {effect: setsMetadata},
	unix.SYS_UTIMES:    {effect: setsMetadata},
	unix.SYS_FUTIMESAT: {effect: setsMetadata, at: true},
	unix.SYS_OPEN:      {effect: opens},
	unix.SYS_MKDIR:     {effect: changesEntry, link: true},
	unix.SYS_UNLINK:    {effect: changesEntry, link: true},
}
