package station

import (
	"slices"

	"turnsight/frame"
	"turnsight/infer"
	"turnsight/internal/publish"
	"turnsight/internal/track"
)

// The reasons for the verdict none.
const (
	reasonNoObject       = "no_object"
	reasonNoExpectation  = "no_expectation"
	reasonCameraDown     = "camera_down"
	reasonNoModel        = "no_model"
	reasonTimeout        = "timeout"
	reasonProgramChanged = "program_changed"
)

// The reasons for the verdict fail, besides those of infer.Reason.
const (
	reasonUnknown    = "unknown_object"
	reasonWrongClass = "wrong_class"
	reasonUnsure     = "unsure"
	reasonExtra      = "extra_object"
	reasonMissing    = "missing_object"
)

// outcome is a verdict and its reason.
type outcome struct {
	verdict publish.Verdict
	reason  string
}

// judgeOne checks one object against the classes that may pass. A child
// passes for its parent, and a parent never for its child.
func judgeOne(answer infer.Answer, expect []string) outcome {
	class, confidence := answer.Named()
	met := fulfilled(answer, expect) >= 0
	switch {
	case answer.Reason != "":
		return outcome{publish.Fail, string(answer.Reason)}
	case !answer.Known():
		return outcome{publish.Fail, reasonUnknown}
	case !met && !slices.ContainsFunc(expect, func(child string) bool { return answer.Parent != "" && answer.Tree.Within(child, class) }):
		return outcome{publish.Fail, reasonWrongClass}
	case !met || !(confidence >= infer.Confident):
		return outcome{publish.Fail, reasonUnsure}
	}
	return outcome{verdict: publish.Pass}
}

// fulfilled returns which of the expected classes an object is, or -1. It takes
// the narrowest, which leaves the wider ones to other objects.
func fulfilled(answer infer.Answer, expect []string) int {
	for class, _ := answer.Named(); class != ""; class = answer.Tree.Parent(class) {
		if at := slices.Index(expect, class); at >= 0 {
			return at
		}
	}
	return -1
}

// overlap reports whether most of the smaller box lies in the other.
func overlap(a, b frame.Box) bool { return 2*a.Intersect(b).Area() > min(a.Area(), b.Area()) }

// judge passes exactly the expected objects and nothing else. It also returns
// which object the verdict is about: the one at fault, or else the largest.
func judge(objects []track.Object, expect []string) (outcome, int) {
	if len(objects) == 0 {
		return outcome{publish.None, reasonNoObject}, 0
	}
	if len(expect) == 0 {
		return outcome{publish.None, reasonNoExpectation}, 0
	}
	unmet := slices.Clone(expect)
	for i := range objects {
		if o := judgeOne(objects[i].Answer, expect); o.verdict != publish.Pass {
			return o, i
		}
		at := fulfilled(objects[i].Answer, unmet)
		// In clutter one object can match twice, and must not pass for two.
		again := objects[i].Aspect > 0 && slices.ContainsFunc(objects[:i], func(o track.Object) bool { return overlap(o.Box, objects[i].Box) })
		if again && at >= 0 {
			return outcome{publish.Fail, reasonUnsure}, i
		} else if at < 0 || objects[i].Outside {
			return outcome{publish.Fail, reasonExtra}, i
		}
		unmet = slices.Delete(unmet, at, at+1)
	}
	if len(unmet) > 0 {
		return outcome{publish.Fail, reasonMissing}, 0
	}
	return outcome{verdict: publish.Pass}, 0
}
