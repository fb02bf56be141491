// Per-read quality-control statistics, one kernel for each statistic, platform and read segment.
#include <cstdint>

namespace qc {

struct Reads {
    const std::uint8_t *bases, *quals;
    const int *lengths;
    int stride, count;
};

__global__ void illumina_whole_mean_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q;
    }
    out[r] = acc / n;
}

__global__ void illumina_whole_expected_errors(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += exp10f(-0.1f * q);
    }
    out[r] = acc;
}

__global__ void illumina_whole_gc_content(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += q > 5 && (b == 'G' || b == 'C');
    }
    out[r] = acc / n;
}

__global__ void illumina_whole_low_quality_share(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q < 5;
    }
    out[r] = 100.0f * acc / n;
}

__global__ void illumina_whole_rms_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q * q;
    }
    out[r] = sqrtf(acc / n);
}

__global__ void illumina_whole_no_call_rate(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += b == 'N' || q < 5;
    }
    out[r] = log1pf(acc / n);
}

__global__ void illumina_whole_purine_skew(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += (b == 'A' || b == 'G') ? q : -q;
    }
    out[r] = tanhf(acc / n);
}

__global__ void illumina_whole_log_accuracy(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += __logf(1.0001f - __exp10f(-0.1f * q));
    }
    out[r] = acc / n;
}

__global__ void illumina_head_mean_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q;
    }
    out[r] = acc / n;
}

__global__ void illumina_head_expected_errors(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += exp10f(-0.1f * q);
    }
    out[r] = acc;
}

__global__ void illumina_head_gc_content(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += q > 5 && (b == 'G' || b == 'C');
    }
    out[r] = acc / n;
}

__global__ void illumina_head_low_quality_share(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q < 5;
    }
    out[r] = 100.0f * acc / n;
}

__global__ void illumina_head_rms_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q * q;
    }
    out[r] = sqrtf(acc / n);
}

__global__ void illumina_head_no_call_rate(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += b == 'N' || q < 5;
    }
    out[r] = log1pf(acc / n);
}

__global__ void illumina_head_purine_skew(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += (b == 'A' || b == 'G') ? q : -q;
    }
    out[r] = tanhf(acc / n);
}

__global__ void illumina_head_log_accuracy(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += __logf(1.0001f - __exp10f(-0.1f * q));
    }
    out[r] = acc / n;
}

__global__ void illumina_early_mean_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q;
    }
    out[r] = acc / n;
}

__global__ void illumina_early_expected_errors(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += exp10f(-0.1f * q);
    }
    out[r] = acc;
}

__global__ void illumina_early_gc_content(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += q > 5 && (b == 'G' || b == 'C');
    }
    out[r] = acc / n;
}

__global__ void illumina_early_low_quality_share(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q < 5;
    }
    out[r] = 100.0f * acc / n;
}

__global__ void illumina_early_rms_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q * q;
    }
    out[r] = sqrtf(acc / n);
}

__global__ void illumina_early_no_call_rate(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += b == 'N' || q < 5;
    }
    out[r] = log1pf(acc / n);
}

__global__ void illumina_early_purine_skew(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += (b == 'A' || b == 'G') ? q : -q;
    }
    out[r] = tanhf(acc / n);
}

__global__ void illumina_early_log_accuracy(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += __logf(1.0001f - __exp10f(-0.1f * q));
    }
    out[r] = acc / n;
}

__global__ void illumina_centre_mean_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q;
    }
    out[r] = acc / n;
}

__global__ void illumina_centre_expected_errors(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += exp10f(-0.1f * q);
    }
    out[r] = acc;
}

__global__ void illumina_centre_gc_content(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += q > 5 && (b == 'G' || b == 'C');
    }
    out[r] = acc / n;
}

__global__ void illumina_centre_low_quality_share(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q < 5;
    }
    out[r] = 100.0f * acc / n;
}

__global__ void illumina_centre_rms_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q * q;
    }
    out[r] = sqrtf(acc / n);
}

__global__ void illumina_centre_no_call_rate(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += b == 'N' || q < 5;
    }
    out[r] = log1pf(acc / n);
}

__global__ void illumina_centre_purine_skew(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += (b == 'A' || b == 'G') ? q : -q;
    }
    out[r] = tanhf(acc / n);
}

__global__ void illumina_centre_log_accuracy(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += __logf(1.0001f - __exp10f(-0.1f * q));
    }
    out[r] = acc / n;
}

__global__ void illumina_late_mean_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q;
    }
    out[r] = acc / n;
}

__global__ void illumina_late_expected_errors(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += exp10f(-0.1f * q);
    }
    out[r] = acc;
}

__global__ void illumina_late_gc_content(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += q > 5 && (b == 'G' || b == 'C');
    }
    out[r] = acc / n;
}

__global__ void illumina_late_low_quality_share(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q < 5;
    }
    out[r] = 100.0f * acc / n;
}

__global__ void illumina_late_rms_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q * q;
    }
    out[r] = sqrtf(acc / n);
}

