#include "go_asm.h"
#include "textflag.h"

#define RAW     SI
#define OUT     DI
#define LEFT    CX // bytes from RAW on
#define SIZE    R8
#define ESCAPES R9 // the backslashes that open an escape
#define ODD     R10
#define TABLES  R11

// PACK writes those of the low eight bytes of from that the low eight bits of AX keep.
#define PACK(from) \
	MOVBLZX AX, BX;                                \
	VMOVQ   unescapeTables_pack(TABLES)(BX*8), X2; \
	VPSHUFB X2, from, X2;                          \
	VMOVQ   X2, (OUT);                             \
	POPCNTL BX, BX;                                \
	ADDQ    BX, OUT;                               \
	SHRL    $8, AX

// func unescapeAVX2(out, raw []byte, tables *unescapeTables) (read, written int)
TEXT ·unescapeAVX2(SB), NOSPLIT, $0-72
	MOVQ           out_base+0(FP), OUT
	MOVQ           raw_base+24(FP), RAW
	MOVQ           raw_len+32(FP), LEFT
	MOVQ           tables+48(FP), TABLES
	VBROADCASTI128 unescapeTables_written(TABLES), Y8
	VBROADCASTI128 unescapeTables_meant(TABLES), Y9
	VPBROADCASTB   unescapeTables_backslash(TABLES), Y10
	VPBROADCASTB   unescapeTables_nibble(TABLES), Y11
	VMOVDQU        unescapeTables_byteOfBit(TABLES), Y12
	VPBROADCASTQ   unescapeTables_bit(TABLES), Y13
	MOVQ           $0xaaaaaaaaaaaaaaaa, ODD
	MOVQ           $-1, R12

vector:
	// The last vector reads past the end, but never into another page.
	MOVL    $32, SIZE
	CMPQ    LEFT, SIZE
	CMOVQLS LEFT, SIZE
	JCC     load
	TESTQ   LEFT, LEFT
	JZ      leave
	MOVL    RAW, AX
	ANDL    $4095, AX
	CMPL    AX, $(4096-32)
	JHI     leave

load:
	VMOVDQU   (RAW), Y0
	VPCMPEQB  Y0, Y10, Y1
	VPMOVMSKB Y1, BX
	BZHIQ     SIZE, BX, BX

	// Every other backslash of a run opens an escape, which one subtraction finds for all runs.
	LEAQ (BX*2), ESCAPES
	ORQ  ODD, ESCAPES
	SUBQ BX, ESCAPES
	XORQ ODD, ESCAPES
	ANDQ BX, ESCAPES
	LEAQ (ESCAPES*2), DX

	// Each escaped byte must be in the table and before the end. That after the vector is the next one's to test.
	VPSRLW    $4, Y0, Y1
	VPXOR     Y0, Y1, Y1
	VPAND     Y11, Y1, Y1
	VPSHUFB   Y1, Y8, Y2
	VPCMPEQB  Y0, Y2, Y2
	VPMOVMSKB Y2, AX
	BTSQ      $32, AX
	LEAQ      1(SIZE), BX
	CMPQ      LEFT, SIZE
	CMOVQEQ   SIZE, BX
	BZHIQ     BX, AX, AX
	ANDNQ     DX, AX, AX
	JNZ       leave

	VPSHUFB      Y1, Y9, Y1
	VMOVD        DX, X2
	VPBROADCASTD X2, Y2
	VPSHUFB      Y12, Y2, Y2
	VPAND        Y13, Y2, Y2
	VPCMPEQB     Y13, Y2, Y2
	VPBLENDVB    Y2, Y1, Y0, Y0

	BZHIQ        SIZE, R12, AX
	ANDNQ        AX, ESCAPES, AX
	VEXTRACTI128 $1, Y0, X1
	PACK(X0)
	VPSRLDQ      $8, X0, X0
	PACK(X0)
	PACK(X1)
	VPSRLDQ      $8, X1, X1
	PACK(X1)

	// An escape that the vector's end cuts is left for the next.
	SHRQ $31, ESCAPES
	SUBQ ESCAPES, SIZE
	ADDQ SIZE, RAW
	SUBQ SIZE, LEFT
	JNZ  vector

leave:
	SUBQ raw_base+24(FP), RAW
	MOVQ RAW, read+56(FP)
	SUBQ out_base+0(FP), OUT
	MOVQ OUT, written+64(FP)
	VZEROUPPER
	RET
