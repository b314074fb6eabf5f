package main

import (
	"errors"
	"time"

	"turnsight/internal/calibration"
	"turnsight/internal/config"
	"turnsight/internal/signing"
	"turnsight/internal/station"
	"turnsight/segment"
)

// prepare reads every file that the settings name. It opens no camera and no connection.
func prepare(s *config.Settings, state string) (station.Options, error) {
	return newModelPool(1).prepare(s, state)
}

// prepare is the same for one of the cameras that share the pool.
func (p *modelPool) prepare(s *config.Settings, state string) (station.Options, error) {
	options := station.Options{
		Finder: segment.NewFinder(), Hold: time.Duration(s.Hold), MinFPS: float64(s.MinFPS),
		CameraDelay: s.Delay(), TriggerTimeout: time.Duration(s.TriggerTimeout),
	}
	var modelErr, keyErr, calibrationErr error
	publishing := s.Publishing()
	options.Library, modelErr = station.OpenLibrary(loader{p, float64(s.Scale)}, s.Programs(), s.Program, state, publishing.Station)
	if s.ModelKey != "" {
		options.ModelKey, keyErr = signing.ReadPublicKey(s.ModelKey)
	}
	if s.Calibration != "" {
		options.Calibration, calibrationErr = calibration.Load(s.Calibration)
	}
	return options, errors.Join(modelErr, keyErr, calibrationErr, publishing.Check())
}
