package verbose_test

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/eventgen/eventgen/generated"
	tt "github.com/eventgen/eventgen/internal/testtools"
	events "github.com/eventgen/eventgen/internal/testtools/testevents"
	"github.com/eventgen/eventgen/runtime/event"
	"github.com/eventgen/eventgen/runtime/internal/sys"
	"github.com/eventgen/eventgen/runtime/verbose"
)

func to(agents ...verbose.Agent) verbose.Options { return verbose.Options{Agents: agents} }

// cycles returns what a log of the templates makes of some commits.
func cycles(t *testing.T, commit func(*verbose.Log), templates ...verbose.Source) (list []string) {
	t.Helper()
	log := tt.Must(verbose.Open(to(verbose.ToFunc(func(cycle string) { list = append(list, cycle) })), templates...))
	commit(log)
	tt.Check(t, log.Close())
	return list
}

func TestTheKickoffRecordInEveryVariant(t *testing.T) {
	for _, variant := range []struct {
		reason   generated.KickoffReason
		language generated.LanguageKickoffReason
		want     string
	}{
		{generated.KickoffReasonThreshold, generated.LanguageKickoffReasonUnloadClasses, "Kickoff threshold reached"},
		{generated.KickoffReasonPercolate, 0, "Next scavenge will percolate"},
		{generated.KickoffReasonLanguageDefined, generated.LanguageKickoffReasonUnloadClasses, "Unloading of classes requested"},
		{generated.KickoffReasonLanguageDefined, 9, "unknown"},
		{9, generated.LanguageKickoffReasonUnloadClasses, "unknown"},
	} {
		for _, nursery := range []string{"", ` nurseryfreebytes="0"`} {
			var out bytes.Buffer
			options := verbose.Options{Root: "verbosegc", Version: "V", Agents: []verbose.Agent{verbose.ToWriter(&out)}}
			log := tt.Must(verbose.Open(options, generated.VerboseConcurrentKickoff()))
			var e generated.EventConcurrentKickoff
			e.SetStartTime(time.Date(2027, 1, 2, 15, 4, 5, 0, time.Local))
			e.SetReason(variant.reason)
			e.SetLanguageReason(variant.language)
			e.SetTenureFreeBytes(1048576)
			e.SetTraceTarget(4096)
			if e.SetKickOffThreshold(2048); nursery != "" {
				e.SetNurseryFreeBytes(0)
			}
			e.Commit()
			tt.Check(t, log.Close())
			tt.Equal(t, "log", out.String(), `<?xml version="1.0" ?>

<verbosegc version="V">

<con event="kickoff" timestamp="Jan 02 15:04:05 2027">
  <kickoff reason="`+variant.want+`" />
  <stats tenurefreebytes="1048576"`+nursery+` tracetarget="4096" kickoff="2048" />
</con>

</verbosegc>
`)
		}
	}
}

func unload(name string) {
	var e generated.EventClassUnload
	e.SetUnloadedClass(event.InternClass(event.Class{Name: name}))
	e.SetAddress(0x7f3a1c0b2400)
	e.Commit()
}

func TestTheUnloadingLineAndItsSwitch(t *testing.T) {
	template := generated.VerboseClassUnload()
	template.Off = true
	got := cycles(t, func(log *verbose.Log) {
		unload("before")
		tt.Equal(t, "enabled while off", generated.EventClassUnload{}.Enabled(), false)
		tt.Check(t, log.Switch("ClassUnload", true))
		unload("com.acme.Order")
		unload("two\nlines\x1b[2J")
		new(generated.EventClassUnload).Commit()
		tt.Check(t, log.Switch("vm.*", false))
		unload("after")
		tt.Fails(t, log.Switch("ClassUnlaod", true), "the nearest is vm.ClassUnload")
	}, template)
	tt.Equal(t, "lines", got, []string{
		"[Unloading class com.acme.Order 0x00007f3a1c0b2400]\n", `[Unloading class two\nlines\x1b[2J 0x00007f3a1c0b2400]` + "\n", "[Unloading class null 0x0000000000000000]\n",
	})
}

func TestFormatsPathsAndChoices(t *testing.T) {
	start := time.UnixMilli(1_720_000_000_123)
	got := cycles(t, func(*verbose.Log) {
		var e events.EventFormats
		e.SetStartTime(start)
		e.Keep()
		e.SetEndTime(start)
		e.Commit()
		e.SetStartTime(start)
		e.SetEndTime(start.Add(1540 * time.Microsecond))
		e.SetN(-42)
		e.SetRatio(0.125)
		e.SetText(`a"b`)
		e.SetOk(true)
		e.SetColor(events.ColorRed)
		e.SetNode(events.InternNode(events.Node{Next: events.InternNode(events.Node{Owner: events.InternTenant(events.Tenant{Name: "acme"})})}))
		e.SetErr(errors.New("failed"))
		e.SetRaw([]byte{0, 0xab})
		e.Commit()
	}, events.VerboseFormats())
	tt.Equal(t, "lines", got, []string{
		`0 00000    0 0 0.00  "" no unknown 0 other null none null  0s 0.0 1720000000123 2024` + "\n",
		`-42 -0042  -2a 0.125 0.12 a"b "a\"b" yes Red 1 {red} acme some failed 00ab 1.54ms 1.5 1720000000123 2024` + "\n",
	})
}

