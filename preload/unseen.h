/* Noticing compiles that are made in this process, by a static NVRTC or by libNVVM, for `exec`'s summary. */
#pragma once

/* For a dlsym of libNVVM's compile. */
void unseen_note_nvvm(void *handle, const char *name);
