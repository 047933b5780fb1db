/* SPDX-License-Identifier: MIT */
/* Computes graphs, from lists that are kept for as long as they hold. */
#ifndef GGML_FTT_LISTS_H
#define GGML_FTT_LISTS_H

#include "card.h"

enum ggml_status lists_compute(struct card *card, const struct ggml_cgraph *ggml);
void lists_drop(struct card *card, const void *named);

#endif