__global__ void illumina_late_no_call_rate(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += b == 'N' || q < 5;
    }
    out[r] = log1pf(acc / n);
}

__global__ void illumina_late_purine_skew(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += (b == 'A' || b == 'G') ? q : -q;
    }
    out[r] = tanhf(acc / n);
}

__global__ void illumina_late_log_accuracy(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += __logf(1.0001f - __exp10f(-0.1f * q));
    }
    out[r] = acc / n;
}

__global__ void illumina_tail_mean_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q;
    }
    out[r] = acc / n;
}

__global__ void illumina_tail_expected_errors(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += exp10f(-0.1f * q);
    }
    out[r] = acc;
}

__global__ void illumina_tail_gc_content(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += q > 5 && (b == 'G' || b == 'C');
    }
    out[r] = acc / n;
}

__global__ void illumina_tail_low_quality_share(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q < 5;
    }
    out[r] = 100.0f * acc / n;
}

__global__ void illumina_tail_rms_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q * q;
    }
    out[r] = sqrtf(acc / n);
}

__global__ void illumina_tail_no_call_rate(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += b == 'N' || q < 5;
    }
    out[r] = log1pf(acc / n);
}

__global__ void illumina_tail_purine_skew(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += (b == 'A' || b == 'G') ? q : -q;
    }
    out[r] = tanhf(acc / n);
}

__global__ void illumina_tail_log_accuracy(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += __logf(1.0001f - __exp10f(-0.1f * q));
    }
    out[r] = acc / n;
}

__global__ void solexa_whole_mean_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        acc += q;
    }
    out[r] = acc / n;
}

__global__ void solexa_whole_expected_errors(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        acc += exp10f(-0.1f * q);
    }
    out[r] = acc;
}

__global__ void solexa_whole_gc_content(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        const int b = in.bases[r * in.stride + i];
        acc += q > 7 && (b == 'G' || b == 'C');
    }
    out[r] = acc / n;
}

__global__ void solexa_whole_low_quality_share(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        acc += q < 7;
    }
    out[r] = 100.0f * acc / n;
}

__global__ void solexa_whole_rms_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        acc += q * q;
    }
    out[r] = sqrtf(acc / n);
}

__global__ void solexa_whole_no_call_rate(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        const int b = in.bases[r * in.stride + i];
        acc += b == 'N' || q < 7;
    }
    out[r] = log1pf(acc / n);
}

__global__ void solexa_whole_purine_skew(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        const int b = in.bases[r * in.stride + i];
        acc += (b == 'A' || b == 'G') ? q : -q;
    }
    out[r] = tanhf(acc / n);
}

__global__ void solexa_whole_log_accuracy(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        acc += __logf(1.0001f - __exp10f(-0.1f * q));
    }
    out[r] = acc / n;
}

__global__ void solexa_head_mean_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        acc += q;
    }
    out[r] = acc / n;
}

__global__ void solexa_head_expected_errors(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        acc += exp10f(-0.1f * q);
    }
    out[r] = acc;
}

__global__ void solexa_head_gc_content(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        const int b = in.bases[r * in.stride + i];
        acc += q > 7 && (b == 'G' || b == 'C');
    }
    out[r] = acc / n;
}

__global__ void solexa_head_low_quality_share(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        acc += q < 7;
    }
    out[r] = 100.0f * acc / n;
}

__global__ void solexa_head_rms_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        acc += q * q;
    }
    out[r] = sqrtf(acc / n);
}

__global__ void solexa_head_no_call_rate(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        const int b = in.bases[r * in.stride + i];
        acc += b == 'N' || q < 7;
    }
    out[r] = log1pf(acc / n);
}

__global__ void solexa_head_purine_skew(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        const int b = in.bases[r * in.stride + i];
        acc += (b == 'A' || b == 'G') ? q : -q;
    }
    out[r] = tanhf(acc / n);
}

__global__ void solexa_head_log_accuracy(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        acc += __logf(1.0001f - __exp10f(-0.1f * q));
    }
    out[r] = acc / n;
}

__global__ void solexa_early_mean_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        acc += q;
    }
    out[r] = acc / n;
}

__global__ void solexa_early_expected_errors(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        acc += exp10f(-0.1f * q);
    }
    out[r] = acc;
}

__global__ void solexa_early_gc_content(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        const int b = in.bases[r * in.stride + i];
        acc += q > 7 && (b == 'G' || b == 'C');
    }
    out[r] = acc / n;
}

__global__ void solexa_early_low_quality_share(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        acc += q < 7;
    }
    out[r] = 100.0f * acc / n;
}

__global__ void solexa_early_rms_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        acc += q * q;
    }
    out[r] = sqrtf(acc / n);
}

__global__ void solexa_early_no_call_rate(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        const int b = in.bases[r * in.stride + i];
        acc += b == 'N' || q < 7;
    }
    out[r] = log1pf(acc / n);
}

__global__ void solexa_early_purine_skew(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        const int b = in.bases[r * in.stride + i];
        acc += (b == 'A' || b == 'G') ? q : -q;
    }
    out[r] = tanhf(acc / n);
}

