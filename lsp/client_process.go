package lsp

import (
	"os"
	"time"
)

// clientPollInterval is how long the server may outlive its client.
const clientPollInterval = 500 * time.Millisecond

// stopAfter ends the server once a process has gone, since another may have inherited the pipe and keep it open.
func (s *server) stopAfter(pid int) {
	if pid <= 0 {
		return
	}
	s.daemon(func() {
		defer s.stop()
		client, err := os.FindProcess(pid)
		if err != nil {
			return
		}
		defer client.Release() //nolint:errcheck // the server is ending
		for poll := time.Tick(clientPollInterval); s.lifetime.Err() == nil; {
			select {
			case <-s.lifetime.Done():
			case <-poll:
				if hasEnded(client) {
					return
				}
			}
		}
	})
}
