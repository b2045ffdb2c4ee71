int printf(const char *, ...);
struct cell { int value; struct cell *next; } last = { 3, 0 }, first = { 1, &last };
static int bump(int *a, int *b) { *a += 2; *b *= 3; return *a; }
int main(void)
{
	int total = bump(&first.value, &first.value);
	struct cell copy = first;
	for (struct cell *at = &copy; at; at = at->next)
		switch (at->value & 3) {
		case 1: total += 10;
		default: total -= bump(&last.value, &at->value);
		}
	printf("%d %d\n", total, last.value);
}
