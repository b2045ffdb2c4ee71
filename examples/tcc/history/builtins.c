struct pair { char a; int b[3]; };
int main(void)
{
	int n = __builtin_choose_expr(__builtin_constant_p(1 + 2), 4, (void)0);
	void *frame = __builtin_frame_address(0), *from = __builtin_return_address(0);
	if (__builtin_expect(frame == from, 0))
		return __builtin_types_compatible_p(int[], int[3]);
	return n + __builtin_offsetof(struct pair, b[1]);
}
