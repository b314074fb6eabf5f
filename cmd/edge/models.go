package main

import (
	"maps"
	"runtime"
	"sync"
	"weak"

	"turnsight/infer"
	"turnsight/internal/station"
	"turnsight/modelpack"
)

// modelPool holds each model once, however many cameras and programs run it, and for as long as any does.
type modelPool struct {
	// cores is each camera's share, for a model that can use several.
	cores int

	mu     sync.Mutex
	byHash map[string]weak.Pointer[infer.Model]
}

func newModelPool(cameras int) *modelPool {
	return &modelPool{cores: max(runtime.GOMAXPROCS(0)/cameras, 1), byHash: map[string]weak.Pointer[infer.Model]{}}
}

// share reads a model, and returns its twin if one is in use. Reads take turns, so
// that a reload holds one spare copy and not one for each camera.
func (p *modelPool) share(read func() (*infer.Model, error)) (*infer.Model, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	m, err := read()
	if err != nil {
		return nil, err
	}
	if twin := p.byHash[m.Hash].Value(); twin != nil {
		return twin, nil
	}
	maps.DeleteFunc(p.byHash, func(_ string, held weak.Pointer[infer.Model]) bool { return held.Value() == nil })
	p.byHash[m.Hash] = weak.Make(m)
	return m, nil
}

// loader gives a station its models.
type loader struct {
	pool  *modelPool
	scale float64
}

func (l loader) Load(path string) (station.Model, error) {
	return l.ready(func() (*infer.Model, error) { return modelpack.Load(path) })
}

func (l loader) Decode(blob []byte) (station.Model, error) {
	return l.ready(func() (*infer.Model, error) { return modelpack.Decode(blob) })
}

func (l loader) ready(read func() (*infer.Model, error)) (station.Model, error) {
	m, err := l.pool.share(read)
	if err != nil {
		return station.Model{}, err
	}
	recogniser := infer.NewRecogniser(m, infer.Options{Scale: l.scale, Cores: l.pool.cores})
	return station.Model{Recogniser: recogniser, Hash: m.Hash, Classes: m.AnswerNames(), InClutter: m.InClutter()}, nil
}
