package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"turnsight/features"
	"turnsight/infer"
	"turnsight/learn"
	"turnsight/mixture"
	"turnsight/modelpack"
)

// publishedComponents is what the thesis found for most cars.
const publishedComponents = 4

var families = []mixture.Family{mixture.Dirichlet, mixture.InvertedDirichlet, mixture.Gaussian}

// lab runs experiments on both databases. After an error it prints no more rows, and keeps the error.
type lab struct {
	ctx       context.Context
	databases [2]*database
	err       error
}

// setup is one way to run the recipe. Its zero value is the default.
type setup struct {
	family mixture.Family
	modelpack.Thesis
}

func starting(components int) setup {
	return setup{Thesis: modelpack.Thesis{Tuning: infer.Tuning{Components: components}}}
}

func (l *lab) rank(s setup, sets []modelpack.TaughtSet) *learn.SetEvaluation {
	if s.Sets = sets; s.Divergence == "" {
		s.Divergence = infer.Published
	}
	e, err := learn.RankSets(l.ctx, s.family, &s.Thesis, learn.Options{})
	if err != nil {
		l.err = err
		return &learn.SetEvaluation{Objects: make([]learn.SetResult, len(sets)), Tally: learn.Tally{Accuracy: new(math.NaN())}}
	}
	return e
}

// row prints the cells that each database gives.
func (l *lab) row(name string, cells func(*database) []string) {
	if all := slices.Concat([]string{name}, cells(l.databases[0]), cells(l.databases[1])); l.err == nil {
		row(all...)
	}
}

func (l *lab) heading(title, first string, columns ...string) {
	all := []string{first}
	for _, name := range []string{"ETH-80", "Meshes"} {
		all = append(append(all, name+": "+columns[0]), columns[1:]...)
	}
	heading(title, all...)
}

func (x *experiments) accuracy(ctx context.Context) (err error) {
	l := &lab{ctx: ctx}
	if l.databases[0], err = describeETH(ctx, x.eth()); err != nil {
		return err
	}
	if l.databases[1], err = describeMeshes(ctx, filepath.Join(x.Data, "meshes")); err != nil {
		return err
	}
	for _, experiment := range []func(){l.families, l.foreign, l.restricted, l.improvements, l.untried} {
		if experiment(); l.err != nil {
			break
		}
	}
	return l.err
}

func isCar(class string) bool { return strings.HasPrefix(class, "car") }

func (l *lab) families() {
	l.heading("Families", "Family, starting components", "right", "by minimum", "cars as cars", "components")
	for _, family := range families {
		for _, components := range []int{0, publishedComponents} {
			s := starting(components)
			s.family = family
			l.row(fmt.Sprintf("%s, %s", family, strings.Replace(fmt.Sprint(components), "0", "searched", 1)), func(db *database) []string {
				e, found := l.rank(s, db.plain), 0.0
				for _, r := range e.Objects {
					found += float64(r.Components) / float64(len(e.Objects))
				}
				cars := slices.DeleteFunc(slices.Clone(e.Objects), func(r learn.SetResult) bool { return !isCar(r.Class) })
				return []string{
					percent(*e.Accuracy), percent(shareOf(e.Objects, func(r learn.SetResult) bool { return r.RankMin == 1 })),
					percent(shareOf(cars, func(r learn.SetResult) bool { return isCar(r.Nearest) })), fmt.Sprintf("%.1f", found),
				}
			})
		}
	}
}

// intrude returns the result of one object that is put among others.
func (l *lab) intrude(s setup, taught []modelpack.TaughtSet, intruder modelpack.TaughtSet) learn.SetResult {
	e := l.rank(s, append(slices.Clone(taught), intruder))
	return e.Objects[max(slices.IndexFunc(e.Objects, func(r learn.SetResult) bool { return r.Class == intruder.Class }), 0)]
}

