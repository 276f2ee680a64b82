//go:build gc && !purego && !go1.28 && !race

#include "go_asm.h"
#include "textflag.h"

// R15 is left to the assembler, which needs it in a plugin.
#define BLOCK  R8
#define RECORD R9
#define SPARE  R10
#define LOW7   R11
#define MORE   R12
#define SIZES  R13

// VARINT writes AX at DI, all but a ninth byte, and advances DI. It leaves the
// leading zeros of AX in CX, and changes DX.
#define VARINT \
	LZCNTQ AX, CX           \
	PDEPQ  LOW7, AX, DX     \
	ORQ    (MORE)(CX*8), DX \
	MOVQ   DX, (DI)         \
	ADDQ   (SIZES)(CX*8), DI

// func writeQuickly(b *Buffer, h *Header, fields []Field)
TEXT ·writeQuickly(SB), NOSPLIT|NOFRAME, $0-40
	CMPB ·hasQuickPath(SB), $0
	JEQ  fail

	// The clock goes first, into DX, so that the rest runs in its shadow. Only
	// Unstamped overflows when 1 is taken from it.
	MOVQ    h+8(FP), BX
	MOVQ    Header_Start(BX), DX
	CMPQ    DX, $1
	JOC     block
	MOVQ    ·scale(SB), CX
	TESTQ   CX, CX
	JZ      fail
	RDTSC
	SHLQ    $32, DX
	ORQ     DX, AX
	XORL    DX, DX
	SUBQ    counterScale_count(CX), AX
	CMOVQMI DX, AX
	SHLQ    $(64-const_slopeBits), AX
	MULQ    counterScale_slope(CX)
	ADDQ    counterScale_nanos(CX), DX
	ADDQ    ·wallOffset(SB), DX

block:
	MOVQ  (TLS), SI
	MOVQ  runtimeG_m(SI), AX
	MOVQ  runtimeM_p(AX), AX
	MOVL  runtimeP_id(AX), AX
	CMPL  AX, $const_maxSlots
	JCC   fail
	MOVQ  b+0(FP), BLOCK
	MOVQ  Buffer_slots(BLOCK)(AX*8), BLOCK
	TESTQ BLOCK, BLOCK
	JZ    fail
	MOVL  block_published(BLOCK), RECORD

	// The same room as append asks for.
	MOVQ    block_limit(BLOCK), SPARE
	SUBQ    RECORD, SPARE
	MOVL    $const_maxSharedSize, AX
	CMPQ    SPARE, AX
	CMOVQGT AX, SPARE
	MOVQ    fields_len+24(FP), AX
	LEAQ    (AX)(AX*4), AX
	LEAQ    const_maxHeaderSize(AX)(AX*1), AX // maxFieldSize is 10
	SUBQ    AX, SPARE
	JLT     fail
	ADDQ    block_data(BLOCK), RECORD
	PREFETCHT0 512(RECORD)

	MOVQ $0x7f7f7f7f7f7f7f7f, LOW7
	LEAQ ·varintMore(SB), MORE
	LEAQ ·varintSize(SB), SIZES
	MOVQ Header_Type(BX), R14
	MOVQ Prefix_id(R14), AX
	MOVQ AX, 2(RECORD)
	MOVQ Prefix_idSize(R14), DI
	ADDQ RECORD, DI

	PDEPQ LOW7, DX, AX
	ORQ   (MORE), AX
	SHRQ  $56, DX
	MOVQ  AX, 2(DI)
	MOVB  DX, 10(DI)
	ADDQ  $11, DI

	CMPB Prefix_HasDuration(R14), $0
	JEQ  thread
	MOVB (Header_Duration+7)(BX), AX
	MOVB AX, 8(DI)
	MOVQ Header_Duration(BX), AX
	VARINT

thread:
	CMPB Prefix_HasThread(R14), $0
	JEQ  stack
	MOVQ runtimeG_id(SI), AX
	MOVL AX, CX
	ANDL $(const_goroutinesSeen-1), CX
	CMPQ AX, block_seenGoroutines(BLOCK)(CX*8)
	JNE  unlisted

listed:
	ADDQ AX, AX // pool.GoroutineKey
	VARINT

stack:
	// SI counts up to 0, where the fields end at R14. The stack goes first, as one more.
	MOVB Prefix_HasStack(R14), AX
	MOVQ fields_len+24(FP), SI
	SHLQ $4, SI
	MOVQ fields_base+16(FP), R14
	ADDQ SI, R14
	NEGQ SI
	SUBQ $Field__size, SI
	TESTB AX, AX
	JZ   next
	MOVQ (Header_Stack+Field_bits)(BX), AX
	MOVQ (Header_Stack+Field_ptr)(BX), BX
	JMP  field

	PCALIGN $32

load:
	MOVQ Field_bits(R14)(SI*1), AX
	MOVQ Field_ptr(R14)(SI*1), BX

field:
	TESTQ BX, BX
	JNZ   other

number:
	VARINT
	CMPQ CX, $8
	JLT  ninth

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
	RET

ninth:
	SHRQ $56, AX
	MOVB AX, -1(DI)
	JMP  next

other:
	LEAQ ·wordMark(SB), CX
	CMPQ BX, CX
	JEQ  word
	CMPQ AX, SPARE
	JHI  kind

	// A string that fits, so its length takes one byte or two. No load passes its end.
	SUBQ AX, SPARE
	MOVB $const_tagUTF8, (DI)
	MOVB AX, 1(DI)
	CMPQ AX, $0x7f
	JHI  longer

text:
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

longer:
	PDEPQ LOW7, AX, CX
	ORL   $0x80, CX
	MOVW  CX, 1(DI)
	INCQ  DI
	JMP   text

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

unlisted:
	MOVQ block_goroutineCount(BLOCK), DX
	CMPQ DX, (block_goroutines+8)(BLOCK)
	JEQ  fail
	MOVQ AX, block_seenGoroutines(BLOCK)(CX*8)
	MOVQ block_goroutines(BLOCK), CX
	MOVQ AX, (CX)(DX*8)
	INCQ block_goroutineCount(BLOCK)
	JMP  listed

fail:
	JMP ·writeSlowly(SB)

// func currentG() *runtimeG
TEXT ·currentG(SB), NOSPLIT, $0-8
	MOVQ (TLS), AX
	MOVQ AX, ret+0(FP)
	RET

// func cpuid(leaf uint32) (a, b, c uint32)
TEXT ·cpuid(SB), NOSPLIT, $0-20
	MOVL leaf+0(FP), AX
	XORL CX, CX
	CPUID
	MOVL AX, a+8(FP)
	MOVL BX, b+12(FP)
	MOVL CX, c+16(FP)
	RET
