typedef int fn(int);
fn twice;
int (*(*pick(int (*table[2])(int), int which))(int));
int (*(*grid)[2][3])(void);
void take(int a[static const 2], int b[restrict], fn f, int (int));
int twice(int (x)) { return (****twice)(x - 1); }
