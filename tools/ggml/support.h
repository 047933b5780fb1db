/* SPDX-License-Identifier: MIT */
/* Which nodes a card takes. */
#ifndef GGML_FTT_SUPPORT_H
#define GGML_FTT_SUPPORT_H

#include "card.h"

bool card_supports(struct card *card, const struct ggml_tensor *node);

#endif
