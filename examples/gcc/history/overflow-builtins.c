int printf(const char *, ...);
volatile long big = 4000000000;
int main(void)
{
	int product;
	unsigned char sum;
	int lost = __builtin_mul_overflow(big, -3, &product);
	lost += 2 * __builtin_add_overflow(product, 200u, &sum);
	__int128 wide = (__int128)big * big * 9;
	printf("%d %d %d %d\n", lost, sum, __builtin_popcount(product), (int)(wide >> 60));
}
