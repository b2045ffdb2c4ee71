int run(const unsigned char *code)
{
	__label__ done;
	static void *const table[] = { &&add, &&done };
	int acc = 0;
	goto *table[*code++];
add:
	acc += &&done - &&add;
	goto *table[*code++];
done:
	return acc;
}
