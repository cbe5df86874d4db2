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
	unix.SYS_MKDIR:     {effect: creates, link: true},
	unix.SYS_RENAME:    {effect: moves, link: true},
	unix.SYS_RENAMEAT:  {effect: moves, at: true, link: true},
	unix.SYS_LINK:      {effect: moves, link: true},
	unix.SYS_RMDIR:     {effect: removes, link: true},
	unix.SYS_UNLINK:    {effect: removes, link: true},
}
