_Noreturn void stop(void);
int main(void)
{
	if (0) { inside: return sizeof(stop(), 1); }
	while (1) { break; static int never = 3; never++; }
	do { goto inside; } while (0 && (stop(), 1));
	for (;;) stop();
}
