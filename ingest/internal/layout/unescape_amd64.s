#include "textflag.h"

#define RAW     SI
#define OUT     DI
#define LEFT    CX // bytes from RAW on
#define SIZE    R8
#define ESCAPES R9 // the backslashes that open an escape
#define ODD     R10

// func unescapeAVX512(out, raw []byte, escapes *[128]byte) (read, written int)
TEXT ·unescapeAVX512(SB), NOSPLIT, $0-72
	MOVQ         out_base+0(FP), OUT
	MOVQ         raw_base+24(FP), RAW
	MOVQ         raw_len+32(FP), LEFT
	MOVQ         escapes+48(FP), AX
	VMOVDQU64    (AX), Z16
	VMOVDQU64    64(AX), Z17
	MOVL         $0x5c, AX
	VPBROADCASTB AX, Z18
	MOVQ         $0xaaaaaaaaaaaaaaaa, ODD
	MOVQ         $-1, R11

vector:
	MOVL       $64, SIZE
	CMPQ       LEFT, SIZE
	CMOVQLS    LEFT, SIZE
	BZHIQ      SIZE, R11, AX
	KMOVQ      AX, K1
	VMOVDQU8.Z (RAW), K1, Z0
	VPCMPEQB   Z0, Z18, K1
	KMOVQ      K1, BX

	// Every other backslash of a run opens an escape, which one subtraction finds for all runs.
	LEAQ (BX*2), ESCAPES
	ORQ  ODD, ESCAPES
	SUBQ BX, ESCAPES
	XORQ ODD, ESCAPES
	ANDQ BX, ESCAPES

	// A byte that is not in the table, or the zero after the end, becomes zero.
	LEAQ      (ESCAPES*2), DX
	KMOVQ     DX, K1
	VPMOVB2M  Z0, K2
	VPERMI2B  Z17, Z16, K1, Z0
	VPTESTNMB Z0, Z0, K3
	KORQ      K2, K3, K3
	KTESTQ    K1, K3
	JNZ       leave

	// An escape that the vector's end cuts is left for the next.
	ANDNQ         AX, ESCAPES, AX
	KMOVQ         AX, K1
	VPCOMPRESSB.Z Z0, K1, Z0
	VMOVDQU64     Z0, (OUT)
	POPCNTQ       AX, AX
	ADDQ          AX, OUT
	SHRQ          $63, ESCAPES
	SUBQ          ESCAPES, SIZE
	ADDQ          SIZE, RAW
	SUBQ          SIZE, LEFT
	JNZ           vector

leave:
	SUBQ raw_base+24(FP), RAW
	MOVQ RAW, read+56(FP)
	SUBQ out_base+0(FP), OUT
	MOVQ OUT, written+64(FP)
	VZEROUPPER
	RET
