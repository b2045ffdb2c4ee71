int nonzero(int x)
{
	__asm__ volatile("testl %0, %0; jnz 2f; 1: jmp 2f; jmp 1b; 2:" : : "r"(x) : "cc", "memory");
	__asm__(".globl entry; entry: call nonzero; leaq entry(%rip), %rax; movl $1, 8(%rax,%rcx,4)");
	return 0;
}
