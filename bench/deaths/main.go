//go:build linux

// Command deaths has a recording program die 200 times in each of five ways, and checks all that is
// recovered. Each JDK in EVENTGEN_JDKS reads the files too.
//
//	go run -C bench ./deaths
package main

import (
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	tt "github.com/eventgen/eventgen/internal/testtools"
	"github.com/eventgen/eventgen/internal/testtools/victim"
	"github.com/eventgen/eventgen/runtime/flight"
)

const deaths, batch = 200, 50

func main() {
	victim.PlayIfAsked()
	log.SetFlags(0)
	jdks := filepath.SplitList(os.Getenv("EVENTGEN_JDKS"))
	if len(jdks) == 0 {
		log.Fatal("give the JDKs' folders in EVENTGEN_JDKS")
	}
	seed := rand.Uint64()
	r, buffers := rand.New(rand.NewPCG(seed, 0)), tt.Must(os.MkdirTemp("/dev/shm", "eventgen-deaths"))
	defer os.RemoveAll(buffers)
	fmt.Printf("Seed %d\n\n| Death | Times | Events checked | Faults |\n| --- | --- | --- | --- |\n", seed)
	for death, how := range victim.Deaths {
		var jobs, faults int
		for first := 0; first < deaths; first += batch {
			moreJobs, moreFaults := runBatch(r, buffers, jdks, death, first)
			jobs, faults = jobs+moreJobs, faults+moreFaults
		}
		fmt.Printf("| %s | %d | %d | %d |\n", how.Name, deaths, jobs, faults)
	}
}

// runBatch starts each JDK once. It keeps the files if anything is wrong.
func runBatch(r *rand.Rand, buffers string, jdks []string, death, first int) (jobs, faults int) {
	scratch := tt.Must(os.MkdirTemp("", "eventgen-deaths"))
	source := filepath.Join(scratch, "Counting.java")
	arguments, want := []string{source}, ""
	for i := first; i < first+batch; i++ {
		dir := filepath.Join(scratch, strconv.Itoa(i))
		tt.Must(0, os.Mkdir(dir, 0o700))
		plan := victim.Draw(r, dir, buffers, death, i%len(victim.Kinds), 100*time.Millisecond)
		tt.Must(0, plan.Run())
		_, failed := flight.Recover(plan.Place())
		found, err := plan.Check()
		if err = errors.Join(failed, err); err != nil {
			faults++
			log.Println(dir, err)
			continue
		}
		jobs, arguments, want = jobs+found, append(arguments, filepath.Dir(plan.Files()[0])), want+fmt.Sprintln(found, 1)
	}
	tt.Must(0, os.WriteFile(source, []byte(victim.CountingSource), 0o600))
	for _, jdk := range jdks {
		if got, err := tt.Try("", filepath.Join(jdk, "bin", "java"), arguments...); got != want || err != nil {
			faults++
			log.Println(jdk, "reads other counts in", scratch, strings.Fields(got), err)
		}
	}
	if faults == 0 {
		tt.Must(0, os.RemoveAll(scratch))
	}
	return jobs, faults
}
