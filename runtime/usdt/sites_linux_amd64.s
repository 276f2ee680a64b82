//go:build gc && !purego

#include "go_asm.h"
#include "textflag.h"

// func jump(args *Arg, site uint64)
TEXT ·jump(SB), NOSPLIT|NOFRAME, $0-16
	MOVQ args+0(FP), AX
	MOVQ site+8(FP), CX
	LEAQ ·sites(SB), DX
	LEAQ 8(DX)(CX*2), DX
	JMP  DX

// Four times NOP and RET.
#define SITES4   QUAD $0xc390c390c390c390
#define SITES32  SITES4; SITES4; SITES4; SITES4; SITES4; SITES4; SITES4; SITES4
#define SITES256 SITES32; SITES32; SITES32; SITES32; SITES32; SITES32; SITES32; SITES32

TEXT ·sites(SB), NOSPLIT|NOFRAME, $0-0
	QUAD $const_Magic
	SITES256; SITES256; SITES256; SITES256
	RET
