/* SPDX-License-Identifier: GPL-2.0-only */
/* Tracepoints. Each names a group by its card, its client and its first core. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM foundry_tt

#if !defined(FTT_EXEC_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define FTT_EXEC_TRACE_H

#include <linux/tracepoint.h>

#include "exec/queue.h"
#include "lib/grid.h"

TRACE_DEFINE_ENUM(DRM_FTT_CAUSE_NONE);
TRACE_DEFINE_ENUM(DRM_FTT_CAUSE_TIMEOUT);
TRACE_DEFINE_ENUM(DRM_FTT_CAUSE_KERNEL);
TRACE_DEFINE_ENUM(DRM_FTT_CAUSE_STACK);
TRACE_DEFINE_ENUM(DRM_FTT_CAUSE_TRAP);
TRACE_DEFINE_ENUM(DRM_FTT_CAUSE_PROTOCOL);
TRACE_DEFINE_ENUM(DRM_FTT_CAUSE_CANCELLED);
TRACE_DEFINE_ENUM(DRM_FTT_CAUSE_RESET);
TRACE_DEFINE_ENUM(DRM_FTT_CAUSE_REMOVED);
TRACE_DEFINE_ENUM(DRM_FTT_CAUSE_NO_CORES);

DECLARE_EVENT_CLASS(ftt_job,
		    TP_PROTO(const struct ftt_queue_id *id, u64 seqno, enum drm_ftt_cause cause),
		    TP_ARGS(id, seqno, cause),
		    TP_STRUCT__entry(__field(u64, client)
				     __field(u64, seqno)
				     __field(u32, card)
				     __field(u32, x)
				     __field(u32, y)
				     __field(u32, cause)),
		    TP_fast_assign(__entry->client = id->client;
				   __entry->seqno = seqno;
				   __entry->card = id->card;
				   __entry->x = id->x;
				   __entry->y = id->y;
				   __entry->cause = cause;),
		    TP_printk("card=%u client=%llu group=%u,%u seqno=%llu state=%s", __entry->card,
			      __entry->client, __entry->x, __entry->y, __entry->seqno,
			      __print_symbolic(__entry->cause,
					       { DRM_FTT_CAUSE_NONE, "ok" },
					       { DRM_FTT_CAUSE_TIMEOUT, "timeout" },
					       { DRM_FTT_CAUSE_KERNEL, "kernel" },
					       { DRM_FTT_CAUSE_STACK, "stack" },
					       { DRM_FTT_CAUSE_TRAP, "trap" },
					       { DRM_FTT_CAUSE_PROTOCOL, "protocol" },
					       { DRM_FTT_CAUSE_CANCELLED, "cancelled" },
					       { DRM_FTT_CAUSE_NO_CORES, "no-cores" },
					       { DRM_FTT_CAUSE_RESET, "reset" },
					       { DRM_FTT_CAUSE_REMOVED, "removed" }))
);

/* A job has been queued. */
DEFINE_EVENT(ftt_job, ftt_submit,
	     TP_PROTO(const struct ftt_queue_id *id, u64 seqno, enum drm_ftt_cause cause),
	     TP_ARGS(id, seqno, cause));

/* Every job up to this one has succeeded. */
DEFINE_EVENT(ftt_job, ftt_complete,
	     TP_PROTO(const struct ftt_queue_id *id, u64 seqno, enum drm_ftt_cause cause),
	     TP_ARGS(id, seqno, cause));

/* This job and those after it will not; the cores are about to be stopped. */
DEFINE_EVENT(ftt_job, ftt_recover_begin,
	     TP_PROTO(const struct ftt_queue_id *id, u64 seqno, enum drm_ftt_cause cause),
	     TP_ARGS(id, seqno, cause));

/* They have stopped, and the cause is final. */
DEFINE_EVENT(ftt_job, ftt_recover_end,
	     TP_PROTO(const struct ftt_queue_id *id, u64 seqno, enum drm_ftt_cause cause),
	     TP_ARGS(id, seqno, cause));

/* A shared group has begun to wait for cores, or has reached a stage of a turn on them. */
TRACE_EVENT(ftt_turn,
	    TP_PROTO(const struct ftt_queue_id *id, const struct ftt_rect *cores,
		     const char *stage),
	    TP_ARGS(id, cores, stage),
	    TP_STRUCT__entry(__field(u64, client)
			     __field(u32, card)
			     __field(u32, x)
			     __field(u32, y)
			     __field(u32, at_x)
			     __field(u32, at_y)
			     __field(u32, width)
			     __field(u32, height)
			     __string(stage, stage)),
	    TP_fast_assign(__entry->client = id->client;
			   __entry->card = id->card;
			   __entry->x = id->x;
			   __entry->y = id->y;
			   __entry->at_x = cores->x;
			   __entry->at_y = cores->y;
			   __entry->width = cores->width;
			   __entry->height = cores->height;
			   __assign_str(stage);),
	    TP_printk("card=%u client=%llu group=%u,%u cores=%ux%u+%u+%u stage=%s", __entry->card,
		      __entry->client, __entry->x, __entry->y, __entry->width, __entry->height,
		      __entry->at_x, __entry->at_y, __get_str(stage))
);

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH exec
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