func (l *lab) foreign() {
	// triedPerClass keeps the run short: each intruder among all classes is a whole experiment.
	const triedPerClass = 3
	refused := func(r learn.SetResult) bool { return !r.Named }
	least := func(results []learn.SetResult) (minima []float64) {
		for _, r := range results {
			minima = append(minima, r.Min)
		}
		return minima
	}
	l.heading("Foreign objects", "Family", "cars refused", "foreign to cars refused", "contrast", "foreign to all refused")
	for _, family := range families {
		s := setup{family: family}
		l.row(string(family), func(db *database) []string {
			cars := slices.DeleteFunc(slices.Clone(db.plain), func(set modelpack.TaughtSet) bool { return !isCar(set.Class) })
			var toCars, toAll []learn.SetResult
			for i, intruder := range slices.Concat(db.plain, db.foreign) {
				if !isCar(intruder.Class) {
					toCars = append(toCars, l.intrude(s, cars, intruder))
				}
				if i%objectsPerKind < triedPerClass {
					others := slices.DeleteFunc(slices.Clone(db.plain), func(set modelpack.TaughtSet) bool { return set.Class == intruder.Class })
					toAll = append(toAll, l.intrude(s, others, intruder))
				}
			}
			own := l.rank(s, cars).Objects
			return []string{
				percent(shareOf(own, refused)), percent(shareOf(toCars, refused)),
				fmt.Sprintf("%.0fx", median(least(toCars))/median(least(own))), percent(shareOf(toAll, refused)),
			}
		})
	}
}

func (l *lab) restricted() {
	l.heading("Restricted views", "Degrees", "right", "from 4 components", "of those, ranked third or worse")
	for _, degrees := range []int{infer.FullTurn, 180, 90} {
		searched, published := starting(0), starting(publishedComponents)
		searched.Degrees, published.Degrees = degrees, degrees
		l.row(fmt.Sprint(degrees), func(db *database) []string {
			e := l.rank(published, db.turns)
			return []string{
				percent(*l.rank(searched, db.turns).Accuracy), percent(*e.Accuracy),
				percent(shareOf(e.Objects, func(r learn.SetResult) bool { return r.RankMedian > 2 })),
			}
		})
	}
}

func (l *lab) improvements() {
	l.heading("Improvements, from 4 components", "Change", "right")
	published := starting(publishedComponents)
	vary := func(name string, change func(*setup)) {
		s := published
		change(&s)
		l.row(name, func(db *database) []string { return []string{percent(*l.rank(s, db.plain).Accuracy)} })
	}
	vary("none", func(*setup) {})
	vary("no threshold on reassignment", func(s *setup) { s.Threshold = 1 })
	vary("no factor for the numbers of components", func(s *setup) { s.Divergence = infer.Paired })
	l.row("the median alone, with no tie-break", func(db *database) []string {
		return []string{percent(shareOf(l.rank(published, db.plain).Objects, func(r learn.SetResult) bool { return r.RankMedian == 1 }))}
	})
	refit := func(name string, fit func([]infer.GreyView) ([]mixture.Term, error)) {
		l.row(name, func(db *database) []string { return []string{percent(l.refitted(db.plain, fit))} })
	}
	refit("a start that ignores the data", func(views []infer.GreyView) ([]mixture.Term, error) {
		groups := make([]int, len(views))
		for i := range groups {
			groups[i] = i % publishedComponents
		}
		fitted, err := infer.FitViews(mixture.Dirichlet, views, mixture.Options{Groups: groups, Threshold: math.Log(1.25)})
		return fitted.Terms, err
	})
	for _, magnitude := range []int{14, 1} {
		refit(fmt.Sprintf("no EP: the method of moments on magnitude %d", magnitude), func(views []infer.GreyView) ([]mixture.Term, error) {
			return byMoments(views, magnitude), nil
		})
	}
	l.row("no logarithms: mixtures whose density overflows", func(db *database) []string {
		return []string{"(" + percent(shareOf(db.plain, func(set modelpack.TaughtSet) bool {
			fitted, err := infer.Tuning{Components: publishedComponents, Threshold: 1.25, Degrees: infer.FullTurn}.Fit(mixture.Dirichlet, set.Views)
			return err != nil || slices.ContainsFunc(fitted.Terms, func(t mixture.Term) bool { return math.IsInf(math.Gamma(floats.Sum(t.Parameters)), 0) })
		})) + ")"}
	})
	vary("variational divergence", func(s *setup) { s.Divergence = infer.Variational })
	vary("1 component", func(s *setup) { s.Components = 1 })
	vary("every tunable searched", func(s *setup) { s.Components, s.Search = 0, true })
}

