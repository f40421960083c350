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

// BACK_15 spreads SEEDS up to 15 places back, and leaves in WORD the starts of its runs of 16.
#define BACK_15 \
	BACK(1); THIN(1); \
	BACK(2); THIN(2); \
	BACK(4); THIN(4); \
	BACK(8); THIN(8)
