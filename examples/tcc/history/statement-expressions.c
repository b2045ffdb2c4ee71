#define MAX(a, b) ({ typeof(a) x = (a); typeof(b) y = (b); x > y ? x : y; })
struct two { int a, b; };
int main(int argc, char **argv)
{
	int n = ({ if (argc > 5) goto out; MAX(argc, 2L); });
	n += ({ struct two t = { n, 1 }; t; }).b;
	while (({ n--; })) ({ continue; });
out:
	return 0;
}
