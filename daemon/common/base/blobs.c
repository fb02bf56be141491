#include "base/blobs.h"

#include "base/files.h"
#include "base/units.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>
#include <zstd.h>

static char *blob_path(const char *folder, const char *hex)
{
    return xformat("%s/%.2s/%s.zst", folder, hex, hex);
}

struct digest blobs_digest(const void *bytes, size_t length)
{
    XXH128_hash_t hash = XXH3_128bits(bytes, length);
    struct digest digest;

    snprintf(digest.hex, sizeof(digest.hex), "%016llx%016llx", (unsigned long long)hash.high64,
             (unsigned long long)hash.low64);
    return digest;
}

int blobs_put(const char *folder, const void *bytes, size_t length, struct digest *digest, struct error *err)
{
    *digest = blobs_digest(bytes, length);
    AUTO_FREE char *path = blob_path(folder, digest->hex);
    if (utimensat(AT_FDCWD, path, NULL, 0) == 0) /* A fresh time keeps it from being collected. */
        return 0;

    AUTO_FREE char *packed = xrealloc(NULL, ZSTD_compressBound(length));
    size_t size = ZSTD_compress(packed, ZSTD_compressBound(length), bytes, length, 3);
    if (ZSTD_isError(size))
        return error_set(err, -EIO, "cannot compress %s: %s", path, ZSTD_getErrorName(size));
    return files_publish(path, packed, size, err);
}

int blobs_get(const char *folder, const char *hex, struct text *content, struct error *err)
{
    AUTO_FREE char *path = blob_path(folder, hex);
    AUTO_TEXT struct text packed = {0};

    if (files_read(path, GIB, &packed, err) < 0)
        return err->code;
    unsigned long long size = ZSTD_getFrameContentSize(packed.data, packed.length);
    AUTO_FREE char *bytes = size <= (unsigned long long)GIB ? xrealloc(NULL, size) : NULL;
    if (!bytes || ZSTD_decompress(bytes, size, packed.data, packed.length) != size ||
        !equals(blobs_digest(bytes, size).hex, hex))
        return error_set(err, -EIO, "%s is damaged; delete it and compile again", path);
    text_add(content, bytes, size);
    return 0;
}

int64_t blobs_collect(const char *folder, const struct table *wanted, double before_s)
{
    int64_t bytes = 0;

    for (int prefix = 0; prefix < 256; prefix++) {
        AUTO_FREE char *path = xformat("%s/%02x", folder, prefix);
        DIR *shelf = opendir(path);
        struct stat status;

        for (const struct dirent *entry; shelf && (entry = readdir(shelf));) {
            if (fstatat(dirfd(shelf), entry->d_name, &status, 0) < 0 || !S_ISREG(status.st_mode))
                continue;
            if ((double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec * 1e-9 >= before_s ||
                table_get(wanted, entry->d_name, strcspn(entry->d_name, ".")) ||
                unlinkat(dirfd(shelf), entry->d_name, 0) < 0)
                bytes += status.st_size;
        }
        if (shelf)
            closedir(shelf);
    }
    return bytes;
}
