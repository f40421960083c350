//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "bits_amd64.h"

// LOOK_UP puts the classes of the window in Z0 into Z1. A byte above ASCII has none.
#define LOOK_UP(low, high) \
	VMOVDQA64  Z0, Z1; \
	VPERMI2B.Z high, low, K2, Z1

#define CLASS(n, out) \
	VPSLLW   $(7-n), Z1, Z2; \
	VPMOVB2M Z2, K1;         \
	KMOVQ    K1, out

#define HEX_LETTERS CLASS(3, AX)
#define AT_SIGNS    CLASS(5, AX)
#define LOWERS      CLASS(2, BX); NOTQ BX

// func drawSkeletonAVX512(out, message []byte, words, binds *[256]uint8) (size int)
TEXT ·drawSkeletonAVX512(SB), NOSPLIT, $8-72
	MOVQ         out_base+0(FP), OUT
	MOVQ         message_base+24(FP), WINDOW
	MOVQ         message_len+32(FP), LEFT
	MOVQ         words+48(FP), AX
	VMOVDQU64    (AX), Z16
	VMOVDQU64    64(AX), Z17
	MOVQ         binds+56(FP), AX
	VMOVDQU64    (AX), Z18
	VMOVDQU64    64(AX), Z19
	MOVL         $const_standInDigit, AX
	VPBROADCASTB AX, Z20
	MOVL         $const_standInLetter, AX
	VPBROADCASTB AX, Z21
	MOVQ         $0, bound-8(SP)              // 1 if the byte before the window binds the next

window:
	MOVQ       $-1, AX
	MOVL       $64, DX
	CMPQ       LEFT, DX
	CMOVQLS    LEFT, DX
	BZHIQ      DX, AX, AX
	KMOVQ      AX, K1
	VMOVDQU8.Z (WINDOW), K1, Z0
	VPMOVB2M   Z0, K2
	KNOTQ      K2, K2
	LOOK_UP(Z16, Z17)
	CLASS(0, DIGIT)
	CLASS(1, LETTER)
	CLASS(4, UNDER)
	CLASS(6, WORD)

#include "standins_amd64.h"

	// The shape's classes are the message's, but for the stand-ins.
	LOOK_UP(Z18, Z19)
	KMOVQ    SEEDS, K1
	VMOVDQU8 Z20, K1, Z0
	KMOVQ    AX, K1
	VMOVDQU8 Z21, K1, Z0
	CLASS(0, DIGIT)
	CLASS(1, LETTER)
	CLASS(2, BX)
	BZHIQ    SIZE, DIGIT, DIGIT
	ORQ      SEEDS, DIGIT
	ANDNQ    DIGIT, AX, DIGIT
	ORQ      SEEDS, LETTER
	ANDNQ    BX, SEEDS, SEEDS
	ORQ      AX, SEEDS

	// A number is bound by the byte after it, by its length or by the byte before it.
	SHRQ  $1, SEEDS
	ANDQ  DIGIT, SEEDS
	MOVQ  DIGIT, WORD
	BACK_15
	ORQ   WORD, SEEDS
	LEAQ  (LETTER*2), DX
	ORQ   bound-8(SP), DX
	LEAQ  -1(SIZE), BX
	SHRXQ BX, LETTER, AX
	ANDL  $1, AX
	MOVQ  AX, bound-8(SP)
	LEAQ  (DIGIT*2), BX
	ANDNQ DX, BX, DX
	ANDQ  DIGIT, DX
	ORQ   DX, SEEDS
	ONWARD(DIGIT, SEEDS)

	// Of each other number, all but the first digit go.
	ANDQ          DIGIT, BX
	ANDNQ         BX, SEEDS, BX
	NOTQ          BX
	BZHIQ         SIZE, BX, BX
	KMOVQ         BX, K1
	VPCOMPRESSB.Z Z0, K1, Z0
	VMOVDQU64     Z0, (OUT)
	POPCNTQ       BX, BX
	ADDQ          BX, OUT
	ADDQ          SIZE, WINDOW
	SUBQ          SIZE, LEFT
	JNZ           window

	SUBQ out_base+0(FP), OUT
	MOVQ OUT, size+64(FP)
	VZEROUPPER
	RET
