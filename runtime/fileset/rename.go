package fileset

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/eventgen/eventgen/runtime/jfr"
)

// learnRenamings finds the earlier names that each version of the catalogs declares, oldest version first. A
// process has one version, and its last chunk has all of its types.
func (s *Set) learnRenamings() {
	ours := slices.DeleteFunc(slices.Clone(s.pieces), (*piece).IsJVMs)
	processes := groups(ours, func(p *piece) string { return cmp.Or(p.Process, fmt.Sprint(p.Start())) })
	if len(processes) < 2 {
		return
	}
	known := map[string]bool{}
	for _, pieces := range processes {
		for _, p := range slices.Backward(pieces) {
			renamings, ok := p.renamings()
			if version := fmt.Sprint(renamings); len(renamings) > 0 && !known[version] {
				known[version], s.renamings = true, append(s.renamings, renamings)
			}
			if ok {
				break
			}
		}
	}
}

func (p *piece) renamings() ([]jfr.Renaming, bool) {
	r, release, err := p.source.open()
	if err != nil { // loading the piece will say so
		return nil, false
	}
	defer release()
	return p.Renamings(r)
}

// rename takes a chunk through all versions, since a later one need not list every earlier name. A canary may
// have started before its predecessor, so that is repeated. It never settles if a name was given back.
func (s *Set) rename(c *jfr.Chunk) {
	for _, version := range slices.Backward(s.renamings) { // so that a name that is used anew is not taken for the old one
		c.RecallNames(version)
	}
	const maxRounds = 8
	for round, changed := 0, true; changed && round < min(len(s.renamings), maxRounds); round++ {
		changed = false
		for _, version := range s.renamings {
			changed = c.Rename(version) || changed
		}
	}
}
