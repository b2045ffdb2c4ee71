/* For extract.c: telling lines of code from prose, commands and output. */
#pragma once

#include "core/pattern.h"

bool fz_is_code_line(struct fz_span line);
bool fz_is_prose_line(struct fz_span line); /* many lines are neither */
bool fz_is_prompt_line(struct fz_span line);
bool fz_has_code_line(struct fz_span text);

enum fz_block {
	FZ_BLOCK_CODE,     /* marked as a language */
	FZ_BLOCK_UNMARKED, /* counts only if it looks like code */
	FZ_BLOCK_SHELL,    /* commands, with or without prompts */
	FZ_BLOCK_OTHER,
};

/* Appends what a block holds of a program: what was typed at a REPL, or written to a file. */
void fz_block_code(struct fz_buf *code, struct fz_span block, enum fz_block kind);
