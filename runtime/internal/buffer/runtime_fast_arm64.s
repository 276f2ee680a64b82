//go:build gc && !purego && !go1.28

#include "textflag.h"

// func readCounter() uint64
TEXT ·readCounter(SB), NOSPLIT|NOFRAME, $0-8
	MRS  CNTVCT_EL0, R0
	MOVD R0, ret+0(FP)
	RET

// func walkFrames(addresses *uintptr, limit int) int
//
// It makes no call, so the stack cannot move under it.
TEXT ·walkFrames(SB), NOSPLIT|NOFRAME, $0-24
	MOVD addresses+0(FP), R1
	MOVD limit+8(FP), R2
	MOVD 0(g), R3  // g.stack.lo, then the previous frame
	MOVD 8(g), R4  // g.stack.hi
	SUB  $16, R4
	MOVD R29, R5
	MOVD ZR, R0

next:
	CMP  R3, R5
	BLS  foreign
	CMP  R4, R5
	BHI  foreign
	MOVD 8(R5), R6
	MOVD R6, (R1)(R0<<3)
	ADD  $1, R0
	MOVD R5, R3
	MOVD (R5), R5
	CBZ  R5, done
	CMP  R2, R0
	BLT  next

done:
	MOVD R0, ret+16(FP)
	RET

foreign:
	MOVD ZR, ret+16(FP)
	RET
