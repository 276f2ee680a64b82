package blackbox_test

import (
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/internal/testtools/ask"
	"github.com/eventgen/eventgen/internal/testtools/scene"
	events "github.com/eventgen/eventgen/internal/testtools/testevents"
	"github.com/eventgen/eventgen/runtime/flight"
)

func TestALiveBufferIsLeftAloneAndStopLeavesNothing(t *testing.T) {
	eachKind(t, func(t *testing.T, o flight.Options, place string) {
		rec := scene.Start(t, o)
		var e events.EventJob
		e.Begin()
		scene.Numbers(0, 10)
		buffer := filesIn(o.BufferDir)[0]
		tt.Equal(t, "the mode", tt.Must(os.Stat(buffer)).Mode(), 0o600)
		tt.Eventually(t, "a recovery between two heartbeats has changed no byte", func() bool {
			before := tt.Read(t, buffer)
			tt.Equal(t, "recovered", tt.Must(flight.Recover(place)), nil)
			return tt.Read(t, buffer) == before
		})
		tt.Equal(t, "awaiting", flight.Unrecovered(place), 0)
		tt.Equal(t, "buffers while it runs", filesIn(o.BufferDir), []string{buffer})
		tt.Equal(t, "crashes", eventsAt(t, place, "eventgen.Crash"), nil)
		scene.Numbers(10, 20)
		checkNumbers(t, scene.Dump(t, rec), 0, 20)
		tt.Equal(t, "Stats", rec.Stats().Buffers, "shared")
		tt.Check(t, rec.Stop())
		e.Close()
		tt.Equal(t, "buffers", filesIn(o.BufferDir), nil)
		tt.Equal(t, "it is still mapped", strings.Contains(tt.Read(t, "/proc/self/maps"), o.BufferDir), false)
		if o.CrashDir != "" {
			tt.Equal(t, "files in the CrashDir", filesIn(place), nil)
		}
	})
}

func TestRecoveryWaitsForAProcessThatIsStillDying(t *testing.T) {
	o := ring(t)
	owner := tt.Must(os.Open(crashAfter(t, o, 100)))
	tt.Check(t, syscall.Flock(int(owner.Fd()), syscall.LOCK_EX))
	time.AfterFunc(20*time.Millisecond, func() { _ = owner.Close() })
	tt.Equal(t, "files", len(tt.Must(flight.Recover(o.CrashDir))), 1)
	checkNumbers(t, o.CrashDir, 0, 100)
}

func TestTheNextStartRecoversItsPlace(t *testing.T) {
	eachKind(t, func(t *testing.T, o flight.Options, place string) {
		crashAfter(t, o, 100)
		tt.Equal(t, "awaiting", flight.Unrecovered(place), 1)
		tt.Check(t, scene.Start(t, o).Stop())
		tt.Equal(t, "buffers", filesIn(o.BufferDir), nil)
		if o.Path != "" {
			place = tt.Must(filepath.Glob(place + ".*"))[0]
		}
		checkNumbers(t, place, 0, 100)
		facts := ask.Open(t, ask.Only(), place).Summarize("").Facts
		tt.Equal(t, "crashes and unknown losses", []int{len(facts.Crashes), len(facts.Unknown)}, []int{1, 0})
	})
}

func TestAPlaceIsFoundUnderAnotherName(t *testing.T) {
	eachKind(t, func(t *testing.T, o flight.Options, place string) {
		crashAfter(t, o, 100)
		mounted := filepath.Join(t.TempDir(), "mounted")
		tt.Check(t, os.Rename(place, mounted))
		tt.Must(flight.Recover(mounted))
		checkNumbers(t, mounted, 0, 100)
	})
}

func TestAFolderAboveIsFoundThroughALink(t *testing.T) {
	target, link := t.TempDir(), filepath.Join(t.TempDir(), "current")
	tt.Check(t, os.Symlink(target, link))
	o := flight.Options{Path: filepath.Join(link, "app.jfr"), BufferDir: tt.SharedMemory(t)}
	t.Setenv("EVENTGEN_BUFFER_DIR", o.BufferDir)
	crashAfter(t, o, 100)
	tt.Must(flight.Recover(target))
	checkNumbers(t, o.Path, 0, 100)
}

