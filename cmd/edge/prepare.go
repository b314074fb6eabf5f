package main

import (
	"errors"
	"runtime"
	"time"

	"turnsight/infer"
	"turnsight/internal/calibration"
	"turnsight/internal/config"
	"turnsight/internal/signing"
	"turnsight/internal/station"
	"turnsight/modelpack"
	"turnsight/segment"
)

// prepare reads every file that the settings name. It opens no camera and no connection.
func prepare(s *config.Settings, state string) (station.Options, error) {
	options := station.Options{
		Finder: segment.NewFinder(), Hold: time.Duration(s.Hold), MinFPS: float64(s.MinFPS),
		CameraDelay: s.Delay(), TriggerTimeout: time.Duration(s.TriggerTimeout),
	}
	var modelErr, keyErr, calibrationErr error
	publishing := s.Publishing()
	options.Library, modelErr = station.OpenLibrary(loader{Scale: float64(s.Scale), Cores: runtime.GOMAXPROCS(0)}, s.Programs(), s.Program, state, publishing.Station)
	if s.ModelKey != "" {
		options.ModelKey, keyErr = signing.ReadPublicKey(s.ModelKey)
	}
	if s.Calibration != "" {
		options.Calibration, calibrationErr = calibration.Load(s.Calibration)
	}
	return options, errors.Join(modelErr, keyErr, calibrationErr, publishing.Check())
}

// loader gives a station its models.
type loader infer.Options

func (l loader) Load(path string) (station.Model, error) { return l.ready(modelpack.Load(path)) }

func (l loader) Decode(blob []byte) (station.Model, error) { return l.ready(modelpack.Decode(blob)) }

func (l loader) ready(m *infer.Model, err error) (station.Model, error) {
	if err != nil {
		return station.Model{}, err
	}
	return station.Model{Recogniser: infer.NewRecogniser(m, infer.Options(l)), Hash: m.Hash, Classes: m.AnswerNames()}, nil
}
