//go:build !purego

#include "textflag.h"

// The bit that stands for each high nibble. Bytes above ASCII get any bit: a
// shuffle by such a byte gives zero, so they are in no class.
DATA highBit<>+0(SB)/8, $0x8040201008040201
GLOBL highBit<>(SB), RODATA|NOPTR, $8

DATA lowNibble<>+0(SB)/8, $0x0f0f0f0f0f0f0f0f
GLOBL lowNibble<>(SB), RODATA|NOPTR, $8

// CLASS stores the bitmap of class n. The window is in Y0 and Y1, and the
// bits for its high nibbles in Y2 and Y3.
#define CLASS(n) \
	VMOVDQU   (n*32)(BX), Y4; \
	VPSHUFB   Y1, Y4, Y5;     \
	VPSHUFB   Y0, Y4, Y4;     \
	VPAND     Y2, Y4, Y4;     \
	VPAND     Y3, Y5, Y5;     \
	VPCMPEQB  Y2, Y4, Y4;     \
	VPCMPEQB  Y3, Y5, Y5;     \
	VPMOVMSKB Y4, AX;         \
	VPMOVMSKB Y5, DX;         \
	SHLQ      $32, DX;        \
	ORQ       DX, AX;         \
	MOVQ      AX, (n*8)(CX)

// func classifyAVX2(window *[64]byte, table *[8][32]byte, b *bitmaps)
TEXT ·classifyAVX2(SB), NOSPLIT, $0-24
	MOVQ         window+0(FP), AX
	MOVQ         table+8(FP), BX
	MOVQ         b+16(FP), CX
	VMOVDQU      (AX), Y0
	VMOVDQU      32(AX), Y1
	VPBROADCASTQ highBit<>(SB), Y4
	VPBROADCASTQ lowNibble<>(SB), Y5
	VPSRLW       $4, Y0, Y2
	VPSRLW       $4, Y1, Y3
	VPAND        Y5, Y2, Y2
	VPAND        Y5, Y3, Y3
	VPSHUFB      Y2, Y4, Y2
	VPSHUFB      Y3, Y4, Y3
	CLASS(0)
	CLASS(1)
	CLASS(2)
	CLASS(3)
	CLASS(4)
	CLASS(5)
	CLASS(6)
	CLASS(7)
	VZEROUPPER
	RET

// QUARTER adds to AX those of 16 bytes that are as in X0.
#define QUARTER(offset) \
	MOVOU    offset(SI), X1; \
	PCMPEQB  X0, X1;         \
	PMOVMSKB X1, DX;         \
	SHLQ     $offset, DX;    \
	ORQ      DX, AX

// func equal(window *[windowSize]byte, c byte) uint64
TEXT ·equal(SB), NOSPLIT, $0-24
	MOVQ       window+0(FP), SI
	MOVBQZX    c+8(FP), DX
	MOVQ       $0x0101010101010101, AX
	IMULQ      DX, AX
	MOVQ       AX, X0
	PUNPCKLQDQ X0, X0
	XORL       AX, AX
	QUARTER(0)
	QUARTER(16)
	QUARTER(32)
	QUARTER(48)
	MOVQ       AX, ret+16(FP)
	RET
