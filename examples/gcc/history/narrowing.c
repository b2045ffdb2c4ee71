int printf(const char *, ...);
static signed char clamp(long v) { return v < -128 ? -128 : v > 127 ? 127 : v; }
static unsigned rotate(unsigned x, unsigned n) { return x << (n & 31) | x >> (-n & 31); }
volatile int seed = 77;
int main(void)
{
	unsigned char c = seed * 5;
	short s = (short)rotate(c, 11);
	printf("%d %d %d\n", clamp(s / 3), (c ^ 255) >= (unsigned)s, (signed char)c % 7);
}
