struct header { int magic; char rest[4]; };
_Static_assert(sizeof(struct header) == 8, "header " "size");
int main(void)
{
	_Static_assert((unsigned char)-1 > 0 && 'a' < 'b', "chars");
	return sizeof(char[1 - 2 * !!0]);
}
