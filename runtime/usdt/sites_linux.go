//go:build (amd64 || arm64) && gc && !purego

package usdt

// jump runs the no-op at a site of the table, with args in AX or R0.
//
//go:noescape
func jump(args *Arg, site uint64)

// sites is never called. It is Magic, and then a no-op and a return for each site.
func sites() //nolint:unused // jump has its address
