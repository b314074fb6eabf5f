// Package webtest uses pages in headless Chromium as a person does: by the
// words on them, with a pointer or with the keyboard alone.
package webtest

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"turnsight/internal/testkit"
)

// ScreenshotsVariable names the environment variable that gives Screenshot a folder.
const ScreenshotsVariable = "TURNSIGHT_SCREENSHOTS"

const (
	desktopWidth, desktopHeight = 1360, 860
	tabletWidth, tabletHeight   = 820, 1180
	pollEvery                   = 40 * time.Millisecond
	// maxTabs is more controls than any page has.
	maxTabs = 300
)

// controls lists what can be used now and is called NAME, by its label or its text. Exact names come first.
const controls = `((name) => {
	const called = (e) => (e.ariaLabel ?? e.labels?.[0]?.innerText.split("\n")[0] ?? e.innerText).trim();
	const root = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document;
	const all = [...root.querySelectorAll("a[href], button, input, select, textarea, summary, [tabindex='0']")].filter((e) => !e.disabled && e.ariaBusy !== "true" && e.checkVisibility());
	const exact = all.filter((e) => called(e) === name);
	return exact.length ? exact : all.filter((e) => called(e).startsWith(name));
})`

// Launch starts a Chromium that can look up no name, and returns the context of its tab.
func Launch(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath("chromium"), chromedp.NoSandbox, chromedp.DisableGPU, chromedp.IgnoreCertErrors, chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	ctx, stopTab := chromedp.NewContext(ctx)
	return ctx, func() { stopTab(); stopBrowser() }
}

// Browser is one tab, which lives until its test ends.
type Browser struct {
	t   testing.TB
	ctx context.Context
}

// Open shows url at desktop width. An uncaught exception or a breach of the
// content policy fails t. Without Chromium t is skipped, or fails if CI is "true".
func Open(t testing.TB, url string) *Browser {
	t.Helper()
	testkit.Program(t, "chromium")
	ctx, stop := Launch(context.Background())
	b, heard := &Browser{t, ctx}, make(chan struct{})
	messages := chromedp.Console(ctx)
	go func() {
		defer close(heard)
		for m, err := range messages {
			if err == nil && (m.IsException() || strings.Contains(m.Text, "Content Security Policy")) {
				t.Errorf("the page says: %s (%s:%d)", m.Text, m.URL, m.Line+1)
			}
		}
	}()
	t.Cleanup(func() { stop(); <-heard })
	b.Do(chromedp.EmulateViewport(desktopWidth, desktopHeight))
	return b.Visit(url)
}

// Do runs chromedp's own actions.
func (b *Browser) Do(actions ...chromedp.Action[chromedp.Void]) *Browser {
	b.t.Helper()
	run(b, chromedp.Steps(actions...))
	return b
}

func run[T any](b *Browser, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, testkit.Patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		b.t.Fatal(err)
	}
	return result
}

// Eval returns the value of a JavaScript expression, or of the promise that it gives.
func Eval[T any](b *Browser, expression string) T {
	b.t.Helper()
	return run(b, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

// Visit loads url afresh.
func (b *Browser) Visit(url string) *Browser {
	b.t.Helper()
	return b.Do(chromedp.Navigate("about:blank"), chromedp.Navigate(url))
}

// Text returns the words on the page.
func (b *Browser) Text() string {
	b.t.Helper()
	return Eval[string](b, "document.body.innerText")
}

// Until waits for a JavaScript expression to be true, also across a reload.
func (b *Browser) Until(expression string) *Browser {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, testkit.Patience)
	defer cancel()
	for ; ctx.Err() == nil; time.Sleep(pollEvery) {
		if done, err := chromedp.Run(ctx, chromedp.Evaluate[bool]("Boolean("+expression+")")); err == nil && done {
			return b
		}
	}
	b.t.Fatalf("waited in vain for %s on a page that says:\n%s", strings.ReplaceAll(expression, controls, "controls"), b.Text())
	return b
}

// See waits until the page shows each of texts.
func (b *Browser) See(texts ...string) *Browser {
	b.t.Helper()
	for _, text := range texts {
		b.Until("document.body.innerText.includes(" + quote(text) + ")")
	}
	return b
}

// named waits for the controls whose name is, or else starts with, name, and returns an expression for them.
func (b *Browser) named(name string) string {
	b.t.Helper()
	list := controls + "(" + quote(name) + ")"
	b.Until(list + ".length")
	return list
}

// TabTo presses Tab until a control of that name has the focus.
func (b *Browser) TabTo(name string) *Browser {
	b.t.Helper()
	list := b.named(name)
	for range maxTabs {
		if Eval[bool](b, list+".includes(document.activeElement)") {
			return b
		}
		b.Press(kb.Tab)
	}
	b.t.Fatalf("the Tab key does not reach %q", name)
	return b
}

// Use reaches a control with Tab, and presses Enter.
func (b *Browser) Use(name string) *Browser {
	b.t.Helper()
	return b.TabTo(name).Press(kb.Enter)
}

// Press types text, which may hold the keys of package kb.
func (b *Browser) Press(keys string, modifiers ...chromedp.Modifier) *Browser {
	b.t.Helper()
	return b.Do(chromedp.KeyEvent(keys, chromedp.KeyModifiers(modifiers...)))
}

// Screenshot fails the test if the page is too wide for a tablet or a desktop. If
// ScreenshotsVariable names a folder, it saves NAME-tablet.png and NAME-desktop.png there.
func (b *Browser) Screenshot(name string) *Browser {
	b.t.Helper()
	for _, screen := range []struct {
		name          string
		width, height int64
	}{{"tablet", tabletWidth, tabletHeight}, {"desktop", desktopWidth, desktopHeight}} {
		b.Do(chromedp.EmulateViewport(screen.width, screen.height))
		if Eval[bool](b, "document.documentElement.scrollWidth > innerWidth") {
			b.t.Errorf("%s scrolls sideways on a %s", name, screen.name)
		}
		if dir := os.Getenv(ScreenshotsVariable); dir != "" {
			b.Until("[...document.images].every((i) => i.complete || i.loading === 'lazy')").Do(chromedp.Sleep(300 * time.Millisecond))
			if err := os.WriteFile(filepath.Join(dir, fmt.Sprintf("%s-%s.png", name, screen.name)), run(b, chromedp.CaptureScreenshot()), 0o600); err != nil {
				b.t.Fatal(err)
			}
		}
	}
	return b
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // A string cannot fail.
	return string(quoted)
}
