package spread_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"testing"

	"turnsight/internal/spread"
)

func ExampleJobs() {
	squares := make([]int, 5)
	err := spread.Jobs(context.Background(), len(squares), func(i int) error {
		squares[i] = i * i
		return nil
	})
	fmt.Println(squares, err)
	// Output: [0 1 4 9 16] <nil>
}

func TestTheEarliestJobsErrorWinsThoughItFailsLast(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	secondFailed := make(chan struct{})
	err := spread.Jobs(t.Context(), 100, func(job int) error {
		switch job {
		case 0:
			<-secondFailed
		case 1:
			defer close(secondFailed)
		default:
			t.Errorf("job %d began after a failure", job)
		}
		return fmt.Errorf("job %d", job)
	})
	if err == nil || err.Error() != "job 0" {
		t.Errorf("got %v", err)
	}
}

func TestNoJobBeginsOnceCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := spread.Jobs(ctx, 3, func(int) error { t.Error("a job began"); return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
