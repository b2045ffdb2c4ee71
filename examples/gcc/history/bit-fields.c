int printf(const char *, ...);
struct flags { unsigned low : 3; int middle : 9; unsigned long long high : 40; };
int main(void)
{
	struct flags f = { 5, -200, 1ULL << 39 };
	for (int i = 0; i < 9; i++) {
		f.low += i;
		f.middle ^= f.low << 2;
		f.high = f.high / 3 + (f.middle < 0);
	}
	printf("%d %d %llu\n", f.low, f.middle, (unsigned long long)f.high);
}
