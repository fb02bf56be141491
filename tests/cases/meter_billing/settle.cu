// Settles a billing period: the amount due and a digest of the log, per meter.
#include "audit/digest.cuh"
#include "audit/tariff.cuh"

constexpr int kSlotsPerPeriod = 2 * 48;

struct Statement {
  uint64_t digest;
  uint32_t parity;
  float amount;
};

__global__ void Settle(const uint32_t* logs, const float* loads, const audit::Tariff* tariffs,
                       uint64_t key, uint64_t modulus, Statement* statements) {
  const int meter = blockIdx.x * blockDim.x + threadIdx.x;
  const uint32_t* log = logs + meter * (audit::kHeaderWords + audit::kPageWords);

  Statement statement;
  statement.parity = audit::HeaderParity(log);
  statement.digest = audit::PageDigest(log + audit::kHeaderWords, key, modulus);
  statement.amount = audit::Bill<kSlotsPerPeriod>(tariffs, loads + meter * kSlotsPerPeriod);
  statements[meter] = statement;
}
