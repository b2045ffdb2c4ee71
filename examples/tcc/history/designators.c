struct entry { int key[2]; char *name; };
struct entry table[] = {
	[2].key[1] = 5, [2].name = "two",
	[0 ... 1] = { .name = "low" },
	[2] = { .key = { 7 } },
};
int main(void) { int v[6] = { [4] = 1, 2, [1 ... 2] = 3 }; return v[5] + table[2].key[0]; }
