//go:build gc && !purego

#include "go_asm.h"
#include "textflag.h"

// func jump(args *Arg, site uint64)
TEXT ·jump(SB), NOSPLIT|NOFRAME, $0-16
	MOVD args+0(FP), R0
	MOVD site+8(FP), R1
	MOVD $·sites(SB), R2
	ADD  R1<<3, R2
	ADD  $8, R2
	JMP  (R2)

// NOP and RET.
#define SITE     WORD $0xd503201f; WORD $0xd65f03c0
#define SITES4   SITE; SITE; SITE; SITE
#define SITES32  SITES4; SITES4; SITES4; SITES4; SITES4; SITES4; SITES4; SITES4
#define SITES256 SITES32; SITES32; SITES32; SITES32; SITES32; SITES32; SITES32; SITES32

TEXT ·sites(SB), NOSPLIT|NOFRAME, $0-0
	WORD $(const_Magic&0xffffffff)
	WORD $(const_Magic>>32)
	SITES256; SITES256; SITES256; SITES256
	RET
