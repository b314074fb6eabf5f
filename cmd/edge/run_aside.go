package main

import (
	"context"

	"turnsight/capture"
	"turnsight/frame"
)

// aside is a source that opens in the background. Opening a recording waits for
// its first frame, which a pipe or a network share may never give.
type aside struct {
	live   bool
	cancel context.CancelFunc
	// opened is closed once source or err is set.
	opened chan struct{}
	source capture.Source
	err    error
}

func openAside(ctx context.Context, live bool, open func(context.Context) (capture.Source, error)) *aside {
	a := &aside{live: live, opened: make(chan struct{})}
	ctx, a.cancel = context.WithCancel(ctx)
	go func() {
		defer close(a.opened)
		a.source, a.err = open(ctx)
	}()
	return a
}

func (a *aside) Next(ctx context.Context) (frame.Frame, error) {
	select {
	case <-ctx.Done():
		return frame.Frame{}, ctx.Err()
	case <-a.opened:
	}
	if a.err != nil {
		return frame.Frame{}, a.err
	}
	return a.source.Next(ctx)
}

func (a *aside) isOpen() bool {
	select {
	case <-a.opened:
		return a.err == nil
	default:
		return false
	}
}

func (a *aside) State() capture.State {
	if a.isOpen() {
		return a.source.State()
	}
	return capture.State{Phase: capture.Starting}
}

func (a *aside) Live() bool { return a.live }

// Close does not wait for a source that is still opening: cancelling ends that, or the daemon's exit does.
func (a *aside) Close() error {
	defer a.cancel()
	if a.isOpen() {
		return a.source.Close()
	}
	return nil
}
