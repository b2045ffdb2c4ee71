#include "run/preload/pages.h"

#include <link.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE = 2 << 20, MOST_CODE = 192 << 20, MOST_HEAP = 8 << 20 };

static char *heap;

static char *
rounded_up(char *address)
{
	return address + -(uintptr_t)address % HUGE;
}

/* Puts a copy in the place of the whole huge pages in a range. A failure only costs speed. */
static void
copy(char *start, const char *end, int protection)
{
	size_t len = end > (start = rounded_up(start)) ? (size_t)(end - start) / HUGE * HUGE : 0;
	char *room =
		mmap(NULL, len + HUGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char *pages = rounded_up(room);

	if (room == MAP_FAILED)
		return;
	if (len && madvise(pages, len, MADV_HUGEPAGE) == 0 &&
	    mprotect(memcpy(pages, start, len), len, protection) == 0)
		mremap(pages, len, len, MREMAP_MAYMOVE | MREMAP_FIXED, start);
	munmap(room, len + HUGE);
}

static int
copy_segments(struct dl_phdr_info *module, size_t size, void *data)
{
	size_t *left = data;

	(void)size;
	for (const ElfW(Phdr) *segment = module->dlpi_phdr;
	     segment < module->dlpi_phdr + module->dlpi_phnum; segment++) {
		/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
		char *start = (char *)(module->dlpi_addr + segment->p_vaddr);

		if (segment->p_type != PT_LOAD || segment->p_flags != (PF_R | PF_X) ||
		    segment->p_filesz < HUGE || segment->p_filesz > *left)
			continue;
		*left -= segment->p_filesz;
		copy(start, start + segment->p_filesz, PROT_READ | PROT_EXEC);
	}
	return 0;
}

void
fz_copy_code(void)
{
	dl_iterate_phdr(copy_segments, &(size_t){ MOST_CODE });
}

static char *
align_break(void)
{
	char *end = sbrk(0);

	sbrk(rounded_up(end) - end);
	return sbrk(0);
}

void
fz_align_heap(void)
{
	heap = align_break();
}

void
fz_copy_heap(void)
{
	ptrdiff_t used = (char *)sbrk(0) - heap;

	if (used > HUGE / 2 && used <= MOST_HEAP)
		copy(heap, align_break(), PROT_READ | PROT_WRITE);
}
