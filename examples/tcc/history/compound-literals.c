struct point { int x, y; };
struct point *origin = &(struct point){ 0, 0 };
int *primes = (int[]){ 2, 3, 5 };
int main(void)
{
	(struct point){ .y = 1 }.x = 4;
	return (char[]){ "abc" }[1] + sizeof (int[2]){ 1 } + origin->x + primes[2];
}