func TestACopyIsNotTakenForThePlace(t *testing.T) {
	o := flight.Options{Path: filepath.Join(t.TempDir(), "app.jfr"), BufferDir: tt.SharedMemory(t)}
	crashAfter(t, o, 100)
	copied := tt.Write(t, t.TempDir(), "copy.jfr", tt.Read(t, o.Path))
	tt.Equal(t, "recovered", tt.Must(flight.Recover(copied)), []string{o.Path})
	checkNumbers(t, o.Path, 0, 100)
}

func TestAPathThatIsGoneOrTaken(t *testing.T) {
	o := flight.Options{Path: filepath.Join(t.TempDir(), "app.jfr"), BufferDir: tt.SharedMemory(t), FlushInterval: time.Hour}
	t.Setenv("EVENTGEN_BUFFER_DIR", o.BufferDir)
	crashAfter(t, o, 100)
	tt.Write(t, filepath.Dir(o.Path), "app.jfr", "my notes")
	files := tt.Must(flight.Recover(o.Path))
	checkNumbers(t, files[0], 0, 100)
	tt.Equal(t, "reasons why losses are unknown", len(ask.Open(t, ask.Only(), files[0]).Summarize("").Unknown), 1)
	tt.Equal(t, "the file in the way", tt.Read(t, o.Path), "my notes")
	_, err := flight.Recover(o.Path + "x")
	tt.Fails(t, err, "app.jfrx", "no such file")
}

func TestRunsThatNeverStopLeaveABoundedAmount(t *testing.T) {
	dir, buffers := t.TempDir(), tt.SharedMemory(t)
	for i := range 5 {
		crashAfter(t, flight.Options{Path: filepath.Join(dir, strconv.Itoa(i)), BufferDir: buffers, BufferSize: 1 << 16}, i)
		tt.Equal(t, "buffers", len(filesIn(buffers)), 1)
	}
	for i := range 4 {
		checkNumbers(t, filepath.Join(dir, strconv.Itoa(i)), 0, i)
	}
}

func spaceOf(path string) int64 { return tt.Must(os.Stat(path)).Sys().(*syscall.Stat_t).Blocks * 512 }

func TestABufferWhosePlaceIsMissingStaysForAnHour(t *testing.T) {
	o := ring(t)
	buffer := crashAfter(t, o, 100)
	elsewhere := o.CrashDir + ".elsewhere"
	tt.Check(t, os.Rename(o.CrashDir, elsewhere))
	tt.Check(t, os.Mkdir(o.CrashDir, 0o700)) // as another container has one of that name
	startAnother := func(age time.Duration) {
		tt.Check(t, os.Chtimes(buffer, time.Time{}, time.Now().Add(-age)))
		tt.Check(t, scene.Start(t, flight.Options{CrashDir: t.TempDir(), BufferDir: o.BufferDir, MaxSize: 1 << 16}).Stop())
	}
	startAnother(59 * time.Minute)
	if age, space := time.Since(tt.Must(os.Stat(buffer)).ModTime()), spaceOf(buffer); age < 59*time.Minute || space > 512<<10 {
		t.Errorf("the buffer is %v old, and takes %d bytes", age, space)
	}
	kept := tt.Read(t, buffer)
	tt.Must(flight.Recover(elsewhere))
	checkNumbers(t, elsewhere, 0, 100)

	tt.Check(t, os.WriteFile(buffer, []byte(kept), 0o600))
	startAnother(61 * time.Minute)
	tt.Equal(t, "files", append(filesIn(o.BufferDir), filesIn(o.CrashDir)...), nil)
}

