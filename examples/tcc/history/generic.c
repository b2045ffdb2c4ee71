#define KIND(x) _Generic((x), int: 1, const char *: 2, struct tag: 3, default: 0)
struct tag { int t; };
int one(void) { return 1; }
int main(void)
{
	struct tag t;
	return KIND(t) + KIND("s") + _Generic(one, int (*)(void): one, long: 0)();
}
