/* Our connections to JIT keepers. Each serves one call at a time, and lives on for the next. */
#pragma once

#include "wrapped.h"

struct session;

/* A precompiled header holds only in the process that made it, so all compiles that use one take turns at one. */
enum session_kind { SESSION_ANY, SESSION_WITH_PCH };

/* An idle one, or else a new one; NULL outside `ptxwatch exec`, or on failure. */
struct session *session_take(struct library *library, enum session_kind kind);
/*
 * Sends `request`, with the call, the folder and the environment, and waits for the reply. False if the caller has
 * to make the real call, as when `callback`, which may be NULL, says to cancel.
 */
bool session_ask(struct session *session, enum jit_call call, const struct jit_message *request,
                 flow_callback *callback, void *payload, struct jit_message *reply);
/* Both give it up, and take NULL. The second ends its keeper, which cancels a job that is under way. */
void session_release(struct session *session);
void session_close(struct session *session);
