#include "device/textures.h"

#include "protocol/rpc.h"

#include <string.h>

enum { MOST_HANDLE = 1 << 20, MOST_EXTENT = 1 << 17, MOST_CHANNELS = 4 };

static int64_t channel_bytes(int64_t format)
{
    switch (format) {
    case CU_AD_FORMAT_UNSIGNED_INT8:
    case CU_AD_FORMAT_SIGNED_INT8:
        return 1;
    case CU_AD_FORMAT_UNSIGNED_INT16:
    case CU_AD_FORMAT_SIGNED_INT16:
    case CU_AD_FORMAT_HALF:
        return 2;
    case CU_AD_FORMAT_UNSIGNED_INT32:
    case CU_AD_FORMAT_SIGNED_INT32:
    case CU_AD_FORMAT_FLOAT:
        return 4;
    default:
        return 0;
    }
}

static json_t *describe_resource(const CUDA_RESOURCE_DESC *resource, const CUDA_ARRAY3D_DESCRIPTOR *array)
{
    if (resource->resType == CU_RESOURCE_TYPE_LINEAR)
        return json_pack("{s:s,s:I,s:i,s:i,s:I}", "on", "linear", "address",
                         (json_int_t)resource->res.linear.devPtr, "format", resource->res.linear.format, "channels",
                         resource->res.linear.numChannels, "bytes", (json_int_t)resource->res.linear.sizeInBytes);
    if (resource->resType == CU_RESOURCE_TYPE_PITCH2D)
        return json_pack(
            "{s:s,s:I,s:i,s:i,s:I,s:I,s:I}", "on", "pitched", "address", (json_int_t)resource->res.pitch2D.devPtr,
            "format", resource->res.pitch2D.format, "channels", resource->res.pitch2D.numChannels, "width",
            (json_int_t)resource->res.pitch2D.width, "height", (json_int_t)resource->res.pitch2D.height, "pitch",
            (json_int_t)resource->res.pitch2D.pitchInBytes);
    if (resource->resType != CU_RESOURCE_TYPE_ARRAY || !channel_bytes(array->Format))
        return NULL;
    return json_pack("{s:s,s:i,s:i,s:I,s:I,s:I,s:i}", "on", "array", "format", array->Format, "channels",
                     array->NumChannels, "width", (json_int_t)array->Width, "height", (json_int_t)array->Height,
                     "depth", (json_int_t)array->Depth, "array_flags", array->Flags);
}

json_t *textures_describe(uint64_t handle, const struct wire_texture *texture)
{
    const CUDA_TEXTURE_DESC *sampling = &texture->sampling;
    json_t *json = handle <= MOST_HANDLE ? describe_resource(&texture->resource, &texture->array) : NULL;
    int32_t border[4];

    memcpy(border, sampling->borderColor, sizeof(border));
    json_object_update_new(json, json_pack("{s:I,s:[i,i,i],s:i,s:i,s:i,s:[i,i,i,i]}", "handle", (json_int_t)handle,
                                           "address_modes", sampling->addressMode[0], sampling->addressMode[1],
                                           sampling->addressMode[2], "filter", sampling->filterMode, "flags",
                                           sampling->flags, "anisotropy", sampling->maxAnisotropy, "border_bits",
                                           border[0], border[1], border[2], border[3]));
    return json;
}

/* An array leaves its unused dimensions at 0. */
static int64_t extent_of(const json_t *texture, const char *key, int64_t most)
{
    int64_t extent = json_get_integer(texture, key);

    return extent < 0 || extent > most ? 0 : extent ? extent : 1;
}

int64_t textures_row_bytes(const json_t *texture)
{
    if (!equals(json_get_string(texture, "on"), "array"))
        return 0;
    return channel_bytes(json_get_integer(texture, "format")) * extent_of(texture, "channels", MOST_CHANNELS) *
           extent_of(texture, "width", MOST_EXTENT);
}

int64_t textures_array_bytes(const json_t *texture)
{
    return textures_row_bytes(texture) * extent_of(texture, "height", MOST_EXTENT) *
           extent_of(texture, "depth", MOST_EXTENT);
}

bool textures_is_whole(const struct chunk_reader *reader, const json_t *texture)
{
    int64_t handle = json_get_integer(texture, "handle");

    return handle > 0 && handle <= MOST_HANDLE &&
           (among(json_get_string(texture, "on"), "linear pitched") ||
            chunks_check_data(reader, json_object_get(texture, "texels")) == textures_array_bytes(texture));
}

