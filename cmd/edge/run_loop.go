package main

import (
	"context"
	"errors"
	"io"
	"time"

	"turnsight/capture"
	"turnsight/frame"
)

// rewindTime is a usual frame's, so that a single still does not spin.
const rewindTime = time.Second / 30

// looped plays a file over and over.
type looped struct {
	capture.Source
	open func() (capture.Source, error)
}

func (l *looped) Next(ctx context.Context) (frame.Frame, error) {
	f, err := l.Source.Next(ctx)
	if !errors.Is(err, io.EOF) {
		return f, err
	}
	again, err := l.open()
	if err != nil {
		return f, err
	}
	ended := l.Source
	l.Source = again
	if err := ended.Close(); err != nil {
		return f, err
	}
	time.Sleep(rewindTime)
	return l.Source.Next(ctx)
}