func TestWhatIsNotTrusted(t *testing.T) {
	for reason, spoil := range map[string]func(t *testing.T, buffer string) error{
		"it is a link": func(t *testing.T, buffer string) error {
			tt.Check(t, os.Rename(buffer, buffer+".target"))
			return os.Symlink(buffer+".target", buffer)
		},
		"no regular file":       func(_ *testing.T, buffer string) error { return os.Link(buffer, buffer+".second") },
		"other users may write": func(_ *testing.T, buffer string) error { return os.Chmod(buffer, 0o666) },
		"another user": func(t *testing.T, buffer string) error {
			if os.Geteuid() != 0 {
				t.Skip("only root can give a file away")
			}
			return os.Chown(buffer, 12345, 12345)
		},
		"it is damaged": func(_ *testing.T, buffer string) error { return os.Truncate(buffer, 100_000) },
		"a later eventgen": func(t *testing.T, buffer string) error {
			return os.WriteFile(buffer, []byte(strings.Replace(tt.Read(t, buffer), "buffers\x01", "buffers\x02", 1)), 0o600)
		},
	} {
		t.Run(reason, func(t *testing.T) {
			o := ring(t)
			buffer := crashAfter(t, o, 100)
			tt.Check(t, spoil(t, buffer))
			_, err := flight.Recover(o.CrashDir)
			tt.Fails(t, err, buffer, reason)
			tt.Equal(t, "awaiting", flight.Unrecovered(o.CrashDir), 0)
			tt.Fails(t, scene.Start(t, o).Stop(), reason)
			tt.Equal(t, "events", eventsAt(t, o.CrashDir, "test.Numbered"), nil)
			tt.Must(os.Lstat(buffer))
		})
	}
}

func TestDamagedRecordsSpoilNoFile(t *testing.T) {
	eachKind(t, func(t *testing.T, o flight.Options, place string) {
		rec := scene.Start(t, o)
		scene.Numbers(0, 10)
		tt.Check(t, rec.Flush())
		var e events.EventTexts
		e.SetText("marker")
		e.Commit()
		buffer := scene.Crash(t, rec)
		tt.Check(t, os.WriteFile(buffer, []byte(strings.Replace(tt.Read(t, buffer), "\x06\x00\x00\x00marker", "\x07\x00\x00\x00marker", 1)), 0o600))
		_, err := flight.Recover(place)
		tt.Fails(t, err, "it is damaged")
		tt.Equal(t, "crashes", eventsAt(t, place, "eventgen.Crash"), nil)
		if o.CrashDir == "" {
			checkNumbers(t, place, 0, 10)
		}
	})
}

func TestScribblingOnALiveBufferCrashesNothing(t *testing.T) {
	eachKind(t, func(t *testing.T, o flight.Options, _ string) {
		r, rec := rand.New(rand.NewPCG(15, 3)), scene.Start(t, o)
		file := tt.Must(os.OpenFile(filesIn(o.BufferDir)[0], os.O_RDWR, 0))
		defer file.Close()
		var damage error
		var open [50]events.EventBatch
		for round := range tt.Scale(10, 2) {
			for i := range 2000 {
				e := &open[i%len(open)]
				e.SetTopic(strconv.Itoa(round * i))
				e.SetItems([]string{"a", "b"})
				e.Begin()
				new(events.EventJob).Commit()
				e.Commit()
				e.Begin()
			}
			// Each stretch that is in use gets a wrong byte now and then.
			data := tt.Must(os.ReadFile(file.Name()))
			for at := r.IntN(300); at < len(data); at += 1 + r.IntN(3000) {
				if data[at] != 0 || data[max(0, at-1)] != 0 {
					tt.Must(file.WriteAt([]byte{byte(r.Uint32())}, int64(at)))
				}
			}
			_, _ = rec.InFlight() // it may find the damage
			damage = errors.Join(damage, rec.Flush(), rec.Dump(io.Discard))
		}
		for i := range open {
			open[i].Close()
		}
		tt.Fails(t, damage, "has been damaged")
	})
}

func TestWhereSharedMemoryIsMissingOrFull(t *testing.T) {
	record := func(bufferDir string) (state string) {
		path := filepath.Join(t.TempDir(), "app.jfr")
		rec := scene.Start(t, flight.Options{Path: path, BufferDir: bufferDir})
		scene.Numbers(0, 100)
		tt.Check(t, rec.Stop())
		checkNumbers(t, path, 0, 100)
		tt.Equal(t, "what the file says", eventsAt(t, path, "eventgen.Recording")[0].Field("buffers").Text(), rec.Stats().Buffers)
		return rec.Stats().Buffers
	}
	tt.Equal(t, "off", record("off"), "private: BufferDir is off")
	tt.Contains(t, record("/proc/missing"), "private: ", "/proc/missing")
	tt.Equal(t, "a folder that is made", record(filepath.Join(tt.SharedMemory(t), "a", "b")), "shared")
	_, err := flight.Start(flight.Options{Dir: t.TempDir(), BufferDir: "/proc"})
	tt.Fails(t, err, "BufferDir /proc is not on tmpfs")

	small := tt.Mount(t, "size=40m")
	tt.Contains(t, record(small), "private: ", "a quarter")
	tt.Equal(t, "buffers", filesIn(small), nil)
}

