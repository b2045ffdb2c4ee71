static void release(int *p) { *p = 0; }
int main(void)
{
	for (int i __attribute__((cleanup(release))) = 0; i < 3; i++) {
		int held __attribute__((cleanup(release))) = i;
		if (held == 1) continue;
		if (held == 2) goto out;
	}
out:
	return 0;
}
