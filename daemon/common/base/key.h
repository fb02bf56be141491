/* Names that no other process, here or on another host, will pick. */
#pragma once

struct key {
    char text[21];
};

struct key key_new(void);
