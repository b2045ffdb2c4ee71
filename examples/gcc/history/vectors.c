int printf(const char *, ...);
typedef unsigned four __attribute__((vector_size(16)));
static four mix(four a, four b) { return (a >> 3 ^ b * 5) + (four)(a > b); }
int main(void)
{
	four v = { 1, 200, 30000, 4000000 }, w = { 9, 8, 7, 6 };
	for (int i = 0; i < 5; i++) {
		v = mix(v, w);
		w[i & 3] = v[3 - (i & 3)] / 7;
	}
	printf("%u %u\n", v[0] + v[2], w[1]);
}
