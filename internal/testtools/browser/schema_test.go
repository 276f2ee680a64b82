package browser_test

import (
	"fmt"
	"image/color"
	"image/png"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/eventgen/eventgen/examples/shop/events"
	"github.com/eventgen/eventgen/gen"
	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/internal/testtools/browser"
	"github.com/eventgen/eventgen/runtime/flight"
	"github.com/eventgen/eventgen/runtime/goruntime"
)

// pages opens the schema pages of testdata/shop.xml and of the JDK's catalog in one browser.
type pages struct {
	browser   *browser.Tab
	shop, jdk string
}

func TestTheSchemaPage(t *testing.T) {
	p := pages{browser: browser.Start(t), shop: document(t, "testdata/shop.xml")}
	p.jdk = document(t, tt.Shared(t, "EVENTGEN_CATALOGS", "jdk25.xml")[0])
	t.Run("gives every fact", p.givesEveryFact)
	t.Run("keeps the search in its history", p.keepsTheSearchInItsHistory)
	t.Run("finds names and not boilerplate", p.findsNamesAndNotBoilerplate)
	t.Run("answers to earlier names", p.answersToEarlierNames)
	t.Run("has contents on a phone", p.hasContentsOnAPhone)
	t.Run("serves a keyboard", p.servesAKeyboard)
	t.Run("prints", p.prints)
	t.Run("copies whole examples", p.copiesWholeExamples)
	t.Run("keeps text as text", p.keepsTextAsText)
	t.Run("needs no script", p.needsNoScript)
	t.Run("titles a recording", p.titlesARecording)
}

// document returns the address of a catalog's page, made in the module example.com/shop.
func document(t *testing.T, catalog string) string {
	dir := t.TempDir()
	tt.Write(t, dir, "go.mod", "module example.com/shop\n")
	page := filepath.Join(dir, "events.html")
	tt.Check(t, tt.Must(gen.Generate(gen.Config{Catalog: catalog, Out: filepath.Join(dir, "events"), Docs: []string{page}})).Write())
	return browser.FileURL(page)
}

func byID(id string) string { return fmt.Sprintf("document.getElementById(%q)", id) }

// text returns what an element shows, with one space between words.
func text(tab *browser.Tab, id string) string {
	return strings.Join(strings.Fields(browser.Eval[string](tab, byID(id)+".innerText")), " ")
}

// search replaces the search, as a paste does, and returns the ids of the entries that stay.
func search(tab *browser.Tab, query string) []string {
	browser.Eval[chromedp.Void](tab, `{const box = document.querySelector("input"); box.focus(); box.select()}`)
	tab.Do(browser.Command(input.InsertText, input.InsertTextParams{Text: query}))
	return shown(tab)
}

// slash is one event, as from a real keyboard. Press sends the character apart, so a page cannot hold it back.
var slash = browser.Command(input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: "/", Text: "/"})

func shown(tab *browser.Tab) []string {
	return browser.Eval[[]string](tab, `[...document.querySelectorAll("article")].filter(a => a.checkVisibility({visibilityProperty: true})).map(a => a.id)`)
}

// marked returns the different texts that are highlighted.
func marked(tab *browser.Tab) []string {
	return browser.Eval[[]string](tab, `[...new Set([...CSS.highlights.get("match")].map(r =>
		r.startContainer instanceof Text ? r.startContainer.data.slice(r.startOffset, r.endOffset) : r.startContainer.textContent))].sort()`)
}

// landsOn waits until an element is in view, just below the header.
func landsOn(tab *browser.Tab, id string) {
	tab.Await(byID(id) + `.checkVisibility({visibilityProperty: true}) && (gap => gap >= 0 && gap < 40)(` +
		byID(id) + `.getBoundingClientRect().top - document.querySelector("header").getBoundingClientRect().bottom)`)
}

