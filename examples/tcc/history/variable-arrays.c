int sum(int n, int m, int a[][4])
{
	typedef char row[m + 1];
	row *r = 0;
again:;
	int scratch[n][2][sizeof(row)];
	scratch[0][1][0] = a[n - 1][0];
	if (--n > 1) goto again;
	return sizeof scratch[0] + (r + 1 - r) + sizeof(int[n++]);
}
