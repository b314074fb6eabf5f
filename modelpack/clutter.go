package modelpack

import (
	"bytes"
	"fmt"
	"image/jpeg"

	"turnsight/pom"
)

// MaxPortraitSide bounds a portrait's width and height, in pixels.
const MaxPortraitSide = 1024

// Portrait is a taught picture of one aspect of a model for clutter.
type Portrait struct {
	JPEG []byte `json:"jpeg"`
	// Pose is where the aspect lies in it.
	Pose pom.Stance `json:"pose"`
}

// validatePortraits checks that there is one for each aspect, in order.
func (db *Database) validatePortraits() error {
	aspects := 0
	if db.InClutter() {
		for i := range db.Clutter.Classes {
			aspects += len(db.Clutter.Classes[i].Aspects)
		}
	}
	if n := len(db.Teaching.Portraits); n != aspects {
		return fmt.Errorf("$.teaching.portraits: has %d, and the model has %d aspects for clutter; give each one, or delete the teaching", n, aspects)
	}
	for i, p := range db.Teaching.Portraits {
		if size, err := jpeg.DecodeConfig(bytes.NewReader(p.JPEG)); err != nil || max(size.Width, size.Height) > MaxPortraitSide {
			return fmt.Errorf("$.teaching.portraits[%d].jpeg: must be a JPEG of at most %d pixels a side", i, MaxPortraitSide)
		}
		if pose := p.Pose.Pose(); !(pom.Power(pose.At)+pom.Power(pose.Axis) < 1e9) {
			return fmt.Errorf("$.teaching.portraits[%d].pose: lies far outside the picture", i)
		}
	}
	return nil
}
