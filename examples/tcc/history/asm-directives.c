__asm__(".section .table,\"a\"\n"
	".align 8\n"
	"first: .long 1, last - first\n"
	".fill 2, 4, 7\n"
	".skip 3\n"
	".rept 2\n .byte 1 << 2\n .endr\n"
	"last: .ascii \"end\"\n"
	".set size, 16\n"
	".previous");
extern char first[];
int main(void) { return first[0]; }
