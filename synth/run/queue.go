package run

import "sync"

// queue deals each worker one stretch of the jobs. Build caches are keyed by path, so without namespaces a state is
// best compiled by one worker, and by the same one when the run is repeated.
type queue[Job any] struct {
	mu        sync.Mutex
	stretches [][]*Job
}

func newQueue[Job any](jobs []*Job, workers int) *queue[Job] {
	q := &queue[Job]{}
	for worker := range workers {
		q.stretches = append(q.stretches, jobs[worker*len(jobs)/workers:(worker+1)*len(jobs)/workers])
	}
	return q
}

// take returns a worker's next job, or else the last job of the worker that has most left, or nil.
func (q *queue[Job]) take(worker int) (next *Job) {
	q.mu.Lock()
	defer q.mu.Unlock()
	longest := worker
	for other, stretch := range q.stretches {
		if len(stretch) > len(q.stretches[longest]) {
			longest = other
		}
	}
	switch own, others := q.stretches[worker], q.stretches[longest]; {
	case len(own) > 0:
		next, q.stretches[worker] = own[0], own[1:]
	case len(others) > 0:
		next, q.stretches[longest] = others[len(others)-1], others[:len(others)-1]
	}
	return next
}
