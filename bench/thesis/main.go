// Command thesis repeats the experiments of Bertrand's 2016 thesis on ETH-80 and on
// rendered meshes, and prints the tables of docs/thesis.md.
package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"turnsight/internal/cli"
	"turnsight/learn"
)

type experiments struct {
	Data   string   `default:"../shared/data" help:"The folder that holds eth-80 and meshes."`
	Python string   `help:"A Python with mahotas and scikit-learn, to time beside Turnsight."`
	Only   []string `enum:"table1,accuracy,speed,default,cluster" default:"table1,accuracy,speed,default,cluster" help:"The parts to run (default: ${default})."`
}

func main() {
	cli.Main("thesis", "Repeats the experiments of the thesis.", new(experiments))
}

func (x *experiments) Run(ctx context.Context) error {
	parts := map[string]func(context.Context) error{"table1": table1, "accuracy": x.accuracy, "speed": x.speed, "default": x.defaultRecipe, "cluster": x.cluster}
	for _, part := range x.Only {
		if err := parts[part](ctx); err != nil {
			return err
		}
	}
	return nil
}

func (x *experiments) eth() string { return filepath.Join(x.Data, "eth-80") }

func (x *experiments) defaultRecipe(ctx context.Context) error {
	e, err := learn.EvaluateSets(ctx, nil, x.eth(), learn.Options{})
	if err != nil {
		return err
	}
	heading("The default recipe on ETH-80", "Query", "Accuracy")
	row("all 41 views", percent(*e.Accuracy))
	row("8 views", percent(*e.FewAccuracy))
	return nil
}

func heading(title string, columns ...string) {
	fmt.Printf("\n## %s\n\n", title)
	row(columns...)
	fmt.Println(strings.Repeat("|---", len(columns)) + "|")
}

func row(cells ...string) { fmt.Printf("| %s |\n", strings.Join(cells, " | ")) }

func percent(share float64) string { return fmt.Sprintf("%.3g%%", 100*share) }

// shareOf returns the share of the items that pass a test.
func shareOf[T any](items []T, test func(T) bool) float64 {
	n := 0
	for _, item := range items {
		if test(item) {
			n++
		}
	}
	return float64(n) / float64(len(items))
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
