package clutter

// style holds what differs between learning one particular object and a class of many.
type style struct {
	// seeds is how many clusters of points are tried as parts, and parts the most that are taken.
	seeds, parts int
	// A part's variances are at least these shares of the background's.
	shapeFloor, colourFloor float32
	// These are added to a template's ridge: for its colours, and for the odd harmonics, which say which side of an edge is lighter.
	colourRidge, oddRidge float64
}

// Both were chosen on the development splits of docs/clutter.md.
var (
	particular = style{seeds: 60, parts: 12, colourRidge: 0.3}
	general    = style{seeds: 400, parts: 48, shapeFloor: 0.6, colourFloor: 1, colourRidge: 3, oddRidge: 2}
)

// ridge is added to each entry's variance, as a multiple of it, for how much objects differ from their mean. Each higher harmonic adds it again.
const ridge = 0.3