__global__ void solexa_early_log_accuracy(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        acc += __logf(1.0001f - __exp10f(-0.1f * q));
    }
    out[r] = acc / n;
}

__global__ void solexa_centre_mean_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        acc += q;
    }
    out[r] = acc / n;
}

__global__ void solexa_centre_expected_errors(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        acc += exp10f(-0.1f * q);
    }
    out[r] = acc;
}

__global__ void solexa_centre_gc_content(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        const int b = in.bases[r * in.stride + i];
        acc += q > 7 && (b == 'G' || b == 'C');
    }
    out[r] = acc / n;
}

__global__ void solexa_centre_low_quality_share(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        acc += q < 7;
    }
    out[r] = 100.0f * acc / n;
}

__global__ void solexa_centre_rms_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        acc += q * q;
    }
    out[r] = sqrtf(acc / n);
}

__global__ void solexa_centre_no_call_rate(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        const int b = in.bases[r * in.stride + i];
        acc += b == 'N' || q < 7;
    }
    out[r] = log1pf(acc / n);
}

__global__ void solexa_centre_purine_skew(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        const int b = in.bases[r * in.stride + i];
        acc += (b == 'A' || b == 'G') ? q : -q;
    }
    out[r] = tanhf(acc / n);
}

__global__ void solexa_centre_log_accuracy(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        acc += __logf(1.0001f - __exp10f(-0.1f * q));
    }
    out[r] = acc / n;
}

__global__ void solexa_late_mean_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        acc += q;
    }
    out[r] = acc / n;
}

__global__ void solexa_late_expected_errors(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        acc += exp10f(-0.1f * q);
    }
    out[r] = acc;
}

__global__ void solexa_late_gc_content(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        const int b = in.bases[r * in.stride + i];
        acc += q > 7 && (b == 'G' || b == 'C');
    }
    out[r] = acc / n;
}

__global__ void solexa_late_low_quality_share(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        acc += q < 7;
    }
    out[r] = 100.0f * acc / n;
}

__global__ void solexa_late_rms_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        acc += q * q;
    }
    out[r] = sqrtf(acc / n);
}

__global__ void solexa_late_no_call_rate(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        const int b = in.bases[r * in.stride + i];
        acc += b == 'N' || q < 7;
    }
    out[r] = log1pf(acc / n);
}

__global__ void solexa_late_purine_skew(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        const int b = in.bases[r * in.stride + i];
        acc += (b == 'A' || b == 'G') ? q : -q;
    }
    out[r] = tanhf(acc / n);
}

__global__ void solexa_late_log_accuracy(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        acc += __logf(1.0001f - __exp10f(-0.1f * q));
    }
    out[r] = acc / n;
}

__global__ void solexa_tail_mean_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        acc += q;
    }
    out[r] = acc / n;
}

__global__ void solexa_tail_expected_errors(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        acc += exp10f(-0.1f * q);
    }
    out[r] = acc;
}

__global__ void solexa_tail_gc_content(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        const int b = in.bases[r * in.stride + i];
        acc += q > 7 && (b == 'G' || b == 'C');
    }
    out[r] = acc / n;
}

__global__ void solexa_tail_low_quality_share(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        acc += q < 7;
    }
    out[r] = 100.0f * acc / n;
}

__global__ void solexa_tail_rms_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        acc += q * q;
    }
    out[r] = sqrtf(acc / n);
}

__global__ void solexa_tail_no_call_rate(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        const int b = in.bases[r * in.stride + i];
        acc += b == 'N' || q < 7;
    }
    out[r] = log1pf(acc / n);
}

__global__ void solexa_tail_purine_skew(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        const int b = in.bases[r * in.stride + i];
        acc += (b == 'A' || b == 'G') ? q : -q;
    }
    out[r] = tanhf(acc / n);
}

__global__ void solexa_tail_log_accuracy(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 64;
        acc += __logf(1.0001f - __exp10f(-0.1f * q));
    }
    out[r] = acc / n;
}

__global__ void nanopore_whole_mean_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q;
    }
    out[r] = acc / n;
}

__global__ void nanopore_whole_expected_errors(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += exp10f(-0.1f * q);
    }
    out[r] = acc;
}

__global__ void nanopore_whole_gc_content(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += q > 9 && (b == 'G' || b == 'C');
    }
    out[r] = acc / n;
}

__global__ void nanopore_whole_low_quality_share(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q < 9;
    }
    out[r] = 100.0f * acc / n;
}

__global__ void nanopore_whole_rms_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q * q;
    }
    out[r] = sqrtf(acc / n);
}

__global__ void nanopore_whole_no_call_rate(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += b == 'N' || q < 9;
    }
    out[r] = log1pf(acc / n);
}

__global__ void nanopore_whole_purine_skew(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += (b == 'A' || b == 'G') ? q : -q;
    }
    out[r] = tanhf(acc / n);
}

__global__ void nanopore_whole_log_accuracy(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += __logf(1.0001f - __exp10f(-0.1f * q));
    }
    out[r] = acc / n;
}

