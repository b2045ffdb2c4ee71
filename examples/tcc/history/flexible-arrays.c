struct list { int n; long items[]; };
struct empty {};
struct list three = { 3, { 1, 2, 3 } };
struct { struct empty e[4]; char none[0]; } nothing;
int main(void) { struct empty x = {}, y = x; return three.items[2] + sizeof nothing + sizeof y; }
