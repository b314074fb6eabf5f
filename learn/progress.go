package learn

import (
	"context"
	"sync/atomic"

	"turnsight/internal/spread"
)

// stage counts the steps of one piece of work.
type stage struct {
	options *Options
	name    string
	total   int
	done    atomic.Int64
}

func (o *Options) stage(name string, total int) *stage {
	return &stage{options: o, name: name, total: total}
}

func (s *stage) step() {
	if s != nil && s.options.Progress != nil {
		s.options.Progress(s.name, int(s.done.Add(1)), s.total)
	}
}

// inParallel is spread.JobsWith, with each job a step of a stage.
func inParallel(ctx context.Context, n int, progress *stage, start func() func(job int) error) error {
	return spread.JobsWith(ctx, n, func() func(int) error {
		do := start()
		return func(job int) error {
			defer progress.step()
			return do(job)
		}
	})
}

// stateless adapts a job that needs no working memory to inParallel.
func stateless(do func(job int) error) func() func(int) error {
	return func() func(int) error { return do }
}
