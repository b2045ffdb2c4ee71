struct packet {
	union { struct { short lo, hi; }; int word; };
	struct { char tag[2]; };
};
struct packet p = { .hi = 2, .tag = "a" };
int main(void) { struct packet q = { { { 1, 2 } }, { "b" } }; return q.word + p.lo; }
