/*
 * A program: its code, its stdin, the files beside it, its flags and its suffix. The parts are
 * private and never change, so a program made from another has every part that the maker did not
 * ask to change.
 */
#pragma once

#include "core/regex.h"

struct fz_record;
struct fz_program;

struct fz_file {
	const char *path; /* relative, and without ".." */
	struct fz_span text;
};

bool fz_has_program(const struct fz_record *record);
/* NULL if the record has no usable program; `*flaw`, if wanted, then says why. */
struct fz_program *fz_program_of(const struct fz_record *record, const char **flaw);
/* Other code with the rest of `program`, or with nothing more if that is NULL. */
struct fz_program *fz_with_code(const struct fz_program *program, const char *code, size_t len);
struct fz_program *fz_with_flags(const struct fz_program *program, jv flags); /* takes them */
struct fz_program *fz_with_ext(const struct fz_program *program,
                               const char *ext); /* with its dot */
struct fz_program *fz_program_copy(const struct fz_program *program);
/* Without the nth of its stdin and files, or of its flags. NULL if it has no more than n. */
struct fz_program *fz_without_part(const struct fz_program *program, size_t nth);
struct fz_program *fz_without_flag(const struct fz_program *program, size_t nth);
void fz_program_free(struct fz_program *program); /* or NULL */

const struct fz_buf *fz_code(const struct fz_program *program);   /* `data` is never NULL */
struct fz_span fz_stdin(const struct fz_program *program);        /* `at` is NULL if none */
const struct fz_file *fz_files(const struct fz_program *program); /* ends with a NULL path */
jv fz_flags(const struct fz_program *program);        /* borrowed: an array of strings, or null */
const char *fz_ext(const struct fz_program *program); /* without a dot; or NULL */
size_t fz_program_size(const struct fz_program *program);         /* of its code, stdin and files */
struct fz_hash fz_text_hash(const struct fz_program *program);    /* likewise */
struct fz_hash fz_program_hash(const struct fz_program *program); /* of all its parts */

void fz_set_program(struct fz_record *record, const struct fz_program *program);
/* Sets `after`, and keeps the parts of `before` that it changes in the original_ fields. */
void fz_replace_program(struct fz_record *record, const struct fz_program *before,
                        const struct fz_program *after);
/* Appends the same members as JSON, each after a comma, which is quicker than a record. */
void fz_buf_program(struct fz_buf *json, const struct fz_program *program);
