//go:build gc && !purego

#include "textflag.h"

TEXT ·readRegisters(SB), NOSPLIT|NOFRAME, $0-16
	MRS  CNTVCT_EL0, R0
	MOVD R0, count+0(FP)
	MOVD g, goroutine+8(FP)
	RET

TEXT ·readFrame(SB), NOSPLIT|NOFRAME, $0-16
	MOVD R29, frame+0(FP)
	MOVD g, goroutine+8(FP)
	RET
