//go:build gc && !purego && !go1.28 && !race

#include "go_asm.h"
#include "textflag.h"

#define BLOCK  R8
#define RECORD R9
#define SPARE  R10
#define LOW7   R11
#define MORE   R12
#define SIZES  R13

// VARINT writes AX at DI and advances DI. It changes AX, CX and DX.
#define VARINT \
	LZCNTQ AX, CX           \
	PDEPQ  LOW7, AX, DX     \
	ORQ    (MORE)(CX*8), DX \
	SHRQ   $56, AX          \
	MOVQ   DX, (DI)         \
	MOVB   AX, 8(DI)        \
	ADDQ   (SIZES)(CX*8), DI

// func appendQuick(b *block, h *Header, fields []Field) bool
TEXT ·appendQuick(SB), NOSPLIT|NOFRAME, $0-41
	MOVQ b+0(FP), BLOCK
	TESTQ BLOCK, BLOCK
	JZ   fail
	MOVQ h+8(FP), BX
	MOVL block_published(BLOCK), RECORD

	// The same room as append asks for.
	MOVQ    block_limit(BLOCK), SPARE
	SUBQ    RECORD, SPARE
	MOVL    $const_maxSharedSize, AX
	CMPQ    SPARE, AX
	CMOVQGT AX, SPARE
	MOVQ    fields_len+24(FP), SI
	LEAQ    (SI)(SI*4), AX
	LEAQ    const_maxHeaderSize(AX)(AX*1), AX // maxFieldSize is 10
	SUBQ    AX, SPARE
	JLT     fail
	ADDQ    block_data(BLOCK), RECORD
	PREFETCHT0 512(RECORD)

	MOVQ $0x7f7f7f7f7f7f7f7f, LOW7
	LEAQ ·varintMore(SB), MORE
	LEAQ ·varintSize(SB), SIZES
	MOVQ Header_Type(BX), R15
	MOVQ Prefix_id(R15), AX
	MOVQ AX, 2(RECORD)
	MOVQ Prefix_idSize(R15), DI
	ADDQ RECORD, DI

	// Only Unstamped overflows when 1 is taken from it.
	MOVQ Header_Start(BX), AX
	CMPQ AX, $1
	JOC  start
	MOVQ ·scale(SB), CX
	TESTQ CX, CX
	JZ   fail
	RDTSC
	SHLQ $32, DX
	ORQ  DX, AX
	XORL DX, DX
	SUBQ counterScale_count(CX), AX
	CMOVQMI DX, AX
	SHLQ $(64-const_slopeBits), AX
	MULQ counterScale_slope(CX)
	MOVQ counterScale_nanos(CX), AX
	ADDQ ·wallOffset(SB), AX
	ADDQ DX, AX

start:
	PDEPQ LOW7, AX, DX
	ORQ   (MORE), DX
	SHRQ  $56, AX
	MOVQ  DX, 2(DI)
	MOVB  AX, 10(DI)
	ADDQ  $11, DI

	CMPB Prefix_HasDuration(R15), $0
	JEQ  thread
	MOVQ Header_Duration(BX), AX
	VARINT

thread:
	CMPB Prefix_HasThread(R15), $0
	JEQ  stack
	MOVQ Header_goroutine(BX), AX
	CMPQ AX, block_goroutine(BLOCK)
	JNE  fail
	MOVQ block_goroutineKey(BLOCK), AX
	MOVQ AX, (DI)
	ADDQ block_goroutineSize(BLOCK), DI

stack:
	// SI counts up to 0, where the fields end at R15. The stack goes first, as one more.
	MOVB Prefix_HasStack(R15), AX
	SHLQ $4, SI
	MOVQ fields_base+16(FP), R15
	ADDQ SI, R15
	NEGQ SI
	SUBQ $Field__size, SI
	TESTB AX, AX
	JZ   next
	MOVQ (Header_Stack+Field_bits)(BX), AX
	MOVQ (Header_Stack+Field_ptr)(BX), BX
	JMP  field

	PCALIGN $32

load:
	MOVQ Field_bits(R15)(SI*1), AX
	MOVQ Field_ptr(R15)(SI*1), BX

field:
	TESTQ BX, BX
	JNZ   other

number:
	VARINT

next:
	ADDQ $Field__size, SI
	JNZ  load

	// The size takes two bytes. Then the record is published.
	SUBQ  RECORD, DI
	PDEPQ LOW7, DI, AX
	ORL   $0x80, AX
	MOVW  AX, (RECORD)
	BTSQ  $32, DI
	ADDQ  DI, block_published(BLOCK)
	MOVB  $1, ret+40(FP)
	RET

other:
	LEAQ ·wordMark(SB), CX
	CMPQ BX, CX
	JEQ  word
	CMPQ AX, $127
	JHI  kind

	// A string whose length takes one byte. No load passes its end.
	SUBQ AX, SPARE
	JLT  fail
	MOVB $const_tagUTF8, (DI)
	MOVB AX, 1(DI)
	LEAQ 2(DI)(AX*1), DI
	ADDQ AX, BX
	NEGQ AX
	CMPQ AX, $-16
	JGT  under16

sixteen:
	MOVOU (BX)(AX*1), X0
	MOVOU X0, (DI)(AX*1)
	ADDQ  $16, AX
	CMPQ  AX, $-16
	JLT   sixteen
	MOVOU -16(BX), X0
	MOVOU X0, -16(DI)
	JMP   next

under16:
	CMPQ AX, $-8
	JGT  under8
	MOVQ (BX)(AX*1), CX
	MOVQ -8(BX), DX
	MOVQ CX, (DI)(AX*1)
	MOVQ DX, -8(DI)
	JMP  next

under8:
	CMPQ AX, $-4
	JGT  under4
	MOVL (BX)(AX*1), CX
	MOVL -4(BX), DX
	MOVL CX, (DI)(AX*1)
	MOVL DX, -4(DI)
	JMP  next

under4:
	MOVB (BX)(AX*1), CX
	MOVB CX, (DI)(AX*1)
	INCQ AX
	JNZ  under4
	JMP  next

word:
	MOVQ AX, (DI)
	ADDQ $8, DI
	JMP  next

kind:
	RORXQ   $const_kindShift, AX, CX
	MOVBQZX CX, CX
	SUBQ    $const_kindRaw, CX
	JLT     constant
	MOVQ    AX, (DI)
	ADDQ    CX, DI
	JMP     next

constant:
	CMPQ  CX, $(const_kindConstant-const_kindRaw)
	JNE   fail
	MOVQ  $const_golden, CX
	IMULQ BX, CX
	SHRQ  $56, CX
	CMPQ  BX, block_seenConstants(BLOCK)(CX*8)
	JNE   fail
	SHLQ  $(64-const_kindShift), AX
	SHRQ  $(64-const_kindShift), AX
	JMP   number

fail:
	MOVB $0, ret+40(FP)
	RET

// func cpuid(leaf uint32) (a, b uint32)
TEXT ·cpuid(SB), NOSPLIT, $0-16
	MOVL leaf+0(FP), AX
	XORL CX, CX
	CPUID
	MOVL AX, a+8(FP)
	MOVL BX, b+12(FP)
	RET