__global__ void nanopore_head_mean_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q;
    }
    out[r] = acc / n;
}

__global__ void nanopore_head_expected_errors(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += exp10f(-0.1f * q);
    }
    out[r] = acc;
}

__global__ void nanopore_head_gc_content(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += q > 9 && (b == 'G' || b == 'C');
    }
    out[r] = acc / n;
}

__global__ void nanopore_head_low_quality_share(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q < 9;
    }
    out[r] = 100.0f * acc / n;
}

__global__ void nanopore_head_rms_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q * q;
    }
    out[r] = sqrtf(acc / n);
}

__global__ void nanopore_head_no_call_rate(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += b == 'N' || q < 9;
    }
    out[r] = log1pf(acc / n);
}

__global__ void nanopore_head_purine_skew(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += (b == 'A' || b == 'G') ? q : -q;
    }
    out[r] = tanhf(acc / n);
}

__global__ void nanopore_head_log_accuracy(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += __logf(1.0001f - __exp10f(-0.1f * q));
    }
    out[r] = acc / n;
}

__global__ void nanopore_early_mean_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q;
    }
    out[r] = acc / n;
}

__global__ void nanopore_early_expected_errors(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += exp10f(-0.1f * q);
    }
    out[r] = acc;
}

__global__ void nanopore_early_gc_content(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += q > 9 && (b == 'G' || b == 'C');
    }
    out[r] = acc / n;
}

__global__ void nanopore_early_low_quality_share(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q < 9;
    }
    out[r] = 100.0f * acc / n;
}

__global__ void nanopore_early_rms_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q * q;
    }
    out[r] = sqrtf(acc / n);
}

__global__ void nanopore_early_no_call_rate(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += b == 'N' || q < 9;
    }
    out[r] = log1pf(acc / n);
}

__global__ void nanopore_early_purine_skew(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += (b == 'A' || b == 'G') ? q : -q;
    }
    out[r] = tanhf(acc / n);
}

__global__ void nanopore_early_log_accuracy(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += __logf(1.0001f - __exp10f(-0.1f * q));
    }
    out[r] = acc / n;
}

__global__ void nanopore_centre_mean_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q;
    }
    out[r] = acc / n;
}

__global__ void nanopore_centre_expected_errors(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += exp10f(-0.1f * q);
    }
    out[r] = acc;
}

__global__ void nanopore_centre_gc_content(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += q > 9 && (b == 'G' || b == 'C');
    }
    out[r] = acc / n;
}

__global__ void nanopore_centre_low_quality_share(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q < 9;
    }
    out[r] = 100.0f * acc / n;
}

__global__ void nanopore_centre_rms_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q * q;
    }
    out[r] = sqrtf(acc / n);
}

__global__ void nanopore_centre_no_call_rate(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += b == 'N' || q < 9;
    }
    out[r] = log1pf(acc / n);
}

__global__ void nanopore_centre_purine_skew(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += (b == 'A' || b == 'G') ? q : -q;
    }
    out[r] = tanhf(acc / n);
}

__global__ void nanopore_centre_log_accuracy(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += __logf(1.0001f - __exp10f(-0.1f * q));
    }
    out[r] = acc / n;
}

__global__ void nanopore_late_mean_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q;
    }
    out[r] = acc / n;
}

__global__ void nanopore_late_expected_errors(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += exp10f(-0.1f * q);
    }
    out[r] = acc;
}

__global__ void nanopore_late_gc_content(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += q > 9 && (b == 'G' || b == 'C');
    }
    out[r] = acc / n;
}

__global__ void nanopore_late_low_quality_share(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q < 9;
    }
    out[r] = 100.0f * acc / n;
}

__global__ void nanopore_late_rms_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q * q;
    }
    out[r] = sqrtf(acc / n);
}

__global__ void nanopore_late_no_call_rate(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += b == 'N' || q < 9;
    }
    out[r] = log1pf(acc / n);
}

__global__ void nanopore_late_purine_skew(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += (b == 'A' || b == 'G') ? q : -q;
    }
    out[r] = tanhf(acc / n);
}

__global__ void nanopore_late_log_accuracy(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += __logf(1.0001f - __exp10f(-0.1f * q));
    }
    out[r] = acc / n;
}

__global__ void nanopore_tail_mean_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q;
    }
    out[r] = acc / n;
}

__global__ void nanopore_tail_expected_errors(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += exp10f(-0.1f * q);
    }
    out[r] = acc;
}

__global__ void nanopore_tail_gc_content(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += q > 9 && (b == 'G' || b == 'C');
    }
    out[r] = acc / n;
}

__global__ void nanopore_tail_low_quality_share(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q < 9;
    }
    out[r] = 100.0f * acc / n;
}

__global__ void nanopore_tail_rms_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q * q;
    }
    out[r] = sqrtf(acc / n);
}

__global__ void nanopore_tail_no_call_rate(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += b == 'N' || q < 9;
    }
    out[r] = log1pf(acc / n);
}

