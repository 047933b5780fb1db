/* SPDX-License-Identifier: MIT */
/* Converts, on the host, between ggml's rows, floats and a band of tiles. */
#ifndef GGML_FTT_BAND_H
#define GGML_FTT_BAND_H

#include "store.h"

bool type_has_floats(enum ggml_type type);
bool type_suits_int4(enum ggml_type type);
void type_to_floats(enum ggml_type type, const void *data, float *floats, int64_t count);
void type_from_floats(enum ggml_type type, void *data, float *floats, int64_t count);

int band_encode(const struct store *store, void *tiles, const float *floats, int64_t rows);
void band_decode(const struct store *store, const void *tiles, float *floats, int64_t rows);

#endif
