/* The socket's methods. Each answers its request, now or later. */
#pragma once

#include "server/connection.h"

method_finder methods_find;

/* admit.c: for keepers that their launcher or search started. */
method admit_keeper, admit_record;
/* submit.c */
method submit_job;
/* errand.c */
method errand_why, errand_tune, errand_run;
