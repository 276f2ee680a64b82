package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
)

// jdk returns the folder with the programs of JDK 25 or later.
var jdk = sync.OnceValue(func() string {
	homes := filepath.SplitList(os.Getenv("EVENTGEN_JDKS"))
	if program, err := exec.LookPath("javac"); err == nil {
		homes = append(homes, filepath.Dir(filepath.Dir(must(filepath.EvalSymlinks(program)))))
	}
	for _, home := range homes {
		release, _ := os.ReadFile(filepath.Join(home, "release"))
		if version := regexp.MustCompile(`JAVA_VERSION="(2[5-9]|[3-9]\d)[^"]*"`).Find(release); version != nil {
			execute("", filepath.Join(home, "bin", "javac"), "-d", scratch, "Peer.java")
			return filepath.Join(home, "bin")
		}
	}
	panic("the peer is JDK 25 or later: put its home in EVENTGEN_JDKS")
})

// A peer is a JVM that runs Peer.java. Each comparison has a fresh one, so that its
// compiler knows only the code at hand.
type peer struct {
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

func newPeer() *peer {
	// Warnings must stay off stdout. With -Xlog:disable alone, JFR takes every level
	// to be on, and spends a thread on formatting each event that it writes to disk.
	cmd := exec.Command(filepath.Join(jdk(), "java"), "-XX:FlightRecorderOptions:memorysize=64m,repository="+scratch,
		"-Xlog:disable", "-Xlog:all=warning:stderr", "-cp", scratch, "Peer")
	cmd.Stderr = os.Stderr
	p := &peer{cmd, must(cmd.StdinPipe()), bufio.NewReader(must(cmd.StdoutPipe()))}
	check(cmd.Start())
	return p
}

func (p *peer) ask(words ...any) (c cost, result float64) {
	must(fmt.Fprintln(p.in, words...))
	must(fmt.Fscanln(p.out, &c.wall, &c.cpu, &result))
	return c, result
}

func (p *peer) load(command string) load {
	return func(n int) cost {
		c, _ := p.ask(command, n)
		return c
	}
}

func (p *peer) close() {
	check(p.in.Close())
	check(p.cmd.Wait())
}

// against races a load with JFR's, each in so many recordings in memory. One JVM
// may compile the same code to twice the time of the next, so there are three races,
// and it returns the one with the median ratio.
func against(work func(int), command string, recordings int) (ours, theirs cost) {
	var races [3][]cost
	for i := range races {
		races[i] = racePeer(work, command, recordings)
	}
	slices.SortFunc(races[:], func(a, b []cost) int { return cmp.Compare(a[0].wall/a[1].wall, b[0].wall/b[1].wall) })
	return races[1][0], races[1][1]
}

func racePeer(work func(int), command string, recordings int) []cost {
	p := newPeer()
	defer p.close()
	for range recordings {
		p.ask("start")
		defer record(ring)()
	}
	return race(inGo(work), p.load(command))
}
