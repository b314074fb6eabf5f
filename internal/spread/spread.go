// Package spread shares numbered jobs among goroutines.
package spread

import (
	"sync"
	"sync/atomic"
)

// Each does the jobs from 0 to n, and returns when all are done. Each worker has one goroutine, and the first has the caller's.
func Each[W any](workers []W, n int, do func(worker W, job int)) {
	var next atomic.Int64
	work := func(worker W) {
		for job := int(next.Add(1)) - 1; job < n; job = int(next.Add(1)) - 1 {
			do(worker, job)
		}
	}
	var group sync.WaitGroup
	for i := 1; i < min(len(workers), n); i++ {
		group.Go(func() { work(workers[i]) })
	}
	work(workers[0])
	group.Wait()
}
