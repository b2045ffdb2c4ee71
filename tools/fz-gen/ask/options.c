/* The options of the strategies that ask a model. */
#include "options.h"

struct ask_settings given = { .temperature = 0.8 };

const struct fz_option ask_options[] = {
	FZ_LIST(0, "topic", "NAME", &given.topics, "ask the model about this; may be repeated"),
	FZ_STRING(0, "topics", "FILE", &given.topics_path, "likewise, with one on each line"),
	FZ_REAL(0, "temperature", "T", &given.temperature, 0, 2, "of the model's sampling (0.8)"),
	FZ_INT(0, "max-tokens", "N", &given.max_tokens, 16, 1e6, "of one reply (768)"),
	FZ_END,
};
