package teach

import (
	"testing"
	"time"
)

func TestWhenThereIsEnough(t *testing.T) {
	const fps = 10
	for name, c := range map[string]struct {
		isNew  func(look int) bool
		passes int
		want   time.Duration
	}{
		"standing still":           {func(look int) bool { return look == 0 }, 1, 8 * time.Second},
		"a turn of 30 s":           {func(look int) bool { return look <= 30*fps && look%(2*fps) == 0 }, 1, 33 * time.Second},
		"a turn that starts late":  {func(look int) bool { return look == 0 || look >= 7*fps && look <= 9*fps }, 1, 12 * time.Second},
		"a few passes of one face": {func(look int) bool { return look == 0 }, 3, 3 * time.Second},
		"never the same":           {func(int) bool { return true }, 1, 45500 * time.Millisecond},
	} {
		p, took := progress{passes: c.passes}, -time.Second/fps
		for look := 0; p.share() < 1; look++ {
			took += time.Second / fps
			if at := time.Unix(1e9, 0).Add(took); p.wants(at) {
				p.look(at, c.isNew(look))
			}
		}
		if took != c.want {
			t.Errorf("%s is enough after %v, want %v", name, took, c.want)
		}
	}
}
