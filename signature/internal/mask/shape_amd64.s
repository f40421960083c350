//go:build !purego

#include "go_asm.h"
#include "textflag.h"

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
SPLAT(standInID<>, 0x3458345834583458)

// For each byte of a half, the byte of a bitmap that has its bit, and that bit.
VECTOR(lowHalf<>, 0, 0x0101010101010101, 0x0202020202020202, 0x0303030303030303)
VECTOR(highHalf<>, 0x0404040404040404, 0x0505050505050505, 0x0606060606060606, 0x0707070707070707)
SPLAT(ownBit<>, 0x8040201008040201)

#define ONES(offset) \
	DATA onesThenZeros<>+offset(SB)/8, $-1; \
	DATA onesThenZeros<>+(offset+8)(SB)/8, $-1

ONES(0)
ONES(16)
ONES(32)
ONES(48)
GLOBL onesThenZeros<>(SB), RODATA|NOPTR, $128

// The names are those of drawShapePortable and standIns. AX, BX and DX are scratch.
#define WINDOW SI
#define OUT    DI
#define LEFT   CX // bytes of the message from WINDOW on
#define SIZE   R15
#define DIGIT  R8
#define LETTER R9
#define WORD   R10
#define RISES  R11
#define SEEDS  R12
#define UNDER  R13
#define SUFFIX R14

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

// RUNS is set = runs(set, n), and SHORT_RUNS the same for n up to 3, with scale 1<<n.
#define RUNS(set, n) \
	MOVQ set, DX; \
	SHLQ $n, DX;  \
	ANDQ DX, set

#define SHORT_RUNS(set, scale) \
	LEAQ (set*scale), DX; \
	ANDQ DX, set

// ONWARD is marks = onward(set, marks).
#define ONWARD(set, marks) \
	LEAQ  (set)(marks*1), DX; \
	ANDNQ set, DX, DX;        \
	ORQ   DX, marks

// BACK spreads SEEDS n places back through WORD, which THIN then prepares for twice as many.
#define BACK(n) \
	MOVQ SEEDS, DX; \
	SHRQ $n, DX;    \
	ANDQ WORD, DX;  \
	ORQ  DX, SEEDS

#define THIN(n) \
	MOVQ WORD, DX; \
	SHRQ $n, DX;   \
	ANDQ DX, WORD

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

// func drawShapeAVX2(shape *[ShapeRoom]byte, message []byte)
TEXT ·drawShapeAVX2(SB), NOSPLIT, $0-32
	MOVQ shape+0(FP), OUT
	MOVQ message_base+8(FP), WINDOW
	MOVQ message_len+16(FP), LEFT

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

	MOVQ LEFT, SIZE
	CMPQ LEFT, $64
	JLS  sized
	MOVQ $64, SIZE
	MOVQ WORD, AX
	NOTQ AX
	BSRQ AX, AX
	JZ   sized
	LEAQ 1(AX), SIZE

sized:
	BZHIQ SIZE, WORD, WORD
	ANDQ  WORD, DIGIT
	ANDQ  WORD, LETTER
	LEAQ  (LETTER*2), RISES
	ANDQ  DIGIT, RISES

	// Three rises.
	LEAQ (WORD)(RISES*1), AX
	ANDQ RISES, AX
	LEAQ (WORD)(AX*1), SEEDS
	ANDQ AX, SEEDS

	// One among eight hex digits.
	BOTH(VPCMPGTB, letterF<>, Y2, Y3, Y4, Y5)
	BITMAP(AX)
	ANDNQ LETTER, AX, AX
	LEAQ  (AX)(DIGIT*1), BX
	MOVQ  BX, SUFFIX
	SHORT_RUNS(SUFFIX, 2)
	SHORT_RUNS(SUFFIX, 4)
	RUNS(SUFFIX, 4)
	SHRQ  $7, SUFFIX
	ONWARD(BX, SUFFIX)
	ADDQ  AX, AX
	ANDQ  DIGIT, AX
	ANDQ  SUFFIX, AX
	ORQ   AX, SEEDS

	// A mailbox.
	BOTH(VPCMPEQB, atSign<>, Y0, Y1, Y4, Y5)
	BITMAP(AX)
	BZHIQ SIZE, AX, AX
	SHRQ  $1, AX
	ANDQ  WORD, AX
	ORQ   AX, SEEDS

	ANDQ WORD, UNDER
	JNZ  prefixed

seeded:
	MOVQ DIGIT, AX
	SHORT_RUNS(AX, 2)
	SHORT_RUNS(AX, 4)
	SHRQ  $3, AX
	ANDNQ RISES, AX, AX
	ONWARD(DIGIT, AX)
	ANDNQ DIGIT, AX, AX
	STAND_IN(AX, standInDigits<>)

	ONWARD(WORD, SEEDS)
	BACK(1)
	THIN(1)
	BACK(2)
	THIN(2)
	BACK(4)
	THIN(4)
	BACK(8)
	THIN(8)
	BACK(16)
	STAND_IN(SEEDS, standInID<>)

	LEAQ    onesThenZeros<>+64(SB), AX
	SUBQ    SIZE, AX
	VPAND   (AX), Y0, Y0
	VPAND   32(AX), Y1, Y1
	VMOVDQU Y0, (OUT)
	VMOVDQU Y1, 32(OUT)
	ADDQ    SIZE, OUT
	ADDQ    SIZE, WINDOW
	SUBQ    SIZE, LEFT
	JNZ     window
	VZEROUPPER
	RET

prefixed:
	VPSLLW $2, Y0, Y4 // the case bit
	VPSLLW $2, Y1, Y5
	BITMAP(BX)
	ANDQ   LETTER, BX // lower

	LEAQ  (WORD*2), AX
	ANDNQ BX, AX, AX
	ADDQ  BX, AX
	ANDQ  AX, UNDER
	MOVQ  BX, AX
	SHORT_RUNS(AX, 2)
	SHORT_RUNS(AX, 4)
	RUNS(AX, 4)
	ADDQ  AX, AX
	ANDNQ UNDER, AX, UNDER

	ANDNQ LETTER, BX, BX // upper
	ORQ   DIGIT, LETTER
	LEAQ  (UNDER*2), SUFFIX
	ANDQ  LETTER, SUFFIX
	ONWARD(LETTER, SUFFIX)

	// Four is in LETTER, long in UNDER and mixed in BX.
	MOVQ  SUFFIX, LETTER
	SHORT_RUNS(LETTER, 2)
	ANDQ  LETTER, BX
	ONWARD(SUFFIX, BX)
	SHORT_RUNS(LETTER, 4)
	MOVQ  LETTER, UNDER
	RUNS(UNDER, 4)
	RUNS(UNDER, (const_longName-8))
	RUNS(LETTER, (const_minDrawn-4))
	ANDQ  LETTER, BX
	ANDNQ BX, UNDER, BX

	MOVQ  RISES, AX
	ANDQ  SUFFIX, AX
	ONWARD(SUFFIX, AX)
	ANDQ  UNDER, AX
	ORQ   BX, AX
	MOVQ  WORD, DX
	SHRQ  $1, DX
	ANDNQ AX, DX, AX
	ORQ   AX, SEEDS
	JMP   seeded
