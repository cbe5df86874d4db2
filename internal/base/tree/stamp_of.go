package tree

import "time"

// StampOf returns the stamp of the file or folder that a path leads to, and whether its next write is sure to alter that.
func StampOf(path string) (stamp Stamp, settled bool) {
	stamp = stampAt(path, true)
	return stamp, time.Since(time.Unix(0, stamp.changed)).Abs() > stamp.tick()
}