func (p pages) givesEveryFact(t *testing.T) {
	tab := p.browser.Open(t, p.shop)
	tt.Contains(t, text(tab, "shop.Order"), "retained", "In Go EventOrder", "Was shop.Purchase", "Levels totals, items, everything",
		"card string sensitive Card string Card Number Was pan", "shipTo Place inline Destination Place", "depot Place reference Depot event.Ref[Place]")
	tt.Contains(t, text(tab, "shop.types.Place"), "experimental")
	tt.Contains(t, text(tab, "page-entries"), "Shop / Checkout / Payment")
	tab.Await(`document.querySelector("nav details details details a").hash === "#shop.Order"`)

	tab = p.browser.Open(t, p.jdk)
	tt.Contains(t, text(tab, "jdk.GarbageCollection"), "GCID uint32")
	tt.Contains(t, text(tab, "jdk.DeprecatedInvocation"), "Levels forRemoval, all")
}

func (p pages) keepsTheSearchInItsHistory(t *testing.T) {
	const first, result, outside = "jdk.ThreadPark", "jdk.GCHeapSummary", "jdk.types.VirtualSpace"
	tab := p.browser.Open(t, p.jdk+"#"+first)
	landsOn(tab, first)
	tab.Do(slash)
	tab.Press("abandoned" + kb.Escape)
	landsOn(tab, first)
	tab.Await(`document.querySelector("input").value === ""`)
	tab.Do(slash)
	tab.Press("summary")
	results := shown(tab)
	tab.Click(`nav a[href="#` + result + `"]`)
	landsOn(tab, result)
	address := browser.Eval[string](tab, "location.href")
	tt.Equal(t, "address", address, p.jdk+"?q=summary#"+result)
	tab.Click(`[id="` + result + `"] a[href="#` + outside + `"]`)
	landsOn(tab, outside)

	browser.Eval[chromedp.Void](tab, "history.back()")
	landsOn(tab, result)
	tt.Equal(t, "results after Back", shown(tab), results)
	tab.Do(chromedp.Reload())
	landsOn(tab, result)
	tt.Equal(t, "results after a reload", shown(tab), results)
	browser.Eval[chromedp.Void](tab, "history.go(-2)") // all the letters of the search are one step
	landsOn(tab, first)
	tab.Await(`document.querySelector("input").value === ""`)

	tab = p.browser.Open(t, address)
	landsOn(tab, result)
	tt.Equal(t, "results of a link", shown(tab), results)
	landsOn(p.browser.Open(t, p.jdk+"?q=summary#"+first), first)
}

func (p pages) findsNamesAndNotBoilerplate(t *testing.T) {
	tab := p.browser.Open(t, p.jdk)
	for _, name := range []string{"EventThreadPark", "events.EventThreadPark", "HookThreadPark", "SetParkedClass", "e.SetParkedCl", "jdk.ThreadPark.parkedClass"} {
		tt.Equal(t, name, search(tab, name), []string{"jdk.ThreadPark"})
	}
	tt.Equal(t, "marks of a name that is not shown", marked(tab), []string{"parkedClass"})
	found := search(tab, "bytes")
	tt.Equal(t, "with and without a size", []bool{slices.Contains(found, "jdk.GCHeapSummary"), slices.Contains(found, "jdk.ThreadPark")}, []bool{true, false})
	tt.Equal(t, "marks", slices.Contains(marked(tab), "bytes"), true)
	search(tab, "class")
	tab.Press(kb.Enter)
	landsOn(tab, "java.lang.Class")
	search(tab, "heap bytes")
	tab.Press(kb.Enter)
	tab.Await(`location.hash.includes("Heap")`)
	phrase, apart := search(tab, `"heap size"`), search(tab, "heap size")
	tt.Equal(t, "a phrase finds some, and fewer than its words", len(phrase) > 0 && len(phrase) < len(apart), true)

	tab = p.browser.Open(t, p.shop)
	for query, want := range map[string][]string{
		"sensitive": {"shop.Order"}, "retain": {"shop.Order"}, "everything": {"shop.Order"}, "checkout": {"shop.Order"}, "PLACE city": {"shop.types.Place"},
		"throttle": {"shop.Download"}, "(a+b)*": {"shop.Hostile"}, "enabled": {}, "disk": {}, "meaning": {}, "ShouldCommit": {}, "copy": {},
	} {
		tt.Equal(t, query, search(tab, query), want)
	}
	search(tab, "absent")
	tt.Contains(t, browser.Eval[string](tab, "document.body.innerText"), "Nothing found for “absent”.")
}

