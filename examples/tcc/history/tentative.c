int list[];
extern int list[3];
static int hidden;
static int hidden = 2;
extern struct later value;
struct later { int a; };
int main(void) { extern int hidden, list[]; return list[1] + hidden + value.a; }
