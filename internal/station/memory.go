package station

import (
	"encoding/json"

	"turnsight/internal/track"
)

// remember stores the decided objects in view, if they have changed, so that
// the next run does not decide them again. A file starts afresh each time.
func (s *Station) remember(changed bool) {
	if standing := s.tracker.Standing(); s.Source.Live() && (changed || standing != s.standing) {
		s.standing = standing
		note, _ := json.Marshal(s.tracker.Memory()) // without a note, a second decision is still marked
		s.Publisher.Remember(note)
	}
}

// recall hands the tracker what the last run remembered.
func (s *Station) recall() {
	if note, restarted := s.Publisher.Recall(); restarted && s.Source.Live() {
		var memory track.Memory
		_ = json.Unmarshal(note, &memory) // there may be none
		s.tracker.Resume(memory)
	}
}
