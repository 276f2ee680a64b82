// Package browser tests eventgen's pages in Chromium. It is a module of its own, so that chromedp
// stays out of eventgen's go.mod. Its package.json has ESLint and tsc for the pages' scripts.
package browser

import (
	"context"
	"net/url"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/chromedp"

	tt "github.com/eventgen/eventgen/internal/testtools"
)

// A Tab is a page of a browser. Its methods end the test if they fail.
type Tab struct {
	t   *testing.T
	ctx context.Context
}

// Start runs a browser until the test ends, and returns its first tab.
func Start(t *testing.T) *Tab {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(tt.Need(t, "chromium")), chromedp.DisableGPU, chromedp.WindowSize(1280, 900),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0)) // with its sandbox, Chromium refuses to run as root
	ctx, cancel := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(cancel)
	return newTab(ctx, t)
}

// Open returns another tab of the browser, at an address. The test fails if the page
// throws or logs anything, as it does when it is kept from loading something.
func (tab *Tab) Open(t *testing.T, address string, setup ...chromedp.Action[chromedp.Void]) *Tab {
	t.Helper()
	opened := newTab(tab.ctx, t)
	ctx, cancel := context.WithCancel(opened.ctx)
	messages, done := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(done)
		for message, err := range messages {
			if err != nil {
				return
			}
			t.Error("the console shows", message)
		}
	}()
	t.Cleanup(func() { cancel(); <-done })
	opened.Do(append(setup, chromedp.Navigate(address))...)
	return opened
}

func newTab(parent context.Context, t *testing.T) *Tab {
	t.Helper()
	ctx, cancel := chromedp.NewContext(parent)
	t.Cleanup(cancel)
	tt.Check(t, chromedp.Do(ctx))
	return &Tab{t, ctx}
}

// FileURL returns the address of a file.
func FileURL(path string) string {
	return (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String()
}

// Command returns the action that sends a command of the DevTools protocol.
func Command[P, R any](command cdp.Command[P, R], params P) chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, command, params)
		return err
	})
}

// patience allows for a machine that is busy with other tests.
const patience = 20 * time.Second

// Run returns the result of an action.
func Run[T any](tab *Tab, action chromedp.Action[T]) T {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	tt.Check(tab.t, err)
	return result
}

// Do runs actions in turn.
func (tab *Tab) Do(actions ...chromedp.Action[chromedp.Void]) {
	tab.t.Helper()
	Run(tab, chromedp.Steps(actions...))
}

// Eval returns the value of a JavaScript expression, which may be a promise.
func Eval[T any](tab *Tab, expression string) T {
	tab.t.Helper()
	return Run(tab, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

// Await waits until a JavaScript expression is true.
func (tab *Tab) Await(expression string) {
	tab.t.Helper()
	for deadline := time.Now().Add(patience); !Eval[bool](tab, "Boolean("+expression+")"); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			tab.t.Fatalf("at %s, this stays false: %s", Eval[string](tab, "location.href"), expression)
		}
	}
}

// Press types keys.
func (tab *Tab) Press(keys string, modifiers ...chromedp.Modifier) {
	tab.t.Helper()
	tab.Do(chromedp.KeyEvent(keys, chromedp.KeyModifiers(modifiers...)))
}

// Click clicks the first element that a CSS selector finds, with the mouse.
func (tab *Tab) Click(selector string) {
	tab.t.Helper()
	tab.Do(chromedp.Click(chromedp.CSS(selector)))
}
