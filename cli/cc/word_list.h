/* A command line as it is put together. */
#pragma once

#include "support/alloc.h"

/* It owns its words. Once there is one, a NULL follows the last, as exec wants it. */
typedef ARRAY(char *) word_list;

void word_list_add(word_list *words, const char *word);
#define word_list_add_format(words, ...) word_list_take(words, must_format(__VA_ARGS__))

/* Takes over an allocated word. */
void word_list_take(word_list *words, char *word);

/* Adds those before the NULL. */
void word_list_add_all(word_list *words, char *const *others);

void word_list_clear(word_list *words);
