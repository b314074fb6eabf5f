package live_test

import (
	"context"
	"fmt"
	"time"

	"turnsight/frame"
	"turnsight/internal/panel/live"
	"turnsight/internal/station"
	"turnsight/internal/track"
)

func Example() {
	feed := live.NewFeed()
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	go func() { // the frame loop, with an object that has no mask
		for ; ctx.Err() == nil; time.Sleep(time.Millisecond) {
			feed.Offer(&station.Sight{Frame: frame.New(64, 48), Objects: []track.Object{{Track: 7}}})
		}
	}()
	var picture *live.Picture
	for picture == nil {
		picture = feed.Next(ctx, 0)
	}
	fmt.Println(picture.Size, picture.Objects[0].Track, picture.Objects[0].Mask)
	// Output: [64 48] 7 []
}