func (p pages) answersToEarlierNames(t *testing.T) {
	tab := p.browser.Open(t, p.shop)
	for old, id := range map[string]string{"Purchase": "shop.Order", "Purchase.pan": "shop.Order", "types.Address": "shop.types.Place", "settled": "shop.types.Outcome"} {
		tt.Equal(t, old, search(tab, old), []string{id})
	}
	for old, id := range map[string]string{
		"shop.Purchase": "shop.Order", "shop.Purchase.pan": "shop.Order.card", "shop.types.Address": "shop.types.Place", "shop.types.Outcome.Settled": "shop.types.Outcome.Paid",
	} {
		tab := p.browser.Open(t, p.shop+"#"+old)
		landsOn(tab, id)
		tab.Await(byID(id) + `.matches(".target")`)
	}
}

var phone = chromedp.EmulateViewport(390, 800, chromedp.EmulateMobile)

func (p pages) hasContentsOnAPhone(t *testing.T) {
	tab := p.browser.Open(t, p.jdk, phone)
	tt.Equal(t, "width", browser.Eval[int](tab, "document.documentElement.scrollWidth"), 390)
	tab.Click("header .menu")
	tab.Click(`nav details:has(> a[href="#jdk.ThreadPark"]) > summary`)
	tab.Click(`nav a[href="#jdk.ThreadPark"]`)
	landsOn(tab, "jdk.ThreadPark")
	tab.Await(`!document.querySelector("nav").checkVisibility()`)
}

func (p pages) servesAKeyboard(t *testing.T) {
	const inAnEntry = `document.activeElement.closest("article") !== null`
	tab := p.browser.Open(t, p.jdk)
	for tabs := 0; !browser.Eval[bool](tab, inAnEntry); tabs++ {
		if tabs == 15 {
			t.Fatal("15 Tabs do not reach the first event")
		}
		tab.Press(kb.Tab)
	}
	tab = p.browser.Open(t, p.jdk)
	tab.Press(kb.Tab + kb.Enter + kb.Tab) // by the link that skips
	tab.Await(inAnEntry)

	// The link before the focus is brought behind the header, where it is still within the window.
	browser.Eval[chromedp.Void](tab, `{
		const [before, link] = `+byID("jdk.GCHeapSummary")+`.querySelectorAll("a");
		link.focus();
		scrollBy(0, before.getBoundingClientRect().top - 10);
	}`)
	tab.Press(kb.Tab, chromedp.ModifierShift)
	tab.Await(`document.activeElement.getBoundingClientRect().top >= document.querySelector("header").getBoundingClientRect().bottom`)
	place := browser.Eval[float64](tab, "scrollY")
	tab.Do(slash)
	tt.Equal(t, "place after focusing the search", browser.Eval[float64](tab, "scrollY"), place)
}

