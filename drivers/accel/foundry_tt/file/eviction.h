/* SPDX-License-Identifier: GPL-2.0-only */
/* An administrator's ending of one client. */
#ifndef FTT_FILE_EVICTION_H
#define FTT_FILE_EVICTION_H

#include "file/client.h"

void ftt_client_clear_out(struct ftt_client *client);
bool ftt_evict_client(struct ftt_account *account);
void ftt_evict_await(struct ftt_device *fdev);

#endif
