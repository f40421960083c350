#include "go_asm.h"
#include "textflag.h"

#define NODES R8
#define NODE  R9
#define LINE  SI
#define AT    DX  // index into LINE
#define SPAN  DI  // the next span to fill

#define QUOTES   Y8
#define SLASHES  Y9
#define NEWLINES Y10
#define TO_DIGIT Y11 // adding this moves '0'..'9' to the ten lowest signed bytes
#define NINE     Y12 // the highest of those
#define STOPPERS Y13 // a quote, a backslash and a newline, each at the index of its low four bits

DATA splat<>+0(SB)/4, $0x22222222
DATA splat<>+4(SB)/4, $0x5c5c5c5c
DATA splat<>+8(SB)/4, $0x0a0a0a0a
DATA splat<>+12(SB)/4, $0x50505050
DATA splat<>+16(SB)/4, $0x89898989
GLOBL splat<>(SB), RODATA|NOPTR, $20

DATA stoppers<>+0(SB)/8, $0x0000000000220001
DATA stoppers<>+8(SB)/8, $0x0000005c000a0000
GLOBL stoppers<>(SB), RODATA|NOPTR, $16

// GOTO makes NODE the node whose index is in AX. A node is 64 bytes.
#define GOTO \
	SHLQ $6, AX; \
	LEAQ (NODES)(AX*1), NODE

// STOPS sets a bit in out for each quote, backslash or newline in the vector at AT+offset.
#define STOPS(offset, out) \
	VMOVDQU   offset(LINE)(AT*1), Y0; \
	VPSHUFB   Y0, STOPPERS, Y1;       \
	VPCMPEQB  Y0, Y1, Y0;             \
	VPMOVMSKB Y0, out

// CLOSE ends the string whose closing quote is at AT.
#define CLOSE \
	MOVL AT, span_end(SPAN); \
	INCL AT

// DIGITS sets AX to the number of digits at AT, and the carry flag if they fill the vector.
#define DIGITS \
	VPADDB    (LINE)(AT*1), TO_DIGIT, Y0; \
	VPCMPGTB  NINE, Y0, Y0;               \
	VPMOVMSKB Y0, AX;                     \
	TZCNTL    AX, AX

// func runAVX2(nodes *node, text *byte, spans *span, c *cursor) int
TEXT ·runAVX2(SB), NOSPLIT, $0-40
	MOVQ         nodes+0(FP), NODES
	MOVQ         text+8(FP), LINE
	MOVQ         spans+16(FP), SPAN
	MOVQ         c+24(FP), R11
	MOVL         cursor_at(R11), AT
	MOVL         cursor_slot(R11), AX
	LEAQ         (AX)(AX*2), AX
	LEAQ         (SPAN)(AX*4), SPAN
	MOVL         cursor_node(R11), AX
	VPBROADCASTD splat<>+0(SB), QUOTES
	VPBROADCASTD splat<>+4(SB), SLASHES
	VPBROADCASTD splat<>+8(SB), NEWLINES
	VPBROADCASTD splat<>+12(SB), TO_DIGIT
	VPBROADCASTD splat<>+16(SB), NINE
	VBROADCASTI128 stoppers<>(SB), STOPPERS
	JMP          literal

other:
	MOVL  node_other(NODE), AX
	TESTL AX, AX
	JNZ   literal

miss:
	MOVQ $const_missed, ret+32(FP)
	VZEROUPPER
	RET

	PCALIGN $32

literal:
	GOTO
	VMOVDQU   (LINE)(AT*1), Y0
	VPCMPEQB  node_literal(NODE), Y0, Y0
	VPMOVMSKB Y0, AX
	ANDNL     node_mask(NODE), AX, AX
	JNZ       other
	ADDL      node_length(NODE), AT
	CMPL      node_then(NODE), $const_thenValue
	JNE       noValue
	CMPB      (LINE)(AT*1), $0x22
	JNE       notString

	INCL AT
	MOVL AT, span_start(SPAN)
	MOVL $const_String, span_kind(SPAN)
	STOPS(0, AX)
	MOVL node_width(NODE), CX
	CMPL CX, $const_vectorBytes
	JHS  wide

	// Where the length is the usual one, the next load need not wait for this search.
	TZCNTL AX, AX
	CMPL   AX, CX
	JNE    varies
	ADDL   CX, AT
	CMPB   (LINE)(AT*1), $0x22
	JNE    escaped

closed:
	CLOSE

filled:
	ADDQ $span__size, SPAN

next:
	MOVL node_next(NODE), AX
	JMP  literal

varies:
	MOVL $const_noWidth, node_width(NODE)
	JMP  search