func TestAnAttributeNeedsAllItsOptionalFields(t *testing.T) {
	got := cycles(t, func(*verbose.Log) {
		var e events.EventMaybe
		e.SetI32(1)
		e.Commit()
		e.SetU64(2)
		e.SetF64(0)
		e.SetText("t")
		e.SetTenant(event.Ref[events.Tenant]{})
		e.Commit()
	}, events.VerboseMaybe())
	tt.Equal(t, "cycles", got, []string{`<maybe f64="none">null</maybe>` + "\n\n", `<maybe both="1/2" f64="0" tenant="null">t</maybe>` + "\n\n"})
}

func step(name string) {
	var e events.EventCycleStep
	e.SetName(name)
	e.Commit()
}

func end(used int64) {
	var e events.EventCycleEnd
	e.SetUsed(used)
	e.Commit()
}

func TestValuesStayTextInXML(t *testing.T) {
	const hostile = "<a b='c'>&amp;\" ]]> --> \t\n\x00\x01\x1b\x7f \xff \uffff é😀"
	path := filepath.Join(t.TempDir(), "log.xml")
	options := to(verbose.ToFile(path))
	options.Version = hostile
	log := tt.Must(verbose.Open(options, events.VerboseCycleStep(), events.VerboseCycleEnd(), generated.VerboseClassUnload()))
	step(hostile)
	end(1)
	unload(hostile)
	step("unfinished")
	tt.Check(t, log.Close())

	var parsed struct {
		Steps []struct {
			Name string `xml:"name,attr"`
		} `xml:"step"`
	}
	tt.Check(t, xml.Unmarshal([]byte(tt.Read(t, path)), &parsed))
	tt.Equal(t, "the value", parsed.Steps[0].Name, "<a b='c'>&amp;\" ]]> --> \t\n"+`\x00\x01\x1b\x7f \xff \uffff é😀`)
	tt.Contains(t, tt.Read(t, path), "<step name=\"unfinished\" />\n<!-- the log was closed before this cycle ended -->")
	tt.Run(t, "", tt.Need(t, "xmllint"), "--noout", path)
}

func TestACycleIsFilledFromItsChainAndWrittenAtItsEnd(t *testing.T) {
	ending := events.VerboseCycleEnd()
	ending.Fill = func(e *events.EventCycleEnd, earlier verbose.Chain) {
		if start := verbose.Last[events.EventCycleStart](verbose.After[events.EventCycleStep](earlier)); start != nil {
			e.SetFreed(start.GetUsed() - e.GetUsed())
		}
	}
	begin := func(used int64) {
		var e events.EventCycleStart
		e.SetUsed(used)
		e.Commit()
	}
	got := cycles(t, func(log *verbose.Log) {
		step("mark")
		begin(999)
		begin(100)
		new(events.EventMaybe).Commit()
		end(30)
		begin(100)
		step("late")
		end(5)
		tt.Check(t, log.Switch("CycleEnd", false))
		step("without its end")
		end(0)
	}, events.VerboseCycleStart(), events.VerboseCycleStep(), ending, events.VerboseMaybe())
	tt.Equal(t, "cycles", got, []string{
		"<maybe f64=\"none\">null</maybe>\n\n", "<step name=\"mark\" />\n<end used=\"30\" freed=\"70\" />\n\n",
		"<step name=\"late\" />\n<end used=\"5\" />\n\n", "<step name=\"without its end\" />\n\n",
	})
}

func TestAFullChainSaysWhatIsMissing(t *testing.T) {
	var out bytes.Buffer
	options := to(verbose.ToWriter(&out))
	options.MaxChain = 2
	log := tt.Must(verbose.Open(options, events.VerboseCycleStep(), events.VerboseCycleEnd()))
	for range 5 {
		step("s")
	}
	end(1)
	tt.Fails(t, log.Close(), "3 events of this cycle are missing")
	tt.Contains(t, out.String(), "<end used=\"1\" />\n<!-- 3 events of this cycle are missing")
}

func TestCyclesOfManyGoroutinesStayWholeAndInOrder(t *testing.T) {
	const goroutines, each = 8, 2000
	got := cycles(t, func(*verbose.Log) {
		var wg sync.WaitGroup
		for g := range goroutines {
			wg.Go(func() {
				for i := range each {
					unload(fmt.Sprint(g, "/", i))
				}
			})
		}
		wg.Wait()
	}, generated.VerboseClassUnload())
	next := make([]int, goroutines)
	for _, line := range got {
		var g, i int
		if _, err := fmt.Sscanf(line, "[Unloading class %d/%d 0x00007f3a1c0b2400]\n", &g, &i); err != nil || i != next[g] {
			t.Fatalf("got %q after %v", line, next)
		}
		next[g]++
	}
	tt.Equal(t, "lines", len(got), goroutines*each)
}

