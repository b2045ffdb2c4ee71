struct box { int v; } a, b;
int main(int argc, char **argv)
{
	void *p = argc ? (void *)0 : argv;
	argc > 1 ? (void)0 : (void)p;
	double d = argc ?: 0.5f;
	return (argc && d ? a : b).v + (0 ? 1 : argc || !p);
}
