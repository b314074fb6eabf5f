package teach_test

import (
	"fmt"

	"turnsight/internal/panel/teach"
	"turnsight/internal/station"
)

// untaught is a station with no model.
type untaught struct{ teach.Station }

func (untaught) Setup() station.Setup { return station.Setup{} }

func Example() {
	lesson, err := teach.New(teach.Options{Station: untaught{}}).Begin(" m8-nut ")
	if err != nil {
		panic(err)
	}
	defer lesson.Discard()
	state := lesson.State()
	fmt.Println(state.Class, state.Phase, state.Sees)
	_, _, err = lesson.Save("127.0.0.1")
	fmt.Println(err)
	// Output:
	// m8-nut gathering nothing
	// no view has been gathered; show the camera the whole object on a plain backdrop
}
