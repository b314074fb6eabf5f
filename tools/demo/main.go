// Demo teaches generated parts with pack, plays a belt of them through edge,
// and prints what an MQTT subscriber receives.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"turnsight/capture"
	"turnsight/frame"
	"turnsight/internal/cli"
	"turnsight/internal/publish"
	"turnsight/internal/synth"
)

const (
	taughtParts = 6
	views       = 12
	fps         = 30
	// leadIn frames of empty belt give the subscriber time to connect.
	leadIn = fps
)

type demo struct {
	Bin     string `default:"bin" help:"The folder that holds edge and pack." placeholder:"DIR"`
	Picture string `help:"Also write a PNG of the live page, which needs Chromium." placeholder:"FILE"`
}

func main() {
	cli.Main("demo", "Teach generated parts, play them through the daemon, and show what a subscriber receives.", &demo{})
}

func (d *demo) Run(ctx context.Context) error { return d.show(ctx, os.Stdout) }

func (d *demo) show(ctx context.Context, out io.Writer) (err error) {
	dir, err := os.MkdirTemp("", "turnsight-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	say := func(format string, args ...any) { _, _ = fmt.Fprintf(out, format+"\n", args...) }
	rig := synth.Rig{Width: 880, Height: 240, Radius: 56, Tilt: 30, Backdrop: synth.Studio()}
	parts := synth.Parts(taughtParts + 1)
	taught, stranger := parts[:taughtParts], parts[taughtParts]

	var names []string
	for _, part := range taught {
		names = append(names, part.Name)
	}
	say("Teaching %s, from %d generated views of each.", strings.Join(names, ", "), views)
	if err := rig.WriteViews(filepath.Join(dir, "views"), taught, views); err != nil {
		return err
	}
	teach := []string{"build", "views", "-o", "parts.model"}
	say("$ pack %s", strings.Join(teach, " "))
	if said, err := d.command(ctx, dir, "pack", teach).CombinedOutput(); err != nil {
		return fmt.Errorf("pack: %w; `make build` makes it\n%s", err, said)
	}

	say("\nPlaying a belt with each of them, and a %s, which was not taught.", stranger.Name)
	belt := rig.Belt(parts, synth.BeltOptions{Speed: 12, Spacing: 170, FPS: fps, Seed: 3})
	film := func(index int) frame.Frame { return belt.Frame(max(index-leadIn, 0)) }
	err = capture.WriteVideo(filepath.Join(dir, "belt.avi"), fps, func(yield func(frame.Frame) bool) {
		for index := 0; index < leadIn+belt.Len && yield(film(index)); index++ {
		}
	})
	if err != nil {
		return err
	}
	play := []string{"run", "--model", "parts.model", "--source", "belt.avi", "--broker", "embedded", "--station", station}
	say("$ edge %s\n\nA subscriber receives:", strings.Join(play, " "))
	heard, err := subscribe(d.command(ctx, dir, "edge", play), say)
	if err != nil {
		return err
	}

	if len(heard.decisions) != len(belt.Passes) {
		return fmt.Errorf("%d parts passed, but %d decisions arrived", len(belt.Passes), len(heard.decisions))
	}
	for i, pass := range belt.Passes {
		if got := heard.decisions[i]; (got.Class == nil) != (pass.Part == taughtParts) || got.Class != nil && *got.Class != pass.Name {
			return fmt.Errorf("part %d is a %s, but was decided as %s", i+1, pass.Name, got.Name())
		}
	}
	say("\nAll %d parts were decided once, rightly and in order. %d messages came on %s too.\nThe first decision in full:\n%s",
		len(belt.Passes), len(heard.frames), publish.Topic(station, publish.TopicFrame), heard.sample)
	if d.Picture == "" {
		return nil
	}
	play = append(play, "--loop", "--http", "0")
	for _, name := range names {
		play = append(play, "--expect", name)
	}
	return photograph(ctx, d.command(ctx, dir, "edge", play), d.Picture)
}

// command prepares one of the built commands to run in dir.
func (d *demo) command(ctx context.Context, dir, name string, args []string) *exec.Cmd {
	path, err := filepath.Abs(filepath.Join(d.Bin, name))
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Dir, cmd.Err = dir, err
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) } // so that it cleans up
	return cmd
}
