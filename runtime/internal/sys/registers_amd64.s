//go:build gc && !purego

#include "textflag.h"

TEXT ·readRegisters(SB), NOSPLIT|NOFRAME, $0-16
	RDTSC
	SHLQ $32, DX
	ORQ  DX, AX
	MOVQ AX, count+0(FP)
	MOVQ (TLS), AX
	MOVQ AX, goroutine+8(FP)
	RET

TEXT ·readFrame(SB), NOSPLIT|NOFRAME, $0-16
	MOVQ BP, frame+0(FP)
	MOVQ (TLS), AX
	MOVQ AX, goroutine+8(FP)
	RET