__global__ void nanopore_tail_purine_skew(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += (b == 'A' || b == 'G') ? q : -q;
    }
    out[r] = tanhf(acc / n);
}

__global__ void nanopore_tail_log_accuracy(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += __logf(1.0001f - __exp10f(-0.1f * q));
    }
    out[r] = acc / n;
}

__global__ void pacbio_whole_mean_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q;
    }
    out[r] = acc / n;
}

__global__ void pacbio_whole_expected_errors(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += exp10f(-0.1f * q);
    }
    out[r] = acc;
}

__global__ void pacbio_whole_gc_content(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += q > 11 && (b == 'G' || b == 'C');
    }
    out[r] = acc / n;
}

__global__ void pacbio_whole_low_quality_share(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q < 11;
    }
    out[r] = 100.0f * acc / n;
}

__global__ void pacbio_whole_rms_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q * q;
    }
    out[r] = sqrtf(acc / n);
}

__global__ void pacbio_whole_no_call_rate(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += b == 'N' || q < 11;
    }
    out[r] = log1pf(acc / n);
}

__global__ void pacbio_whole_purine_skew(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += (b == 'A' || b == 'G') ? q : -q;
    }
    out[r] = tanhf(acc / n);
}

__global__ void pacbio_whole_log_accuracy(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += __logf(1.0001f - __exp10f(-0.1f * q));
    }
    out[r] = acc / n;
}

__global__ void pacbio_head_mean_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q;
    }
    out[r] = acc / n;
}

__global__ void pacbio_head_expected_errors(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += exp10f(-0.1f * q);
    }
    out[r] = acc;
}

__global__ void pacbio_head_gc_content(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += q > 11 && (b == 'G' || b == 'C');
    }
    out[r] = acc / n;
}

__global__ void pacbio_head_low_quality_share(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q < 11;
    }
    out[r] = 100.0f * acc / n;
}

__global__ void pacbio_head_rms_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q * q;
    }
    out[r] = sqrtf(acc / n);
}

__global__ void pacbio_head_no_call_rate(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += b == 'N' || q < 11;
    }
    out[r] = log1pf(acc / n);
}

__global__ void pacbio_head_purine_skew(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += (b == 'A' || b == 'G') ? q : -q;
    }
    out[r] = tanhf(acc / n);
}

__global__ void pacbio_head_log_accuracy(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += __logf(1.0001f - __exp10f(-0.1f * q));
    }
    out[r] = acc / n;
}

__global__ void pacbio_early_mean_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q;
    }
    out[r] = acc / n;
}

__global__ void pacbio_early_expected_errors(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += exp10f(-0.1f * q);
    }
    out[r] = acc;
}

__global__ void pacbio_early_gc_content(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += q > 11 && (b == 'G' || b == 'C');
    }
    out[r] = acc / n;
}

__global__ void pacbio_early_low_quality_share(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q < 11;
    }
    out[r] = 100.0f * acc / n;
}

__global__ void pacbio_early_rms_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q * q;
    }
    out[r] = sqrtf(acc / n);
}

__global__ void pacbio_early_no_call_rate(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += b == 'N' || q < 11;
    }
    out[r] = log1pf(acc / n);
}

__global__ void pacbio_early_purine_skew(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += (b == 'A' || b == 'G') ? q : -q;
    }
    out[r] = tanhf(acc / n);
}

__global__ void pacbio_early_log_accuracy(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += __logf(1.0001f - __exp10f(-0.1f * q));
    }
    out[r] = acc / n;
}

__global__ void pacbio_centre_mean_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q;
    }
    out[r] = acc / n;
}

__global__ void pacbio_centre_expected_errors(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += exp10f(-0.1f * q);
    }
    out[r] = acc;
}

__global__ void pacbio_centre_gc_content(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += q > 11 && (b == 'G' || b == 'C');
    }
    out[r] = acc / n;
}

__global__ void pacbio_centre_low_quality_share(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q < 11;
    }
    out[r] = 100.0f * acc / n;
}

__global__ void pacbio_centre_rms_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q * q;
    }
    out[r] = sqrtf(acc / n);
}

__global__ void pacbio_centre_no_call_rate(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += b == 'N' || q < 11;
    }
    out[r] = log1pf(acc / n);
}

__global__ void pacbio_centre_purine_skew(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += (b == 'A' || b == 'G') ? q : -q;
    }
    out[r] = tanhf(acc / n);
}

__global__ void pacbio_centre_log_accuracy(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += __logf(1.0001f - __exp10f(-0.1f * q));
    }
    out[r] = acc / n;
}

__global__ void pacbio_late_mean_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q;
    }
    out[r] = acc / n;
}

__global__ void pacbio_late_expected_errors(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += exp10f(-0.1f * q);
    }
    out[r] = acc;
}

__global__ void pacbio_late_gc_content(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += q > 11 && (b == 'G' || b == 'C');
    }
    out[r] = acc / n;
}

