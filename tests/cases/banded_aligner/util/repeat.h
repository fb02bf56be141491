/* Repeats a statement macro over consecutive indices. */
#ifndef REPEAT_H
#define REPEAT_H

#define REPEAT2(M, i)   M(i) M((i) + 1)
#define REPEAT4(M, i)   REPEAT2(M, i) REPEAT2(M, (i) + 2)
#define REPEAT8(M, i)   REPEAT4(M, i) REPEAT4(M, (i) + 4)

/* A second family, since a macro cannot expand inside itself. */
#define SWEEP4(M, i)    M(i) M((i) + 1) M((i) + 2) M((i) + 3)
#define SWEEP16(M, i)   SWEEP4(M, i) SWEEP4(M, (i) + 4) SWEEP4(M, (i) + 8) SWEEP4(M, (i) + 12)
#define SWEEP64(M, i)   SWEEP16(M, i) SWEEP16(M, (i) + 16) SWEEP16(M, (i) + 32) SWEEP16(M, (i) + 48)
#define SWEEP128(M, i)  SWEEP64(M, i) SWEEP64(M, (i) + 64)

#endif
