/*
 * Getting code out of prose: bug reports as people write them, and the replies of models.
 *
 * Both functions take any bytes, and append code that has Unix line ends and ends with a newline.
 * `language` is the one wanted; pass fz_language(NULL) for any. Neither is for threads.
 */
#pragma once

#include "syntax/syntax.h"

/*
 * Joins the code blocks of a report, be they fenced, indented, quoted, folded away or bare, and
 * leaves out prompts, commands, output and blocks marked as another language. Returns the code's
 * language as far as it is known, or NULL when there is no code.
 */
const struct fz_language *fz_report_code(struct fz_buf *code, const char *text, size_t len,
                                         const struct fz_language *language);

/*
 * The one program in a reply: its longest fenced block, or else the bare code between the chatter.
 * Thinking is passed over. The prompt may have opened the fence. If the reply was `cut_off` inside
 * the program, the unfinished statement is dropped and open braces are closed. False when there is
 * no program, as in a refusal.
 */
bool fz_reply_code(struct fz_buf *code, const char *reply, size_t len,
                   const struct fz_language *language, bool cut_off);
