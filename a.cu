#include #H <far.h>
#include H
