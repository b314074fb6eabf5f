package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"time"

	"github.com/chromedp/chromedp"

	"turnsight/internal/web/webtest"
)

const (
	// pageWidth and pageHeight, in pixels, hold the live page with nothing to spare.
	pageWidth, pageHeight = 1320, 650
	// patience is for some laps of the belt on a busy machine.
	patience = time.Minute
)

// telling is true once the page shows a stranger among named parts, and a lap's decisions. It then stops the page from asking for more.
const telling = `document.querySelectorAll(".tag.known").length >= 3 && document.querySelector(".tag.unknown:not(.left, .right)") &&
	document.querySelectorAll(".strip img").length >= 8 && Boolean(window.fetch = () => new Promise(() => {}))`

var pageAddress = regexp.MustCompile(`web interface" url=(\S+)`)

// photograph runs edge, and saves a screenshot of its live page.
func photograph(ctx context.Context, edge *exec.Cmd, path string) error {
	log, err := edge.StderrPipe()
	if err == nil {
		err = edge.Start()
	}
	if err != nil {
		return fmt.Errorf("edge: %w; `make build` makes it", err)
	}
	defer func() { _, _ = edge.Process.Signal(os.Interrupt), edge.Wait() }() // Only the picture matters.
	var address []string
	for lines := bufio.NewScanner(log); address == nil && lines.Scan(); {
		address = pageAddress.FindStringSubmatch(lines.Text())
	}
	if address == nil {
		return errors.New("edge ended before it served its page")
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()

	ctx, stop := webtest.Launch(ctx)
	defer stop()
	err = chromedp.Do(ctx, chromedp.EmulateViewport(pageWidth, pageHeight), chromedp.Navigate(address[1]),
		chromedp.Poll[chromedp.Void](telling, chromedp.WithPollingTimeout(patience)), chromedp.Sleep(time.Second))
	if err != nil {
		return fmt.Errorf("the picture: %w; it needs Chromium", err)
	}
	picture, err := chromedp.Run(ctx, chromedp.CaptureScreenshot())
	if err != nil {
		return err
	}
	return os.WriteFile(path, picture, 0o666)
}
