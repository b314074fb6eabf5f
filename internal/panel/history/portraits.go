package history

import (
	"slices"
	"time"

	"turnsight/frame"
	"turnsight/internal/publish"
	"turnsight/internal/station"
	"turnsight/learn"
)

// maxPortraits is more undecided objects than a picture holds.
const maxPortraits = 64

// Portraits holds the latest picture of each undecided object, as its decision
// may come when it has left. It belongs to the frame loop, and reuses its memory.
type Portraits struct {
	// Hold is the station's: how long an object may be out of sight.
	Hold time.Duration

	all     []*portrait
	present learn.Snapshot
}

type portrait struct {
	learn.Snapshot
	track          int
	seen           time.Time
	whole, decided bool
}

// Take follows the tracker in its choice of frames: the latest whole view inside the regions, or else the latest cut one.
func (p *Portraits) Take(sight *station.Sight) {
	if !sight.Deciding {
		p.all = nil // Tracks may be numbered afresh.
		return
	}
	now := sight.Frame.Time
	for i := range sight.Objects {
		o := &sight.Objects[i]
		if o.Outside {
			continue
		}
		// An object's later pieces are smaller.
		if kept := p.of(o.Track, now); kept != nil && !kept.seen.Equal(now) {
			if kept.seen = now; !kept.decided && (!o.Cut || !kept.whole) {
				region := sight.Region(i)
				kept.Take(sight.Frame, &region, sight.Backdrop)
				kept.whole = !o.Cut
			}
		}
	}
}

// of returns a track's portrait, or makes room for one.
func (p *Portraits) of(track int, now time.Time) *portrait {
	if kept := p.find(track); kept != nil {
		return kept
	}
	at := slices.IndexFunc(p.all, func(kept *portrait) bool { return now.Sub(kept.seen) > 2*p.Hold })
	if at < 0 && len(p.all) < maxPortraits {
		at, p.all = len(p.all), append(p.all, new(portrait))
	} else if at < 0 {
		at = slices.Index(p.all, slices.MinFunc(p.all, func(a, b *portrait) int { return a.seen.Compare(b.seen) }))
		if p.all[at].seen.Equal(now) {
			return nil
		}
	}
	*p.all[at] = portrait{Snapshot: p.all[at].Snapshot, track: track}
	return p.all[at]
}

func (p *Portraits) find(track int) *portrait {
	if at := slices.IndexFunc(p.all, func(kept *portrait) bool { return kept.track == track }); at >= 0 {
		return p.all[at]
	}
	return nil
}

// Of returns a decision's pictures, if there are any. They are valid until the next call. sight may be nil.
func (p *Portraits) Of(d *publish.Decision, sight *station.Sight) (object *learn.Snapshot, scene frame.Frame) {
	triggered := d.Objects != nil
	if kept := p.find(d.Track); kept != nil && d.Part != nil {
		object, kept.decided = &kept.Snapshot, kept.decided || !triggered
	}
	if sight == nil || !sight.Frame.Time.Equal(d.Captured) {
		return object, scene
	}
	if triggered {
		scene = sight.Frame
	}
	for i := range sight.Objects {
		if b := sight.Objects[i].Box; d.Part != nil && d.Box == [4]int{b.X, b.Y, b.W, b.H} {
			region := sight.Region(i)
			object = &p.present
			object.Take(sight.Frame, &region, sight.Backdrop)
		}
	}
	return object, scene
}
