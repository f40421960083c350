//go:build !purego

#include "textflag.h"

// MARKS sets in AX a bit for each mark of the vector at SI. One bit tells a bracket from a brace.
#define MARKS \
	VMOVDQA   (SI), Y0;   \
	VPCMPEQB  Y0, Y4, Y1; \
	VPCMPEQB  Y0, Y5, Y2; \
	VPOR      Y0, Y6, Y0; \
	VPCMPEQB  Y0, Y7, Y0; \
	VPOR      Y1, Y2, Y1; \
	VPOR      Y0, Y1, Y0; \
	VPMOVMSKB Y0, AX

#define SPREAD(c, x, y) \
	MOVL         $c, AX; \
	VMOVD        AX, x;  \
	VPBROADCASTB x, y

// func indexMarkAVX2(text []byte) int
TEXT ·indexMarkAVX2(SB), NOSPLIT, $0-32
	MOVQ  text_base+0(FP), DI
	MOVQ  text_len+8(FP), DX
	TESTQ DX, DX
	JZ    done
	SPREAD(0x22, X4, Y4)
	SPREAD(0x27, X5, Y5)
	SPREAD(0x20, X6, Y6)
	SPREAD(0x7b, X7, Y7)

	// An aligned vector may start before the text and end after it, but stays in its pages.
	MOVQ   DI, SI
	ANDQ   $-32, SI
	MARKS
	SHRXL  DI, AX, AX
	TZCNTL AX, AX
	JCC    found

vector:
	ADDQ   $32, SI
	MOVQ   SI, BX
	SUBQ   DI, BX
	CMPQ   BX, DX
	JCC    leave
	MARKS
	TZCNTL AX, AX
	JCS    vector
	ADDQ   BX, AX

found:
	CMPQ    AX, DX
	CMOVQCS AX, DX

leave:
	VZEROUPPER

done:
	MOVQ DX, ret+24(FP)
	RET
