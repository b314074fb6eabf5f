package publish

import (
	"time"

	"turnsight/infer"
)

// The topics under turnsight/STATION/.
const (
	TopicFrame    = "frame"
	TopicDecision = "decision"
	TopicClass    = "class"
	TopicReady    = "ready"
	TopicGap      = "gap"
	TopicStatus   = "status"
	TopicHealth   = "health"
	TopicReply    = "reply"
	TopicTrigger  = "cmd/trigger"
	TopicProgram  = "cmd/program"
	TopicModel    = "cmd/model"
)

// Topic returns the full name of one of a station's topics.
func Topic(station, topic string) string { return "turnsight/" + station + "/" + topic }

// The payloads of the status topic.
const (
	Online  = "online"
	Offline = "offline"
)

// SchemaVersion changes only when a field is removed or changes its meaning.
const SchemaVersion = 1

// Envelope opens every JSON message. The Publisher fills it in.
type Envelope struct {
	Schema  int    `json:"schema"`
	Station string `json:"station"`
	// Boot is new at each start.
	Boot string `json:"boot"`
	// Seq counts the messages of one boot, over all topics.
	Seq  uint64    `json:"seq"`
	Time time.Time `json:"time"`
	// Model is the hash of the running model.
	Model string `json:"model"`
}

// Capture says which frame a message is about.
type Capture struct {
	Captured time.Time `json:"captured,omitzero"`
	// FrameIndex counts a file's frames from zero, and is nil for a camera.
	FrameIndex *int `json:"frame_index,omitempty"`
	// FrameSize is the width and height in pixels.
	FrameSize [2]int `json:"frame_size,omitzero"`
}

// Frame lists the objects in one processed frame.
type Frame struct {
	Envelope
	Capture
	Objects []Tracked `json:"objects"`
}

// Part is the object that a decision is about.
type Part struct {
	Object
	// Centre is in pixels and Velocity in pixels a second.
	Centre   XY `json:"centre"`
	Velocity XY `json:"velocity"`
	// CentreMM and VelocityMM are the same in millimetres, once calibrated.
	CentreMM   *XY `json:"centre_mm,omitempty"`
	VelocityMM *XY `json:"velocity_mm,omitempty"`
	// View names the nearest taught view.
	View string `json:"view"`
	// Symmetry is how many times a turn View looks the same, or 0 if it is round.
	Symmetry int `json:"symmetry"`
}

// NewPart is NewObject for a decision. The caller adds what only a track knows.
func NewPart(s *infer.Sighting, answer infer.Answer) *Part {
	return &Part{Object: NewObject(s, answer), Centre: NewXY(s.Centre), View: s.View, Symmetry: s.Symmetry}
}

// Verdict is the outcome of an inspection.
type Verdict string

// The verdicts.
const (
	Pass Verdict = "pass"
	Fail Verdict = "fail"
	None Verdict = "none"
)

// Decision is the one answer for an object or a trigger.
type Decision struct {
	Envelope
	// Capture is zero if no frame came.
	Capture
	// Part is nil if there was no object.
	*Part
	Track int `json:"track"`
	Views int `json:"views"`
	// LatencyMS runs from the deciding frame to the decision.
	LatencyMS float64 `json:"latency_ms"`
	Program   string  `json:"program,omitempty"`

	Request string  `json:"request,omitempty"`
	Verdict Verdict `json:"verdict,omitempty"`
	// Reason explains the verdict. If empty, the part's own reason is sent.
	Reason string `json:"reason,omitempty"`
	// Repeat marks the same answer to a trigger that was sent again.
	Repeat bool `json:"repeat,omitempty"`
	// AfterGap marks an object that was already in view when a gap ended, and so may have been decided before it.
	AfterGap bool `json:"after_gap,omitempty"`
	// Objects are all that a trigger saw.
	Objects []Tracked `json:"objects,omitzero"`

	// The Publisher fills in the rest.

	// ClassID is infer.ClassID of the class, or 0 if there is none.
	ClassID int32 `json:"class_id"`
	// Count numbers the decisions of one boot from 1, so that a loss shows.
	Count uint64 `json:"count"`
	// Late marks a decision that comes too long after its frame to be acted on.
	Late bool `json:"late"`
}

func (d *Decision) latency() time.Duration {
	return time.Duration(d.LatencyMS * float64(time.Millisecond))
}

// Name returns the class, or "unknown" if there is no class or no object.
func (d *Decision) Name() string {
	if d.Part == nil {
		return infer.Unknown
	}
	return d.Part.Name()
}

// The reasons for a gap. The Publisher reports all but GapCamera by itself.
const (
	GapCamera        = "camera"
	GapRestart       = "restart"
	GapOutboxFull    = "outbox_full"
	GapOutboxDamaged = "outbox_damaged"
)

// Gap is a span in which parts may have passed with no decision delivered.
type Gap struct {
	Envelope
	Start  time.Time `json:"start"`
	End    time.Time `json:"end"`
	Reason string    `json:"reason"`
	// Dropped is the number of messages lost to a full outbox.
	Dropped int `json:"dropped,omitempty"`
	// ClockJumped says that the clock went back, so that the span's length is not known.
	ClockJumped bool `json:"clock_jumped,omitempty"`
}

// Health is the state of the station.
type Health struct {
	Envelope
	// Camera is the camera's state in a word, such as "up" or "down".
	Camera      string  `json:"camera"`
	CameraError string  `json:"camera_error,omitempty"`
	FPS         float64 `json:"fps"`
	// Slow says that frames flow, but at less than the station's least rate.
	Slow bool `json:"slow"`
	// Drops counts frames that were captured and never processed.
	Drops   uint64 `json:"drops"`
	Program string `json:"program,omitempty"`
	// Delivery is filled in by the Publisher.
	Delivery
}

// Delivery is the state of the way to the broker. Counts run from the start.
type Delivery struct {
	Connected bool `json:"-"`
	// OutboxDepth is the number of messages that await acknowledgement.
	OutboxDepth   int    `json:"outbox_depth"`
	OutboxDropped uint64 `json:"outbox_dropped"`
	// OutboxError says why the outbox is held in memory only.
	OutboxError string `json:"outbox_error,omitempty"`
	// FramesUnsent counts frame messages that a slow or absent broker missed.
	FramesUnsent    uint64 `json:"frames_unsent"`
	CommandsRefused uint64 `json:"commands_refused"`
	// NameConflict says that another live station has this one's name.
	NameConflict bool `json:"name_conflict"`
}

// Reply answers a command. A trigger gets one only if it is refused.
type Reply struct {
	Envelope
	// Command is the command's topic, such as "cmd/model".
	Command string `json:"command"`
	// Digest is the SHA-256 of the command's payload, by which its sender knows the reply.
	Digest  string `json:"digest"`
	Request string `json:"request,omitempty"`
	Program string `json:"program,omitempty"`
	OK      bool   `json:"ok"`
	Error   string `json:"error,omitempty"`
}

// Command is a well-formed command that arrived within the limits.
type Command struct {
	// Topic is TopicTrigger, TopicProgram or TopicModel.
	Topic string
	// Payload is the message as it came. That of a model is not looked into.
	Payload []byte
	Arrived time.Time
	// Request is the sender's name for a trigger or a change of program, if any.
	Request string
	// Expect lists the classes that a trigger expects, one for each object.
	Expect []string
	// Program is the program to switch to.
	Program string
}
