/* Page faults take a third of a forked run. Huge pages spare most of them. */
#pragma once

void fz_align_heap(void); /* before the first malloc */
void fz_copy_code(void);  /* in a server: a fork keeps such pages mapped, unlike those of a file */
void fz_copy_heap(void);  /* in a child, which will write to nearly all of it when it frees it */
