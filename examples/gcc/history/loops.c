int printf(const char *, ...);
unsigned short table[32];
int main(void)
{
	unsigned sum = 0;
	for (unsigned i = 0; i < 32; i++)
		table[i] = i * i * 2654435761u >> 13;
	for (int i = 30; i > 0; i -= 2) {
		table[i] += table[i + 1] > table[i - 1] ? table[i - 1] : 7;
		sum = sum * 31 + table[i] % 10;
	}
	printf("%u\n", sum);
}