// byMoments is the thesis's start: k-means, and a concentration from the variance of one magnitude, counted from 1 by order.
func byMoments(views []infer.GreyView, magnitude int) (terms []mixture.Term) {
	indices := features.Indices(features.GreyOrder)
	column := slices.Index(indices, slices.SortedStableFunc(slices.Values(indices), func(a, b features.Index) int { return a.N - b.N })[magnitude-1])
	points := make([][]float64, len(views))
	for i := range views {
		x := views[i].Point()
		points[i] = floats.ScaleTo(x[:], 1/floats.Sum(x[:]), x[:])
	}
	clusters := mixture.KMeans(points, publishedComponents, rand.NewPCG(1, 1))
	for cluster := range slices.Max(clusters) + 1 {
		var shares []float64
		alpha := make([]float64, features.GreyLength)
		for i, point := range points {
			if clusters[i] == cluster {
				floats.Add(alpha, point)
				shares = append(shares, point[column])
			}
		}
		const leastVariance = 1e-8 // for a cluster of one view
		mean, variance := stat.PopMeanVariance(shares, nil)
		floats.Scale(max(mean*(1-mean)/(variance+leastVariance)-1, 1)/float64(len(shares)), alpha)
		terms = append(terms, mixture.Term{Weight: float64(len(shares)), Parameters: alpha})
	}
	return terms
}

// refitted returns the accuracy with mixtures that are learnt in another way.
func (l *lab) refitted(sets []modelpack.TaughtSet, fit func([]infer.GreyView) ([]mixture.Term, error)) float64 {
	densities := make([]*mixture.Density, len(sets))
	for i, set := range sets {
		terms, err := fit(set.Views)
		if err == nil {
			densities[i], err = mixture.Dirichlet.Prepare(terms)
		}
		if err != nil {
			l.err = err
			return 0
		}
	}
	return judged(mixture.Matrix(densities, mixture.Published), func(i int) string { return sets[i].Class },
		func(divergences []float64, members [][]int, i int) int {
			return infer.Judge(learn.Standings(divergences, members, i)).Class
		})
}

// judged returns the accuracy of a rule on a matrix whose objects are in order of class.
func judged(matrix [][]float64, classOf func(int) string, rule func(divergences []float64, members [][]int, object int) int) (accuracy float64) {
	var members [][]int
	for i := range matrix {
		if i == 0 || classOf(i) != classOf(i-1) {
			members = append(members, nil)
		}
		members[len(members)-1] = append(members[len(members)-1], i)
	}
	for i := range matrix {
		if slices.Contains(members[rule(matrix[i], members, i)], i) {
			accuracy += 1 / float64(len(matrix))
		}
	}
	return accuracy
}

func publishedTieBreak(divergences []float64, members [][]int, object int) int {
	standings := learn.Standings(divergences, members, object)
	for i := range standings {
		standings[i].TieMargin = 0
	}
	return infer.Judge(standings).Class
}

// secondMatch is the class of the nearest object but one.
func secondMatch(divergences []float64, members [][]int, object int) int {
	rest := slices.Clone(divergences)
	rest[object] = math.Inf(1)
	rest[floats.MinIdx(rest)] = math.Inf(1)
	return slices.IndexFunc(members, func(class []int) bool { return slices.Contains(class, floats.MinIdx(rest)) })
}

func (l *lab) untried() {
	l.heading("Untried ideas", "Change", "right", "from 4 components")
	try := func(name string, sets func(*database) []modelpack.TaughtSet, score func(*learn.SetEvaluation) float64) {
		l.row(name, func(db *database) []string {
			return []string{percent(score(l.rank(starting(0), sets(db)))), percent(score(l.rank(starting(publishedComponents), sets(db))))}
		})
	}
	plain, accuracy := func(db *database) []modelpack.TaughtSet { return db.plain }, func(e *learn.SetEvaluation) float64 { return *e.Accuracy }
	try("none", plain, accuracy)
	try("histogram equalisation", func(db *database) []modelpack.TaughtSet { return db.equalised }, accuracy)
	try("CLAHE", func(db *database) []modelpack.TaughtSet { return db.clahe }, accuracy)
	try("the thesis's tie-break, with no margin", plain, func(e *learn.SetEvaluation) float64 {
		return judged(e.Matrix, func(i int) string { return e.Objects[i].Class }, publishedTieBreak)
	})
	try("the minimum alone", plain, func(e *learn.SetEvaluation) float64 {
		return shareOf(e.Objects, func(r learn.SetResult) bool { return r.RankMin == 1 })
	})
	try("the minimum, after dropping the first match", plain, func(e *learn.SetEvaluation) float64 {
		return judged(e.Matrix, func(i int) string { return e.Objects[i].Class }, secondMatch)
	})
}