func (p pages) prints(t *testing.T) {
	dir, pdftotext, pdftoppm := t.TempDir(), tt.Need(t, "pdftotext"), tt.Need(t, "pdftoppm")
	tab := p.browser.Open(t, p.shop)
	tab.Click(`button[title="Light or dark"]`)
	tab.Await(`getComputedStyle(document.documentElement).colorScheme === "dark"`)
	tt.Write(t, dir, "page.pdf", string(browser.Run(tab, chromedp.PrintToPDF(chromedp.PDFPrintBackground()))))
	printed := tt.Run(t, dir, pdftotext, "page.pdf", "-")
	tt.Contains(t, printed, "e.SetDestination(events.Place{})", "sent {size}")
	for _, control := range []string{"Search", "Copy", "Contents"} {
		tt.Equal(t, control+" is printed", strings.Contains(printed, control), false)
	}

	tt.Run(t, dir, pdftoppm, "-png", "-singlefile", "-r", "40", "page.pdf", "page")
	sheet := tt.Must(png.Decode(strings.NewReader(tt.Read(t, dir, "page.png"))))
	var dark, light int
	for y := range sheet.Bounds().Dy() {
		for x := range sheet.Bounds().Dx() {
			if color.GrayModel.Convert(sheet.At(x, y)).(color.Gray).Y < 128 {
				dark++
			} else {
				light++
			}
		}
	}
	if dark == 0 || dark > light/10 {
		t.Errorf("%d dark and %d light pixels are not dark text on white", dark, light)
	}
}

func (p pages) copiesWholeExamples(t *testing.T) {
	tab := p.browser.Open(t, p.shop, browser.Command(emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true}),
		browser.Command(cdpbrowser.SetPermission, cdpbrowser.SetPermissionParams{Permission: &cdpbrowser.PermissionDescriptor{Name: "clipboard-read"}, Setting: "granted"}))
	tab.Click(`[id="shop.Order"] summary`)
	tab.Click(`[id="shop.Order"] button`)
	tab.Await(byID("shop.Order") + `.innerText.includes("Copied")`)
	copied := browser.Eval[string](tab, "navigator.clipboard.readText()")
	tt.Equal(t, "clipboard", copied, browser.Eval[string](tab, byID("shop.Order")+`.querySelector("pre").textContent`)+"\n")
	tt.Contains(t, copied, "import (\n\t\"context\"\n\t\"time\"\n\n\t\"example.com/shop/events\"\n)", "func commitOrder(ctx context.Context, err error) {")
}

func (p pages) keepsTextAsText(t *testing.T) {
	tab := p.browser.Open(t, p.shop+"?q=<img+src%3Dx>#%")
	tt.Equal(t, "found", shown(tab), []string{"shop.Hostile"})
	tt.Contains(t, text(tab, "shop.Hostile"), `</script><img src=x>\u202etxet`)
	tt.Equal(t, "images and loads", browser.Eval[int](tab, `document.images.length + performance.getEntriesByType("resource").length`), 0)
}

func (p pages) needsNoScript(t *testing.T) {
	tab := p.browser.Open(t, p.shop+"#shop.Purchase", phone, browser.Command(emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true}))
	landsOn(tab, "shop.Order")
	tab.Await(`!document.querySelector("input").checkVisibility()`)
	tab.Click("header .menu")
	tab.Click(`nav a[href="#shop.Download"]`)
	landsOn(tab, "shop.Download")
}

func (p pages) titlesARecording(t *testing.T) {
	dir := t.TempDir()
	recording, page := filepath.Join(dir, "service.jfr"), filepath.Join(dir, "service.html")
	defer goruntime.Register()()
	rec := tt.Must(flight.Start(flight.Options{Path: recording}))
	new(events.EventRequest).Commit()
	tt.Check(t, rec.Stop())
	c, _, err := gen.Load(recording)
	tt.Check(t, err)
	tt.Check(t, tt.Must(gen.Document(c, gen.Config{Docs: []string{page}})).Write())

	tab := p.browser.Open(t, browser.FileURL(page))
	tt.Equal(t, "title", browser.Eval[string](tab, "document.title"), "Events of shop and go")
	tt.Equal(t, "parts", browser.Eval[[]string](tab, `[...document.querySelectorAll("nav > details > summary")].slice(0, 2).map(s => s.innerText)`), []string{"shop", "go"})
}