func TestRoomThatIsShortTakesTheOldestStrays(t *testing.T) {
	o := flight.Options{BufferDir: tt.Mount(t, "size=64m"), MaxSize: 8 << 20}
	for range 6 {
		o.CrashDir = t.TempDir()
		rec := scene.Start(t, o)
		tt.Equal(t, "Stats", rec.Stats().Buffers, "shared")
		scene.Numbers(0, 200_000)
		scene.Crash(t, rec)
		tt.Check(t, os.RemoveAll(o.CrashDir))
	}
	if left := len(filesIn(o.BufferDir)); left < 2 || left > 3 {
		t.Errorf("%d buffers of 6 MiB are left in 64 MiB", left)
	}
}

func TestARingThatOutgrowsItsRoomSaysWhatIsUnknown(t *testing.T) {
	o := flight.Options{CrashDir: t.TempDir(), BufferDir: tt.Mount(t, "size=32m"), MaxSize: 1 << 20}
	rec := scene.Start(t, o)
	var e events.EventTexts
	e.SetText(strings.Repeat("x", 10<<20))
	e.Commit()
	tt.Contains(t, rec.Stats().Buffers, "private: ")
	scene.Crash(t, rec)
	tt.Must(flight.Recover(o.CrashDir))
	facts := ask.Open(t, ask.Only(), o.CrashDir).Summarize("").Facts
	tt.Equal(t, "crashes and unknown losses", []int{len(facts.Crashes), len(facts.Unknown)}, []int{1, 1})
}

func TestADeletedBufferIsNoticed(t *testing.T) {
	o := ring(t)
	o.FlushInterval = time.Millisecond
	rec := scene.Start(t, o)
	tt.Check(t, os.Remove(filesIn(o.BufferDir)[0]))
	tt.Eventually(t, "Stats say so", func() bool { return strings.HasSuffix(rec.Stats().Buffers, "has been deleted") })
	scene.Numbers(0, 100)
	checkNumbers(t, scene.Dump(t, rec), 0, 100)
}

func TestWhatWasJoinedToAFileStays(t *testing.T) {
	other := scene.Record(t, flight.Options{BufferDir: "off"}, func() { scene.Numbers(100, 200) })
	o := flight.Options{Path: filepath.Join(t.TempDir(), "app.jfr"), BufferDir: tt.SharedMemory(t), FlushInterval: time.Hour}
	crashAfter(t, o, 100)
	joined := tt.Concat(t, o.Path, other)
	tt.Check(t, os.WriteFile(o.Path, joined, 0o600))
	tt.Must(flight.Recover(o.Path))
	tt.Equal(t, "the file is unchanged", tt.Read(t, o.Path) == string(joined), true)
	checkNumbers(t, filepath.Dir(o.Path), 0, 200)
}

func TestARingIsFoundAfterANeighboursDump(t *testing.T) {
	o, done := ring(t), make(chan error)
	crashAfter(t, o, 100)
	neighbour := scene.Start(t, flight.Options{})
	tt.Must(neighbour.AddTrigger(flight.Trigger{Event: "Traced", Dir: o.CrashDir, Done: func(_ string, err error) { done <- err }}))
	new(events.EventTraced).Commit()
	tt.Check(t, <-done)
	tt.Must(flight.Recover(o.CrashDir))
	checkNumbers(t, o.CrashDir, 0, 100)
	tt.Equal(t, "files", len(filesIn(o.CrashDir)), 2)
}

func TestAStartWithAnotherBufferDirRecoversToo(t *testing.T) {
	eachKind(t, func(t *testing.T, o flight.Options, _ string) {
		crashAfter(t, o, 100)
		before := o.BufferDir
		o.BufferDir = "off"
		tt.Check(t, scene.Start(t, o).Stop())
		tt.Equal(t, "buffers", filesIn(before), nil)
	})
}