__global__ void pacbio_late_low_quality_share(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q < 11;
    }
    out[r] = 100.0f * acc / n;
}

__global__ void pacbio_late_rms_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q * q;
    }
    out[r] = sqrtf(acc / n);
}

__global__ void pacbio_late_no_call_rate(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += b == 'N' || q < 11;
    }
    out[r] = log1pf(acc / n);
}

__global__ void pacbio_late_purine_skew(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += (b == 'A' || b == 'G') ? q : -q;
    }
    out[r] = tanhf(acc / n);
}

__global__ void pacbio_late_log_accuracy(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += __logf(1.0001f - __exp10f(-0.1f * q));
    }
    out[r] = acc / n;
}

__global__ void pacbio_tail_mean_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q;
    }
    out[r] = acc / n;
}

__global__ void pacbio_tail_expected_errors(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += exp10f(-0.1f * q);
    }
    out[r] = acc;
}

__global__ void pacbio_tail_gc_content(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += q > 11 && (b == 'G' || b == 'C');
    }
    out[r] = acc / n;
}

__global__ void pacbio_tail_low_quality_share(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q < 11;
    }
    out[r] = 100.0f * acc / n;
}

__global__ void pacbio_tail_rms_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q * q;
    }
    out[r] = sqrtf(acc / n);
}

__global__ void pacbio_tail_no_call_rate(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += b == 'N' || q < 11;
    }
    out[r] = log1pf(acc / n);
}

__global__ void pacbio_tail_purine_skew(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += (b == 'A' || b == 'G') ? q : -q;
    }
    out[r] = tanhf(acc / n);
}

__global__ void pacbio_tail_log_accuracy(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += __logf(1.0001f - __exp10f(-0.1f * q));
    }
    out[r] = acc / n;
}

__global__ void iontorrent_whole_mean_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q;
    }
    out[r] = acc / n;
}

__global__ void iontorrent_whole_expected_errors(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += exp10f(-0.1f * q);
    }
    out[r] = acc;
}

__global__ void iontorrent_whole_gc_content(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += q > 13 && (b == 'G' || b == 'C');
    }
    out[r] = acc / n;
}

__global__ void iontorrent_whole_low_quality_share(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q < 13;
    }
    out[r] = 100.0f * acc / n;
}

__global__ void iontorrent_whole_rms_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q * q;
    }
    out[r] = sqrtf(acc / n);
}

__global__ void iontorrent_whole_no_call_rate(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += b == 'N' || q < 13;
    }
    out[r] = log1pf(acc / n);
}

__global__ void iontorrent_whole_purine_skew(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += (b == 'A' || b == 'G') ? q : -q;
    }
    out[r] = tanhf(acc / n);
}

__global__ void iontorrent_whole_log_accuracy(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += __logf(1.0001f - __exp10f(-0.1f * q));
    }
    out[r] = acc / n;
}

__global__ void iontorrent_head_mean_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q;
    }
    out[r] = acc / n;
}

__global__ void iontorrent_head_expected_errors(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += exp10f(-0.1f * q);
    }
    out[r] = acc;
}

__global__ void iontorrent_head_gc_content(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += q > 13 && (b == 'G' || b == 'C');
    }
    out[r] = acc / n;
}

__global__ void iontorrent_head_low_quality_share(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q < 13;
    }
    out[r] = 100.0f * acc / n;
}

__global__ void iontorrent_head_rms_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q * q;
    }
    out[r] = sqrtf(acc / n);
}

__global__ void iontorrent_head_no_call_rate(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += b == 'N' || q < 13;
    }
    out[r] = log1pf(acc / n);
}

__global__ void iontorrent_head_purine_skew(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += (b == 'A' || b == 'G') ? q : -q;
    }
    out[r] = tanhf(acc / n);
}

__global__ void iontorrent_head_log_accuracy(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += __logf(1.0001f - __exp10f(-0.1f * q));
    }
    out[r] = acc / n;
}

__global__ void iontorrent_early_mean_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q;
    }
    out[r] = acc / n;
}

__global__ void iontorrent_early_expected_errors(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += exp10f(-0.1f * q);
    }
    out[r] = acc;
}

__global__ void iontorrent_early_gc_content(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += q > 13 && (b == 'G' || b == 'C');
    }
    out[r] = acc / n;
}

__global__ void iontorrent_early_low_quality_share(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q < 13;
    }
    out[r] = 100.0f * acc / n;
}

__global__ void iontorrent_early_rms_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q * q;
    }
    out[r] = sqrtf(acc / n);
}

__global__ void iontorrent_early_no_call_rate(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += b == 'N' || q < 13;
    }
    out[r] = log1pf(acc / n);
}

__global__ void iontorrent_early_purine_skew(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += (b == 'A' || b == 'G') ? q : -q;
    }
    out[r] = tanhf(acc / n);
}

__global__ void iontorrent_early_log_accuracy(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += __logf(1.0001f - __exp10f(-0.1f * q));
    }
    out[r] = acc / n;
}

