// Package spread shares numbered jobs among goroutines.
package spread

import (
	"cmp"
	"context"
	"runtime"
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

// Jobs does the jobs from 0 to n on every core, until one fails or ctx ends.
// The error is ctx's, or else that of the earliest job to fail, whatever the timing.
func Jobs(ctx context.Context, n int, do func(job int) error) error {
	return JobsWith(ctx, n, func() func(int) error { return do })
}

// JobsWith is Jobs for work that needs memory of its own: each goroutine calls start once, for the function that does its jobs.
func JobsWith(ctx context.Context, n int, start func() func(job int) error) error {
	var group sync.WaitGroup
	var next atomic.Int64
	var failed atomic.Bool
	errs := make([]error, n)
	for range min(runtime.GOMAXPROCS(0), n) {
		group.Go(func() {
			do := start()
			for !failed.Load() && ctx.Err() == nil {
				job := int(next.Add(1)) - 1
				if job >= n {
					return
				}
				if errs[job] = do(job); errs[job] != nil {
					failed.Store(true)
				}
			}
		})
	}
	group.Wait()
	return cmp.Or(ctx.Err(), cmp.Or(errs...))
}
