/* The socket's methods. Each answers its request, now or later. */
#pragma once

#include "server/connection.h"

method_finder methods_find;

/* Each is in the file that its name begins with. */
method admit_keeper, admit_usage, admit_waiting, admit_again, admit_record;
method submit_job, status_report, events_follow, errand_ask;
