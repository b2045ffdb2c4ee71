static int ready __attribute__((section(".state"), used));
__attribute__((constructor)) static void before(void) { ready = 1; }
__attribute__((destructor, section(".late"))) static void after(void) { ready = 0; }
__attribute__((visibility("hidden"), noinline)) int state(void) { return ready; }