func TestAHangingAgentHoldsOneGoroutineAndLossIsTold(t *testing.T) {
	entered, release := make(chan struct{}), make(chan struct{})
	var got []string
	log := tt.Must(verbose.Open(to(verbose.ToFunc(func(cycle string) {
		if got = append(got, cycle); len(got) == 1 {
			close(entered)
			<-release
		}
	})), generated.VerboseClassUnload()))
	go unload("first")
	<-entered
	for range 100 {
		unload(strings.Repeat("x", 100<<10))
	}
	close(release)
	err := log.Close()
	lost := strconv.Itoa(101 - (len(got) - 1))
	tt.Fails(t, err, lost+" cycles were lost")
	tt.Equal(t, "the last line", got[len(got)-1], "["+lost+" cycles are missing: the output had stalled]\n")
}

func TestAnAgentMayCommitOrPanic(t *testing.T) {
	var out bytes.Buffer
	log := tt.Must(verbose.Open(to(verbose.ToFunc(func(cycle string) {
		if strings.Contains(cycle, "outer") {
			unload("inner")
			panic("on purpose")
		}
	}), verbose.ToWriter(&out)), generated.VerboseClassUnload()))
	unload("outer")
	tt.Fails(t, log.Flush(), "on purpose")
	tt.Contains(t, out.String(), "outer", "inner")
	tt.Fails(t, log.Close(), "on purpose")
	tt.Fails(t, log.Close(), "closed")
	tt.Fails(t, log.Flush(), "closed")
}

func TestFilesRotate(t *testing.T) {
	dir := t.TempDir()
	name := func(n int) string { return filepath.Join(dir, fmt.Sprintf("gc.%d.%03d.xml", os.Getpid(), n)) }
	run := func(from, until int64) {
		log := tt.Must(verbose.Open(to(verbose.ToFiles(filepath.Join(dir, "gc.%pid.#.xml"), 3, 2)), events.VerboseCycleEnd()))
		for n := from; n < until; n++ {
			end(n)
		}
		tt.Check(t, log.Close())
	}
	contents := func() (all []string) {
		for _, path := range tt.Must(filepath.Glob(filepath.Join(dir, "*"))) {
			var parsed struct {
				Ends []struct {
					Used int `xml:"used,attr"`
				} `xml:"end"`
			}
			tt.Check(t, xml.Unmarshal([]byte(tt.Read(t, path)), &parsed))
			all = append(all, fmt.Sprint(parsed.Ends))
		}
		return all
	}
	run(0, 4)
	tt.Equal(t, "the next file opens lazily", contents(), []string{"[{0} {1}]", "[{2} {3}]"})
	run(4, 7)
	tt.Equal(t, "from the first that is missing", contents(), []string{"[{6}]", "[{2} {3}]", "[{4} {5}]"})
	tt.Check(t, os.Chtimes(name(2), time.Time{}, time.Unix(1, 0)))
	run(7, 8)
	tt.Equal(t, "from the oldest", contents(), []string{"[{6}]", "[{7}]", "[{4} {5}]"})
}

func TestBadOptionsAreRefused(t *testing.T) {
	discard := verbose.ToWriter(io.Discard)
	for want, options := range map[string]verbose.Options{
		"needs an agent":     {},
		"name of an XML":     {Root: "a b", Agents: []verbose.Agent{discard}},
		"at least one cycle": to(discard, verbose.ToFiles("x", 1, 0)),
		"not a regular file": to(verbose.ToFile(t.TempDir())),
	} {
		_, err := verbose.Open(options, events.VerboseMaybe())
		tt.Fails(t, err, want)
	}
	_, err := verbose.Open(to(discard), events.VerboseCycleStep())
	tt.Fails(t, err, "none that ends it")
	tt.Equal(t, "logs", len(verbose.Logs()), 0)
}

func TestALineAllocatesNothing(t *testing.T) {
	if sys.Race {
		t.Skip("under the race detector, pools drop what they are given")
	}
	log := tt.Must(verbose.Open(to(verbose.ToWriter(io.Discard)), generated.VerboseClassUnload()))
	defer log.Close()
	var e generated.EventClassUnload
	e.SetUnloadedClass(event.InternClass(event.Class{Name: "a"}))
	tt.Equal(t, "allocations", testing.AllocsPerRun(1000, e.Commit), 0)
}

func TestSensitiveFieldsAndTheirChoicesAreWithheld(t *testing.T) {
	var out strings.Builder
	log := tt.Must(verbose.Open(to(verbose.ToWriter(&out)), events.VerboseLogin()))
	var e events.EventLogin
	e.SetSite("shop")
	e.SetAdmin(true)
	e.SetUser(events.InternUser(events.User{Tier: 3, Email: "alice"}))
	e.Commit()
	tt.Check(t, log.Switch("SignIn", false)) // its earlier name
	e.Commit()
	tt.Check(t, log.Close())
	tt.Equal(t, "log", out.String(), "shop @withheld @withheld 3 @withheld @withheld\n")
}