static size_t figure(const json_t *texture, const char *key)
{
    return (size_t)json_get_integer(texture, key);
}

static int make_array(const struct gpu *gpu, const struct chunk_reader *reader, const json_t *texture,
                      CUarray *array, struct error *err)
{
    CUDA_ARRAY3D_DESCRIPTOR shape = {figure(texture, "width"),
                                     figure(texture, "height"),
                                     figure(texture, "depth"),
                                     (CUarray_format)figure(texture, "format"),
                                     (unsigned)figure(texture, "channels"),
                                     (unsigned)figure(texture, "array_flags")};
    AUTO_TEXT struct text texels = {0};

    if (driver_check(gpu, gpu->cuArray3DCreate_v2(array, &shape), "make a texture's array", err) < 0 ||
        chunks_get_all(reader, json_object_get(texture, "texels"), &texels, err) < 0)
        return err->code;
    CUDA_MEMCPY3D copy = {.srcMemoryType = CU_MEMORYTYPE_HOST,
                          .srcHost = texels.data,
                          .dstMemoryType = CU_MEMORYTYPE_ARRAY,
                          .dstArray = *array,
                          .Depth = shape.Depth ? shape.Depth : 1};
    copy.srcPitch = copy.WidthInBytes = (size_t)textures_row_bytes(texture);
    copy.srcHeight = copy.Height = shape.Height ? shape.Height : 1;
    return driver_check(gpu, gpu->cuMemcpy3D_v2(&copy), "fill a texture's array", err);
}

static int read_resource(const struct gpu *gpu, const struct chunk_reader *reader, const json_t *texture,
                         const span_map *map, CUDA_RESOURCE_DESC *resource, struct error *err)
{
    const char *on = json_get_string(texture, "on");

    memset(resource, 0, sizeof(*resource));
    if (equals(on, "array")) {
        resource->resType = CU_RESOURCE_TYPE_ARRAY;
        return make_array(gpu, reader, texture, &resource->res.array.hArray, err);
    }
    /* The driver's structs for linear and pitched memory have the same first fields. */
    resource->resType = equals(on, "linear") ? CU_RESOURCE_TYPE_LINEAR : CU_RESOURCE_TYPE_PITCH2D;
    resource->res.pitch2D.devPtr = relocation_translate(map, figure(texture, "address"));
    resource->res.pitch2D.format = (CUarray_format)figure(texture, "format");
    resource->res.pitch2D.numChannels = (unsigned)figure(texture, "channels");
    resource->res.pitch2D.width = figure(texture, equals(on, "linear") ? "bytes" : "width");
    resource->res.pitch2D.height = figure(texture, "height");
    resource->res.pitch2D.pitchInBytes = figure(texture, "pitch");
    return 0;
}

static CUDA_TEXTURE_DESC read_sampling(const json_t *texture)
{
    CUDA_TEXTURE_DESC sampling = {.filterMode = (CUfilter_mode)figure(texture, "filter"),
                                  .flags = (unsigned)figure(texture, "flags"),
                                  .maxAnisotropy = (unsigned)figure(texture, "anisotropy")};

    for (size_t i = 0; i < COUNT(sampling.addressMode); i++)
        sampling.addressMode[i] =
            (CUaddress_mode)json_integer_value(json_array_get(json_object_get(texture, "address_modes"), i));
    for (size_t i = 0; i < COUNT(sampling.borderColor); i++) {
        int32_t bits = (int32_t)json_integer_value(json_array_get(json_object_get(texture, "border_bits"), i));

        memcpy(&sampling.borderColor[i], &bits, sizeof(bits));
    }
    return sampling;
}

int textures_make(const struct gpu *gpu, const struct chunk_reader *reader, const json_t *textures,
                  const span_map *map, struct error *err)
{
    JSON_EACH (texture, textures) {
        CUtexObject wanted = figure(texture, "handle"), handle = 0;
        CUDA_TEXTURE_DESC sampling = read_sampling(texture);
        CUDA_RESOURCE_DESC resource;

        if (read_resource(gpu, reader, texture, map, &resource, err) < 0)
            return err->code;
        for (size_t made = 0; made < wanted && handle < wanted; made++)
            if (driver_check(gpu, gpu->cuTexObjectCreate(&handle, &resource, &sampling, NULL), "make a texture",
                             err) < 0)
                return err->code;
        if (handle != wanted)
            return error_set(err, RPC_KERNEL_FAILED,
                             "a texture can't be given the handle that it had in the program");
    }
    return 0;
}
