/* Noting the commands of the host's compilers, archivers and linkers, which are no jobs. */
#pragma once

/* Appends the command to the file `notes`, with the words of its response files in their place. */
void host_command_note(const char *notes, const char *program, char *const *arguments);
