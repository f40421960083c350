//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "bits_amd64.h"

// VECTOR defines a vector of four words.
#define VECTOR(name, a, b, c, d) \
	DATA  name+0(SB)/8, $a;  \
	DATA  name+8(SB)/8, $b;  \
	DATA  name+16(SB)/8, $c; \
	DATA  name+24(SB)/8, $d; \
	GLOBL name(SB), RODATA|NOPTR, $32

#define SPLAT(name, a) VECTOR(name, a, a, a, a)

// Adding the first of these moves a range of bytes to the top of the signed
// ones, where they alone are greater than the second.
SPLAT(toDigits<>, 0x4646464646464646)
SPLAT(belowDigits<>, 0x7575757575757575)
SPLAT(toLetters<>, 0x0505050505050505)
SPLAT(belowLetters<>, 0x6565656565656565)
SPLAT(letterF<>, 0x6b6b6b6b6b6b6b6b)
SPLAT(caseBit<>, 0x2020202020202020)
SPLAT(underscore<>, 0x5f5f5f5f5f5f5f5f)
SPLAT(hyphen<>, 0x2d2d2d2d2d2d2d2d)
SPLAT(atSign<>, 0x4040404040404040)
SPLAT(standInDigits<>, 0x3434343434343434)
SPLAT(standInLetters<>, 0x5858585858585858)

// For each byte of a half, the byte of a bitmap that has its bit, and that bit.
VECTOR(lowHalf<>, 0, 0x0101010101010101, 0x0202020202020202, 0x0303030303030303)
VECTOR(highHalf<>, 0x0404040404040404, 0x0505050505050505, 0x0606060606060606, 0x0707070707070707)
SPLAT(ownBit<>, 0x8040201008040201)

// BOTH applies an operation with a constant to a window's two halves.
#define BOTH(op, constant, low, high, outLow, outHigh) \
	op constant(SB), low, outLow; \
	op constant(SB), high, outHigh

// BITMAP gathers the high bits of Y4 and Y5.
#define BITMAP(out) \
	VPMOVMSKB Y4, out; \
	VPMOVMSKB Y5, DX;  \
	SHLQ      $32, DX; \
	ORQ       DX, out

// STAND_IN puts a constant's bytes into Y0 and Y1 where a bitmap says.
#define STAND_IN(bitmap, constant) \
	VMOVQ        bitmap, X4;                  \
	VPBROADCASTQ X4, Y4;                      \
	VPSHUFB      highHalf<>(SB), Y4, Y5;      \
	VPSHUFB      lowHalf<>(SB), Y4, Y4;       \
	BOTH(VPAND, ownBit<>, Y4, Y5, Y4, Y5);    \
	BOTH(VPCMPEQB, ownBit<>, Y4, Y5, Y4, Y5); \
	VPBLENDVB    Y4, constant(SB), Y0, Y0;    \
	VPBLENDVB    Y5, constant(SB), Y1, Y1

#define HEX_LETTERS \
	BOTH(VPCMPGTB, letterF<>, Y2, Y3, Y4, Y5); \
	BITMAP(AX);                                \
	NOTQ AX

#define AT_SIGNS \
	BOTH(VPCMPEQB, atSign<>, Y0, Y1, Y4, Y5); \
	BITMAP(AX)

// The case bit.
#define LOWERS \
	VPSLLW $2, Y0, Y4; \
	VPSLLW $2, Y1, Y5; \
	BITMAP(BX)

// func drawShapeAVX2(shape, message []byte)
TEXT ·drawShapeAVX2(SB), NOSPLIT, $0-48
	MOVQ shape_base+0(FP), OUT
	MOVQ message_base+24(FP), WINDOW
	MOVQ message_len+32(FP), LEFT

window:
	VMOVDQU (WINDOW), Y0
	VMOVDQU 32(WINDOW), Y1
	BOTH(VPADDB, toDigits<>, Y0, Y1, Y4, Y5)
	BOTH(VPCMPGTB, belowDigits<>, Y4, Y5, Y4, Y5)
	BITMAP(DIGIT)
	BOTH(VPOR, caseBit<>, Y0, Y1, Y2, Y3)
	BOTH(VPADDB, toLetters<>, Y2, Y3, Y2, Y3)
	BOTH(VPCMPGTB, belowLetters<>, Y2, Y3, Y4, Y5)
	BITMAP(LETTER)
	BOTH(VPCMPEQB, underscore<>, Y0, Y1, Y4, Y5)
	BITMAP(UNDER)
	BOTH(VPCMPEQB, hyphen<>, Y0, Y1, Y4, Y5)
	BITMAP(WORD)
	ORQ DIGIT, WORD
	ORQ LETTER, WORD
	ORQ UNDER, WORD

#include "standins_amd64.h"

	STAND_IN(SEEDS, standInDigits<>)
	STAND_IN(AX, standInLetters<>)

	VMOVDQU Y0, (OUT)
	VMOVDQU Y1, 32(OUT)
	ADDQ    SIZE, OUT
	ADDQ    SIZE, WINDOW
	SUBQ    SIZE, LEFT
	JNZ     window
	VZEROUPPER
	RET
