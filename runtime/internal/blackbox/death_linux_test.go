package blackbox_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/internal/testtools/victim"
	"github.com/eventgen/eventgen/runtime/flight"
)

// TestMain lets the test's own program play one that dies, or one that recovers.
func TestMain(m *testing.M) {
	victim.PlayIfAsked()
	if place := os.Getenv("EVENTGEN_TEST_RECOVER"); place != "" {
		fmt.Println("recovering")
		tt.Must(flight.Recover(place))
		return
	}
	os.Exit(m.Run())
}

func TestEveryCommitThatReturnedSurvivesEachDeath(t *testing.T) {
	tt.PlainOnly(t)
	r, buffers := rand.New(rand.NewPCG(15, 1)), tt.SharedMemory(t)
	var folders []string
	var counts strings.Builder
	for death := range victim.Deaths {
		for kind := range victim.Kinds {
			plan := victim.Draw(r, t.TempDir(), buffers, death, kind, 40*time.Millisecond)
			tt.Check(t, plan.Run())
			if r.IntN(2) == 0 {
				tt.Must(flight.Recover(plan.Place()))
			} else { // as a program that has another place does
				tt.Check(t, tt.Must(flight.Start(flight.Options{CrashDir: t.TempDir(), BufferDir: buffers, MaxSize: 1 << 16})).Stop())
			}
			jobs, err := plan.Check()
			if err != nil {
				t.Fatalf("%s, %s, after %v: %v", victim.Deaths[death].Name, victim.Kinds[kind], plan.After, err)
			}
			folders = append(folders, filepath.Dir(plan.Files()[0]))
			fmt.Fprintln(&counts, jobs, 1)
			tt.Equal(t, "buffers that are left", filesIn(buffers), nil)
			tt.Equal(t, "hidden files", tt.Must(filepath.Glob(filepath.Join(filepath.Dir(plan.Files()[0]), ".*"))), nil)
		}
	}
	tt.EachJDK(t, func(t *testing.T, jdk tt.JDK) {
		source := tt.Write(t, t.TempDir(), "Counting.java", victim.CountingSource)
		tt.Equal(t, "jobs and crashes", jdk.Run(t, "java", append([]string{source}, folders...)...), counts.String())
	})
}

func TestRecoveryCanBeKilledAndRunTwiceAtOnce(t *testing.T) {
	tt.PlainOnly(t)
	r, buffers := rand.New(rand.NewPCG(15, 2)), tt.SharedMemory(t)
	most := 0
	for kind := range victim.Kinds {
		plan := victim.Draw(r, t.TempDir(), buffers, 0, kind, time.Millisecond)
		// The buffer then has much to recover, in several chunks.
		plan.After, plan.Options.FlushInterval, plan.Options.ChunkSize, plan.Options.BufferSize = 50*time.Millisecond, time.Hour, 256<<10, 0
		tt.Check(t, plan.Run())
		kills := 0
		for after := time.Duration(0); filesIn(buffers) != nil; after, kills = after+after/4+100*time.Microsecond, kills+1 {
			var both sync.WaitGroup
			for range 2 {
				both.Go(func() {
					cmd := exec.Command(tt.Must(os.Executable()))
					cmd.Env, cmd.Stderr = append(os.Environ(), "EVENTGEN_TEST_RECOVER="+plan.Place(), "EVENTGEN_BUFFER_DIR="+buffers), os.Stderr
					stdout := tt.Must(cmd.StdoutPipe())
					tt.Must(0, cmd.Start())
					tt.Must(stdout.Read(make([]byte, 1)))
					time.Sleep(after)
					_ = cmd.Process.Kill() // it may be done
					if _ = cmd.Wait(); cmd.ProcessState.ExitCode() > 0 {
						t.Error("a recovery has failed")
					}
				})
			}
			if both.Wait(); t.Failed() {
				return
			}
		}
		if _, err := plan.Check(); err != nil {
			t.Errorf("after %d kills of its recovery, the %s has: %v", kills, victim.Kinds[kind], err)
		}
		most = max(most, kills)
	}
	if most < 2 { // on a busy machine, the first kill of one kind may come too late
		t.Error("no recovery was killed before its end")
	}
}
