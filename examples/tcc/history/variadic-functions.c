struct duo { long a; double b; };
double total(int n, ...)
{
	__builtin_va_list ap, again;
	__builtin_va_start(ap, n);
	__builtin_va_copy(again, ap);
	double t = __builtin_va_arg(ap, struct duo).b + __builtin_va_arg(again, long double);
	__builtin_va_end(ap);
	return t;
}
int main(void) { return total(2, (struct duo){ 1, 2 }, 3.0L, 'c', 1.0f); }
