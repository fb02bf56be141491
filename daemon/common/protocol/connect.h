/* Connecting to the daemon, and starting one when none answers. */
#pragma once

#include "protocol/channel.h"
#include "protocol/home.h"

/* Both open `daemon` on success. With nobody listening, connect_existing gives -ECONNREFUSED. */
int connect_existing(const struct home *home, struct channel *daemon, struct error *err);
int connect_or_start(const struct home *home, struct channel *daemon, struct error *err);