__global__ void iontorrent_centre_mean_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q;
    }
    out[r] = acc / n;
}

__global__ void iontorrent_centre_expected_errors(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += exp10f(-0.1f * q);
    }
    out[r] = acc;
}

__global__ void iontorrent_centre_gc_content(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += q > 13 && (b == 'G' || b == 'C');
    }
    out[r] = acc / n;
}

__global__ void iontorrent_centre_low_quality_share(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q < 13;
    }
    out[r] = 100.0f * acc / n;
}

__global__ void iontorrent_centre_rms_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q * q;
    }
    out[r] = sqrtf(acc / n);
}

__global__ void iontorrent_centre_no_call_rate(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += b == 'N' || q < 13;
    }
    out[r] = log1pf(acc / n);
}

__global__ void iontorrent_centre_purine_skew(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += (b == 'A' || b == 'G') ? q : -q;
    }
    out[r] = tanhf(acc / n);
}

__global__ void iontorrent_centre_log_accuracy(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += __logf(1.0001f - __exp10f(-0.1f * q));
    }
    out[r] = acc / n;
}

__global__ void iontorrent_late_mean_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q;
    }
    out[r] = acc / n;
}

__global__ void iontorrent_late_expected_errors(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += exp10f(-0.1f * q);
    }
    out[r] = acc;
}

__global__ void iontorrent_late_gc_content(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += q > 13 && (b == 'G' || b == 'C');
    }
    out[r] = acc / n;
}

__global__ void iontorrent_late_low_quality_share(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q < 13;
    }
    out[r] = 100.0f * acc / n;
}

__global__ void iontorrent_late_rms_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q * q;
    }
    out[r] = sqrtf(acc / n);
}

__global__ void iontorrent_late_no_call_rate(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += b == 'N' || q < 13;
    }
    out[r] = log1pf(acc / n);
}

__global__ void iontorrent_late_purine_skew(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += (b == 'A' || b == 'G') ? q : -q;
    }
    out[r] = tanhf(acc / n);
}

__global__ void iontorrent_late_log_accuracy(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += __logf(1.0001f - __exp10f(-0.1f * q));
    }
    out[r] = acc / n;
}

__global__ void iontorrent_tail_mean_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q;
    }
    out[r] = acc / n;
}

__global__ void iontorrent_tail_expected_errors(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += exp10f(-0.1f * q);
    }
    out[r] = acc;
}

__global__ void iontorrent_tail_gc_content(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += q > 13 && (b == 'G' || b == 'C');
    }
    out[r] = acc / n;
}

__global__ void iontorrent_tail_low_quality_share(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q < 13;
    }
    out[r] = 100.0f * acc / n;
}

__global__ void iontorrent_tail_rms_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q * q;
    }
    out[r] = sqrtf(acc / n);
}

__global__ void iontorrent_tail_no_call_rate(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += b == 'N' || q < 13;
    }
    out[r] = log1pf(acc / n);
}

__global__ void iontorrent_tail_purine_skew(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += (b == 'A' || b == 'G') ? q : -q;
    }
    out[r] = tanhf(acc / n);
}

__global__ void iontorrent_tail_log_accuracy(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += __logf(1.0001f - __exp10f(-0.1f * q));
    }
    out[r] = acc / n;
}

__global__ void sanger_whole_mean_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q;
    }
    out[r] = acc / n;
}

__global__ void sanger_whole_expected_errors(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += exp10f(-0.1f * q);
    }
    out[r] = acc;
}

__global__ void sanger_whole_gc_content(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += q > 15 && (b == 'G' || b == 'C');
    }
    out[r] = acc / n;
}

__global__ void sanger_whole_low_quality_share(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q < 15;
    }
    out[r] = 100.0f * acc / n;
}

__global__ void sanger_whole_rms_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q * q;
    }
    out[r] = sqrtf(acc / n);
}

__global__ void sanger_whole_no_call_rate(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += b == 'N' || q < 15;
    }
    out[r] = log1pf(acc / n);
}

__global__ void sanger_whole_purine_skew(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += (b == 'A' || b == 'G') ? q : -q;
    }
    out[r] = tanhf(acc / n);
}

__global__ void sanger_whole_log_accuracy(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += __logf(1.0001f - __exp10f(-0.1f * q));
    }
    out[r] = acc / n;
}

__global__ void sanger_head_mean_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q;
    }
    out[r] = acc / n;
}

__global__ void sanger_head_expected_errors(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += exp10f(-0.1f * q);
    }
    out[r] = acc;
}

__global__ void sanger_head_gc_content(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += q > 15 && (b == 'G' || b == 'C');
    }
    out[r] = acc / n;
}

__global__ void sanger_head_low_quality_share(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q < 15;
    }
    out[r] = 100.0f * acc / n;
}

__global__ void sanger_head_rms_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q * q;
    }
    out[r] = sqrtf(acc / n);
}

__global__ void sanger_head_no_call_rate(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += b == 'N' || q < 15;
    }
    out[r] = log1pf(acc / n);
}

