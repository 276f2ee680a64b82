//go:build gc && !purego && !go1.28

#include "textflag.h"

// func readCounter() uint64
TEXT ·readCounter(SB), NOSPLIT|NOFRAME, $0-8
	RDTSC
	SHLQ $32, DX
	ORQ  DX, AX
	MOVQ AX, ret+0(FP)
	RET

// func walkFrames(addresses *uintptr, limit int) int
//
// It makes no call, so the stack cannot move under it.
TEXT ·walkFrames(SB), NOSPLIT|NOFRAME, $0-24
	MOVQ addresses+0(FP), DI
	MOVQ limit+8(FP), CX
	MOVQ (TLS), AX
	MOVQ 0(AX), R8  // g.stack.lo, then the previous frame
	MOVQ 8(AX), R9  // g.stack.hi
	SUBQ $16, R9
	MOVQ BP, SI
	XORL AX, AX

next:
	CMPQ  SI, R8
	JLS   foreign
	CMPQ  SI, R9
	JHI   foreign
	MOVQ  8(SI), DX
	MOVQ  DX, (DI)(AX*8)
	INCQ  AX
	MOVQ  SI, R8
	MOVQ  (SI), SI
	TESTQ SI, SI
	JZ    done
	CMPQ  AX, CX
	JLT   next

done:
	MOVQ AX, ret+16(FP)
	RET

foreign:
	MOVQ $0, ret+16(FP)
	RET
