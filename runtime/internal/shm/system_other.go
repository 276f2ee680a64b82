//go:build !linux

package shm

import (
	"errors"
	"io/fs"
	"os"

	"github.com/eventgen/eventgen/runtime/internal/sys"
)

// On this system no file is made or opened, since Space and checkTrust fail. So nothing calls the rest.

var errMissing = errors.New("only Linux has them in shared memory")

const noFollow = 0

// Space fails.
func Space(string) (Capacity, error) { return Capacity{}, errMissing }

// Detach does nothing.
func Detach(*sys.Region) {}

func checkTrust(fs.FileInfo) error                      { return errMissing }
func spaceAround(*os.File) (Capacity, int64, error)     { return Capacity{}, 0, errMissing }
func allocate(*os.File, int64, int64) error             { return errMissing }
func populate([]byte)                                   {}
func lengthen(*os.File, int64) error                    { return errMissing }
func nextData(*os.File, int64) (int64, bool)            { return 0, false }
func punch(*os.File, int64, int64)                      {}
func mapFile(*os.File, int64, int) (*sys.Region, error) { return nil, errMissing }
func lockAsOwner(*os.File) error                        { return errMissing }
func checkOwnerIsDead(*os.File) error                   { return errMissing }
func lockTurn(*os.File) bool                            { return false }
func hasName(*os.File) bool                             { return false }

// DetachCopy has nothing to do either.
func DetachCopy(*sys.Region) {}