__global__ void sanger_head_purine_skew(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += (b == 'A' || b == 'G') ? q : -q;
    }
    out[r] = tanhf(acc / n);
}

__global__ void sanger_head_log_accuracy(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 0, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += __logf(1.0001f - __exp10f(-0.1f * q));
    }
    out[r] = acc / n;
}

__global__ void sanger_early_mean_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q;
    }
    out[r] = acc / n;
}

__global__ void sanger_early_expected_errors(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += exp10f(-0.1f * q);
    }
    out[r] = acc;
}

__global__ void sanger_early_gc_content(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += q > 15 && (b == 'G' || b == 'C');
    }
    out[r] = acc / n;
}

__global__ void sanger_early_low_quality_share(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q < 15;
    }
    out[r] = 100.0f * acc / n;
}

__global__ void sanger_early_rms_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q * q;
    }
    out[r] = sqrtf(acc / n);
}

__global__ void sanger_early_no_call_rate(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += b == 'N' || q < 15;
    }
    out[r] = log1pf(acc / n);
}

__global__ void sanger_early_purine_skew(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += (b == 'A' || b == 'G') ? q : -q;
    }
    out[r] = tanhf(acc / n);
}

__global__ void sanger_early_log_accuracy(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += __logf(1.0001f - __exp10f(-0.1f * q));
    }
    out[r] = acc / n;
}

__global__ void sanger_centre_mean_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q;
    }
    out[r] = acc / n;
}

__global__ void sanger_centre_expected_errors(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += exp10f(-0.1f * q);
    }
    out[r] = acc;
}

__global__ void sanger_centre_gc_content(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += q > 15 && (b == 'G' || b == 'C');
    }
    out[r] = acc / n;
}

__global__ void sanger_centre_low_quality_share(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q < 15;
    }
    out[r] = 100.0f * acc / n;
}

__global__ void sanger_centre_rms_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q * q;
    }
    out[r] = sqrtf(acc / n);
}

__global__ void sanger_centre_no_call_rate(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += b == 'N' || q < 15;
    }
    out[r] = log1pf(acc / n);
}

__global__ void sanger_centre_purine_skew(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += (b == 'A' || b == 'G') ? q : -q;
    }
    out[r] = tanhf(acc / n);
}

__global__ void sanger_centre_log_accuracy(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = 3 * len / 8, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += __logf(1.0001f - __exp10f(-0.1f * q));
    }
    out[r] = acc / n;
}

__global__ void sanger_late_mean_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q;
    }
    out[r] = acc / n;
}

__global__ void sanger_late_expected_errors(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += exp10f(-0.1f * q);
    }
    out[r] = acc;
}

__global__ void sanger_late_gc_content(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += q > 15 && (b == 'G' || b == 'C');
    }
    out[r] = acc / n;
}

__global__ void sanger_late_low_quality_share(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q < 15;
    }
    out[r] = 100.0f * acc / n;
}

__global__ void sanger_late_rms_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q * q;
    }
    out[r] = sqrtf(acc / n);
}

__global__ void sanger_late_no_call_rate(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += b == 'N' || q < 15;
    }
    out[r] = log1pf(acc / n);
}

__global__ void sanger_late_purine_skew(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += (b == 'A' || b == 'G') ? q : -q;
    }
    out[r] = tanhf(acc / n);
}

__global__ void sanger_late_log_accuracy(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len / 2, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += __logf(1.0001f - __exp10f(-0.1f * q));
    }
    out[r] = acc / n;
}

__global__ void sanger_tail_mean_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q;
    }
    out[r] = acc / n;
}

__global__ void sanger_tail_expected_errors(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += exp10f(-0.1f * q);
    }
    out[r] = acc;
}

__global__ void sanger_tail_gc_content(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += q > 15 && (b == 'G' || b == 'C');
    }
    out[r] = acc / n;
}

__global__ void sanger_tail_low_quality_share(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q < 15;
    }
    out[r] = 100.0f * acc / n;
}

__global__ void sanger_tail_rms_quality(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += q * q;
    }
    out[r] = sqrtf(acc / n);
}

__global__ void sanger_tail_no_call_rate(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += b == 'N' || q < 15;
    }
    out[r] = log1pf(acc / n);
}

__global__ void sanger_tail_purine_skew(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        const int b = in.bases[r * in.stride + i];
        acc += (b == 'A' || b == 'G') ? q : -q;
    }
    out[r] = tanhf(acc / n);
}

__global__ void sanger_tail_log_accuracy(Reads in, float *out)
{
    const int r = blockIdx.x * blockDim.x + threadIdx.x;
    if (r >= in.count) return;
    const int len = in.lengths[r], from = len - len / 4, n = max(len / 4, 1);
    float acc = 0.0f;
    for (int i = from; i < from + n; ++i) {
        const int q = in.quals[r * in.stride + i] - 33;
        acc += __logf(1.0001f - __exp10f(-0.1f * q));
    }
    out[r] = acc / n;
}

}  // namespace qc
