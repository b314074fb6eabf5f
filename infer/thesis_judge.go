package infer

import (
	"cmp"
	"math"
	"slices"
)

// Standing sums up the divergences from a view set to the objects of one class.
type Standing struct {
	Class             int
	Min, Mean, Median float64
	// TieMargin is that of the class's SetRule.
	TieMargin float64
}

// StandingOf sorts the divergences, of which there must be some.
func StandingOf(class int, tieMargin float64, divergences []float64) Standing {
	slices.Sort(divergences)
	n := len(divergences)
	s := Standing{Class: class, Min: divergences[0], Median: (divergences[n/2] + divergences[(n-1)/2]) / 2, TieMargin: tieMargin}
	for _, d := range divergences {
		s.Mean += d / float64(n)
	}
	return s
}

const (
	// closeGap is the gap between medians, as a share of the lower, under which the minimum and the mean are heard.
	closeGap = 0.25
	// twinRatio is how many times nearer than any of the winner's an object must be to be taken for the very one in view.
	twinRatio = 10
	// ratioPower turns the ratio of two distances into odds: half as far is 16 times as likely.
	ratioPower = 4
)

// Verdict is the class that the standings point to.
type Verdict struct {
	Standing
	// Gap is from the lowest median to the next, or 0 if there is one class.
	Gap float64
	// Confidence nears 1 as the gaps to the other medians outgrow the class's own.
	Confidence float64
}

// Judge takes the class with the lowest median, unless the next is close and has both the lower minimum and the lower mean.
// The thesis does not say what decides where they disagree: within a class's tie margin, the minimum does.
// Medians would also misname a taught object that is unlike the rest of its class, so a twin outranks them.
func Judge(standings []Standing) Verdict {
	if len(standings) == 1 {
		return Verdict{Standing: standings[0], Confidence: 1}
	}
	best, next := standings[0], Standing{Median: math.Inf(1)}
	for _, s := range standings[1:] {
		if s.Median < best.Median {
			best, next = s, best
		} else if s.Median < next.Median {
			next = s
		}
	}
	lowest, gap := best.Median, next.Median-best.Median
	if gap <= closeGap*best.Median && next.Min < best.Min && next.Mean < best.Mean {
		best = next
	}
	for _, s := range standings {
		if s.Median < (1+s.TieMargin)*lowest && s.Min < best.Min {
			best = s
		}
	}
	if twin := slices.MinFunc(standings, func(a, b Standing) int { return cmp.Compare(a.Min, b.Min) }); twinRatio*twin.Min < best.Min {
		return Verdict{twin, gap, 1 / (1 + oddsOf(best.Min, twin.Min))}
	}
	var odds float64
	for _, s := range standings {
		odds += oddsOf(s.Median, best.Median)
	}
	return Verdict{best, gap, 1 / odds}
}

// oddsOf returns the odds of a class at one divergence against a class at another.
func oddsOf(divergence, against float64) float64 {
	const nothing = 1e-6 // nats
	return math.Pow((against+nothing)/(divergence+nothing), ratioPower)
}
