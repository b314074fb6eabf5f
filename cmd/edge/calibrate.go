package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"turnsight/capture"
	"turnsight/internal/calibration"
	"turnsight/internal/config"
)

const (
	// boardFrames is how many frames are searched: a camera needs about a second to set its exposure.
	boardFrames = 60
	// cameraWait allows for network cameras, some of which take 40 s to start.
	cameraWait = time.Minute
)

// calibrateCmd writes the board, or measures a picture of it.
type calibrateCmd struct {
	Board         string          `type:"path" placeholder:"FILE.svg" help:"Write the board, to print at 100%."`
	Output        string          `short:"o" type:"path" placeholder:"FILE.json" help:"Find the board in --source and save the calibration here."`
	Pitch         config.Positive `placeholder:"MM" help:"The distance between dots as printed, if it is not 28 mm."`
	config.Camera `embed:"" group:"Camera"`
}

func (c *calibrateCmd) Validate() error {
	if len(c.Sources) > 1 {
		return errors.New("each camera needs a calibration of its own; give one --source at a time")
	} else if len(c.Sources) == 1 {
		c.Source = c.Sources[0]
	}
	if printing, measuring := c.Board != "", c.Source != "" && c.Output != ""; printing == measuring {
		return errors.New("give --board FILE.svg to get the board, and then --source PHOTO_OR_CAMERA -o FILE.json to measure it")
	}
	return nil
}

func (c *calibrateCmd) Run(ctx context.Context) error {
	if c.Board != "" {
		return os.WriteFile(c.Board, []byte(calibration.BoardSVG()), 0o644)
	}
	result, err := c.measure(ctx)
	if err != nil {
		return err
	}
	if err := result.Save(c.Output); err != nil {
		return err
	}
	_, err = fmt.Printf("%s maps %dx%d pixels to millimetres; the dots fit within %.2f mm (RMS)\n", c.Output, result.FrameSize[0], result.FrameSize[1], result.ErrorMM)
	return err
}

func (c *calibrateCmd) measure(ctx context.Context) (*calibration.Calibration, error) {
	ctx, cancel := context.WithTimeout(ctx, cameraWait)
	defer cancel()
	source, err := capture.Open(ctx, c.Source, c.Options())
	if err != nil {
		return nil, err
	}
	defer func() { _ = source.Close() }()

	pitch := calibration.Pitch
	if c.Pitch != 0 {
		pitch = float64(c.Pitch)
	}
	failure := errors.New("no frame came; check the camera")
	for searched := 0; searched < boardFrames && ctx.Err() == nil; {
		brief, cancel := context.WithTimeout(ctx, time.Second)
		f, err := source.Next(brief)
		cancel()
		switch {
		case err == nil:
			var result *calibration.Calibration
			if result, failure = calibration.FromBoard(f, pitch); failure == nil {
				return result, nil
			}
			searched++
		case errors.Is(err, io.EOF):
			searched = boardFrames
		case !errors.Is(err, context.DeadlineExceeded):
			return nil, err
		case source.State().Err != nil:
			return nil, source.State().Err
		}
	}
	return nil, fmt.Errorf("%s: %w", capture.Redact(c.Source), failure)
}