long:
	ADDL $64, AT

search:
	STOPS(0, AX)
	MOVL $const_noWidth, CX

wide:
	STOPS(32, BX)
	SHLQ   $32, BX
	ORQ    BX, AX
	TZCNTQ AX, AX
	JCS    long
	TESTL  CX, CX
	JPL    usualWide
	ADDL   AX, AT
	CMPB   (LINE)(AT*1), $0x22
	JNE    escaped
	CLOSE
	ADDQ   $span__size, SPAN
	MOVL   node_next(NODE), AX
	JMP    literal

usualWide:
	CMPL AX, CX
	JNE  varies
	ADDL CX, AT
	CMPB (LINE)(AT*1), $0x22
	JEQ  closed

// AT is at a backslash or a newline. A run of backslashes escapes the byte
// after it if its length is odd, which one subtraction finds for all runs.
escaped:
	MOVL $const_Escaped, span_kind(SPAN)
	XORL R12, R12 // 1 if the last vector escaped this one's first byte
	SUBL $32, AT

escapedVector:
	ADDL      $32, AT
	VMOVDQU   (LINE)(AT*1), Y0
	VPCMPEQB  Y0, SLASHES, Y1
	VPMOVMSKB Y1, BX
	ANDNL     BX, R12, CX          // backslashes that may open an escape
	LEAL      (CX)(CX*1), AX
	ORL       $0xaaaaaaaa, AX
	SUBL      CX, AX
	XORL      $0xaaaaaaaa, AX
	ORL       BX, R12
	MOVL      R12, CX
	XORL      AX, CX               // escaped bytes
	ANDL      BX, AX
	SHRL      $31, AX
	MOVL      AX, R12
	VPCMPEQB  Y0, QUOTES, Y1
	VPMOVMSKB Y1, AX
	ANDNL     AX, CX, AX
	VPCMPEQB  Y0, NEWLINES, Y1
	VPMOVMSKB Y1, BX
	ORL       BX, AX
	JZ        escapedVector
	TZCNTL    AX, AX
	ADDL      AX, AT
	CMPB      (LINE)(AT*1), $0x22
	JEQ       closed
	JMP       miss

notString:
	MOVL    AT, span_start(SPAN)
	MOVL    $const_Bare, span_kind(SPAN)
	MOVBLZX (LINE)(AT*1), BX
	SUBL    $0x30, BX
	CMPL    BX, $9
	JHI     notNumber
	DIGITS
	JCS     rare
	ADDL    AX, AT
	CMPL    BX, $1               // carries for a leading zero,
	SBBL    BX, BX
	DECL    AX
	TESTL   AX, BX               // which must stand alone
	JNZ     miss
	CMPB    (LINE)(AT*1), $0x2e
	JNE     exponent
	INCL    AT
	DIGITS
	JLS     rare                 // too many digits, or none
	ADDL    AX, AT

exponent:
	MOVBLZX (LINE)(AT*1), AX
	ORL     $0x20, AX
	CMPL    AX, $0x65
	JEQ     rare

bare:
	MOVL AT, span_end(SPAN)
	JMP  filled

notNumber:
	MOVL (LINE)(AT*1), AX
	ADDL $4, AT
	CMPL AX, $0x65757274 // true
	JEQ  bare
	CMPL AX, $0x6c6c756e // null
	JEQ  null
	CMPL AX, $0x736c6166 // fals
	JNE  notScalar
	INCL AT
	CMPB -1(LINE)(AT*1), $0x65
	JEQ  bare
	JMP  miss

null:
	MOVL span_start(SPAN), AX
	MOVL AX, span_end(SPAN)
	MOVL $const_Null, span_kind(SPAN)
	JMP  filled

// An object or a space here is part of another node's literal.
notScalar:
	SUBL $4, AT
	SUBL node_length(NODE), AT
	CMPB AX, $0x7b
	JEQ  other
	CMPB AX, $0x20
	JLS  other

rare:
	MOVL span_start(SPAN), AT
	SUBQ spans+16(FP), SPAN
	IMUL3Q $((1<<20)/span__size+1), SPAN, SPAN // with the shift, a division
	SHRQ $20, SPAN
	MOVL SPAN, cursor_slot(R11)
	MOVQ $const_handOver, ret+32(FP)
	JMP  leave

noValue:
	CMPL node_then(NODE), $const_thenLiteral
	JEQ  next
	MOVQ $const_matched, ret+32(FP)

leave:
	SUBQ NODES, NODE
	SHRQ $6, NODE
	MOVL NODE, cursor_node(R11)
	MOVL AT, cursor_at(R11)
	VZEROUPPER
	RET
