/* New programs out, each only once. */
#include "gen.h"

#include <inttypes.h>
#include <math.h>

/* 32 MB. Past some three million programs, new ones start to push old ones out. */
enum { MOST_SLOTS = 1 << 22, PROBES = 32 };

static uint64_t *seen;
static size_t slots, used;
size_t emitted;
struct plan plan = {
	.seed = -1, .total = -1, .seconds = INFINITY, .max_size = 1 << 16, .temperature = 0.8
};

static uint64_t *
slot_for(uint64_t key)
{
	for (size_t i = 0; i < PROBES; i++) {
		uint64_t *slot = &seen[(key + i * (i + 1) / 2) & (slots - 1)];

		if (!*slot || *slot == key)
			return slot;
	}
	return &seen[key & (slots - 1)];
}

static void
enlarge(void)
{
	uint64_t *old = seen;
	size_t old_slots = slots;

	slots = slots ? 4 * slots : 1 << 12;
	seen = fz_alloc(slots, sizeof *seen);
	for (size_t i = 0; i < old_slots; i++)
		if (old[i])
			*slot_for(old[i]) = old[i];
	free(old);
}

bool
remember(struct fz_hash program)
{
	if (2 * used >= slots && slots < MOST_SLOTS)
		enlarge();

	uint64_t *slot = slot_for(program.low);
	if (*slot == program.low)
		return false;
	*slot = program.low;
	used++;
	return true;
}

static void
add_text(struct fz_buf *line, const char *before, const char *text)
{
	if (!text)
		return;
	fz_buf_puts(line, before);
	fz_buf_json(line, text, strlen(text));
}

/* Written straight as text, because a record would cost more than splicing does. */
bool
emit(const struct child *child)
{
	static struct fz_buf line, gen;
	struct fz_hash hash = fz_program_hash(child->program);
	const char *origin = origin_of(child->parents);

	if (!remember(hash))
		return false;
	if (!gen.len) {
		add_text(&gen, ",\"gen\":{\"strategy\":", plan.strategy);
		add_text(&gen, ",\"model\":", fz_model_name(plan.model));
		fz_buf_printf(&gen, ",\"seed\":%" PRId64 ",\"parents\":[", plan.seed);
	}
	fz_buf_cut(&line, 0);
	add_text(&line, "{\"id\":", fz_hex(hash).text);
	add_text(&line, ",\"lang\":", child->lang);
	add_text(&line, ",\"topic\":", child->topic);
	add_text(&line, ",\"title\":", child->title);
	fz_buf_program(&line, child->program);
	fz_buf_add(&line, gen.data, gen.len);
	fz_buf_puts(&line, child->parents ? child->parents : "");
	if (child->operators) {
		fz_buf_puts(&line, "],\"operators\":[");
		fz_buf_puts(&line, child->operators);
	}
	fz_buf_puts(&line, origin ? "],\"origin\":" : "]");
	fz_buf_puts(&line, origin ? origin : "");
	fz_buf_puts(&line, child->off_topic ? ",\"off_topic\":true}}" : "}}");
	fz_print(line.data, line.len);
	fz_progress("%zu programs", ++emitted);
	return true;
}

bool
wants_more(size_t in_flight)
{
	static double start; /* not before, or a slow tool upstream would use up the time */

	if (start == 0)
		start = fz_now();
	return emitted + in_flight < (size_t)plan.total && fz_now() - start < plan.seconds;
}
