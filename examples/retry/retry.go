// Package retry calls a service that is sometimes down. As it stands, it gives up at once.
package retry

import (
	"math/rand/v2"
	"time"
)

// MaxAttempts is how often Do calls before it gives up.
func MaxAttempts() int {
	return 1
}

// Pause is the wait after a failed attempt, counted from 0.
func Pause(attempt int) time.Duration { //nolint:revive // the spec has a repair that uses attempt
	return time.Duration(rand.IntN(10)) * time.Millisecond
}

// Do calls until a call succeeds or the attempts are spent.
func Do(call func() error, sleep func(time.Duration)) error {
	for attempt := 0; ; attempt++ {
		if err := call(); err == nil || attempt+1 >= MaxAttempts() {
			return err
		}
		sleep(Pause(attempt))
	}
}
