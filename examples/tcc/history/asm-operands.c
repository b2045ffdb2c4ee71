long mix(long a, long b)
{
	register long r __asm__("rdx") = b;
	char low;
	__asm__("addq %[in], %[out]" : [out] "+r"(a) : [in] "g"(r));
	__asm__("movb %b1, %0" : "=m"(low) : "q"(a), "i"(3));
	__asm__("incq %0" : "=a"(b) : "0"(b) : "rcx");
	return a + b + low;
}
