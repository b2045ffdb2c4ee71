struct mixed { float f; int i; double d; };
struct large { long double x; char pad[20]; };
struct mixed make(float f, struct large l, struct mixed m) { m.f = f + l.x; return m; }
struct large grow(void) { return (struct large){ 1.5L, "pad" }; }
int main(void)
{
	struct mixed a = { 0 }, b;
	return (b = a = make(1, grow(), make(2, grow(), a))).i + grow().pad[1];
}
