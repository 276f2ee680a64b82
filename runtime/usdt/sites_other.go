//go:build !(linux && (amd64 || arm64) && gc && !purego)

package usdt

func jump(*Arg, uint64) {}
