struct node { struct node *next; int v[4]; } ring = { &ring };
int *inner = &ring.v[3] - 1;
long offset = (long)&((struct node *)0)->v[1];
const char *tail = "static" + 2, *const *indirect = &tail;
int main(void) { static int (*self)(void) = &main; return self != 0 && *inner; }
