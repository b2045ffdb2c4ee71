struct flags { unsigned a : 1; int : 0; signed b : 7; long long c : 33; _Bool d : 1; };
struct flags f = { 1, -3, 0x100000000LL, 2 };
int main(void)
{
	struct flags g = { .c = -1 };
	g.b <<= f.a;
	return g.c++ > f.c ? g.d : --f.b;
}
