package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
)

func footprintSuite() {
	hoard := build(module + "/internal/testtools/hoard")
	sizes := []float64{1, 32, 256}
	header("Most resident MiB, with ever new", "A ring of 1 MiB", "32 MiB", "256 MiB", "Share of twice the ring plus 16 MiB", "Target")
	for load := range strings.FieldsSeq(string(must(exec.Command(hoard).Output()))) {
		cells, worst := []string{strings.ReplaceAll(load, "-", " ")}, 0.0
		for _, size := range sizes {
			_, resident := execute("", hoard, load, fmt.Sprint(size), "5s")
			cells, worst = append(cells, figure(resident)), max(worst, resident/(2*size+16))
		}
		row(append(cells, figure(worst), atMost(worst, 1))...)
	}

	header("A program that commits and never records", "Grows by, KiB", "Target")
	size := func(program string) float64 { return float64(must(os.Stat(build("./sizes/"+program))).Size()) / 1024 }
	growth := size("commits") - size("hello")
	row("One that prints a line, with the catalog of `examples/shop`", figure(growth), atMost(growth, 250))
}
