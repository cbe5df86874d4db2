package analysis

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// inParallel runs jobs until ctx ends. A panic in one comes out in the caller, who may know how to contain it.
func inParallel(ctx context.Context, jobs []func()) {
	var workers sync.WaitGroup
	var taken atomic.Int64
	var fault atomic.Pointer[any]
	for range min(runtime.GOMAXPROCS(0), len(jobs)) {
		workers.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					fault.Store(&cause)
				}
			}()
			for next := taken.Add(1); next <= int64(len(jobs)) && ctx.Err() == nil; next = taken.Add(1) {
				jobs[next-1]()
			}
		})
	}
	workers.Wait()
	if cause := fault.Load(); cause != nil {
		panic(*cause)
	}
}

// memo is a value that is computed on demand, and kept unless its context ended meanwhile.
type memo[T any] struct {
	mu      sync.Mutex
	known   bool
	value   T
	running chan struct{} // closed when the caller who is computing it has finished
}

// get returns a value that means nothing if ctx ends. Waiting for another caller ends with ctx too.
func (m *memo[T]) get(ctx context.Context, compute func() T) (value T) {
	for {
		m.mu.Lock()
		known, running := m.known, m.running
		if !known && running == nil {
			m.running = make(chan struct{})
		}
		m.mu.Unlock()
		if known {
			return m.value
		}
		if running == nil {
			return m.compute(ctx, compute)
		}
		select {
		case <-running:
		case <-ctx.Done():
			return value
		}
	}
}

// ifKnown returns the value if it has been computed, and else the zero value.
func (m *memo[T]) ifKnown() T {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.value
}

func (m *memo[T]) compute(ctx context.Context, compute func() T) (value T) {
	whole := false // it stays so after a panic
	defer func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		if whole {
			m.known, m.value = true, value
		}
		close(m.running)
		m.running = nil
	}()
	value = compute()
	whole = ctx.Err() == nil
	return value
}
