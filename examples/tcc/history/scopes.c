typedef int T;
struct s { T T; };
int f(struct u { char c; } *p, T t)
{
	L: { T T = sizeof(int); extern int g(void); t += T; }
	for (enum { Z } z = Z; t < z;) goto L;
	return sizeof(struct s { long l[2]; }) + p->c;
}
