struct wide { char c; _Alignas(16) int i; } __attribute__((aligned(32)));
_Alignas(long double) static char pool[3 * sizeof(struct wide)];
int main(void)
{
	struct wide w __attribute__((aligned(8))) = { 1, 2 };
	return _Alignof(struct wide) + __alignof__(w.i) + pool[0];
}
