package chaos

import "turnsight/internal/synth"

// narrowRig shows a long stretch of belt in few pixels.
func narrowRig() synth.Rig {
	return synth.Rig{Width: 640, Height: 88, Radius: 26, Tilt: 30, Backdrop: synth.Studio()}
}
